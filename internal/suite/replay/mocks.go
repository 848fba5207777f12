package replay

// This file lets a mock answer each call as a history shows it, when the rest of the run is an ordinary one.

import (
	"fmt"
	"slices"

	"github.com/lockstep-sfn/lockstep/internal/engine"
	"github.com/lockstep-sfn/lockstep/internal/history"
	"github.com/lockstep-sfn/lockstep/internal/task/mock"
)

// PlaceKey names a state in one branch or iteration, in the same way in a history and in a run.
type PlaceKey string

// KeyAt returns the key of a state at a place that engine.Turn gives.
func KeyAt(state string, place []int) PlaceKey { return PlaceKey(fmt.Sprint(place, "\x00", state)) }

// KeyOf returns the key of a visit, whose tree must have its branches numbered.
func KeyOf(v *history.Visit) PlaceKey { return KeyAt(v.Name, v.Chain.Indexes()) }

// Calls returns the attempts of a visit in which a Task made its call.
func Calls(v *history.Visit) (calls []*history.Attempt) {
	for _, attempt := range v.Attempts {
		if v.Type == history.TaskState && attempt.Events[0].Type != history.EvaluationFailed {
			calls = append(calls, attempt)
		}
	}
	return calls
}

// MockReply is Reply as a mock spells it.
func MockReply(a *history.Attempt) mock.Reply {
	recorded := Reply(a)
	reply := mock.Reply{Submitted: recorded.Submitted}
	switch {
	case recorded.Delay == engine.Forever:
		reply.Hang = true
	case recorded.Failure != nil:
		reply.Error, reply.Cause, reply.After = recorded.Failure.Name, recorded.Failure.Cause, recorded.Delay
		reply.Fails = reply.Error == nil
		if slices.Contains(mock.EarlyFailures(), recorded.Event) {
			reply.Event = recorded.Event
		}
	default:
		reply.Result, reply.After = recorded.Output, recorded.Delay
	}
	return reply
}
