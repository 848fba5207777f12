package task_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/engine"
	"github.com/lockstep-sfn/lockstep/internal/task"
)

const states = "arn:aws:states:eu-west-1:111122223333:"

// callerRouter binds the function Caller to callServices, in a process, and loads some other machines.
func callerRouter(t *testing.T) *task.Router {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	router := &task.Router{Tokens: &task.Tokens{WithinRun: true}, Functions: task.Bound{
		"Caller": newHost(t).Program(t.Context(), "Caller", self),
		"Double": inProcess(t, func(_ context.Context, n int) (int, error) { return 2 * n, nil }),
	}}
	express := func(fields string) task.Nested {
		return task.Nested{Machine: compileStates(t, `"T":{`+fields+`,"End":true}`, asl.Options{Express: true}), Tasks: router}
	}
	var branches []string
	for i := range 20 {
		branches = append(branches, fmt.Sprintf(`{"StartAt":"%d","States":{"%[1]d":{"Type":"Fail","Error":"Branch%[1]d"}}}`, i))
	}
	router.Host = machines(map[string]task.Nested{
		"slow":     {Machine: compile(t, `"Type":"Wait","Seconds":60,"End":true`)},
		"double":   express(`"Type":"Task","Resource":"arn:aws:lambda:eu-west-1:111122223333:function:Double"`),
		"random":   express(`"Type":"Pass","Parameters":{"id.$":"States.UUID()"},"OutputPath":"$.id"`),
		"branches": express(`"Type":"Parallel","Branches":[` + strings.Join(branches, ",") + `]`),
		"unbound":  express(taskOf("aws-sdk:s3:listBuckets", "")),
	})
	return router
}

func calling(requests ...string) string {
	list, _ := json.Marshal(requests)
	return taskOf("lambda:invoke", `"FunctionName":"Caller","Payload":{"Requests":`+string(list)+`}`) + `,"OutputPath":"$.Payload"`
}

func callingWithToken(requests ...string) string {
	list, _ := json.Marshal(requests)
	return taskOf("lambda:invoke.waitForTaskToken", `"FunctionName":"Caller","Payload":{"Token.$":"$$.Task.Token","Requests":`+string(list)+`}`)
}

func TestAFunctionCallsStepFunctionsWithoutAServer(t *testing.T) {
	const (
		ok, refused = "200 application/x-amz-json-1.0 ", `400 application/x-amz-json-1.0 {"__type":`
		invalid     = refused + `"ValidationException","message":"1 validation error detected: Value at `
		cannotRun   = `Lockstep.CannotRun: the Task state "T": its function calls Step Functions' `
		child       = `{"executionArn":"` + states + `execution:slow:c"`
	)
	start := func(operation, machine, more string) string {
		return "states " + operation + ` {"stateMachineArn":"` + states + "stateMachine:" + machine + `"` + more + `}`
	}
	started := start("StartExecution", "slow", `,"name":"c","input":"{\"a\":1}"`)
	router := callerRouter(t)
	for _, c := range []struct {
		requests []string
		want     string
	}{
		{[]string{started}, ok + child + `,"startDate":1.76722560025E9}`},
		{[]string{started, "states DescribeExecution " + child + "}"}, ok + child + `,"input":"{\"a\":1}","inputDetails":{"included":true},"name":"c",…"status":"RUNNING"}`},
		{[]string{started, start("ListExecutions", "slow", "")}, ok + `{"executions":[` + child + `,"name":"c",…"status":"RUNNING"}]}`},
		{[]string{started, "states StopExecution " + child + "}"}, ok + `{"stopDate":1.76722560025E9}`},
		{[]string{started, "states GetExecutionHistory " + child + `,"maxResults":1}`}, ok + `{"events":[{"executionStartedEventDetails":{"input":"{\"a\":1}",…"type":"ExecutionStarted"}]…}`},
		{[]string{start("StartSyncExecution", "double", `,"name":"n","input":"21"`)}, ok + `{"billingDetails":{…"name":"n","output":"42",…"startDate":1.76722560025E9,…"status":"SUCCEEDED",…}`},
		{[]string{start("StartSyncExecution", "branches", "")}, ok + `{…"error":"Branch0",…"status":"FAILED",…}`},
		// Only a member that is a timestamp becomes a number.
		{[]string{started, "states StopExecution " + child + `,"cause":"2026-01-01T00:00:00Z"}`, "states DescribeExecution " + child + "}"}, ok + `{"cause":"2026-01-01T00:00:00Z",…`},

		{[]string{"states DescribeExecution " + child + "}"}, refused + `"ExecutionDoesNotExist","message":"Execution Does Not Exist: '` + states + `execution:slow:c'"}`},
		{[]string{start("StartSyncExecution", "slow", "")}, refused + `"StateMachineTypeNotSupported","message":"This operation is not supported by this type of state machine"}`},
		{[]string{"states StartExecution {"}, refused + `"SerializationException","message":"The request is not JSON: …`},
		{[]string{"states StartExecution {}"}, invalid + `'stateMachineArn' failed to satisfy constraint: Member must not be null"}`},
		{[]string{start("StartExecution", "slow", `,"name":"`+strings.Repeat("é", 80)+`"`)}, ok + `{"executionArn":…`},
		{[]string{start("StartExecution", "slow", `,"name":"`+strings.Repeat("n", 81)+`"`)}, invalid + `'name' failed to satisfy constraint: Member must have length less than or equal to 80"}`},
		{[]string{start("StartExecution", "slow", `,"input":"{"`)}, refused + `"InvalidExecutionInput","message":"Invalid Input: '{' is not valid JSON."}`},
		{[]string{`states SendTaskSuccess {"taskToken":"t","output":"{"}`}, refused + `"InvalidOutput","message":"Invalid Output: '{' is not valid JSON."}`},
		{[]string{`states SendTaskHeartbeat {"taskToken":"t"}`}, refused + `"InvalidToken","message":"Invalid Token: 'Invalid token'"}`},

		{[]string{"states Invent {}"}, cannotRun + "Invent: there is no such operation"},
		{[]string{"states  {}"}, cannotRun + ": there is no such operation"},
		{[]string{"states ListActivities {}", started}, cannotRun + "ListActivities: it calls arn:aws:states:::aws-sdk:sfn:listActivities, which only a server can answer"},
		{[]string{start("StartExecution", "absent", "")}, cannotRun + "StartExecution: it starts " + states + "stateMachine:absent, which is not loaded"},
		{[]string{start("StartSyncExecution", "absent", "")}, cannotRun + "StartSyncExecution: it starts " + states + "stateMachine:absent, which is not loaded"},
		{[]string{start("StartSyncExecution", "unbound", "")}, cannotRun + "StartSyncExecution: it calls arn:aws:states:::aws-sdk:s3:listBuckets, and nothing answers it"},
	} {
		wantText(t, fmt.Sprint(c.requests), outcome(runSteps(t, router, calling(c.requests...))), c.want)
	}

	history := calling(`states GetExecutionHistory {"executionArn":"` + states + `execution:m:e"}`)
	wantText(t, "a map's keys", outcome(runSteps(t, router, `"Type":"Pass","Assign":{"Mine":1}`, history)), ok+`…"assignedVariables":{"Mine":"1"}…`)

	random := calling(start("StartSyncExecution", "random", `,"name":"n"`))
	first, again, second := runSteps(t, router, random), runSteps(t, router, random), runSteps(t, router, random, random)
	if outcome(first) != outcome(again) || outcome(first) == outcome(second) {
		t.Errorf("a child's random values must repeat from run to run, and differ from call to call:\n%s\n%s\n%s", outcome(first), outcome(again), outcome(second))
	}
}

func TestAFunctionSendsItsTokenBack(t *testing.T) {
	const heartbeat = `states SendTaskHeartbeat {"taskToken":"TOKEN"}`
	const escaped = `states SendTaskSuccess {"taskToken":"TOKEN","output":"\"LONG\""}`
	router := callerRouter(t)
	for want, requests := range map[string][]string{
		`{"a":1}`:            {heartbeat, `states SendTaskSuccess {"taskToken":"TOKEN","output":"{\"a\":1}"}`},
		"aaa…aaa":            {escaped},
		"Declined: no funds": {`states SendTaskFailure {"taskToken":"TOKEN","error":"Declined","cause":"no funds"}`},
		"States.Timeout…":    {heartbeat},
	} {
		wantText(t, requests[0], outcome(runSteps(t, router, callingWithToken(requests...)+`,"TimeoutSeconds":3600`)), want)
	}
}

// apiServer is a Host that serves the Step Functions API itself.
type apiServer struct {
	task.Machines
	http.Handler
}

func (apiServer) Localise(arn string) string { return strings.Replace(arn, "stand-in", "local", 1) }

func TestAFunctionReachesWhatItsRunKnows(t *testing.T) {
	router := callerRouter(t)
	router.Endpoints = task.Endpoints{"sqs": script(t, "the queue").url}
	wantText(t, "a service", outcome(runSteps(t, router, calling("sqs ListQueues {}"))), "200 … the queue")
	wantText(t, "a function", outcome(runSteps(t, router, calling("lambda /2015-03-31/functions/Double/invocations 4"))), "200 … 8")
	router.Functions.(task.Bound)["Where"] = plainFunction(func(arn string, _ []byte) ([]byte, error) { return []byte(arn), nil })
	wantText(t, "a function's ARN", outcome(runSteps(t, router, calling("lambda /2015-03-31/functions/Where/invocations {}"))), "200 … arn:aws:lambda:eu-west-1:…:function:Where")
	router.Host = apiServer{Handler: script(t, "the server")}
	wantText(t, "a server", outcome(runSteps(t, router, calling("states ListActivities {}"))), "200 … the server")
	router.Host, router.Endpoints[""] = nil, script(t, "the endpoint").url
	wantText(t, "no host", outcome(runSteps(t, router, calling("states ListActivities {}"))), "200 … the endpoint")
}

func TestATokenMustHaveAWayBack(t *testing.T) {
	const (
		refused = `Lockstep.CannotRun: the Task state "…" waits for a task token that nothing here can send back. Mock it`
		timeout = `,"TimeoutSeconds":3600`
	)
	parallel := func(first, second string) string {
		return `"Type":"Parallel","Branches":[{"StartAt":"A","States":{"A":{` + first + `,"End":true}}},{"StartAt":"B","States":{"B":{` + second + `,"End":true}}}]`
	}
	queue := taskOf("sqs:sendMessage.waitForTaskToken", `"QueueUrl":"q","MessageBody.$":"$$.Task.Token"`) + timeout
	invoke, callback := taskOf("lambda:invoke", `"FunctionName":"F"`), taskOf("lambda:invoke.waitForTaskToken", `"FunctionName":"F","Payload":{"t.$":"$$.Task.Token"}`)
	child := taskOf("states:startExecution.waitForTaskToken", `"StateMachineArn":"`+states+`stateMachine:c","Input":{"t.$":"$$.Task.Token"}`)
	router := &task.Router{
		Functions: task.Bound{"F": inProcess(t, func() {}), "Fails": inProcess(t, func() error { return os.ErrClosed })},
		Endpoints: task.Endpoints{"sqs": script(t, "{}").url},
		Host:      machines(map[string]task.Nested{"c": {Machine: compile(t, `"Type":"Succeed"`)}}),
	}
	for name, c := range map[string]struct {
		steps         []string
		want          string
		neverReturned bool
	}{
		"a queue":                      {steps: []string{queue}, want: refused},
		"a function in the same path":  {steps: []string{queue, invoke}, want: refused},
		"a branch without a function":  {steps: []string{parallel(queue, `"Type":"Pass"`)}, want: refused},
		"a function in another branch": {steps: []string{parallel(queue, invoke)}, want: "States.Timeout…"},
		"a function":                   {steps: []string{callback + timeout}, want: "States.Timeout…"},
		"a function that fails":        {steps: []string{strings.Replace(callback, `"F"`, `"Fails"`, 1)}, want: "errorString: …"},
		"an execution":                 {steps: []string{child + timeout}, want: "States.Timeout…"},
		"a function with no timeout":   {steps: []string{callback}, want: "…", neverReturned: true},
	} {
		tokens := &task.Tokens{WithinRun: true}
		wantText(t, name, outcome(runSteps(t, router.WithHost(router.Host, tokens), c.steps...)), c.want)
		want := "<nil>"
		if c.neverReturned {
			want = `the Task state "T" waits with no timeout for a task token that no function sent back. Mock it`
		}
		wantText(t, name, fmt.Sprint(tokens.NeverReturned()), want)
	}
	if err := (*task.Tokens)(nil).NeverReturned(); err != nil {
		t.Error(err)
	}
}

// worker is a Host that gives its work the call of the activity A.
type worker struct {
	task.Machines
	work func(*engine.Call)
}

func (w worker) Activity(call *engine.Call) bool {
	exists := strings.HasSuffix(call.State.Task.ARN, ":A")
	if exists {
		go w.work(call)
	}
	return exists
}

func TestATokenIsGoodUntilItsTaskEnds(t *testing.T) {
	tokens, sent := new(task.Tokens), make(chan string, 1)
	done := &engine.Reply{Failure: engine.Fail("Done", "by the worker")}
	answer := func(token string) {
		sent <- fmt.Sprint(token, " ", tokens.Send(token, nil), " ", tokens.Send(token, done), " ", tokens.Send(token, done) != nil)
	}
	router := &task.Router{
		Tokens: tokens, Endpoints: task.Endpoints{"sqs": script(t, "{}").url},
		Host:      worker{work: func(call *engine.Call) { call.PickUp("w"); answer(call.Token) }},
		Functions: task.Bound{"F": inProcess(t, func(event struct{ Token string }) { answer(event.Token) })},
	}
	for fields, reason := range map[string]string{
		`"Type":"Task","Resource":"` + states + `activity:A"`:                                                states + "activity:A",
		taskOf("lambda:invoke.waitForTaskToken", `"FunctionName":"F","Payload":{"Token.$":"$$.Task.Token"}`): "Provided task does not exist anymore",
	} {
		wantText(t, fields, outcome(runSteps(t, router, fields+`,"TimeoutSeconds":60`)), "Done: by the worker")
		select {
		case report := <-sent:
			token, refusals, _ := strings.Cut(report, " ")
			wantText(t, "a heartbeat and two results", refusals, "<nil> <nil> true")
			for _, reply := range []*engine.Reply{nil, done} {
				wantText(t, "a spent token", fmt.Sprint(tokens.Send(token, reply)), "TaskTimedOut: Task Timed Out: '"+reason+"'")
			}
		case <-time.After(time.Minute):
			t.Fatal("nothing was given the token")
		}
	}
	wantText(t, "no such activity", outcome(runSteps(t, router, `"Type":"Task","Resource":"`+states+`activity:B"`)), "States.Runtime: …The activity "+states+"activity:B does not exist.")

	// Behind a server, anybody may have the token, so even a queue may be given it.
	router.Endpoints["sqs"] = script(t, `400|{"__type":"QueueDoesNotExist"}`).url
	queue := taskOf("sqs:sendMessage.waitForTaskToken", `"QueueUrl":"q","MessageBody.$":"$$.Task.Token"`)
	wantText(t, "a queue", outcome(runSteps(t, router, queue)), "SQS.QueueDoesNotExistException: …")
}
