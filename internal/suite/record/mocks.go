package record

import (
	"context"
	"reflect"
	"slices"
	"time"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/engine"
	"github.com/lockstep-sfn/lockstep/internal/history"
	"github.com/lockstep-sfn/lockstep/internal/local"
	"github.com/lockstep-sfn/lockstep/internal/suite/fixture"
	"github.com/lockstep-sfn/lockstep/internal/suite/replay"
	"github.com/lockstep-sfn/lockstep/internal/task/mock"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// A mock answers in the order of a test's calls. Among the iterations of a Map, that need not be the
// recorded order. So the machine is run once, each call gets the answer that was recorded at the
// same place, and the answers are written down in the order in which they were asked for.

// answers gives out the recorded answers during one run.
type answers struct {
	machine *local.Machine
	// exact makes each answer come at its recorded time. Otherwise it takes as long as it took.
	exact bool
	// mended lets the definition make calls that were not recorded.
	mended bool

	// unused holds the attempts at each place, and also all of each state's under its name alone.
	unused map[replay.PlaceKey][]*history.Attempt
	// latest is each state's last attempt that had an end, preferring one that succeeded.
	latest map[string]*history.Attempt
	given  map[string][]mock.Reply
	reused []string
}

func newAnswers(machine *local.Machine, h history.History) *answers {
	a := &answers{machine: machine, unused: map[replay.PlaceKey][]*history.Attempt{}, latest: map[string]*history.Attempt{}, given: map[string][]mock.Reply{}}
	for _, v := range history.NewTree(h).NumberBranches(machine.Compiled.BranchIndexes()).Visits {
		for _, attempt := range replay.Calls(v) {
			for _, key := range []replay.PlaceKey{replay.KeyOf(v), replay.PlaceKey(v.Name)} {
				a.unused[key] = append(a.unused[key], attempt)
			}
			if latest := a.latest[v.Name]; !replay.MockReply(attempt).Hang && (latest == nil || latest.Result == nil || attempt.Result != nil) {
				a.latest[v.Name] = attempt
			}
		}
	}
	return a
}

// run runs the machine on the fixture's input, and sets the fixture's mocks. It returns the run's history.
func (a *answers) run(ctx context.Context, f *fixture.Fixture) (history.History, error) {
	var mocks []*mock.Mock
	for _, state := range a.machine.Compiled.States {
		// In a mended definition, a Task that never ended is answered as in any test: by a function or a shared mock.
		if state.Kind == asl.KindTask && (!a.mended || a.latest[state.Name] != nil) {
			recorded := mock.New(state.Name, mock.Reply{Compute: a.answer})
			recorded.Recorded = true
			mocks = append(mocks, recorded)
		}
	}
	machine, err := a.machine.WithMocks(mocks...)
	if err != nil {
		return nil, err
	}
	e, err := fixture.Execute(ctx, machine, local.Start{Input: f.Input, Config: engine.Config{Start: f.Start}})
	f.Mocks = map[string][]mock.Reply{}
	for state, replies := range a.given {
		f.Mocks[state] = condense(replies)
	}
	return e.History(), err
}

func (a *answers) answer(call *engine.Call) (mock.Reply, error) {
	state := call.State.Name
	place := call.Turn().Place()
	key := replay.KeyAt(state, place)
	// A state may now be at another depth than it was, as when it has been put inside a Parallel.
	if a.mended && len(a.latest[state].Visit.Chain.Indexes()) != len(place) {
		key = replay.PlaceKey(state)
	}
	reply := mock.Reply{Hang: true} // its branch was interrupted before it got this far
	if queue := a.unused[key]; len(queue) > 0 {
		reply, a.unused[key] = replay.MockReply(queue[0]), queue[1:]
		if a.exact && !reply.Hang {
			reply.After = untilEnd(queue[0], call.Now(), reply.After)
		}
	}
	if reply.Hang && a.mended {
		reply = replay.MockReply(a.latest[state])
		if !slices.Contains(a.reused, state) {
			a.reused = append(a.reused, state)
		}
	}
	a.given[state] = append(a.given[state], reply)
	return reply, nil
}

// untilEnd is the time from now to an attempt's recorded end, with nanoseconds for the order
// within a millisecond. Where that would time the task out, it is the time that it took.
func untilEnd(a *history.Attempt, now time.Time, took time.Duration) time.Duration {
	end := a.Events[len(a.Events)-1]
	after := max(time.UnixMilli(end.Time).Add(time.Duration(end.ID)).Sub(now), 0)
	if timeout := time.Duration(a.Events[0].Detail().TimeoutSeconds) * time.Second; timeout > 0 && after >= timeout {
		return min(took, timeout)
	}
	return after
}

// condense makes one reply of each run of equal ones.
func condense(replies []mock.Reply) (condensed []mock.Reply) {
	for i, reply := range replies {
		if last := len(condensed) - 1; i > 0 && sameReply(replies[i-1], reply) {
			condensed[last].Times = max(condensed[last].Times, 1) + 1
		} else {
			condensed = append(condensed, reply)
		}
	}
	condensed[len(condensed)-1].Times = 0 // it answers all the rest
	return condensed
}

func sameReply(a, b mock.Reply) bool {
	sameText := func(x, y value.Value) bool { return x == y || x != nil && y != nil && value.Text(x) == value.Text(y) }
	same := sameText(a.Result, b.Result) && sameText(a.Submitted, b.Submitted)
	a.Result, a.Submitted = b.Result, b.Submitted
	return same && reflect.DeepEqual(a, b)
}
