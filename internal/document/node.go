package document

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/value"
)

// Node is a value in a strict walk over a Document. A method that meets the
// wrong thing records a Problem and returns a zero value, so a reader asks for
// everything and calls Err once. An absent node is no problem unless Required.
//
//	root := doc.Walk().Keys("name", "tags")
//	name := root.Required("name").Text()
//	tags := root.Get("tags").Texts()
//	return root.Err()
type Node struct {
	Value value.Value // nil if absent
	Path  Path

	document *Document
	problems *Problems
}

// Walk starts a strict walk at the root.
func (d *Document) Walk() Node { return Node{d.Value, nil, d, new(Problems)} }

// Err returns the Problems of the whole walk in file order, or nil.
func (n Node) Err() error {
	n.problems.Sort()
	return n.problems.Err()
}

// Exists reports whether the node is present.
func (n Node) Exists() bool { return n.Value != nil }

// Position returns where the node's value is.
func (n Node) Position() Position { return n.document.Locate(n.Path) }

// Refuse records a problem with the node's value. The suggestion may be empty.
func (n Node) Refuse(message, suggestion string) { n.record(n.document.Locate, message, suggestion) }

// RefuseKey is Refuse for the node's name.
func (n Node) RefuseKey(message, suggestion string) {
	n.record(n.document.LocateKey, message, suggestion)
}

func (n Node) record(locate func(Path) Position, message, suggestion string) {
	if len(*n.problems) == MaxProblems {
		message, suggestion = fmt.Sprintf("there are more problems from here on, and only the first %d are shown", MaxProblems), ""
	}
	if !n.isFull() {
		*n.problems = append(*n.problems, Problem{Position: locate(n.Path), Message: message, Suggestion: suggestion})
	}
}

// isFull reports whether the walk has so many problems that it records no more.
func (n Node) isFull() bool { return len(*n.problems) > MaxProblems }

func (n Node) name() string {
	if len(n.Path) == 0 {
		return "the file"
	}
	return fmt.Sprintf("%q", strings.Join(n.Path, "."))
}

func (n Node) expect(ok bool, wanted string) {
	if ok || !n.Exists() || n.isFull() {
		return
	}
	found := "this " + n.Value.Kind().String()
	if n.Value.Size() <= 40 {
		found = value.Text(n.Value)
	}
	n.Refuse(fmt.Sprintf("%s must be %s, not %s", n.name(), wanted, found), "")
}

func (n Node) object() *value.Object {
	object, ok := n.Value.(*value.Object)
	n.expect(ok, "an object")
	return object
}

// Keys checks that the node is an object with no keys but the known ones, and returns it.
func (n Node) Keys(known ...string) Node {
	for _, name := range n.object().Names() {
		if !slices.Contains(known, name) && !n.isFull() {
			n.Get(name).RefuseKey(fmt.Sprintf("unknown key %q", name),
				cmp.Or(DidYouMean(name, known), "the keys here are "+strings.Join(known, ", ")))
		}
	}
	return n
}

// Get returns a member, which may be absent. Keys or Members checks that the node is an object.
func (n Node) Get(name string) Node {
	return Node{value.Field(n.Value, name), n.Path.Join(name), n.document, n.problems}
}

// Required is Get for a member that an object must have.
func (n Node) Required(name string) Node {
	member := n.Get(name)
	if _, ok := n.Value.(*value.Object); ok && !member.Exists() {
		n.RefuseKey(fmt.Sprintf("%s needs the key %q", n.name(), name), "")
	}
	return member
}

// Members yields the members of an object whose keys are the user's own.
func (n Node) Members() iter.Seq2[string, Node] {
	names := n.object().Names()
	return func(yield func(string, Node) bool) {
		for _, name := range names {
			if n.isFull() || !yield(name, n.Get(name)) {
				return
			}
		}
	}
}

// Items returns the elements of an array.
func (n Node) Items() []Node {
	array, ok := n.Value.(*value.Array)
	n.expect(ok, "an array")
	if !ok {
		return nil
	}
	items := make([]Node, array.Len())
	for i, item := range array.Items() {
		items[i] = Node{item, n.Path.Index(i), n.document, n.problems}
	}
	return items
}

// Text returns a string.
func (n Node) Text() string {
	text, ok := value.AsString(n.Value)
	n.expect(ok, "a string")
	return text
}

// Texts returns an array of strings. It is nil only if the node is absent.
func (n Node) Texts() []string {
	if !n.Exists() {
		return nil
	}
	texts := []string{}
	for _, item := range n.Items() {
		texts = append(texts, item.Text())
	}
	return texts
}

// OneOf returns a string that is one of the choices.
func (n Node) OneOf(choices ...string) string {
	text := n.Text()
	if _, ok := n.Value.(*value.String); ok && !slices.Contains(choices, text) {
		n.Refuse(fmt.Sprintf("%s must be one of %s, not %q", n.name(), strings.Join(choices, ", "), text), DidYouMean(text, choices))
		return ""
	}
	return text
}

// Bool returns true or false.
func (n Node) Bool() bool {
	b, ok := n.Value.(value.Bool)
	n.expect(ok, "true or false")
	return bool(b)
}

// Int returns a whole number.
func (n Node) Int() int64 {
	i, ok := value.AsInt(n.Value)
	n.expect(ok, "a whole number")
	return i
}

// Float returns a number.
func (n Node) Float() float64 {
	f, ok := value.AsFloat(n.Value)
	n.expect(ok, "a number")
	return f
}
