package asl

// This file says which errors a Task can raise. Retriers and catchers that name
// any other get a warning, and a mock may not give one.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/aws/api"
	"github.com/lockstep-sfn/lockstep/internal/document"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

const statesPrefix = "States."

// taskErrors are the errors with which Step Functions itself can end any task.
var taskErrors = []string{
	"States.TaskFailed", "States.Timeout", "States.HeartbeatTimeout", "States.Permissions", "States.DataLimitExceeded", ErrorRuntime,
}

// statesErrors are all the States names that make sense in a Task state's ErrorEquals.
var statesErrors = slices.Concat(taskErrors, []string{
	ErrorAll, ErrorQueryEvaluation, ErrorPathConflict, "States.ResultPathMatchFailure", "States.ParameterPathFailure", "States.IntrinsicFailure",
})

// raisesAnyName reports whether the user's own code can choose the name of the
// task's error, or nothing is known of its errors.
func (t *Task) raisesAnyName() bool {
	return t.API == nil || t.API.RaisesAnyName(string(t.OutcomePattern))
}

// CanRaise reports whether the task could ever fail with an error of this name.
func (t *Task) CanRaise(name string) bool {
	return t.raisesAnyName() || slices.Contains(taskErrors, name) || t.Allowed.Has(name) || t.API.Raises(name)
}

// SuggestError returns advice about an error name that the task cannot raise, or "".
func (t *Task) SuggestError(name string) string {
	suggestion, integration := document.DidYouMean(name, statesErrors), t.errorSource()
	if suggestion != "" || integration == nil {
		return suggestion
	}
	if right := integration.SuggestError(name); right != "" {
		return fmt.Sprintf("did you mean %q?", right)
	}
	if strings.HasPrefix(name, statesPrefix) {
		return ""
	}
	return fmt.Sprintf("the errors of %s begin with %q", integration, integration.ErrorPrefix+".")
}

// errorSource returns the integration whose errors the task raises, or nil.
func (t *Task) errorSource() *api.Integration {
	if t.Form == Function {
		return api.Find("lambda", "invoke")
	}
	return t.API
}

// IsUnlikelyError reports whether a name in ErrorEquals or in a mock is almost surely a mistake.
// A function or a worker may choose any name, but would not begin it with the service's prefix.
func (t *Task) IsUnlikelyError(name string) bool {
	prefix, _, _ := strings.Cut(name, ".")
	switch {
	case slices.Contains(statesErrors, name), t.Allowed.Has(name), t.Form == Integration && t.API == nil:
		return false
	case !t.raisesAnyName():
		return !t.API.Raises(name)
	case strings.HasPrefix(name, statesPrefix):
		return document.Closest(name, statesErrors) != ""
	case prefix == name || t.Form == Activity:
		return false
	}
	integration := t.errorSource()
	return strings.EqualFold(prefix, integration.ErrorPrefix) && !integration.Raises(name)
}

// warnOfErrorNames warns of each name in the state's retriers and catchers that can never match.
func (c *compiler) warnOfErrorNames(task *Task, state *Node) {
	for _, list := range []string{"Retry", "Catch"} {
		for _, matcher := range state.Field(list).Children() {
			for _, n := range matcher.Field("ErrorEquals").Children() {
				name, isText := value.AsString(n.value)
				if !isText || !task.IsUnlikelyError(name) {
					continue
				}
				d := n.report("IMPOSSIBLE_ERROR_NAME", "This Task never raises the error '%s'", name)
				d.Warning = true
				if len(c.diagnostics) <= maxSuggestions {
					d.Suggestion = task.SuggestError(name)
				}
				if !strings.HasSuffix(d.Suggestion, "?") {
					d.Suggestion = api.SuggestAllowing(d.Suggestion, name)
				}
			}
		}
	}
}
