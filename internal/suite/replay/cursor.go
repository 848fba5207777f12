package replay

import (
	"time"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/engine"
	"github.com/lockstep-sfn/lockstep/internal/history"
)

// cursor is the position of one branch of the replay in the corresponding chain of the recording.
type cursor struct {
	parent *cursor
	chain  *history.Chain // nil if the recording has no such branch
	visits int            // how many states the branch has entered

	state     *asl.State
	visit     *history.Visit // nil once the branch has entered a different state than the recorded one
	attempts  int            // how many attempts the state has begun
	lastEvent int32          // the id of the recorded event of the latest turn

	// hiddenResult evaluates the state's result again. It is set if the result varies from run to run,
	// and the recording shows only what a later field made of it.
	hiddenResult evaluation
	// uncertain says that a field of the state gave a value which varies, and which the recording does not show.
	uncertain bool
	// resultUnknown says that the state is a Distributed Map whose result could not be worked out.
	resultUnknown bool

	children  map[int]*cursor
	unclaimed map[history.ChainKey]*history.Chain // the chains of the current attempt that have no cursor yet

	held    bool      // the branch is waiting for a turn
	release time.Time // when a turn that the recording lacks is taken after all
}

// leftRecording reports whether the branch has left the recorded path.
func (c *cursor) leftRecording() bool { return c.state != nil && c.visit == nil }

// attempt returns the recorded attempt that corresponds to the current one, or nil.
func (c *cursor) attempt() *history.Attempt {
	if c.visit == nil {
		return nil
	}
	return history.At(c.visit.Attempts, c.attempts-1)
}

// attemptEvents returns the events of that attempt, or none.
func (c *cursor) attemptEvents() []*history.Event {
	if a := c.attempt(); a != nil {
		return a.Events
	}
	return nil
}

func (c *cursor) nextVisit() *history.Visit {
	if c.chain == nil {
		return nil
	}
	return history.At(c.chain.Visits, c.visits)
}

// recordedEvent returns the recorded event with which a step began, or nil.
func (c *cursor) recordedEvent(step engine.Step) *history.Event {
	switch step {
	case engine.StepEnter:
		if v := c.nextVisit(); v != nil {
			return v.Events[0]
		}
	case engine.StepRetry:
		if a := history.At(c.visit.Attempts, c.attempts); a != nil && c.state.Kind.Retries() {
			return a.Events[0]
		}
	case engine.StepWake:
		return find(c.visit.Events, c.lastEvent, func(t history.Type) bool { return !t.IsAborted() })
	case engine.StepRunEnd:
		return find(c.attemptEvents(), c.lastEvent, endsMapRun)
	case engine.StepStart:
		return find(c.attemptEvents(), 0, startsTask)
	case engine.StepSubmit:
		return history.Find(c.attemptEvents(), history.TaskSubmitted)
	case engine.StepResult:
		return find(c.attemptEvents(), 0, endsTask)
	}
	return nil
}

// enter moves on to the next visit.
func (c *cursor) enter(s *asl.State) {
	v := c.nextVisit()
	if v != nil && (v.Name != s.Name || v.Type.String() != s.Kind.String()) {
		v = nil
	}
	c.visits++
	c.state, c.visit, c.attempts = s, v, 0
}

// beginAttempt moves on to the next attempt.
func (c *cursor) beginAttempt() {
	c.attempts++
	c.children, c.unclaimed, c.hiddenResult = nil, nil, nil
	c.uncertain, c.resultUnknown = false, false
	if a := c.attempt(); a != nil && len(a.Chains) > 0 {
		c.unclaimed = make(map[history.ChainKey]*history.Chain, len(a.Chains))
		for _, chain := range a.Chains {
			c.unclaimed[chain.Key()] = chain
		}
	}
}

// child returns the cursor of one of the state's branches or iterations.
func (c *cursor) child(index int) *cursor {
	if child := c.children[index]; child != nil {
		return child
	}
	if c.children == nil {
		c.children = map[int]*cursor{}
	}
	key := history.ChainKey{Index: index}
	if c.state.Kind == asl.KindParallel {
		key = history.ChainKey{FirstState: c.state.Branches[index].Start.Name}
	}
	c.children[index] = &cursor{parent: c, chain: c.unclaimed[key]}
	delete(c.unclaimed, key)
	return c.children[index]
}

// wasInterrupted reports whether the recorded branch may have had more to do when it was interrupted.
func (c *cursor) wasInterrupted() bool {
	if c.chain != nil {
		return c.chain.Outcome == history.Aborted || c.chain.Outcome == history.Idle
	}
	if a := c.parent.attempt(); a != nil {
		return a.FailedChain != nil || a.Outcome == history.Aborted
	}
	return c.parent.visit != nil && c.parent.visit.Outcome == history.Aborted
}
