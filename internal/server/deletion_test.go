package server

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sfn/types"
)

func (r *rig) delete(machine *string) {
	must(r.DeleteStateMachine(r.ctx, &sfn.DeleteStateMachineInput{StateMachineArn: machine}))
}

// hastenRemoval skips the time for which an idle machine stays DELETING.
func (r *rig) hastenRemoval(arn *string) {
	r.eventually("the machine to go", func() bool {
		r.server.mu.Lock()
		defer r.server.mu.Unlock()
		m := r.server.machines[*arn]
		if m != nil && m.removal != nil {
			m.removal.Reset(0)
		}
		return m == nil
	})
}

func TestADeletedMachineIsDeletingUntilItGoesWithItsExecutions(t *testing.T) {
	r := newRig(t, Options{})
	arn := r.create("m", passing)
	execution := r.await(r.start(arn, "{}")).ExecutionArn
	r.delete(arn)
	r.delete(arn)
	r.equal(must(r.describeMachine(arn)).Status, types.StateMachineStatusDeleting)
	r.equal(len(must(r.ListStateMachines(r.ctx, nil)).StateMachines), 1)
	r.refused(errorOf(r.StartExecution(r.ctx, &sfn.StartExecutionInput{StateMachineArn: arn})), "StateMachineDeleting", "State Machine is being deleted: '"+*arn+"'")
	r.hastenRemoval(arn)
	r.refused(errorOf(r.describeMachine(arn)), "StateMachineDoesNotExist", "")
	r.refused(errorOf(r.DescribeExecution(r.ctx, &sfn.DescribeExecutionInput{ExecutionArn: execution})), "ExecutionDoesNotExist", "")
	r.delete(arn)
}

func TestTheNamesOfAnIdleDeletedMachineCanBeUsedAgainAtOnce(t *testing.T) {
	r := newRig(t, Options{})
	for _, result := range []string{"1", "1", "2"} {
		arn := r.create("m", returning(result))
		started := must(r.StartExecution(r.ctx, &sfn.StartExecutionInput{StateMachineArn: arn, Name: new("e")}))
		r.equal(r.outcome(started.ExecutionArn), "SUCCEEDED "+result)
		r.delete(arn)
	}
}

func TestADeletedMachineFailsItsExecutionsAtTheirNextTransition(t *testing.T) {
	r := newRig(t, Options{})
	activity := r.createActivity("a")
	definition := `{"StartAt":"T","States":{"T":{"Type":"Task","Resource":"` + *activity + `","Next":"P"},"P":{"Type":"Succeed"}}}`
	arn := r.create("m", definition)
	execution := r.start(arn, "{}")
	token := r.poll(activity).TaskToken
	r.delete(arn)
	r.refused(errorOf(r.CreateStateMachine(r.ctx, machineNamed("m", definition))), "StateMachineDeleting", "")
	must(r.succeed(token, "1"))
	end := r.await(execution)
	r.equal([]string{*end.Cause, *end.RedriveStatusReason}, []string{"State machine m has been deleted", "State machine is in DELETING status"})
	r.hastenRemoval(arn)
}

// Each of these can happen after a redrive has been checked, and before it has been filed.
func TestARedriveThatLosesItsMachineOrItsServerIsStopped(t *testing.T) {
	for name, lose := range map[string]func(*Server, *execution){
		"dropped":   (*Server).forget,
		"deleted":   func(_ *Server, e *execution) { e.machine.deleting = true },
		"shut down": func(s *Server, _ *execution) { s.end() },
	} {
		inBubble(t, func(s *session) {
			s.define("m", waiting)
			e := s.begin("m", "e", "{}")
			s.do("StopExecution {executionArn: $executionArn}")
			r, _ := s.server.noteRedrive(e, "")
			s.equal(s.server.redrive(e), nil)
			lose(s.server, e)
			s.server.finishRedrive(e, r)
			end := must(e.await(s.ctx))
			s.equal([]any{name, string(end.Status), end.RedriveCount}, []any{name, "ABORTED", 1})
		})
	}
}
