package syntax_test

import (
	"errors"
	"testing"

	"github.com/lockstep-sfn/lockstep/internal/expr/jsonata/fault"
	"github.com/lockstep-sfn/lockstep/internal/expr/jsonata/syntax"
)

var syntaxErrors = map[string]string{
	`'a`:             `S0101: String literal must be terminated by a matching quote`,
	`1e999`:          `S0102: Number out of range: "1e999"`,
	`"\q"`:           `S0103: Unsupported escape sequence: \"q"`,
	`"\u12"`:         `S0104: The escape sequence \u must be followed by 4 hex digits`,
	"`a":             "S0105: Quoted property name must be terminated with a backquote (`)",
	`1 /* a`:         `S0106: Comment has no closing tag`,
	`a b`:            `S0201: Syntax error: "b"`,
	`1 true`:         `S0201: Syntax error: true`,
	`1 'b'`:          `S0201: Syntax error: "b"`,
	`(1 2)`:          `S0202: Expected ")", got 2`,
	`{"a": 1`:        `S0203: Expected "}" before end of expression`,
	`!a`:             `S0204: Unknown operator: "!"`,
	`a and`:          `S0207: Unexpected end of expression`,
	`λ($a, b){1}`:    `S0208: Parameter 2 of function definition must be a variable name (start with $)`,
	`$a{"k": 1}[0]`:  `S0209: A predicate cannot follow a grouping expression in a step`,
	`a{}{}`:          `S0210: Each step can only have one grouping expression`,
	`a == b`:         `S0211: The symbol "=" cannot be used as a unary operator`,
	`a := 1`:         `S0212: The left side of := must be a variable name (start with $)`,
	`a.null`:         `S0213: The literal value null cannot be used as a step within a path expression`,
	`a#i`:            `S0214: The right side of "#" must be a variable name (start with $)`,
	`a[0]@$v`:        `S0215: A context variable binding must precede any predicates on a step`,
	`a^(b)@$v`:       `S0216: A context variable binding must precede the 'order-by' clause on a step`,
	`a.%.%`:          `S0217: The object representing the 'parent' cannot be derived from this expression`,
	`//`:             `S0301: Empty regular expressions are not allowed`,
	`/a(/`:           `S0302: No terminating / in regular expression`,
	`λ()<(a<n>)>{1}`: `S0402: Choice groups containing parameterized types are not supported`,
}

func TestSyntaxErrorsHaveTheLanguagesCodesAndMessages(t *testing.T) {
	for source, want := range syntaxErrors {
		if _, err := syntax.Parse(source); err == nil || err.Error() != want {
			t.Errorf("%s\n got %v\nwant %s", source, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for source := range syntaxErrors {
		f.Add(source)
	}
	f.Add(`a.(b.c)@$v#$i[%.x > -1.5e3][]^(>d, <e){"\ud83d\ude00": [1..2]} ~> |**|{}, 'k'| ~> $f(?, /a/im)`)
	f.Add("($f := function($x)<a<n>-(sb)?:n>{ $x ? `a b`.* : null }; /* c */ $f(1) in [true] or 1 & 2)")
	f.Fuzz(func(t *testing.T, source string) {
		tree, err := syntax.Parse(source)
		if _, coded := errors.AsType[*fault.Error](err); (tree != nil) == coded {
			t.Fatalf("tree %v, error %v", tree, err)
		}
		if tree != nil {
			checkFolded(t, tree, false)
		}
	})
}

// checkFolded checks what the evaluator relies on: that no path operator is left, and that steps are in paths.
func checkFolded(t *testing.T, n *syntax.Node, isStep bool) {
	switch n.Text {
	case ".", "[", "{", "^", "@", "#", "~>":
		if n.Kind == syntax.Binary {
			t.Fatalf("the operator %s is left", n.Text)
		}
	}
	if !isStep && (n.Kind == syntax.Name || n.Kind == syntax.Sort || len(n.Stages) > 0) {
		t.Fatalf("a step of kind %d is outside a path", n.Kind)
	}
	for _, operand := range n.Operands {
		checkFolded(t, operand, n.Kind == syntax.Path)
	}
	for _, qualifier := range n.Qualifiers() {
		checkFolded(t, qualifier, false)
	}
}
