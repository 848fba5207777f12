package asl

import (
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/lockstep-sfn/lockstep/internal/value"
)

// scope collects what one graph declares and uses, for the checks that need all of it.
type scope struct {
	outer       *scope
	container   *State // the Parallel or Map in outer that holds the graph
	assigned    map[string]bool
	inherited   map[string]bool // worked out when first needed
	assignments []variableUse
	reads       []variableUse // in JSONPath templates, the only reads that AWS checks
	links       []link
	ends        bool
}

type variableUse struct {
	name  string
	state *State
	node  *Node
}

func newScope(outer *scope, container *State) *scope {
	return &scope{outer: outer, container: container, assigned: map[string]bool{}}
}

// inherits reports whether an outer scope may have assigned the name before this one began.
// AWS accepts a name that only the container's own catcher assigns, which is too late to clash.
func (s *scope) inherits(name string) bool {
	if !s.outer.sees(name) {
		return false
	}
	if s.inherited == nil {
		predecessors, earlier := map[*State][]*State{}, map[*State]bool{}
		for _, l := range s.outer.links {
			predecessors[l.exit.Next] = append(predecessors[l.exit.Next], l.from)
		}
		for _, state := range predecessors[s.container] {
			spread(state, predecessors, earlier)
		}
		s.inherited = map[string]bool{}
		for _, use := range s.outer.assignments {
			s.inherited[use.name] = s.inherited[use.name] || earlier[use.state]
		}
	}
	return s.inherited[name] || s.outer.inherits(name)
}

func (s *scope) sees(name string) bool { return s != nil && (s.assigned[name] || s.outer.sees(name)) }

func (c *compiler) noteReads(names []string) {
	c.state.Variables = append(c.state.Variables, names...)
}

func (c *compiler) assign(n *Node) Expr {
	members := n.members()
	for _, member := range members {
		name := member.key
		if !c.state.JSONata {
			name = strings.TrimSuffix(name, ".$")
		}
		switch {
		case name == "states":
			member.reportKey("RESERVED_VARIABLE_NAME", "Cannot assign to reserved variable '$states'.").reportedAt(c.state.Syntax)
		case utf8.RuneCountInString(name) > maxNameLength:
			member.reportKey("INVALID_VARIABLE_NAME", "Invalid variable name '%s': the variable name exceeds the 80-character limit.", name)
		case !isIdentifier(name):
			member.reportKey("INVALID_VARIABLE_NAME", "Invalid variable name '%s': the variable name contains invalid characters.", name)
		}
		c.scope.assigned[name] = true
		c.scope.assignments = append(c.scope.assignments, variableUse{name, c.state, member})
	}
	if len(members) == 0 {
		return nil
	}
	return c.template(n, value.KindObject)
}

// isIdentifier follows Unicode's ID_Start and ID_Continue, and allows a leading underscore.
func isIdentifier(name string) bool {
	for i, r := range name {
		starts := r == '_' || unicode.In(r, unicode.L, unicode.Nl, unicode.Other_ID_Start)
		if !starts && (i == 0 || !unicode.In(r, unicode.Mn, unicode.Mc, unicode.Nd, unicode.Pc, unicode.Other_ID_Continue)) {
			return false
		}
	}
	return name != ""
}

func (c *compiler) checkVariables() {
	for _, s := range c.scopes {
		for _, use := range s.assignments {
			c.state = use.state
			if s.inherits(use.name) {
				use.node.reportKey("DUPLICATE_VARIABLE_NAME", "The variable name '%s' was already defined in a parent scope.", use.name)
			}
		}
		var known []string
		for _, use := range s.reads {
			c.state = use.state
			if s.sees(use.name) || c.options.Excerpt {
				continue
			}
			if known == nil {
				known = slices.Sorted(maps.Keys(s.assigned))
			}
			use.node.report("UNDEFINED_VARIABLE", "Variable '%s' referenced in the field '%s' is not defined. Use Assign to define the variable.",
				use.name, use.node.key).reportedAt(use.node.parent).Suggestion = c.suggest(use.name, known)
		}
	}
}
