package check

// This file lists the values that are worth trying for each path that a Choice tests:
// those on each side of each comparison. The rules themselves say which way each one goes.

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/lockstep-sfn/lockstep/internal/suite/dataflow"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// operand is one path that the rules of a Choice read, in one visit.
type operand struct {
	read *dataflow.Term
	*dataflow.Value
	// candidates begins with the present value.
	candidates []candidate
}

// candidate is a value for an operand. A nil value means that it is absent.
type candidate struct {
	value value.Value
	// label is the same in every visit for the same side of the same comparison. It is empty for a value that is no boundary.
	label string
	// beside lists the labels of the candidates on the other side of its boundaries. If it is empty, any other will do.
	beside []string
}

// operands collects the operands of a Choice's rules.
type operands struct {
	scope dataflow.Scope
	all   []*operand
	// understood says that the candidates stand for every value that the rules could tell apart.
	understood bool
}

func (o *operands) of(read *dataflow.Term) *operand {
	o.understood = o.understood && len(read.Args) == 0 // The tests in a path's filters are left to the solver.
	for _, known := range o.all {
		if known.read.Path() == read.Path() {
			return known
		}
	}
	m := o.scope.Follow(read)
	o.understood = o.understood && !m.Several && (m.IsOpen() || m.HasFixedForm()) && (m.Origin != dataflow.Built || !m.Varies)
	if m.Origin == dataflow.Computed && m.Term != nil { // A counter has other values in later rounds.
		o.understood = false
	}
	o.all = append(o.all, &operand{read, m.Value, []candidate{{value: m.JSON}}})
	return o.all[len(o.all)-1]
}

// add adds a candidate, or gives its label to the one that has the same value.
func (op *operand) add(c candidate) {
	i := slices.IndexFunc(op.candidates, func(known candidate) bool { return sameCandidate(known.value, c.value) })
	if i < 0 {
		op.candidates = append(op.candidates, c)
	} else if known := &op.candidates[i]; known.label == "" {
		known.label, known.beside = c.label, c.beside
	} else if known.beside != nil {
		known.beside = append(slices.Clip(known.beside), c.beside...)
	}
}

func sameCandidate(a, b value.Value) bool {
	if a == nil || b == nil {
		return a == b
	}
	if a.Kind() == value.KindArray && b.Kind() == value.KindArray { // Only their lengths are compared.
		return len(dataflow.Items(a)) == len(dataflow.Items(b))
	}
	return value.Equal(a, b)
}

func (op *operand) addPlain(values ...value.Value) {
	for _, v := range values {
		if v != nil {
			op.add(candidate{value: v, label: value.Text(v)})
		}
	}
}

// collect adds the candidates for a condition.
func (o *operands) collect(t *dataflow.Term) {
	switch {
	case t.Op == "and" || t.Op == "or" || t.Op == "$not":
		for _, arg := range t.Args {
			o.collect(arg)
		}
	case t.Op == dataflow.OpLiteral:
	case t.IsComparison():
		o.compare(t, t.Args[0], t.Args[1])
		o.compare(t, t.Args[1], t.Args[0])
	case t.Op == dataflow.OpRead:
		o.of(t).addPlain(value.Bool(true), value.Bool(false))
	case len(t.Args) == 1 && t.Args[0].Op == dataflow.OpRead && (t.Op == dataflow.OpExists || strings.HasPrefix(t.Op, "Is")):
		o.testType(t.Op, o.of(t.Args[0]))
	default:
		o.leaveToSolver(t)
	}
}

// leaveToSolver notes the paths in a test that is more than a comparison of paths and literals. conditions.go finds its values.
func (o *operands) leaveToSolver(t *dataflow.Term) {
	o.understood = false
	for _, need := range t.Needs(dataflow.Any) {
		o.of(need.Read)
	}
}

var typeTests = map[string]dataflow.Type{"IsString": dataflow.String, "IsNumeric": dataflow.Number, "IsBoolean": dataflow.Boolean, "IsTimestamp": dataflow.Timestamp}

func (o *operands) testType(test string, op *operand) {
	present := op.JSON
	if present == nil {
		present = sample(op.Value, dataflow.Any)
	}
	switch test {
	case dataflow.OpExists:
		op.add(candidate{label: "absent"})
	case "IsNull":
		op.addPlain(value.Null{})
	default:
		op.addPlain(sample(op.Value, typeTests[test]))
	}
	if present != nil && present.Kind() != value.KindNull && !typeTests[test].Admits(present) || present != nil && test == dataflow.OpExists {
		op.add(candidate{value: present})
	} else if test == "IsString" {
		op.add(candidate{value: value.Int(1)})
	} else {
		op.add(candidate{value: placeholder(op.Steps)})
	}
}

// compare adds candidates for one side of a comparison, from the present value of the other.
func (o *operands) compare(t, side, other *dataflow.Term) {
	if side.Op == dataflow.OpLiteral {
		return
	}
	against, name := other.Value, ""
	if other.Op == dataflow.OpRead {
		against, name, o.understood = o.scope.Follow(other).JSON, other.Path(), false
	}
	if side.Op != dataflow.OpRead || (against == nil && other.Op != dataflow.OpRead) {
		o.leaveToSolver(t)
		return
	}
	op := o.of(side)
	o.understood = o.understood && (t.Op == "=" || t.Op == "!=" || against == nil || against.Kind() == value.KindNumber || t.Timestamps)
	if against == nil {
		return
	}
	around := valuesAround(t, against)
	for i, v := range around {
		label := func(i int) string {
			if name != "" {
				return name + strings.Repeat("+", i)
			}
			return value.Text(around[i])
		}
		c := candidate{value: v, label: label(i)}
		if len(around) > 1 {
			c.beside = []string{label(max(i-1, 0)), label(min(i+1, len(around)-1))}
		}
		op.add(c)
	}
	if n, isNumber := value.AsFloat(against); isNumber { // Another comparison may leave less than 1 between the two.
		op.add(candidate{value: value.Float(n + 1.0/1024)})
	}
	if against.Kind() == value.KindString && !t.Timestamps || against.Kind() == value.KindNull {
		op.add(candidate{value: placeholder(op.Steps)})
	}
	if op.Shape != nil {
		for _, choice := range op.Shape.Enum {
			op.add(candidate{value: value.NewString(choice)})
		}
	}
}

// valuesAround returns, in order, a value and its nearest neighbours under a comparison.
func valuesAround(t *dataflow.Term, v value.Value) []value.Value {
	text, isText := value.AsString(v)
	instant, err := time.Parse(time.RFC3339, text)
	switch n, isWhole := value.AsInt(v); {
	case isWhole && max(n, -n) < math.MaxInt64:
		return []value.Value{value.Int(n - 1), value.Int(n), value.Int(n + 1)}
	case v.Kind() == value.KindNumber:
		f, _ := value.AsFloat(v)
		return []value.Value{value.Float(math.Round(f*1e6-1e4) / 1e6), v, value.Float(math.Round(f*1e6+1e4) / 1e6)}
	case v.Kind() == value.KindBool:
		return []value.Value{value.Bool(false), value.Bool(true)}
	case t.Op == dataflow.OpMatches:
		return []value.Value{value.NewString(strings.NewReplacer(`\*`, "*", `\\`, `\`, "*", "x").Replace(text))}
	case isText && err == nil && (t.Timestamps || t.Op != "="):
		at := func(d time.Duration) value.Value { return value.NewString(instant.Add(d).Format(time.RFC3339Nano)) }
		return []value.Value{at(-time.Second), v, at(time.Second)}
	case isText && t.Op != "=" && t.Op != "!=":
		return []value.Value{value.NewString(string([]rune(text)[:max(len([]rune(text))-1, 0)])), v, value.NewString(text + "a")}
	}
	return []value.Value{v}
}

// passingValue returns a value that passes a comparison with a literal, or nil.
func passingValue(t *dataflow.Term) value.Value {
	literal, operator := t.Args[1].Value, t.Op
	if literal == nil {
		literal, operator = t.Args[0].Value, mirrors.Replace(operator)
	}
	return valuePassing(operator, literal, valuesAround(t, literal))
}

// valuePassing returns the nearest value that stands in a relation to another, given the values around that, or nil.
func valuePassing(operator string, against value.Value, around []value.Value) value.Value {
	switch {
	case operator == "<" || operator == dataflow.OpMatches || (operator == "!=" && against == value.Bool(true)):
		return around[0]
	case operator == ">" || (operator == "!=" && len(around) > 1):
		return around[len(around)-1]
	case operator == "!=":
		return nil
	}
	return against
}
