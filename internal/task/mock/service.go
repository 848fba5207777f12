package mock

// This file relates a mock to the API of the service that it stands for.

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/aws/api"
	"github.com/lockstep-sfn/lockstep/internal/document"
	"github.com/lockstep-sfn/lockstep/internal/task/service"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// Warning returns a problem with the mock that is not certain enough for Check to refuse it,
// or nil. It does so only once, however many runs use the mock.
func (m *Mock) Warning(state *asl.State) error {
	if state.Task == nil || m.Recorded {
		return nil
	}
	if _, asked := m.warned.LoadOrStore([2]string{state.Name, state.Task.ARN}, true); asked {
		return nil
	}
	for i := range m.Replies {
		refusal, warning := m.Replies[i].checkAgainstAPI(state.Task)
		if err := cmp.Or(refusal, warning); err != nil {
			return document.Problem{Position: m.Position(), Warning: true, Message: fmt.Sprintf("the mock %q: %v", m.Name, err)}
		}
	}
	return nil
}

// returnsPayload reports whether a Return is only what a function answers, and not the task's result.
func returnsPayload(task *asl.Task) bool { return task.Service == "lambda" }

// checkAgainstAPI refuses a result or an error name that the task's service could
// never give. It only warns of a result whose true shape is not certain, a first
// response, which no state ever reads, and a name that the user's own code could choose.
func (r *Reply) checkAgainstAPI(task *asl.Task) (refusal, warning error) {
	switch name := r.Error; {
	case name != nil && task.CanRaise(*name) && task.IsUnlikelyError(*name):
		return nil, fmt.Errorf("AWS has no error %q: %s", *name, api.SuggestAllowing(task.SuggestError(*name), *name))
	case task.API == nil:
		return nil, nil
	case name != nil && !task.CanRaise(*name):
		return fmt.Errorf("%s%s never raises the error %q: %s", task.API, task.Pattern, *name, api.SuggestAllowing(task.SuggestError(*name), *name)), nil
	}
	result := r.Result
	if result == nil && !returnsPayload(task) {
		result = r.Return
	}
	refusal = cmp.Or(checkJobEnded(task, result), checkResult(task, task.OutcomePattern, result))
	if refusal != nil && task.Pattern == asl.Sync && task.API.SyncResultIsInferred {
		return nil, refusal
	}
	return refusal, checkResult(task, asl.RequestResponse, r.Submitted)
}

func checkResult(task *asl.Task, pattern asl.Pattern, result value.Value) error {
	if result == nil {
		return nil
	}
	if problem := task.API.CheckResult(string(pattern), result, task.Allowed); problem != nil {
		return problem
	}
	return nil
}

// checkJobEnded refuses the result of a .sync Task whose job is still running.
// A job that has the task token may send back anything.
func checkJobEnded(task *asl.Task, result value.Value) error {
	status, final := service.UnfinishedStatus(&task.Resource, result)
	if status == "" || task.OutcomePattern == asl.WaitForTaskToken || task.Allowed.Has(status) {
		return nil
	}
	return fmt.Errorf("%s%s never returns the status %q, as it waits for one of %s: give one of those, or use hang for a job that never ends",
		task.API, task.Pattern, status, strings.Join(final, ", "))
}

// makeTypical replaces Typical by the values that it stands for.
func (r *Reply) makeTypical(task *asl.Task) error {
	r.Typical = false
	switch {
	case task.Form != asl.Integration || returnsPayload(task):
		r.Return = value.EmptyObject
		return nil
	case task.API == nil:
		return fmt.Errorf("there is no model of %s:%s to make a typical reply from", task.Service, task.Action)
	}
	r.Result = task.API.TypicalResult(string(task.Pattern))
	if task.Pattern != asl.RequestResponse && r.Submitted == nil && !r.Real {
		r.Submitted = task.API.TypicalResult("")
	}
	return nil
}
