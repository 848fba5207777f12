package asl

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lockstep-sfn/lockstep/internal/value"
)

// AWS's limits on a definition.
const (
	MaxDefinitionBytes = 1 << 20
	maxNameLength      = 80
	maxSeconds         = 99_999_999
)

// Options says what a definition is compiled for.
type Options struct {
	Express bool
	// Placeholders accepts ${Name} wherever a deployment could fill it. The
	// Machine then describes the definition's shape, but must not be run.
	Placeholders bool
	// Excerpt is for TestState: transitions may lead to states that are not
	// there, and variables may come from outside.
	Excerpt bool
	// Strict also refuses a Task's parameters that AWS would create the machine
	// with, but that are sure to be wrong. Without it they are warnings.
	Strict bool
	// Allow lists names that AWS has, although the table of its APIs does not.
	Allow []string
}

type compiler struct {
	options     Options
	machine     *Machine
	diagnostics []Diagnostic
	jsonata     bool // the machine's language, which is every state's default
	scopes      []*scope
	labels      map[string]bool

	// What is being compiled now.
	scope           *scope
	state           *State
	languageRefused bool
	hasResult       bool // $states.result exists
	hasErrorOutput  bool // $states.errorOutput exists
}

// Compile checks a definition as CreateStateMachine does. The Machine is nil if
// any diagnostic is not a warning.
func Compile(definition value.Value, options Options) (*Machine, []Diagnostic) {
	c := compile(definition, options)
	machine, diagnostics := c.machine, c.diagnostics
	*c = compiler{} // The syntax tree points at the compiler, and should not keep its tables alive.
	slices.SortStableFunc(diagnostics, func(a, b Diagnostic) int { return cmp.Compare(a.rank(), b.rank()) })
	if len(diagnostics) > 0 && !diagnostics[0].Warning {
		return nil, diagnostics
	}
	machine.Warnings = diagnostics
	return machine, diagnostics
}

func compile(definition value.Value, options Options) *compiler {
	c := &compiler{options: options, labels: map[string]bool{}, machine: &Machine{Express: options.Express, byName: map[string]*State{}}}
	root := &Node{compiler: c, value: definition}
	c.machine.Syntax = root
	switch {
	case definition == nil || definition.Kind() != value.KindObject:
		root.asKey().refuse("Definition must be a valid JSON object").Location = ""
	case definition.Size() > MaxDefinitionBytes:
		root.refuse("The definition has %d bytes, and the limit is %d", definition.Size(), MaxDefinitionBytes)
	default:
		root.addChildren()
		c.compileMachine(root.object())
	}
	return c
}

// rank orders diagnostics as AWS does: schema errors, other errors, then warnings.
func (d Diagnostic) rank() int {
	switch {
	case d.Warning:
		return 2
	case d.Code != SchemaFailed:
		return 1
	}
	return 0
}

func (c *compiler) compileMachine(o *object) {
	if !o.hasGraph() {
		return
	}
	c.jsonata = o.queryLanguage(false)
	o.field("Version").oneOf("1.0")
	c.machine.TimeoutSeconds = o.field("TimeoutSeconds").integer(0, maxSeconds, 0)
	c.machine.Root = c.compileGraph(o, nil)
	c.checkVariables()
}

// queryLanguage reports whether the object is in JSONata. AWS takes a bad value as JSONata.
func (o *object) queryLanguage(inherited bool) bool {
	n := o.field("QueryLanguage")
	if n == nil {
		return inherited
	}
	return n.oneOf("JSONPath", "JSONata") != "JSONPath"
}

func (o *object) hasGraph() bool {
	missing := slices.DeleteFunc([]string{"States", "StartAt"}, o.has)
	if len(missing) > 0 {
		d := o.refuse("These fields are required: [%s]", strings.Join(missing, ", "))
		if slices.ContainsFunc(o.members(), func(n *Node) bool { return strings.EqualFold(n.key, missing[0]) }) {
			d.Suggestion = fmt.Sprintf("spell it %q", missing[0])
		}
	}
	return len(missing) == 0
}

// compileGraph compiles StartAt and States, and closes o. The graph's states can read the variables of outer.
func (c *compiler) compileGraph(o *object, outer *scope) *Graph {
	graph := &Graph{Parent: c.state}
	saved := *c
	c.scope = newScope(outer, c.state)
	c.scopes = append(c.scopes, c.scope)

	o.comment()
	start := Exit{}
	c.link(&start, o.field("StartAt"))
	statesNode := o.field("States")
	members := statesNode.notEmpty(statesNode.members())
	for _, n := range members {
		state := &State{Name: n.key, Graph: graph, Syntax: n}
		n.state = state
		graph.States = append(graph.States, state)
		c.state = state
		c.declare(state)
	}
	for i, n := range members {
		c.state = graph.States[i]
		c.state.Index = len(c.machine.States)
		c.machine.States = append(c.machine.States, c.state)
		c.compileState(n)
	}
	c.state, c.languageRefused = saved.state, saved.languageRefused
	o.close()
	c.resolveLinks(graph)
	graph.Start = start.Next
	c.checkFlow(graph, statesNode)
	c.state, c.scope = saved.state, saved.scope
	return graph
}

func (c *compiler) declare(state *State) {
	switch n := state.Syntax; {
	case utf8.RuneCountInString(state.Name) > maxNameLength:
		n.reportKey("INVALID_STATE_NAME", "Invalid State name: State '%s' exceeds the 80-character limit allowed by the service", state.Name)
	case state.Name == "":
		n.reportKey("INVALID_STATE_NAME", "Invalid State name: a name cannot be empty")
	case c.machine.byName[state.Name] != nil:
		n.reportKey("DUPLICATE_STATE_NAME", "Duplicate State name: %s", state.Name)
	}
	c.machine.byName[state.Name] = state
}

func (c *compiler) point(kind PointKind, n *Node, label string) *Point {
	p := &Point{Kind: kind, Index: len(c.machine.Points), State: c.state, Label: label, Path: n.Path(), Syntax: n}
	c.machine.Points = append(c.machine.Points, p)
	return p
}
