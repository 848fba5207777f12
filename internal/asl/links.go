package asl

import (
	"fmt"

	"github.com/lockstep-sfn/lockstep/internal/value"
)

const missingTarget = "MISSING_TRANSITION_TARGET"

// link is a transition whose target is looked up once its graph is complete.
type link struct {
	from *State // nil for StartAt
	exit *Exit
	node *Node
}

func (c *compiler) link(exit *Exit, n *Node) {
	target, ok := n.text()
	if !ok {
		return
	}
	exit.Target = target
	from := c.state
	if n.key == "StartAt" {
		from = nil
	}
	c.scope.links = append(c.scope.links, link{from, exit, n})
}

func (c *compiler) resolveLinks(graph *Graph) {
	local := make(map[string]*State, len(graph.States))
	names := make([]string, len(graph.States))
	for i, state := range graph.States {
		local[state.Name], names[i] = state, state.Name
	}
	for _, l := range c.scope.links {
		target := l.exit.Target
		l.exit.Next = local[target]
		if l.exit.Next != nil || (c.options.Excerpt && l.from != nil) {
			continue
		}
		d := l.node.report(missingTarget, "Missing 'Next' target: %s", target)
		d.Plain = fmt.Sprintf("StartAt names no state %q", target)
		if l.from != nil {
			d.Plain = fmt.Sprintf("state %q has no %s target %q", l.from.Name, l.node.key, target)
		}
		d.Suggestion = c.suggest(target, names)
		if c.machine.byName[target] != nil {
			d.Suggestion = "a transition cannot enter or leave a branch or an item processor"
		}
	}
}

// checkFlow refuses states that nothing leads to, and a graph that cannot end.
func (c *compiler) checkFlow(graph *Graph, states *Node) {
	if c.options.Excerpt || states.value.Kind() != value.KindObject {
		return
	}
	targeted, successors := map[*State]bool{}, map[*State][]*State{}
	for _, l := range c.scope.links {
		targeted[l.exit.Next] = true
		successors[l.from] = append(successors[l.from], l.exit.Next)
	}
	// Only the first of a chain of unreachable states is reported, since a transition to it makes the rest reachable.
	reached := map[*State]bool{}
	spread(nil, successors, reached)
	for _, inCycle := range []bool{false, true} {
		for _, state := range graph.States {
			if !reached[state] && targeted[state] == inCycle {
				d := state.Syntax.reportKey(missingTarget, "State \"%s\" is not reachable.", state.Name)
				d.Plain = fmt.Sprintf("state %q is not reachable", state.Name)
				spread(state, successors, reached)
			}
		}
	}
	if !c.scope.ends {
		d := states.reportKey("MISSING_END_STATE", "Workflow has no terminal state")
		d.Location, d.Suggestion = "", `give a state "End": true`
	}
}

// spread marks every state that the edges lead to.
func spread(from *State, edges map[*State][]*State, reached map[*State]bool) {
	reached[from] = true
	for _, next := range edges[from] {
		if next != nil && !reached[next] {
			spread(next, edges, reached)
		}
	}
}
