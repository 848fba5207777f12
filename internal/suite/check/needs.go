package check

import (
	"slices"
	"strconv"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/suite/dataflow"
	"github.com/lockstep-sfn/lockstep/internal/task"
)

// Need is what a machine reads of its input, or of the result that a function or a callback gives one state.
type Need struct {
	// State is empty for the execution's input.
	State string `json:"state,omitempty"`
	// Shape is written like {id: any, tags?: [string]}. A member with ? is tested for before it is read.
	Shape string `json:"shape"`
}

// needs gathers the shapes by state, with nil for the input.
type needs map[*asl.State]*shape

// shape is what has been read of one value.
type shape struct {
	types    []dataflow.Type
	optional bool
	names    []string
	members  map[string]*shape
	element  *shape
	decoded  *shape
}

func (n needs) add(r dataflow.Reading) {
	if r.Origin != dataflow.External || r.Foreign || r.InError {
		return
	}
	steps := r.Steps
	var state *asl.State
	if r.By != nil {
		state = r.By.State
		if task.HasEnvelope(state) && len(steps) > 0 && steps[0].Name == "Payload" {
			steps = steps[1:]
		} else if state.Kind == asl.KindTask && dataflow.ResultShape(state) != nil {
			return // The service's model says what it has.
		}
	}
	if n[state] == nil {
		n[state] = &shape{}
	}
	s := n[state]
	for _, step := range steps {
		s = s.child(step)
	}
	s.optional = s.optional || r.OnlyTests
	t := r.Type
	if t == dataflow.Count {
		t = dataflow.Number
	}
	if t != dataflow.Any && !r.Several && !slices.Contains(s.types, t) {
		s.types = append(s.types, t)
	}
}

func (s *shape) child(step dataflow.Step) *shape {
	child := &s.element
	switch step.Kind {
	case dataflow.Decode:
		child = &s.decoded
	case dataflow.Member:
		if s.members == nil {
			s.members = map[string]*shape{}
		}
		if s.members[step.Name] == nil {
			s.names, s.members[step.Name] = append(s.names, step.Name), &shape{}
		}
		return s.members[step.Name]
	}
	if *child == nil {
		*child = &shape{}
	}
	return *child
}

func (s *shape) String() string {
	var forms []string
	covered := map[dataflow.Type]bool{dataflow.Object: s.members != nil, dataflow.Array: s.element != nil, dataflow.JSONText: s.decoded != nil}
	if s.members != nil {
		members := make([]string, len(s.names))
		for i, name := range s.names {
			member := s.members[name]
			if !strings.HasPrefix(dataflow.Steps{dataflow.Name(name)}.String(), ".") {
				name = strconv.Quote(name)
			}
			if member.optional {
				name += "?"
			}
			members[i] = name + ": " + member.String()
		}
		forms = append(forms, "{"+strings.Join(members, ", ")+"}")
	}
	if s.element != nil {
		forms = append(forms, "["+s.element.String()+"]")
	}
	if s.decoded != nil {
		forms = append(forms, "JSON text of "+s.decoded.String())
	}
	for _, t := range s.types {
		if !covered[t] {
			forms = append(forms, t.String())
		}
	}
	if forms == nil {
		return dataflow.Any.String()
	}
	return strings.Join(forms, " or ")
}

// list returns the input's shape first, and leaves out those that ask for nothing.
func (n needs) list(m *asl.Machine) (list []Need) {
	for _, state := range append([]*asl.State{nil}, m.States...) {
		if n[state] == nil || n[state].String() == "any" {
			continue
		}
		need := Need{Shape: n[state].String()}
		if state != nil {
			need.State = state.Name
		}
		list = append(list, need)
	}
	return list
}
