package asl

import (
	"slices"
	"strings"
	"sync"

	"github.com/lockstep-sfn/lockstep/internal/expr/java"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

var typeTests = []string{"IsNull", "IsPresent", "IsNumeric", "IsString", "IsBoolean", "IsTimestamp"}

func hasType(v value.Value, test string) bool {
	switch test {
	case "IsNull":
		return v.Kind() == value.KindNull
	case "IsNumeric":
		return v.Kind() == value.KindNumber
	case "IsString":
		return v.Kind() == value.KindString
	case "IsBoolean":
		return v.Kind() == value.KindBool
	}
	_, ok := asTimestamp(v)
	return ok
}

// operator is a comparison such as NumericLessThanPath.
type operator struct {
	kind                 value.Kind
	timestamps           bool
	symbol               string
	less, equal, greater bool // the orders for which it holds
	byPath               bool
}

const matchesSymbol = "matches"

// comparisons lists the operators that take an operand, in the order in which AWS declares them.
var comparisons = sync.OnceValues(func() (names []string, byName map[string]operator) {
	byName = map[string]operator{}
	add := func(name string, op operator) { names, byName[name] = append(names, name), op }
	kinds := map[string]value.Kind{"String": value.KindString, "Numeric": value.KindNumber, "Boolean": value.KindBool, "Timestamp": value.KindString}
	relations := [][2]string{{"Equals", "=="}, {"LessThan", "<"}, {"GreaterThan", ">"}, {"LessThanEquals", "<="}, {"GreaterThanEquals", ">="}}
	for _, family := range []string{"String", "Numeric", "Boolean", "Timestamp"} {
		for _, relation := range relations {
			symbol := relation[1]
			if family == "Boolean" && symbol != "==" {
				continue
			}
			op := operator{
				kind: kinds[family], timestamps: family == "Timestamp", symbol: symbol,
				less: symbol[0] == '<', equal: len(symbol) == 2, greater: symbol[0] == '>',
			}
			add(family+relation[0], op)
		}
	}
	for _, name := range names {
		op := byName[name]
		op.byPath = true
		add(name+"Path", op)
	}
	add("StringMatches", operator{kind: value.KindString, symbol: matchesSymbol})
	return names, byName
})

func parseOperator(name string) (op operator, ok bool) {
	_, byName := comparisons()
	op, ok = byName[name]
	return op, ok
}

func isOperator(name string) bool {
	_, ok := parseOperator(name)
	return ok || slices.Contains(typeTests, name)
}

// operatorNames lists all the operators in the order of AWS's messages, which is that of a Java HashSet.
func operatorNames() (ordered []string) {
	names, _ := comparisons()
	names = slices.Concat(names, typeTests)
	for _, i := range java.HashMapOrder(names) {
		ordered = append(ordered, names[i])
	}
	return ordered
}

// holds compares two values. Values of the wrong type never match.
func (op *operator) holds(a, b value.Value) bool {
	if a.Kind() != op.kind || b.Kind() != op.kind {
		return false
	}
	var order int
	switch {
	case op.kind == value.KindNumber:
		order = value.CompareNumbers(a, b)
	case op.timestamps:
		x, xOK := asTimestamp(a)
		y, yOK := asTimestamp(b)
		if !xOK || !yOK {
			return false
		}
		order = x.Compare(y)
	case op.symbol == matchesSymbol:
		return matchesPattern(value.BareText(a), value.BareText(b))
	case !op.less && !op.greater:
		return value.Equal(a, b)
	default:
		order = java.CompareStrings(value.BareText(a), value.BareText(b))
	}
	return (order < 0 && op.less) || (order == 0 && op.equal) || (order > 0 && op.greater)
}

// matchesPattern matches text against a pattern in which * is any run of
// characters, and a backslash makes a following * or backslash plain.
func matchesPattern(text, pattern string) bool {
	pieces := splitPattern(pattern)
	rest, ok := strings.CutPrefix(text, pieces[0])
	if len(pieces) == 1 {
		return ok && rest == ""
	}
	for _, piece := range pieces[1 : len(pieces)-1] {
		if ok {
			_, rest, ok = strings.Cut(rest, piece)
		}
	}
	return ok && strings.HasSuffix(rest, pieces[len(pieces)-1])
}

func splitPattern(pattern string) (pieces []string) {
	var piece []byte
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '*':
			pieces, piece = append(pieces, string(piece)), piece[:0]
		case c == '\\' && i+1 < len(pattern) && (pattern[i+1] == '*' || pattern[i+1] == '\\'):
			i++
			piece = append(piece, pattern[i])
		default:
			piece = append(piece, c)
		}
	}
	return append(pieces, string(piece))
}
