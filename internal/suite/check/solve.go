package check

// This file works backwards from a value that is wanted to the edits of unknowns that would give it.
// It goes through variables, expressions and earlier states. Each answer is only a guess, which a
// run then tests, so a wrong one costs a little work and cannot lead to a wrong finding.

import (
	"slices"

	"github.com/lockstep-sfn/lockstep/internal/aws/api"
	"github.com/lockstep-sfn/lockstep/internal/local"
	"github.com/lockstep-sfn/lockstep/internal/suite/dataflow"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// solver collects edits. Each method reports whether it found a way, and adds no edit if it did not.
type solver struct {
	edits []edit
	steps int
	// keep, if set, is a scenario whose chosen values must stay.
	keep *scenario
}

// mostSolverSteps bounds one solution, since a counter leads back through every round of its loop.
const mostSolverSteps = 120

// longestList is the longest array that is made to satisfy a comparison.
const longestList = 1100

// assign returns the edits that make a value come out as wanted, where nil means absent.
func assign(v *dataflow.Value, wanted value.Value) ([]edit, bool) {
	var s solver
	ok := s.value(v, wanted)
	return s.edits, ok && len(s.edits) > 0
}

func evaluate(scope dataflow.Scope, t *dataflow.Term) value.Value {
	return scope.Evaluate(t, local.TestTime())
}

func (s *solver) isSpent() bool {
	s.steps++
	return s.steps > mostSolverSteps
}

// attempt keeps the edits that a function adds only if it succeeds.
func (s *solver) attempt(solve func() bool) bool {
	before := len(s.edits)
	ok := solve()
	if !ok {
		s.edits = s.edits[:before]
	}
	return ok
}

func (s *solver) value(v *dataflow.Value, wanted value.Value) bool {
	switch {
	case s.isSpent():
		return false
	case v.IsOpen():
		return s.unknown(v, wanted)
	case v.Origin != dataflow.Computed || !v.Varies:
		return value.Equal(orNull(v.JSON), orNull(wanted)) && (v.JSON == nil) == (wanted == nil)
	case v.Term != nil && v.Scope != nil:
		return s.term(*v.Scope, v.Term, wanted)
	case v.Same != nil:
		return s.value(v.Same, wanted)
	case len(v.Steps) > 0 && wanted != nil: // It is a part of a computed value.
		return s.value(v.Inputs[0], v.Steps.Set(v.Inputs[0].JSON, wanted))
	}
	return false
}

func (s *solver) unknown(v *dataflow.Value, wanted value.Value) bool {
	e, ok := editOf(v, wanted), false
	switch {
	case wanted == nil:
		e.steps, ok = v.Optional, len(v.Optional) > 0
	case v.InError && lastName(v.Steps) == "Error":
		ok = wanted.Kind() == value.KindString && canMockError(v.By.State, value.BareText(wanted))
	default:
		ok = allows(v.Shape, wanted)
	}
	ok = ok && (s.keep == nil || !s.keep.isChosen(e))
	if ok {
		s.edits = append(s.edits, e)
	}
	return ok
}

// term makes a term come out as wanted.
func (s *solver) term(scope dataflow.Scope, t *dataflow.Term, wanted value.Value) bool {
	if s.isSpent() {
		return false
	}
	if holds, isBoolean := wanted.(value.Bool); isBoolean && isTest(t) {
		return s.condition(scope, t, bool(holds))
	}
	switch t.Op {
	case dataflow.OpLiteral:
		return wanted != nil && value.Equal(t.Value, wanted)
	case dataflow.OpRead:
		return s.read(scope, t, wanted)
	case dataflow.OpLocal:
		return t.Local != nil && s.term(scope, t.Local, wanted)
	case ";":
		return s.term(scope, t.Args[len(t.Args)-1], wanted)
	case "?":
		return s.eitherBranch(scope, t, func(branch *dataflow.Term) bool { return s.term(scope, branch, wanted) })
	case "States.JsonToString":
		return wanted != nil && wanted.Kind() == value.KindString && s.textInside(scope.Track(t.Args[0], nil), wanted)
	case "$count", "States.ArrayLength":
		n, isWhole := value.AsInt(wanted)
		return isWhole && n >= 0 && n <= longestList && len(t.Args) == 1 && s.length(scope, t.Args[0], int(n))
	}
	if wanted == nil { // Most functions pass on an undefined first argument.
		return t.JSONata && len(t.Args) > 0 && s.term(scope, t.Args[0], nil)
	}
	if (t.Op == dataflow.OpEach || t.Op == "$reduce") && len(t.Args) > 1 {
		return s.term(scope, t.Args[1], firstOrLone(wanted))
	}
	arguments := make([]value.Value, len(t.Args))
	for i, arg := range t.Args {
		arguments[i] = scope.Track(arg, nil).JSON
		if arguments[i] == nil {
			arguments[i] = evaluate(scope, arg)
		}
	}
	for i, arg := range t.Args {
		if needed := undo(t, arguments, i, wanted); needed != nil && arg.Op != dataflow.OpLiteral && s.term(scope, arg, needed) {
			return true
		}
	}
	return false
}

// textInside puts text somewhere in a value, so that the value's JSON holds it.
func (s *solver) textInside(v *dataflow.Value, text value.Value) bool {
	switch {
	case !v.IsOpen() || s.isSpent():
		return false
	case v.Shape != nil && v.Shape.Type == api.Structure && len(v.Shape.Members) > 0:
		return s.textInside(v.Child(dataflow.Name(v.Shape.Members[0].Key)), text)
	case dataflow.TypeOf(orNull(v.JSON)) == dataflow.Object || (v.Shape != nil && v.Shape.Type == api.Map):
		return s.textInside(v.Child(dataflow.Name("text")), text)
	}
	return s.value(v, text)
}

// firstOrLone returns the first element of a list, and any other value as it is.
func firstOrLone(v value.Value) value.Value {
	if items := dataflow.Items(v); len(items) > 0 {
		return items[0]
	}
	return v
}

// read makes a path find a value. JSONata takes a list of one as its element, so either will do for the other.
func (s *solver) read(scope dataflow.Scope, t *dataflow.Term, wanted value.Value) bool {
	m := scope.Follow(t)
	if m.Several && !t.JSONata { // A slice such as [1:] may select anything but the element that was followed.
		return false
	}
	target := m.Value
	if isList := dataflow.TypeOf(orNull(m.JSON)) == dataflow.Array; wanted != nil && t.JSONata && isList && wanted.Kind() != value.KindArray {
		target = m.Child(dataflow.Index(0))
	} else if wanted != nil && m.Several && !isList {
		wanted = firstOrLone(wanted)
	}
	if !s.value(target, wanted) {
		return false
	}
	if wanted != nil {
		s.passFilters(scope, t)
	}
	return true
}

// passFilters does what it can to have the first element of a list selected.
func (s *solver) passFilters(scope dataflow.Scope, t *dataflow.Term) {
	for _, filter := range filtersOf(t) {
		s.condition(scope, filter, true)
	}
}

// filtersOf returns the conditions by which a path or a call selects elements.
func filtersOf(t *dataflow.Term) (filters []*dataflow.Term) {
	switch {
	case t.Op == dataflow.OpRead && t.JSONata:
		for _, arg := range t.Args {
			if isTest(arg) || (arg.Op == dataflow.OpRead && arg.Bound > 0) {
				filters = append(filters, arg)
			} else {
				filters = append(filters, filtersOf(arg)...)
			}
		}
	case (t.Op == "$filter" || t.Op == "$single") && len(t.Args) == 2:
		return append(filtersOf(t.Args[0]), t.Args[1])
	}
	return filters
}

func (s *solver) eitherBranch(scope dataflow.Scope, conditional *dataflow.Term, solve func(branch *dataflow.Term) bool) bool {
	for i, branch := range conditional.Args[1:] {
		if s.attempt(func() bool { return solve(branch) && s.condition(scope, conditional.Args[0], i == 0) }) {
			return true
		}
	}
	return false
}

// length gives the list that a term makes a number of elements.
func (s *solver) length(scope dataflow.Scope, t *dataflow.Term, n int) bool {
	if s.isSpent() {
		return false
	}
	for _, filter := range filtersOf(t) {
		if n == 0 && s.condition(scope, filter, false) && len(s.edits) > 0 {
			return true
		}
	}
	if n > 0 && t.Op == "$filter" && len(t.Args) == 2 && evaluate(scope, t.Args[1]) == nil {
		n++ // It may test an element's position, as one that skips a header does.
	}
	ok := false
	switch {
	case t.Op == dataflow.OpRead:
		m := scope.Follow(t)
		list := m.Value
		if m.List != nil && dataflow.TypeOf(orNull(m.JSON)) != dataflow.Array {
			list = m.List
		}
		ok = s.listLength(list, n)
	case t.Op == dataflow.OpLocal:
		return t.Local != nil && s.length(scope, t.Local, n)
	case t.Op == "?":
		return s.eitherBranch(scope, t, func(branch *dataflow.Term) bool { return s.length(scope, branch, n) })
	case t.Op == dataflow.OpArray || t.Op == "$append":
		ok = len(t.Args) > 0 && s.length(scope, t.Args[len(t.Args)-1], n)
	case t.Op == dataflow.OpEach || dataflow.KeepsElements(t.Op):
		ok = len(t.Args) > 0 && s.length(scope, t.Args[0], n)
	case t.Op == "$split" || t.Op == "States.StringSplit":
		return s.term(scope, t, value.NewArray(slices.Repeat([]value.Value{value.NewString("part")}, n)))
	}
	if ok && n > 0 {
		s.passFilters(scope, t)
	}
	return ok
}

// listLength gives a list a length, by repeating its first element.
func (s *solver) listLength(v *dataflow.Value, n int) bool {
	switch {
	case s.isSpent():
		return false
	case v.IsOpen():
		list := v.JSON
		if len(dataflow.Items(list)) == 0 {
			list = sample(v, dataflow.Array)
		}
		return list != nil && s.unknown(v, value.NewArray(slices.Repeat(dataflow.Items(list)[:1], n)))
	case v.Term != nil && v.Scope != nil:
		return s.length(*v.Scope, v.Term, n)
	case v.Same != nil:
		return s.listLength(v.Same, n)
	case v.Term != nil && v.Term.Op == dataflow.OpJoin && v.By.Items != nil:
		return s.listLength(v.By.Items, n)
	}
	return false
}

// isTest reports whether a term is one whose value is true or false.
func isTest(t *dataflow.Term) bool {
	return t.IsComparison() || slices.Contains([]string{"and", "or", "$not", "$boolean", "in", "$contains", "States.ArrayContains", dataflow.OpExists}, t.Op)
}

// condition makes JSONata take a term as true or as false.
func (s *solver) condition(scope dataflow.Scope, t *dataflow.Term, holds bool) bool {
	now := evaluate(scope, t)
	if dataflow.IsTruthy(now) == holds && (now != nil || t.Op == dataflow.OpRead) {
		return true
	}
	if s.isSpent() || (isTest(t) && len(t.Args) == 0) {
		return false
	}
	switch t.Op {
	case "$not", "$boolean":
		return s.condition(scope, t.Args[0], holds == (t.Op == "$boolean"))
	case "and", "or":
		if holds == (t.Op == "and") {
			return s.attempt(func() bool { return s.condition(scope, t.Args[0], holds) && s.condition(scope, t.Args[1], holds) })
		}
		return s.condition(scope, t.Args[0], holds) || s.condition(scope, t.Args[1], holds)
	case "?":
		return s.eitherBranch(scope, t, func(branch *dataflow.Term) bool { return s.condition(scope, branch, holds) })
	case dataflow.OpExists:
		if t.Args[0].Op == "$match" { // It is undefined when nothing matches.
			return s.condition(scope, t.Args[0], holds)
		}
		if holds {
			return s.anyOf(scope, t.Args[0], sample(scope.Track(t.Args[0], nil), dataflow.Any))
		}
		return s.term(scope, t.Args[0], nil)
	}
	if (isTest(t) || t.Op == "$match") && len(t.Args) > 1 {
		for i, side := range t.Args[:2] {
			if s.anyOf(scope, side, operandValues(scope, t, i, holds)...) {
				return true
			}
		}
		return false
	}
	if holds {
		return s.anyOf(scope, t, value.Bool(true), value.NewString("text"), value.Int(1))
	}
	return (dataflow.TypeOf(orNull(now)) == dataflow.Boolean && s.term(scope, t, value.Bool(false))) || s.term(scope, t, nil) || s.term(scope, t, value.Null{})
}

// anyOf makes a term come out as the first of some values that it can.
func (s *solver) anyOf(scope dataflow.Scope, t *dataflow.Term, values ...value.Value) bool {
	return slices.ContainsFunc(values, func(v value.Value) bool { return v != nil && s.term(scope, t, v) })
}
