package check

// A JSONata expression makes choices of its own, in filters and conditionals, and a Choice's
// Condition may test values that are computed from the unknowns. This file lists the
// outcomes that each such test can have, and asks the solver for a scenario with each.

import (
	"fmt"
	"slices"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/suite/coverage"
	"github.com/lockstep-sfn/lockstep/internal/suite/dataflow"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// mostProposals is how many scenarios are aimed at one feature before it is given up.
const mostProposals = 4

// mostRulesCompared is the size of the largest Choice whose rules are each compared with the later ones.
const mostRulesCompared = 20

// testOutcome is one way in which a test can come out.
type testOutcome struct {
	feature
	// isPresent says that the visit's own values give it.
	isPresent bool
	solve     func(*solver) bool
}

// testOutcomes lists the outcomes of the tests that decided something in a visit.
func (s *search) testOutcomes(v *dataflow.Visit) (outcomes []testOutcome) {
	if !v.State.JSONata {
		return nil
	}
	for _, e := range v.Evaluations {
		if v.WasSkipped(e.Term.Field) {
			continue
		}
		rule := slices.IndexFunc(v.State.Rules, func(rule *asl.Rule) bool { return s.fields.Rule(rule) == e.Field })
		var found []testOutcome
		decisiveTests(e.Scope, e.Term, rule >= 0, func(test *dataflow.Term) {
			s.spend(1) // Its parts are evaluated several times, which takes about as long as a visit.
			found = append(found, outcomesOf(e.Scope, test, s.testFeature(test, e.Term))...)
		})
		if rule >= 0 && len(v.State.Rules) <= mostRulesCompared {
			s.makeRuleMatter(e.Scope, rule, found)
		}
		outcomes = append(outcomes, found...)
	}
	return outcomes
}

// makeRuleMatter changes the outcomes of a rule's tests if the Choice would go to the same state without
// the rule. They then count only in a run where it would go elsewhere, and are solved for such a run.
func (s *search) makeRuleMatter(scope dataflow.Scope, rule int, outcomes []testOutcome) {
	state := scope.Visit.State
	fallback, elsewhere := rule+1, rule+1
	for fallback < len(state.Rules) && !dataflow.IsTruthy(evaluate(scope, s.fields.Rule(state.Rules[fallback]).Term)) {
		s.spendSteps(stepsPerRule)
		fallback++
	}
	for elsewhere <= len(state.Rules) && leadAlike(state, rule, elsewhere) {
		elsewhere++
	}
	if elsewhere > len(state.Rules) || !leadAlike(state, rule, fallback) {
		return
	}
	for i, outcome := range outcomes {
		outcomes[i].isPresent = false
		outcomes[i].solve = func(found *solver) bool {
			s.takeWay(found, scope, rule+1, elsewhere)
			return outcome.solve(found)
		}
	}
}

// takeWay does what it can to have a Choice go one way, from a rule on. The next run goes on from there.
func (s *search) takeWay(found *solver, scope dataflow.Scope, from, way int) {
	rules := scope.Visit.State.Rules
	for i := from; i <= way && i < len(rules); i++ {
		found.condition(scope, s.fields.Rule(rules[i]).Term, i == way)
	}
}

// testFeature names a test by its field and its place in that.
func (s *search) testFeature(test, whole *dataflow.Term) feature {
	if _, isKnown := s.testNames[test]; !isKnown {
		counts := map[*asl.Node]int{}
		whole.Walk(func(t *dataflow.Term) {
			counts[t.Field]++
			s.testNames[t] = fmt.Sprint(dataPath(t.Field), counts[t.Field])
		})
	}
	return feature{kind: testComesOut, point: test.Field.State().Point.Index, name: s.testNames[test]}
}

// decisiveTests calls visit with each test in a term whose outcome is not made pointless by another's.
func decisiveTests(scope dataflow.Scope, t *dataflow.Term, isCondition bool, visit func(*dataflow.Term)) {
	switch t.Op {
	case "and", "or":
		for i, arg := range t.Args {
			// If the right side has no value, it may fail, which only the left side can bring out.
			if other := evaluate(scope, t.Args[1-i]); dataflow.IsTruthy(other) == (t.Op == "and") || (other == nil && i == 0) {
				decisiveTests(scope, arg, true, visit)
			}
		}
		return
	case "?":
		decisiveTests(scope, t.Args[0], true, visit)
		if branch := scope.BranchTaken(t); branch != nil {
			decisiveTests(scope, branch, isCondition, visit)
		}
		return
	case dataflow.OpLiteral:
		return
	}
	if t.Op != "$not" && t.Op != "$sort" && (isCondition || isTest(t)) {
		visit(t)
	}
	filters := filtersOf(t)
	for i, arg := range t.Args {
		if isOrdering := t.Op == "$sort" && i > 0; !isOrdering {
			decisiveTests(scope, arg, t.Op == "$not" || slices.Contains(filters, arg), visit)
		}
	}
}

// outcomesOf returns true and false for a test. It adds the two sides of a limit, and each member of a list that is searched.
func outcomesOf(scope dataflow.Scope, test *dataflow.Term, f feature) (outcomes []testOutcome) {
	now := evaluate(scope, test)
	for _, holds := range []bool{true, false} {
		f.label = fmt.Sprint(holds)
		outcomes = append(outcomes, testOutcome{f, dataflow.IsTruthy(now) == holds, func(s *solver) bool { return s.condition(scope, test, holds) }})
	}
	isOrdering := test.IsComparison() && test.Op != "=" && test.Op != "!="
	if !isOrdering && (test.Op != "in" || test.Args[1].Op != dataflow.OpArray) {
		return outcomes
	}
	present := func(side int) value.Value { return evaluate(scope, test.Args[side]) }
	wanted := func(side int) []value.Value {
		if isOrdering {
			return slices.Concat(operandValues(scope, test, side, true), operandValues(scope, test, side, false))
		}
		return operandValues(scope, test, side, true)
	}
	left := present(0)
	for i, v := range wanted(0) {
		f.label = fmt.Sprint("value ", i)
		solve := func(s *solver) bool {
			right := wanted(1)
			return s.term(scope, test.Args[0], v) || (isOrdering && i < len(right) && s.term(scope, test.Args[1], right[i]))
		}
		outcomes = append(outcomes, testOutcome{f, left != nil && value.Equal(left, v), solve})
	}
	return outcomes
}

// tryConditions adds a scenario for each outcome of a visit's tests, and each way of its Choice, that no run has had.
func (s *search) tryConditions(r *run, v *dataflow.Visit) {
	for _, outcome := range s.testOutcomes(v) {
		s.propose(r, outcome.feature, outcome.solve)
	}
	// A visit at which an endless run was stopped has evaluated nothing.
	if !v.State.JSONata || len(v.State.Rules) == 0 || v.Fault != nil || len(v.Evaluations) == 0 {
		return
	}
	scope := dataflow.Scope{Visit: v, Here: v.Input, Context: v.Evaluations[0].Context}
	for way, exit := range v.State.Exits() {
		if exit.Point == nil {
			continue
		}
		s.propose(r, goalFeature(coverage.Goal{Point: exit.Point}), func(found *solver) bool {
			s.takeWay(found, scope, 0, way)
			return true
		})
	}
}

func (s *search) propose(r *run, f feature, solve func(*solver) bool) {
	if s.covered[f] || s.proposed[f] >= mostProposals || s.work >= s.limit {
		return
	}
	// It is better to leave alone what brought the run here, but that may be the very value to change.
	for _, found := range []*solver{{keep: r.scenario}, {}} {
		ok := solve(found)
		s.spendSteps(stepsPerRule * (1 + found.steps))
		if ok && len(found.edits) > 0 {
			s.proposed[f]++
			sc := r.steered(found.edits...)
			sc.onlyFor = &f
			s.add(sc)
			return
		}
	}
}
