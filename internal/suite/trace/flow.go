package trace

// This file turns the engine's observations of one execution into the steps of each visit.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/document"
	"github.com/lockstep-sfn/lockstep/internal/engine"
	"github.com/lockstep-sfn/lockstep/internal/report"
	"github.com/lockstep-sfn/lockstep/internal/suite/dataflow"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// The steps that are not a field.
const (
	inputStep  = "Input"
	resultStep = "Result"
	outputStep = "Output"
)

// fields holds what is worked out once for each field of a definition, and shared by all the executions.
type fields struct {
	dataflow.Fields
	texts map[*asl.Node]string
}

// text returns a field as it is written.
func (f *fields) text(n *asl.Node) string {
	if f.texts == nil {
		f.texts = map[*asl.Node]string{}
	}
	if f.texts[n] == "" && n != nil {
		f.texts[n] = value.BareText(n.Value())
	}
	return f.texts[n]
}

type flowBuilder struct {
	// flows are keyed by the id of each visit's Entered event, and open holds the visits that have not exited.
	flows   map[int32]*report.Flow
	open    map[int32]*visit
	fields  *fields
	tracker dataflow.Tracker
	locate  Locator
	// isReplay says that the context object is not the real one.
	isReplay bool
}

// visit is a Flow that is being built.
type visit struct {
	*report.Flow
	attempt int
	tracked *dataflow.Visit // of the latest attempt
	// exit is the state, rule or catcher whose fields end the visit.
	exit *asl.Node
	// effective is the input after InputPath.
	effective value.Value
}

func newFlowBuilder(f *fields, locate Locator) *flowBuilder {
	if locate == nil {
		locate = func(*asl.Node) document.Position { return document.Position{} }
	}
	return &flowBuilder{
		flows: map[int32]*report.Flow{}, open: map[int32]*visit{}, fields: f, locate: locate,
		tracker: dataflow.Tracker{Fields: &f.Fields, Real: true},
	}
}

// observe adds to the visit with that id. If isGuess, a computed value may not be the one that the execution had.
func (b *flowBuilder) observe(o engine.Observation, id int32, isGuess bool) {
	b.tracker.Observe(o)
	if o.Kind == engine.Entered {
		flow := &report.Flow{Steps: []report.FlowStep{{Name: inputStep, Value: o.Input()}}, Rules: untestedRules(o.State)}
		if variables := o.Variables(); variables.Len() > 0 {
			flow.Variables = variables
		}
		b.flows[id], b.open[id] = flow, &visit{Flow: flow}
	}
	v := b.open[id]
	if v == nil {
		return
	}
	switch o.Kind {
	case engine.Attempted:
		v.attempt++
		v.tracked, v.exit, v.Error, v.Cause = b.tracker.Visits[len(b.tracker.Visits)-1], o.State.Syntax, nil, nil
	case engine.Computed:
		b.computed(v, o, isGuess)
	case engine.RuleTested:
		b.ruleTested(v, o)
	case engine.Chose:
		if o.Exit == &o.State.Exit {
			v.Rules[len(v.Rules)-1].Verdict = report.Matched
		} else {
			v.exit = o.Point.Syntax
		}
	case engine.Faulted:
		b.faulted(v, o)
	case engine.Answered:
		if o.Failure != nil {
			v.add(report.FlowStep{Name: resultStep, Problem: report.Reason(o.Failure.Name, o.Failure.Cause)})
		}
	case engine.Caught:
		v.exit, v.Error, v.Cause = o.Point.Syntax, o.Failure.Name, o.Failure.Cause
		v.add(report.FlowStep{Name: "Catch", Source: o.Point.Label, Value: o.Value})
	case engine.Uncaught:
		b.uncaught(v, o)
	case engine.Exited:
		isCaught := o.State.Kind.Retries() && v.exit != o.State.Syntax // A catcher does not apply the state's OutputPath.
		if field := o.State.Syntax.Field("OutputPath"); field != nil && !isCaught {
			b.addField(v, field, o.Value)
		}
		v.add(report.FlowStep{Name: outputStep, Source: b.fields.text(v.exit.Field("Output")), Value: o.Value})
		delete(b.open, id)
	}
}

func (v *visit) add(step report.FlowStep) {
	step.Attempt = v.attempt
	v.Steps = append(v.Steps, step)
}

func (b *flowBuilder) addField(v *visit, field *asl.Node, result value.Value) {
	v.add(report.FlowStep{Name: field.Key(), Source: b.fields.text(field), Value: result})
}

// stageFields gives the names that the field of each stage may have.
var stageFields = map[engine.Stage][]string{
	engine.AfterInputPath:      {"InputPath"},
	engine.AfterArguments:      {"Parameters", "Arguments"},
	engine.AfterItems:          {"ItemsPath", "Items"},
	engine.AfterItemSelector:   {"ItemSelector", "Parameters"},
	engine.AfterResultSelector: {"ResultSelector"},
	engine.AfterAssign:         {"Assign"},
	engine.AfterResultPath:     {"ResultPath"},
}

func isArguments(step string) bool { return slices.Contains(stageFields[engine.AfterArguments], step) }

// computed adds a step for each stage whose field the state has. The others change nothing.
func (b *flowBuilder) computed(v *visit, o engine.Observation, isGuess bool) {
	steps, holder := len(v.Steps), o.State.Syntax
	switch o.Stage {
	case engine.AfterInputPath:
		v.effective = o.Value
	case engine.AfterAssign, engine.AfterResultPath:
		holder = v.exit
	case engine.RawResult:
		if o.State.Kind.Retries() || o.State.Result != nil {
			v.add(report.FlowStep{Name: resultStep, Value: o.Value})
		}
	}
	for _, name := range stageFields[o.Stage] {
		if field := holder.Field(name); field != nil {
			b.addField(v, field, o.Value)
		}
	}
	if isGuess && len(v.Steps) > steps && o.Stage != engine.AfterAssign { // A history does show what was assigned.
		v.Steps[steps].Value, v.Steps[steps].Problem = nil, report.UnknownValue
	}
}

// faulted adds the step that failed, with the value that it was applied to.
func (b *flowBuilder) faulted(v *visit, o engine.Observation) {
	problem := o.Fault.Cause
	if d := v.tracked.Diagnose(b.line); d != nil {
		problem += "\n" + strings.Join(d.Sentences, " ")
		v.Diagnosis = b.diagnosis(d)
	}
	if o.Fault.Field == nil || o.Fault.Field == o.State.Syntax {
		v.add(report.FlowStep{Name: o.State.Kind.String(), Value: o.Value, Problem: problem})
		return
	}
	name := dataflow.FieldName(o.Fault.Field)
	if v.exit == o.State.Syntax && o.Fault.Field.Path()[len(o.State.Syntax.Path())] == "Choices" { // No rule has matched, so a condition has failed.
		i := slices.IndexFunc(v.Rules, func(rule report.RuleResult) bool { return rule.Verdict == report.NotTested })
		b.describeRule(v, o, i)
		v.Rules[i].Verdict, v.Rules[i].Problem = report.RuleFailed, problem
		return
	}
	v.add(report.FlowStep{Name: name, Source: b.fields.text(cmp.Or(v.exit.Field(name), o.State.Syntax.Field(name))), Value: o.Value, Problem: problem})
}

// uncaught notes the error, and explains the two failures of a state that are not the fault of an expression.
func (b *flowBuilder) uncaught(v *visit, o engine.Observation) {
	v.Error, v.Cause = o.Failure.Name, o.Failure.Cause
	switch s, fault := o.State, v.tracked.Fault; {
	case v.Diagnosis != nil:
	case fault != nil && fault.Name == asl.ErrorPathConflict:
		o.Fault, o.Value = fault, fault.Input
		b.faulted(v, o)
	case s.Kind == asl.KindChoice && s.Exit.Point == nil && v.Rules[len(s.Rules)-1].Verdict == report.NotMatched:
		v.Diagnosis = b.diagnosis(&dataflow.Diagnosis{
			At: s.Syntax, Subject: "its input", Value: v.effective,
			Sentences: []string{fmt.Sprintf("No rule of %q matches, and it has no Default.", s.Name)},
		})
	}
}

func (b *flowBuilder) line(n *asl.Node) int { return b.locate(n).Line }

func (b *flowBuilder) diagnosis(d *dataflow.Diagnosis) *report.Diagnosis {
	position := b.locate(d.At)
	d.Sentences[0] = strings.Replace(d.Sentences[0], fmt.Sprintf(" (line %d)", position.Line), "", 1) // The position gives it.
	return &report.Diagnosis{Position: position, Sentences: d.Sentences, Subject: d.Subject, Value: d.Value}
}
