package jsonata

import (
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/expr/jsonata/fault"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// types is a set of kinds, and of undefined.
type types uint8

const (
	typeArray     types = 1 << value.KindArray
	typeFunction  types = 1 << value.KindOpaque
	typeUndefined types = typeFunction << 1
	typeAny             = ^types(0)

	typeLetters   = "lbnsaof" // in the order of the kinds
	maxParameters = 100
)

func typeOf(v value.Value) types {
	if v == nil {
		return typeUndefined
	}
	return 1 << v.Kind()
}

func typeFor(letter byte) types {
	if i := strings.IndexByte(typeLetters, letter); i >= 0 {
		return 1 << i
	}
	return 0
}

// A signature, such as <s-n?:s>, says which arguments a function admits.
type signature struct{ parameters []parameter }

type parameter struct {
	letter      byte
	admits      types
	itemLetter  byte // of a<...>
	optional    bool
	fromContext bool
	repeats     bool
}

func parseSignature(text string) *signature {
	var parameters []parameter
	for i := 1; i < len(text) && text[i] != ':'; i++ {
		last := &parameter{}
		if len(parameters) > 0 {
			last = &parameters[len(parameters)-1]
		}
		next := parameter{letter: text[i]}
		switch next.letter {
		case 's', 'n', 'b', 'l', 'o':
			next.admits = typeFor(next.letter) | typeUndefined
		case 'f':
			next.admits = typeFunction
		case 'a', 'x':
			next.admits = typeAny
		case 'j':
			next.admits = typeAny &^ typeFunction
		case '(':
			choice := bracketed(text[i:], '(', ')')
			next.admits = parseChoice(choice)
			i += len(choice) + 1
		case '<':
			if last.letter != 'a' && last.letter != 'f' {
				fault.Raise("S0401", "Type parameters can only be applied to functions and arrays")
			}
			inner := bracketed(text[i:], '<', '>')
			last.itemLetter = (inner + "x")[0]
			i += len(inner) + 1
		case '-':
			last.fromContext, last.optional = true, true
		case '?':
			last.optional = true
		case '+':
			last.repeats = true
		}
		if next.admits != 0 {
			parameters = append(parameters, next)
		}
	}
	if len(parameters) > maxParameters {
		fault.Raise("", "A function signature has more than the limit of %d parameters", maxParameters)
	}
	return &signature{parameters}
}

// bracketed returns what lies between the bracket that opens text and its partner.
func bracketed(text string, opener, closer byte) string {
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case opener:
			depth++
		case closer:
			if depth--; depth == 0 {
				return text[1:i]
			}
		}
	}
	return text[1:]
}

func parseChoice(letters string) types {
	admits := typeUndefined
	for i := range len(letters) {
		admits |= typeFor(letters[i])
	}
	return admits
}

// share deals the arguments out to the parameters, greedily, and records how many
// each takes. With rest set, arguments may be left over.
func share(e *evaluator, parameters []parameter, args []value.Value, counts []int, rest bool) bool {
	if len(parameters) == 0 {
		return rest || len(args) == 0
	}
	p := &parameters[0]
	count := 0
	for count < len(args) && (count == 0 || p.repeats) && p.admits&typeOf(args[count]) != 0 {
		count++
	}
	e.spend(1 + count)
	for ; count > 0 || (count == 0 && p.optional); count-- {
		if share(e, parameters[1:], args[count:], counts[1:], rest) {
			counts[0] = count
			return true
		}
	}
	return false
}

// Mismatch returns the error for a function's argument, counted from 1, that has the wrong type or is missing.
func Mismatch(function string, argument int) *fault.Error {
	return fault.New("T0410", "Argument %d of function %s does not match function signature", argument, fault.Quote(function))
}

// admit checks the arguments, and pushes and returns at least one value for each parameter.
func (s *signature) admit(e *evaluator, name string, args []value.Value, context value.Value) []value.Value {
	var few [4]int
	counts := few[:]
	if len(s.parameters) > len(few) {
		counts = make([]int, len(s.parameters))
	}
	if !share(e, s.parameters, args, counts, false) {
		panic(Mismatch(name, s.fitting(e, args, counts)+1))
	}
	height, next := len(e.stack), 0
	for i := range s.parameters {
		p := &s.parameters[i]
		switch {
		case counts[i] > 0:
		case !p.fromContext:
			e.stack = append(e.stack, nil)
		case p.admits&typeOf(context) == 0:
			fault.Raise("T0411", "Context value is not a compatible type with argument %d of function %s", next+1, fault.Quote(name))
		default:
			e.stack = append(e.stack, p.convert(e, name, next, unwrap(context)))
		}
		for range counts[i] {
			e.stack = append(e.stack, p.convert(e, name, next, args[next]))
			next++
		}
	}
	return e.stack[height:]
}

// fitting returns how many leading arguments suit the signature.
func (s *signature) fitting(e *evaluator, args []value.Value, counts []int) (fitting int) {
	for n := 1; n <= len(s.parameters) && share(e, s.parameters[:n], args, counts, true); n++ {
		fitting = 0
		for _, count := range counts[:n] {
			fitting += count
		}
	}
	return fitting
}

// convert makes the argument of an array parameter an array, and checks its items.
func (p *parameter) convert(e *evaluator, name string, index int, arg value.Value) value.Value {
	if p.letter != 'a' || arg == nil {
		return arg
	}
	if typeOf(arg) != typeArray {
		arg = e.array([]value.Value{arg})
	}
	if p.itemLetter == 0 {
		return arg
	}
	wanted := typeFor(p.itemLetter)
	for _, item := range itemsOf(arg) {
		e.spend(1)
		if typeOf(item) != wanted {
			plural := map[byte]string{'a': "arrays", 'b': "booleans", 'f': "functions", 'n': "numbers", 'o': "objects", 's': "strings"}
			fault.Raise("T0412", "Argument %d of function %s must be an array of %q", index+1, fault.Quote(name), plural[p.itemLetter])
		}
	}
	return arg
}
