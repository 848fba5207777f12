package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/history"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// events compares two events that are at the same place in their trees. One may be nil.
func (c *comparison) events(a, b Side, earlier *Divergence) *Divergence {
	x, y := a.Event, b.Event
	if x == nil || y == nil || x.Type != y.Type {
		return c.report(earlier, Divergence{Kind: KindEvent, A: a, B: b, Message: c.Contrast("has "+describeEvent(a), "has "+describeEvent(b))})
	}
	if x.Type.IsTaskScheduled() && a.Visit != nil {
		c.values.rules.learnTokens(a, b)
		c.values.parametersA, c.values.parametersB = x.Payload, y.Payload
	}
	if changes := c.details(x, y); len(changes) > 0 {
		earlier = c.report(earlier, Divergence{Kind: KindData, A: a, B: b, Changes: changes, Message: summary(a, changes)})
	}
	if x.Type == history.MapRunStarted && a.Visit != nil && !c.skipItems {
		earlier = c.mapRuns(a, b, earlier)
	}
	return earlier
}

// details returns the changes in the members of two events of the same type.
func (c *comparison) details(x, y *history.Event) (changes []Change) {
	members := x.Type.Members()
	for _, name := range members {
		a, b := memberOf(x, name), memberOf(y, name)
		switch name {
		case "inputDetails", "outputDetails", "assignedVariablesDetails":
			continue
		case "input", "output", "parameters":
			if c.countMissing(a == nil || x.Detail().Truncated, b == nil || y.Detail().Truncated) {
				continue
			}
		case "assignedVariables":
			if a == nil && b == nil || c.countMissing(lacksVariables(x), lacksVariables(y)) {
				continue
			}
			a, b = cmp.Or[value.Value](a, value.EmptyObject), cmp.Or[value.Value](b, value.EmptyObject)
		}
		if what := describesSetting(name); what != "" {
			if !value.Equal(a, b) {
				c.values.ignore(what)
			}
			continue
		}
		found := c.values.compare(x, name, a, b)
		c.variablesDiffer = c.variablesDiffer || name == "assignedVariables" && len(found) > 0
		changes = append(changes, found...)
	}
	otherA, otherB := x.Detail().Other, y.Detail().Other
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(otherA.Names(), otherB.Names())))) {
		if !slices.Contains(members, name) && name != history.ReplacedAccountsMember {
			changes = append(changes, c.values.compare(x, name, otherA.Get(name), otherB.Get(name))...)
		}
	}
	return changes
}

// memberOf returns a member of an event's details, even a payload that is not JSON.
func memberOf(e *history.Event, name string) value.Value {
	if v := e.Member(name); v != nil {
		return v
	}
	return e.Detail().Other.Get(name)
}

// lacksVariables reports whether the variables were truncated, or were left out along with the output.
func lacksVariables(e *history.Event) bool {
	d := e.Detail()
	return d.AssignedTruncated || d.Assigned == nil && e.Payload == nil && !d.Truncated
}

// countMissing counts the payloads that are missing, and reports whether either is.
func (c *comparison) countMissing(inA, inB bool) bool {
	if inA {
		c.a.missingPayloads++
	}
	if inB {
		c.b.missingPayloads++
	}
	return inA || inB
}

func (c *comparison) sameOptional(member string, a, b *string) bool {
	if a == nil || b == nil {
		return a == b
	}
	return c.values.same(member, value.NewString(*a), value.NewString(*b))
}

// describeEvent describes an event, with the error or the attempt that tells it from the other side's.
func describeEvent(s Side) string {
	e := s.Event
	switch {
	case e == nil:
		return "no further event"
	case e.Detail().Error != nil && slices.Contains(e.Type.Members(), "error"):
		return fmt.Sprintf("%s (%s)", e.Type, *e.Detail().Error)
	}
	return e.Type.String() + attemptOf(s)
}

// attemptOf is " (attempt 2)" for an event of a state that was retried.
func attemptOf(s Side) string {
	if s.Visit == nil || len(s.Visit.Attempts) < 2 {
		return ""
	}
	i, _ := slices.BinarySearchFunc(s.Visit.Attempts, s.Event.ID, func(a *history.Attempt, id int32) int {
		return cmp.Compare(history.Last(a.Events).ID, id)
	})
	if a := history.At(s.Visit.Attempts, i); a != nil && a.Events[0].ID <= s.Event.ID {
		return fmt.Sprintf(" (attempt %d)", a.Number)
	}
	return ""
}

func summary(s Side, changes []Change) string {
	var members []string
	for _, change := range changes {
		members = append(members, change.Member)
	}
	members = slices.Compact(members)
	verb := "differs"
	if len(members) > 1 || members[0] == "parameters" || members[0] == "assignedVariables" {
		verb = "differ"
	}
	return fmt.Sprintf("the %s of %s%s %s", strings.Join(members, " and "), s.Event.Type, attemptOf(s), verb)
}
