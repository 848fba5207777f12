package jsonpath

import (
	"strings"
	"testing"

	"github.com/lockstep-sfn/lockstep/internal/value"
)

func TestReferencePathsSelectOneNode(t *testing.T) {
	for text, want := range map[string]string{
		"a":         "Reference path didn't start with '$'",
		"$1":        "Initial '$' must be followed by '.' or '['",
		"$.a[*]":    "'[' must be followed by ' or '['",
		"$[?(@.a)]": "'[' must be followed by ' or '['",
		"$[-1]":     "'[' must be followed by ' or '['",
		"$..a":      "expected a name",
		"$.*":       "expected a name",
		"$.a@b":     "expected '.' or '['",
		"$.a:b":     "expected '.' or '['",
		"$.a?b":     "expected '.' or '['",
		"$.a]":      "expected '.' or '['",
		"$.a,b":     "expected '.' or '['",
		"$[0:1]":    "expected ']'",
		"$['a":      "expected '''",
		`$.a\`:      "after the backslash",
	} {
		if _, err := CompileReference(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestSetPlacesAResultOrConflicts(t *testing.T) {
	for _, c := range [][3]string{
		{`$`, `"foo"`, `9`},
		{`$.a`, `{"a":1,"b":2}`, `{"a":9,"b":2}`},
		{`$.c.d`, `{"a":1}`, `{"a":1,"c":{"d":9}}`},
		{`$.a[1].b`, `{"a":[0,{}]}`, `{"a":[0,{"b":9}]}`},
		{`$.[0]`, `[1,2]`, `[9,2]`},
		{`$.x\.y.['it\'s'].中 é`, `{}`, `{"x.y":{"it's":{"中 é":9}}}`},
		{`$.x`, `"foo"`, `error: Unable to apply ReferencePath $.x to input "foo"`},
		{`$.x`, `[1]`, `error: Unable to apply step "x" to input [1]`},
		{`$.a.b`, `{"a":5}`, `error: Unable to apply step "b" to input 5`},
		{`$[1]`, `[1]`, `error: Unable to apply step 1 to input [1]`},
		{`$.a[0]`, `{}`, `error: Unable to apply step 0 to input {}`},
	} {
		into := value.MustParse(c[1])
		if got := outcome(mustCompile(t, CompileReference, c[0]).Set(into, value.Int(9))); got != c[2] {
			t.Errorf("%s in %s\n got %s\nwant %s", c[0], c[1], got, c[2])
		}
		if value.Text(into) != c[1] {
			t.Errorf("%s changed its input to %s", c[0], value.Text(into))
		}
	}
}

func TestSetCopiesOnlyTheSpine(t *testing.T) {
	got, err := mustCompile(t, CompileReference, "$.a.b").Set(sample, value.Int(9))
	if err != nil || value.Field(got, "o") != value.Field(sample, "o") {
		t.Errorf("a sibling was copied, or: %v", err)
	}
}

func TestWalkNamesTheStepThatFails(t *testing.T) {
	for text, want := range map[string]string{
		"$.n":         `[0,1,2,3]`,
		"$größe[0].w": `8`,
		"$.a.items":   `error: Unable to apply step "items" to input {"b":1,"c":null}`,
		"$.n[4]":      `error: Unable to apply step 4 to input [0,1,2,3]`,
		"$$.Map.x":    `error: Unable to apply step "x" to input {"Item":{"Index":3}}`,
		"$unset":      `error: Unable to apply step "unset" to input {}`,
	} {
		if got := outcome(mustCompile(t, CompileReference, text).Walk(sample, scope)); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}
