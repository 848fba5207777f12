// Package coverage counts the goals that a suite of runs reached, and says where those are
// that it missed. A goal is a state, a Choice rule, an error name of a retrier or catcher, or
// a retrier running out of attempts. A goal that no run can reach is listed, and not counted.
package coverage

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/document"
	"github.com/lockstep-sfn/lockstep/internal/engine"
	"github.com/lockstep-sfn/lockstep/internal/local"
	"github.com/lockstep-sfn/lockstep/internal/source"
)

// Suite gathers the coverage of many runs. Its zero value is ready, and it is safe for concurrent use.
type Suite struct {
	// SkipCDKRetrier leaves out the retrier that the CDK adds to every Lambda task.
	SkipCDKRetrier bool
	// NeverMatching, if set, finds the Choice rules of a machine that no run can take.
	NeverMatching func(*local.Machine) map[*asl.Point]bool

	mu       sync.Mutex
	machines map[identity]*Machine
	watched  sync.Map // from an *asl.Machine to its *Machine
	marks    sync.Map // from a Goal to its *atomic.Bool
	// deployments holds those whose machines have been added, and for each the
	// problems of any that could not be, which then keep Require from passing.
	deployments map[*source.Deployment]error
}

// identity is the same for each loading of one definition, however its placeholders were filled.
type identity struct {
	place string
	name  string
	goals int
}

// Machine is the coverage of one definition.
type Machine struct {
	local.Described
	// loaded is set once a test has loaded the machine.
	loaded  atomic.Pointer[local.Machine]
	goals   []Goal
	reached []atomic.Bool // for each of the goals
	// unreachable is worked out only if a goal is missed, since it can take a search.
	unreachable         func() map[Goal]string
	filledInSeveralWays atomic.Bool
}

// Add counts a machine that a test runs, those that it starts, and all others that
// were loaded with it. So a machine that has no test at all counts as missed.
func (s *Suite) Add(m *local.Machine) {
	for _, member := range local.Family(m) {
		s.Watch(local.Described{Definition: member.Definition, Compiled: member.Compiled}).loaded.CompareAndSwap(nil, member)
	}
	s.mu.Lock()
	_, added := s.deployments[m.Definition.Deployment]
	s.mu.Unlock()
	if added {
		return
	}
	others, err := m.Loaded()
	for _, other := range others {
		s.Watch(other)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.deployments == nil {
		s.deployments = map[*source.Deployment]error{}
	}
	s.deployments[m.Definition.Deployment] = err
}

// uncounted returns the problems of the machines that could not be loaded, or "".
func (s *Suite) uncounted() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var problems []string
	for _, err := range s.deployments {
		if err != nil {
			problems = append(problems, err.Error())
		}
	}
	slices.Sort(problems)
	return strings.Join(slices.Compact(problems), "\n")
}

// Watch counts one machine, which something else may run, as a server does. Watching it again, even from another loading, changes nothing.
func (s *Suite) Watch(loaded local.Described) *Machine {
	if m, watched := s.watched.Load(loaded.Compiled); watched {
		return m.(*Machine)
	}
	place := loaded.Definition.Locate(nil)
	if absolute, err := filepath.Abs(place.File); err == nil {
		place.File = absolute
	}
	goals := slices.DeleteFunc(Goals(loaded.Compiled), func(g Goal) bool { return s.SkipCDKRetrier && g.IsCDKRetrier() })
	id := identity{place.String(), loaded.Definition.Name, len(goals)}
	s.mu.Lock()
	defer s.mu.Unlock()
	m := s.machines[id]
	if m == nil {
		m = &Machine{Described: loaded, goals: goals, reached: make([]atomic.Bool, len(goals))}
		m.unreachable = sync.OnceValue(func() map[Goal]string { return Unreachable(m.Compiled, s.neverMatching(m)) })
		if s.machines == nil {
			s.machines = map[identity]*Machine{}
		}
		s.machines[id] = m
	} else if m.Definition.Text != loaded.Definition.Text {
		m.filledInSeveralWays.Store(true)
	}
	for i, goal := range goals {
		s.marks.Store(goal, &m.reached[i])
	}
	s.watched.Store(loaded.Compiled, m)
	return m
}

// neverMatching searches a machine only if a Choice rule was missed. What is found holds for one filling of its placeholders.
func (s *Suite) neverMatching(m *Machine) map[*asl.Point]bool {
	loaded := m.loaded.Load()
	if loaded == nil || s.NeverMatching == nil || m.filledInSeveralWays.Load() {
		return nil
	}
	never := map[*asl.Point]bool{}
	for i, goal := range m.goals {
		if goal.Kind == asl.RulePoint && !m.reached[i].Load() {
			for point := range s.NeverMatching(loaded) {
				never[m.Compiled.Points[point.Index]] = true
			}
			break
		}
	}
	return never
}

// Observer returns what marks the goals that a run reaches. It ignores those of machines that are not watched.
func (s *Suite) Observer() engine.Observer {
	return OnGoal(func(goal Goal) {
		if mark, ok := s.marks.Load(goal); ok {
			mark.(*atomic.Bool).Store(true)
		}
	})
}

// Machines returns the watched machines by name.
func (s *Suite) Machines() []*Machine {
	s.mu.Lock()
	defer s.mu.Unlock()
	ids := slices.SortedFunc(maps.Keys(s.machines), func(a, b identity) int { return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.place, b.place)) })
	machines := make([]*Machine, len(ids))
	for i, id := range ids {
		machines[i] = s.machines[id]
	}
	return machines
}

// Reached reports whether runs reached all that they can of a point of m.Compiled.
func (m *Machine) Reached(point *asl.Point) bool {
	first, _ := slices.BinarySearchFunc(m.goals, point.Index, func(g Goal, index int) int { return g.Index - index })
	for i := first; i < len(m.goals) && m.goals[i].Point == point; i++ {
		if !m.reached[i].Load() && (point.Kind <= asl.RulePoint || m.whyNotCounted(i) == "") {
			return false
		}
	}
	return true
}

// whyNotCounted says why no run can reach a goal that none has, or returns "".
func (m *Machine) whyNotCounted(goal int) string {
	if m.reached[goal].Load() {
		return ""
	}
	return m.unreachable()[m.goals[goal]]
}

type tally struct{ reached, all int }

func (t *tally) add(reached bool) {
	t.all++
	if reached {
		t.reached++
	}
}

func (t tally) percent() float64 { return 100 * float64(t.reached) / float64(max(t.all, 1)) }

// String rounds down, so that 100% means that nothing was missed.
func (t tally) String() string { return fmt.Sprintf("%.1f%%", math.Floor(10*t.percent())/10) }

func (s *Suite) total() (t tally) {
	for _, m := range s.Machines() {
		for i := range m.goals {
			if m.whyNotCounted(i) == "" {
				t.add(m.reached[i].Load())
			}
		}
	}
	return t
}

// Percent returns how much of all that is counted has been reached.
func (s *Suite) Percent() float64 { return s.total().percent() }

// Require returns an error if the coverage is below a percentage.
func (s *Suite) Require(least float64) error {
	if total := s.total(); total.percent() < least {
		return fmt.Errorf("coverage is %s, below the minimum of %g%%", total, least)
	}
	if least > 0 && s.uncounted() != "" {
		return fmt.Errorf("coverage cannot be shown to reach %g%%, because a machine could not be counted", least)
	}
	return nil
}

var kindNames = [...]string{asl.StatePoint: "states", asl.RulePoint: "Choice rules", asl.RetrierPoint: "retrier cases", asl.CatcherPoint: "catcher cases"}

// String gives a line for each machine, one for each goal that was missed or cannot be reached, and the total.
func (s *Suite) String() string {
	var b strings.Builder
	for _, m := range s.Machines() {
		m.describe(&b)
	}
	if problems := s.uncounted(); problems != "" {
		fmt.Fprintf(&b, "a machine is not counted, because it is not valid:\n%s\n", problems)
	}
	total := s.total()
	fmt.Fprintf(&b, "coverage: %s (%d of %d)", total, total.reached, total.all)
	return b.String()
}

func (m *Machine) describe(b *strings.Builder) {
	var total tally
	var kinds [len(kindNames)]tally
	var missed []string
	for i, goal := range m.goals {
		reached, reason := m.reached[i].Load(), m.whyNotCounted(i)
		if reason == "" {
			total.add(reached)
			kinds[goal.Kind].add(reached)
		}
		if reached {
			continue
		}
		line := "missed " + goal.String()
		if reason != "" {
			line = fmt.Sprintf("not counted, as %s: %s", reason, goal)
		}
		missed = append(missed, fmt.Sprintf("    %s: %s\n", m.Definition.Locate(goal.Path), document.Printable(line)))
	}
	var counts []string
	for kind, t := range kinds {
		if t.all > 0 {
			counts = append(counts, fmt.Sprintf("%d/%d %s", t.reached, t.all, kindNames[kind]))
		}
	}
	fmt.Fprintf(b, "%s: %s (%s)\n%s", document.Printable(m.Definition.Name), total, strings.Join(counts, ", "), strings.Join(missed, ""))
}
