package jsonpath

import "github.com/lockstep-sfn/lockstep/internal/value"

// Step is one step of a path, for those who explain a path instead of evaluating it.
// It is a member's name, an element's index, or a step that may select several values.
type Step struct {
	Kind  StepKind
	Name  string
	Index int
	// Tests are the comparisons with a literal that a filter makes of each element.
	// Of a filter with alternatives, they are those of the first.
	Tests []Test
}

// Test is a comparison such as @.price > 5. Without a Symbol, it only asks that the value is there.
type Test struct {
	Steps   []Step
	Symbol  string
	Literal value.Value
}

// StepKind says what a Step selects.
type StepKind uint8

// The kinds of step.
const (
	Member   StepKind = iota // .name
	Element                  // [0]
	Elements                 // [*], a slice, several indexes or a filter
	Search                   // .. or several names
)

// Steps returns the steps after the path's $, $$ or variable.
func (p *Path) Steps() []Step {
	steps := make([]Step, len(p.steps))
	for i, s := range p.steps {
		switch s.kind {
		case stepName:
			steps[i] = Step{Kind: Member, Name: s.name}
		case stepIndex:
			steps[i] = Step{Kind: Element, Index: s.index}
		case stepScan, stepNames:
			steps[i].Kind = Search
		default:
			steps[i] = Step{Kind: Elements, Tests: s.tests()}
		}
	}
	return steps
}

func (s step) tests() (tests []Test) {
	if s.kind != stepFilter {
		return nil
	}
	for _, term := range s.filter.(anyOf)[0] {
		if c, ok := term.(*comparison); ok && c.left.path != nil && c.right.literal != nil {
			tests = append(tests, Test{c.left.path.Steps(), c.symbol, c.right.written()})
		} else if c, ok := term.(exists); ok {
			tests = append(tests, Test{Steps: c.path.Steps()})
		}
	}
	return tests
}

// written undoes asText, so that 5 is a number again.
func (o operand) written() value.Value {
	if v, err := value.Parse(o.word); err == nil {
		return v
	}
	return o.literal
}

// ReadsContext reports whether the path starts at the context object, $$.
func (p *Path) ReadsContext() bool { return p.origin == fromContext }
