package engine

import (
	"time"

	"github.com/lockstep-sfn/lockstep/internal/value"
)

// scope is the asl.Env of the expression being evaluated. A loop has one, and
// builds only the parts of the context object that are read.
type scope struct {
	branch              *branch
	result, errorOutput value.Value
	item                Item
	itemIndex           int
	states              value.Value
}

// env returns the loop's scope, set up for b.
func (b *branch) env() *scope {
	s := &b.execution.loop.scope
	// Storing a pointer is slow while the garbage collector runs, so nothing is stored that is already there.
	if s.result != nil || s.errorOutput != nil || s.item.Value != nil || s.states != nil {
		*s = scope{}
	}
	if s.branch != b {
		s.branch = b
	}
	return s
}

func (b *branch) itemEnv(item Item, index int) *scope {
	s := &b.execution.loop.scope
	*s = scope{branch: b, item: item, itemIndex: index}
	return s
}

func (s *scope) Variable(name string) value.Value { return s.branch.variables.get(name) }

var onlyInputShape = value.NewShape("input")

func (s *scope) States(withContext bool) value.Value {
	if s.states != nil && !withContext {
		return s.states
	}
	if !withContext && s.result == nil && s.errorOutput == nil {
		s.states = onlyInputShape.New(s.branch.input)
		return s.states
	}
	states := new(value.Builder).Set("input", s.branch.input)
	if withContext {
		states.Set("context", s.Context(""))
	}
	s.states = states.Set("result", s.result).Set("errorOutput", s.errorOutput).Object()
	return s.states
}

// Spend makes an expensive expression or search count for more than a turn.
func (s *scope) Spend(steps int) error {
	l := s.branch.execution.loop
	l.effort += steps / stepsPerEffort
	return l.stopReason()
}

func (s *scope) Quote(v value.Value) string { return s.branch.execution.quote(v) }

// quote keeps the spacing of the execution's input, as AWS does.
func (e *Execution) quote(v value.Value) string {
	if e.request.InputText != "" && v == e.request.Input {
		return e.request.InputText
	}
	return value.Text(v)
}

func (s *scope) Now() time.Time { return time.Unix(0, s.branch.execution.loop.now) }

func (s *scope) UUID() string { return s.branch.execution.loop.randomUUID() }

func (s *scope) RandomInt(start, end int64) int64 {
	return start + s.branch.execution.loop.random().Int64N(end-start)
}

func (s *scope) RandomFloat() float64 { return s.branch.execution.loop.random().Float64() }
