package asl

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/value"
)

// This file reads the syntax tree for the compiler. Each reader takes a nil node as
// an absent field, and reports a value of the wrong type.

func (n *Node) is(kind value.Kind) bool {
	if n == nil {
		return false
	}
	n.numeric = n.numeric || kind == value.KindNumber
	if n.value.Kind() != kind {
		n.refuse("Expected value of type [%s]", strings.ToUpper(kind.String()))
	}
	return n.value.Kind() == kind
}

func (n *Node) isNull() bool { return n != nil && n.value.Kind() == value.KindNull }

func (n *Node) text() (string, bool) {
	if !n.is(value.KindString) {
		return "", false
	}
	return value.AsString(n.value)
}

// oneOf returns the node's text if it is among the choices, and otherwise "".
func (n *Node) oneOf(choices ...string) string {
	text, ok := n.text()
	if ok && !slices.Contains(choices, text) {
		n.refuse("Value should be one of the following: [%s]", strings.Join(choices, ", ")).Suggestion = n.compiler.suggest(text, choices)
		return ""
	}
	return text
}

func (n *Node) integer(least, most, fallback int64) int64 {
	if n == nil {
		return fallback
	}
	n.numeric = true
	i, whole := value.AsInt(n.value)
	switch {
	case !whole:
		n.refuse("Expected value of type [INTEGER]")
	case i < least:
		n.refuse("Minimum value is %d", least)
	case i > most:
		n.refuse("Maximum value is %d", most)
	}
	return i
}

func (n *Node) float(least, most, fallback float64) float64 {
	if !n.is(value.KindNumber) {
		return fallback
	}
	f, _ := value.AsFloat(n.value)
	if f < least {
		n.refuse("Minimum value is %s", value.Text(value.Float(least)))
	} else if f > most {
		n.refuse("Maximum value is %s", value.Text(value.Float(most)))
	}
	return f
}

func (n *Node) items() []*Node {
	if !n.is(value.KindArray) {
		return nil
	}
	return n.Children()
}

func (n *Node) someItems() []*Node { return n.notEmpty(n.items()) }

// notEmpty refuses a node with no children. They are nil if it is absent or has been refused already.
func (n *Node) notEmpty(children []*Node) []*Node {
	if children != nil && len(children) == 0 {
		n.refuse("Value cannot be empty")
	}
	return children
}

func (n *Node) members() []*Node {
	if !n.is(value.KindObject) {
		return nil
	}
	return n.Children()
}

// object is a node with a fixed set of fields. It remembers which were asked
// for, and close refuses the rest: a field cannot be ignored by accident.
type object struct {
	*Node
	asked []string
}

func (n *Node) object() *object {
	if !n.is(value.KindObject) {
		return nil
	}
	return &object{Node: n, asked: make([]string, 0, 16)}
}

func (o *object) has(name string) bool { return value.Field(o.value, name) != nil }

func (o *object) field(name string) *Node {
	o.asked = append(o.asked, name)
	if i := slices.Index(o.value.(*value.Object).Names(), name); i >= 0 {
		return &o.children[i]
	}
	return nil
}

func (o *object) required(name string) *Node {
	n := o.field(name)
	if n == nil {
		o.missing(name)
	}
	return n
}

func (n *Node) missing(name string) { n.refuse("The field '%s' is required but was missing", name) }

// requiredByForm is required for a field that AWS reports in the plural, because
// it needs the field only in this form of the object.
func (o *object) requiredByForm(name string) *Node {
	n := o.field(name)
	if n == nil {
		o.refuse("These fields are required: [%s]", name)
	}
	return n
}

// atMostOne refuses an object that has several of the fields, and reports whether it has any.
func (o *object) atMostOne(names ...string) bool {
	count := 0
	for _, name := range names {
		if o.has(name) {
			count++
		}
	}
	if count > 1 {
		o.refuse("There should only be one of the following fields: [%s]", strings.Join(names, ", "))
	}
	return count > 0
}

func (o *object) exactlyOne(names ...string) {
	if !o.atMostOne(names...) {
		o.refuse("This object should have only one of the following fields: [%s]", strings.Join(names, ", "))
	}
}

// pathField and jsonataField return a field that only one query language has.
func (o *object) pathField(name string) *Node    { return o.languageField(name, false) }
func (o *object) jsonataField(name string) *Node { return o.languageField(name, true) }

func (o *object) languageField(name string, jsonata bool) *Node {
	n, c := o.field(name), o.compiler
	if n == nil || c.state.JSONata == jsonata {
		return n
	}
	if !c.languageRefused {
		n.refuseField("The QueryLanguage is set to '%s', but field '%s' is only supported for the '%s' QueryLanguage",
			languageName(!jsonata), name, languageName(jsonata))
	}
	return nil
}

// eitherField returns whichever of two fields the state's language has.
func (o *object) eitherField(pathName, jsonataName string) *Node {
	return cmp.Or(o.pathField(pathName), o.jsonataField(jsonataName))
}

func languageName(jsonata bool) string {
	if jsonata {
		return "JSONata"
	}
	return "JSONPath"
}

func (o *object) comment() { o.field("Comment").text() }

func (o *object) close() {
	for i := range o.children {
		if n := &o.children[i]; !slices.Contains(o.asked, n.key) {
			n.refuseField("Field '%s' is not supported", n.key).Suggestion = o.compiler.suggest(n.key, o.asked)
		}
	}
}
