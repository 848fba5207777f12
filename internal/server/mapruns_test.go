package server

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sfn/types"
)

func processorOf(childType, graph string) string {
	return `{"ProcessorConfig":{"Mode":"DISTRIBUTED","ExecutionType":"` + childType + `"},` + graph[1:]
}

func distributing(childType, graph, more string) string {
	return `{"StartAt":"M","States":{"M":{"Type":"Map","End":true,"ItemProcessor":` + processorOf(childType, graph) + more + `}}}`
}

func (r *rig) mapRunOf(execution *string) (run types.MapRunListItem) {
	r.eventually("the Map Run", func() bool {
		runs := must(r.ListMapRuns(r.ctx, &sfn.ListMapRunsInput{ExecutionArn: execution})).MapRuns
		if len(runs) > 0 {
			run = runs[0]
		}
		return len(runs) > 0
	})
	return run
}

func (r *rig) progress(arn *string) string {
	run := must(r.DescribeMapRun(r.ctx, &sfn.DescribeMapRunInput{MapRunArn: arn}))
	items := run.ItemCounts
	return fmt.Sprintf("%s: %d items in %d executions, %d pending, %d succeeded, %d failed, %d redrives",
		run.Status, items.Total, run.ExecutionCounts.Total, items.Pending, items.Succeeded, items.Failed, *run.RedriveCount)
}

func TestAMapRunsChildrenCanBeListedAndDescribed(t *testing.T) {
	r := newRig(t, Options{})
	for _, childType := range []string{"STANDARD", "EXPRESS"} {
		machine := r.create(childType, distributing(childType, passing, `,"Label":"L","ItemBatcher":{"MaxItemsPerBatch":2}`))
		execution := r.start(machine, "[1,2,3]")
		r.await(execution)
		run := r.mapRunOf(execution)
		r.equal([]string{*run.ExecutionArn, *run.StateMachineArn}, []string{*execution, *machine + "/L"})
		r.equal(r.progress(run.MapRunArn), "SUCCEEDED: 3 items in 2 executions, 0 pending, 3 succeeded, 0 failed, 0 redrives")
		r.equal(len(r.executions(sfn.ListExecutionsInput{StateMachineArn: machine})), 1)

		children := r.executions(sfn.ListExecutionsInput{MapRunArn: run.MapRunArn})
		r.equal(each(children, func(e types.ExecutionListItem) int32 { return *e.ItemCount }), []int32{1, 2})
		child := r.describe(children[0].ExecutionArn)
		r.equal([]string{*child.Output, *child.MapRunArn, *child.StateMachineArn}, []string{`{"Items":[3]}`, *run.MapRunArn, *machine + "/L"})
		r.equal(strings.HasSuffix(*child.ExecutionArn, "/L:"+*child.Name), true)
		own := must(r.DescribeStateMachineForExecution(r.ctx, &sfn.DescribeStateMachineForExecutionInput{ExecutionArn: child.ExecutionArn}))
		r.equal([]string{*own.Label, *own.Definition}, []string{"L", passing})
		r.equal(must(r.describeMachine(run.StateMachineArn)).Definition, own.Definition)
	}
	r.refused(errorOf(r.describeMachine(new(arnStart+"stateMachine:STANDARD/K"))), "StateMachineDoesNotExist", "")
	r.refused(errorOf(r.DescribeMapRun(r.ctx, &sfn.DescribeMapRunInput{MapRunArn: new(arnStart + "mapRun:m/L:1")})), "ResourceNotFound", "")
}

func TestUpdateMapRunChangesARunningMap(t *testing.T) {
	r := newRig(t, Options{})
	activity := r.createActivity("a")
	execution := r.start(r.create("m", distributing("STANDARD", doing(activity, ""), `,"MaxConcurrency":1`)), "[1,2]")
	first, run := r.poll(activity), r.mapRunOf(execution)
	r.equal(r.progress(run.MapRunArn), "RUNNING: 2 items in 2 executions, 1 pending, 0 succeeded, 0 failed, 0 redrives")
	r.contains(*must(r.describeMachine(run.StateMachineArn)).Definition, *activity)

	r.refused(errorOf(r.UpdateMapRun(r.ctx, &sfn.UpdateMapRunInput{MapRunArn: run.MapRunArn})), "ValidationException", "must be specified")
	update := &sfn.UpdateMapRunInput{MapRunArn: run.MapRunArn, MaxConcurrency: new(int32(2)), ToleratedFailureCount: new(int64(1))}
	must(r.UpdateMapRun(r.ctx, update))
	described := must(r.DescribeMapRun(r.ctx, &sfn.DescribeMapRunInput{MapRunArn: run.MapRunArn}))
	r.equal([]any{described.MaxConcurrency, described.ToleratedFailureCount}, []any{int32(2), int64(1)})
	must(r.SendTaskFailure(r.ctx, &sfn.SendTaskFailureInput{TaskToken: r.poll(activity).TaskToken}))
	must(r.succeed(first.TaskToken, "1"))
	r.equal(r.await(execution).Status, types.ExecutionStatusSucceeded)
	r.refused(errorOf(r.UpdateMapRun(r.ctx, update)), "ValidationException", "completed")
}

func TestRedrivingTheParentRerunsOnlyTheFailedChildren(t *testing.T) {
	r := newRig(t, Options{})
	activity := r.createActivity("a")
	execution := r.start(r.create("m", distributing("STANDARD", doing(activity, ""), `,"MaxConcurrency":1`)), "[1,2]")
	must(r.succeed(r.poll(activity).TaskToken, "10"))
	must(r.SendTaskFailure(r.ctx, &sfn.SendTaskFailureInput{TaskToken: r.poll(activity).TaskToken}))
	r.equal(r.outcome(execution), "FAILED States.ExceedToleratedFailureThreshold")
	run := r.mapRunOf(execution).MapRunArn
	failed := r.executions(sfn.ListExecutionsInput{MapRunArn: run, StatusFilter: "FAILED"})[0].ExecutionArn
	r.equal(r.describe(failed).RedriveStatus, types.ExecutionRedriveStatusRedrivableByMapRun)
	r.refused(errorOf(r.RedriveExecution(r.ctx, &sfn.RedriveExecutionInput{ExecutionArn: failed})), "ValidationException", "Labeled Execution ARNs are not supported for this API")

	must(r.RedriveExecution(r.ctx, &sfn.RedriveExecutionInput{ExecutionArn: execution}))
	again := r.poll(activity)
	r.equal(*again.Input, "2")
	must(r.succeed(again.TaskToken, "20"))
	r.equal(r.outcome(execution), "SUCCEEDED [10,20]")
	r.equal(r.progress(run), "SUCCEEDED: 2 items in 2 executions, 0 pending, 2 succeeded, 0 failed, 1 redrives")
	r.equal(each(r.executions(sfn.ListExecutionsInput{MapRunArn: run, RedriveFilter: "REDRIVEN"}), func(e types.ExecutionListItem) *string { return e.ExecutionArn }), []*string{failed})
}

func TestARedrivenExpressChildIsListedOnce(t *testing.T) {
	r := newRig(t, Options{})
	graph := `{"StartAt":"C","States":{"C":{"Type":"Choice","Choices":[{"Variable":"$$.Execution.RedriveCount","NumericEquals":0,"Next":"F"}],"Default":"S"},
		"F":{"Type":"Fail"},"S":{"Type":"Succeed"}}}`
	execution := r.start(r.create("m", distributing("EXPRESS", graph, "")), "[1]")
	r.await(execution)
	children := sfn.ListExecutionsInput{MapRunArn: r.mapRunOf(execution).MapRunArn}
	before := r.executions(children)
	must(r.RedriveExecution(r.ctx, &sfn.RedriveExecutionInput{ExecutionArn: execution}))
	r.equal(r.outcome(execution), "SUCCEEDED [1]")
	after := r.executions(children)
	r.equal([]any{len(after), after[0].ExecutionArn, *after[0].RedriveCount}, []any{1, before[0].ExecutionArn, int32(1)})
}

func TestALargeMapRunDropsItsLaterSuccessesAndKeepsItsFailures(t *testing.T) {
	const total, bad = 25_000, 15_000
	r := newRig(t, Options{})
	graph := fmt.Sprintf(`{"StartAt":"C","States":{"C":{"Type":"Choice","Choices":[{"Variable":"$","NumericEquals":%d,"Next":"F"}],"Default":"S"},
		"F":{"Type":"Fail"},"S":{"Type":"Succeed"}}}`, bad)
	execution := r.start(r.create("m", distributing("STANDARD", graph, `,"ToleratedFailureCount":1,"ResultPath":null`)), numbers(total))
	r.equal(strings.HasPrefix(r.outcome(execution), "SUCCEEDED"), true)
	r.awaitLog("later ones are dropped after they succeed")
	run := r.mapRunOf(execution).MapRunArn
	failures := r.executions(sfn.ListExecutionsInput{MapRunArn: run, StatusFilter: "FAILED"})
	r.equal(each(failures, func(e types.ExecutionListItem) string { return *r.describe(e.ExecutionArn).Input }), []string{fmt.Sprint(bad)})
	// The start of child 20,000 left it, the first 10,000 and the failure. Another 10,000 would have led to the next pruning.
	kept := must(lookUp(r.server, r.server.findMapRun, *run))
	r.equal([]int{len(kept.children), kept.pruneAt, strings.Count(r.logged.String(), "\n")}, []int{15_002, 20_002, 1})
}
