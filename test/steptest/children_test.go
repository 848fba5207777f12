package steptest_test

import (
	"testing"

	"github.com/lockstep-sfn/lockstep/test/steptest"
)

func loadWithChild(t *testing.T, options ...steptest.Option) *steptest.Machine {
	child := load(t, `{QueryLanguage: JSONata, StartAt: Charge, States: {
		Charge: {Type: Task, Resource: "${Charge}", Next: Done},
		Done: {Type: Pass, Output: "{% $states.input.receipt %}", End: true}}}`, options...)
	return load(t, `{StartAt: Each, States: {Done: {Type: Succeed}, Each: {Type: Map, Next: Done,
		ItemProcessor: {ProcessorConfig: {Mode: DISTRIBUTED, ExecutionType: STANDARD}, StartAt: Pay, States: {
			Pay: {Type: Task, Resource: "arn:aws:states:::states:startExecution.sync:2", End: true,
				Parameters: {StateMachineArn: "arn:aws:states:us-east-1:123456789012:stateMachine:Payment", Input: {n.$: $}}}}}}}}`,
		steptest.Nested("Payment", child))
}

func TestChecksCanNameTheStatesOfChildren(t *testing.T) {
	m := loadWithChild(t, steptest.Mock("Charge", steptest.Return(`{"receipt":1}`)))
	run := m.Run(t, `[1,2]`)
	run.Visited(t, "Pay", "Charge", "Payment/Done")
	run.Called(t, "Charge", `{"n":1}`, `{"n":2}`)
	run.Attempts(t, "Payment/Charge", 2)
	run.Path(t, "Each", "Done")
	run.Path(t, "Each", "Pay", "Charge", "Payment/Done", "Pay", "Charge", "Payment/Done", "Done")
	fails(t, func(t testing.TB) { run.NotVisited(t, "Charge") }, `want no visit to "Payment/Charge"`)
	fails(t, func(t testing.TB) { run.Visited(t, "Payment/Chrge") }, `did you mean "Charge"`)
	fails(t, func(t testing.TB) { run.Aborted(t, "Charge") }, `want  "Payment/Charge"`)

	m.Run(t, `[]`).NotVisited(t, "Pay", "Payment/Done")
}

func TestAFailedCheckExplainsAPathThatFailedInAChild(t *testing.T) {
	calls := 0
	run := loadWithChild(t, steptest.Mock("Charge", steptest.Compute(func(any) steptest.Reply {
		calls++
		return steptest.Return(`{"receiptt":1}`)
	}))).Run(t, `[1]`)
	fails(t, func(t testing.TB) { run.Succeeded(t, `[]`) }, `from the result of "Charge" (line 2). Did you mean $states.input.receiptt?`,
		`It was applied to $states.input: {"receiptt":1}`, "In Each › item 0 › Pay › execution of Payment › Done")
	if calls != 1 {
		t.Errorf("the Task was called %d times", calls)
	}
}

func TestAChildUsesItsOwnFunctionBeforeItsParents(t *testing.T) {
	charge := func(receipt string) steptest.Option {
		return steptest.Function("Charge", func() (map[string]string, error) { return map[string]string{"receipt": receipt}, nil })
	}
	for want, own := range map[string][]steptest.Option{"the child's": {charge("the child's")}, "the parent's": nil} {
		child := load(t, `{StartAt: Charge, States: {Charge: {Type: Task, Resource: "${Charge}", OutputPath: $.receipt, End: true}}}`, own...)
		parent := load(t, `{StartAt: Pay, States: {Pay: {Type: Task, Resource: "arn:aws:states:::states:startExecution.sync:2", OutputPath: $.Output, End: true,
			Parameters: {StateMachineArn: "arn:aws:states:us-east-1:123456789012:stateMachine:Payment"}}}}`,
			steptest.Nested("Payment", child), charge("the parent's"))
		parent.Run(t, `{}`).Succeeded(t, `"`+want+`"`)
	}
}
