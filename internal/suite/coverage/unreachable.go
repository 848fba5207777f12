package coverage

// This file works out which goals no run can reach. It errs towards reachable,
// because a goal that is wrongly left out would hide a gap in the tests.

import (
	"slices"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/engine"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// Unreachable returns the reason for each goal that no run can reach. The Choice rules that
// can never match are given, since it takes a search to find them.
func Unreachable(m *asl.Machine, neverMatch map[*asl.Point]bool) map[Goal]string {
	reasons, goals := map[Goal]string{}, Goals(m)
	open := map[*asl.Point]bool{}
	for _, goal := range goals {
		if neverMatch[goal.Point] {
			reasons[goal] = "no value that gets there takes it"
		} else if reason := whyNoError(goal); reason != "" {
			reasons[goal] = reason
		} else {
			open[goal.Point] = true
		}
	}
	entered := map[*asl.State]bool{}
	enter(m.Root.Start, open, entered)
	for _, goal := range goals {
		if !entered[goal.State] {
			reasons[goal] = "no run gets to the state"
		}
	}
	return reasons
}

// enter marks the states that can follow s by way of the points that are open.
func enter(s *asl.State, open map[*asl.Point]bool, entered map[*asl.State]bool) {
	if s == nil || entered[s] {
		return
	}
	entered[s] = true
	for _, graph := range s.Branches {
		enter(graph.Start, open, entered)
	}
	for _, exit := range s.Exits() {
		if exit.Point == nil || open[exit.Point] {
			enter(exit.Next, open, entered)
		}
	}
}

// Each attempt writes at least three events, so no history holds more attempts than this.
const mostAttempts = engine.MaxEvents / 3

// whyNoError says why no error reaches a goal of a retrier or catcher, or returns "".
func whyNoError(goal Goal) string {
	if goal.Exhausted {
		retrier := retrierAt(goal.Point)
		if retrier.MaxAttempts > mostAttempts {
			return "the history would be full first"
		}
		if slices.ContainsFunc(retrier.Errors, func(name string) bool { return whyNoError(Goal{Point: goal.Point, ErrorName: name}) == "" }) {
			return ""
		}
		return "no error reaches the retrier"
	}
	if goal.ErrorName == "" {
		return ""
	}
	if slices.ContainsFunc(earlierNames(goal.Point), func(earlier string) bool { return takesAllOf(earlier, goal.ErrorName) }) {
		return "an earlier entry takes that error"
	}
	if !CanRaise(goal.State, goal.ErrorName) {
		return "the state cannot fail with that error"
	}
	return ""
}

// takesAllOf reports whether one name in an ErrorEquals matches every error that another does.
func takesAllOf(name, other string) bool {
	switch name {
	case engine.ErrorTimeout: // A missed heartbeat fails with this name too.
		return isTimeout(other)
	case engine.ErrorTaskFailed:
		return !isTimeout(other) && other != asl.ErrorAll
	}
	return name == other
}

func isTimeout(name string) bool {
	return name == engine.ErrorTimeout || name == engine.ErrorHeartbeatTimeout
}

// earlierNames lists the names of the retriers before a retrier, or of the catchers before a catcher.
func earlierNames(point *asl.Point) (names []string) {
	for _, retrier := range point.State.Retriers {
		if point.Kind == asl.RetrierPoint && retrier.Point.Index < point.Index {
			names = append(names, retrier.Errors...)
		}
	}
	for _, catcher := range point.State.Catchers {
		if point.Kind == asl.CatcherPoint && catcher.Point.Index < point.Index {
			names = append(names, catcher.Errors...)
		}
	}
	return names
}

// CanRaise reports whether a state may fail with an error that the name matches, in a way that can be retried or caught.
func CanRaise(s *asl.State, name string) bool {
	isWildcard := name == asl.ErrorAll || name == engine.ErrorTaskFailed
	switch {
	case name == asl.ErrorRuntime:
		return false
	case s.JSONata && s.Syntax.Constant() == nil && (isWildcard || name == asl.ErrorQueryEvaluation):
		return true
	case s.Kind == asl.KindTask && name == engine.ErrorHeartbeatTimeout:
		return s.Task.HeartbeatSeconds != nil
	case s.Kind == asl.KindTask:
		return isWildcard || (name != asl.ErrorQueryEvaluation && s.Task.CanRaise(name))
	case s.Kind == asl.KindFail:
		written := s.Syntax.Field("Error")
		return isWildcard || s.Syntax.Field("ErrorPath") != nil || written.IsComputed() || (written != nil && value.BareText(written.Value()) == name)
	case s.Kind == asl.KindMap && s.Map.Distributed: // It fails with errors of its own, and never with an item's.
		return strings.HasPrefix(name, "States.") && !isTimeout(name)
	}
	for _, graph := range s.Branches {
		for _, inner := range graph.States {
			isCaught := slices.ContainsFunc(inner.Catchers, func(c *asl.Catcher) bool {
				return c.Errors[0] == asl.ErrorAll || (!isWildcard && slices.Contains(c.Errors, name))
			})
			if (!isCaught || inner.JSONata) && CanRaise(inner, name) {
				return true
			}
		}
	}
	return false
}
