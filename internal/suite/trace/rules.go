package trace

// This file gives the operands and the verdict of each Choice rule.

import (
	"slices"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/engine"
	"github.com/lockstep-sfn/lockstep/internal/report"
	"github.com/lockstep-sfn/lockstep/internal/suite/dataflow"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// untestedRules lists a state's rules, and after them its Default.
func untestedRules(s *asl.State) (rules []report.RuleResult) {
	for _, rule := range s.Rules {
		rules = append(rules, report.RuleResult{Condition: rule.Point.Label, Next: rule.Target})
	}
	if s.Exit.Point != nil {
		rules = append(rules, report.RuleResult{Condition: "Default", Next: s.Exit.Target})
	}
	return rules
}

func verdict(holds bool) report.Verdict {
	if holds {
		return report.Matched
	}
	return report.NotMatched
}

func (b *flowBuilder) ruleTested(v *visit, o engine.Observation) {
	b.describeRule(v, o, o.Index)
	v.Rules[o.Index].Verdict = verdict(o.Holds)
}

// describeRule fills in the operands and the parts of the rule at an index.
func (b *flowBuilder) describeRule(v *visit, o engine.Observation, index int) {
	rule, result := o.State.Rules[index], &v.Rules[index]
	field := b.fields.Rule(rule)
	readsContext := slices.ContainsFunc(field.Needs, func(n dataflow.Need) bool { return n.Read.Root == dataflow.RootContext })
	if o.State.JSONata || b.isReplay && readsContext {
		result.Operands = b.operandsRead(v, field)
		return
	}
	result.Operands, result.Parts = ruleTester{o.State, v.effective, o.Env()}.describe(rule.Point.Syntax)
}

// operandsRead returns what each path in a rule found. A path that selects many values is given as far as their array.
func (b *flowBuilder) operandsRead(v *visit, rule *dataflow.Field) (operands []report.Operand) {
	i := slices.IndexFunc(v.tracked.Evaluations, func(e dataflow.Evaluation) bool { return e.Field == rule })
	scope := v.tracked.Evaluations[i].Scope
	for _, need := range rule.Needs {
		read := scope.UpToArray(need.Read)
		if read.Root == "$states" || b.isReplay && read.Root == dataflow.RootContext {
			continue
		}
		if !slices.ContainsFunc(operands, func(o report.Operand) bool { return o.Source == read.Path() }) {
			operands = append(operands, report.Operand{Source: read.Path(), Value: scope.Follow(read).JSON})
		}
	}
	return operands
}

// ruleTester tests the parts of a JSONPath rule again. They draw no random value, so that cannot change the run.
type ruleTester struct {
	state *asl.State
	input value.Value
	env   asl.Env
}

// describe returns the operands of a comparison, or the parts of an And, an Or or a Not.
func (t ruleTester) describe(rule *asl.Node) (operands []report.Operand, parts []report.RuleResult) {
	for _, field := range rule.Children() {
		switch name := field.Key(); {
		case name == "Not":
			parts = append(parts, t.test(field))
		case name == "And":
			parts = t.testWhile(report.Matched, field.Children())
		case name == "Or":
			parts = t.testWhile(report.NotMatched, field.Children())
		case field.JSONPath() != nil:
			operands = append(operands, report.Operand{Source: field.JSONPath().String(), Value: field.JSONPath().Lookup(t.input, t.env)})
		}
	}
	return operands, parts
}

// testWhile tests parts in order until one has another verdict, which decides the whole.
func (t ruleTester) testWhile(undecided report.Verdict, nodes []*asl.Node) (parts []report.RuleResult) {
	for i, n := range nodes {
		part := report.RuleResult{Condition: t.state.RuleParts[n].Label}
		if i == 0 || parts[i-1].Verdict == undecided {
			part = t.test(n)
		}
		parts = append(parts, part)
	}
	return parts
}

func (t ruleTester) test(n *asl.Node) report.RuleResult {
	part := t.state.RuleParts[n]
	result := report.RuleResult{Condition: part.Label, Verdict: report.RuleFailed}
	result.Operands, result.Parts = t.describe(n)
	if holds, fault := part.Condition(t.input, t.env); fault == nil {
		result.Verdict = verdict(holds == value.Bool(true))
	}
	return result
}
