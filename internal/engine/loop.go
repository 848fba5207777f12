package engine

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"
)

// A busy loop publishes its progress and reads the real clock once in so many turns.
const publishInterval = 1024

// A cancelled context is seen within so many turns. Expensive expressions check for cancellation too.
const cancelCheckInterval = 16

// loop runs an execution and all that it starts, one turn at a time.
type loop struct {
	Config
	ctx        context.Context
	background bool // it was made by Prepare, so other goroutines read its executions
	open       []*Execution
	changed    []*Execution // since they were last published
	overflowed []*Execution // their histories are full
	serials    uint64       // counts executions, Map Runs and tokens
	effort     int          // see maxEffort
	turns      int
	inGate     bool
	err        error           // why the run was halted
	names      map[string]bool // those that ClaimName has given out
	family     family
	lead       atomic.Int64   // how far the virtual clock was ahead of real time, when a running execution was last published
	watchers   sync.WaitGroup // counts the Watchers that have started

	// itemPayloadBytes is what keepsItemPayload has counted for the children that are running.
	itemPayloadBytes int

	ready     queue[*branch]
	launchers []*MapRun    // Map Runs with room for another child
	calls     queue[*Call] // started calls, in the order in which their results enter
	awaiting  bool         // the loop is waiting for the first of the calls
	working   int          // calls that wait for their Work
	completed []*Call      // see takeCompleted
	scope     scope        // of the expression being evaluated
	values    *rand.Rand   // for UUIDs, jitter and random numbers
	ids       *rand.Rand   // for request ids and the like
	order     *rand.Rand   // for scheduling; nil in the default order
	runAgain  float64      // the chance that the branch that just ran goes again
	clock
	driver
	workers
}

func newLoop(ctx context.Context, config Config) *loop {
	l := &loop{Config: config, ctx: ctx}
	if l.Scheduler == nil {
		l.Scheduler = ordinaryScheduler{}
	}
	if l.Start.IsZero() || l.RealClock {
		l.Start = time.Now()
	}
	l.now = l.Start.Truncate(time.Millisecond).UnixNano()
	if l.shuffles() {
		l.order = l.newRandom("order")
		// Fair choices alone would almost never let one branch get far ahead.
		l.runAgain = [...]float64{0, 0.5, 0.95}[l.order.IntN(3)]
	}
	return l
}

// advance takes turns until every execution has ended or the loop must wait,
// and returns the longest real time to wait.
func (l *loop) advance() time.Duration {
	l.readClock()
	l.haltIfDue()
	for i := 0; ; i++ {
		if l.hasMessages.Load() {
			l.runMessages()
		}
		if len(l.open) == 0 {
			if l.background { // a server keeps the loop as long as its executions
				l.dropReferences()
			}
			return 0
		}
		if l.Gate != nil && i%cancelCheckInterval == 0 && !l.passGate() {
			return heldBackTime
		}
		if !l.prepareTurn() {
			continue
		}
		if wait := l.takeNext(); wait > 0 {
			if l.calls.len() == 0 {
				l.effort, l.turns = 0, 0
			}
			return wait
		}
	}
}

// prepareTurn does the work that falls between turns, and reports whether any execution is still open.
func (l *loop) prepareTurn() bool {
	for len(l.overflowed) > 0 {
		e := l.overflowed[0]
		l.overflowed = l.overflowed[1:]
		if e.state.Status == Running {
			e.endOverflow()
		}
	}
	if len(l.completed) > 0 && l.working == 0 {
		l.takeCompleted()
	}
	l.effort++
	l.turns++
	if l.turns%publishInterval == 0 || (l.RealClock && l.clockLags()) {
		l.publish()
		l.readClock()
		l.startJobs()
	}
	if l.turns%cancelCheckInterval == 0 {
		l.haltIfDue()
	}
	return len(l.open) > 0
}

// haltIfDue halts a run that is cancelled or has done too much, and reports whether it did.
func (l *loop) haltIfDue() bool {
	err := l.stopReason()
	if err != nil {
		l.halt(err)
	}
	return err != nil
}

// stopReason returns nil if the run may go on.
func (l *loop) stopReason() error {
	if l.ctx.Err() != nil {
		return context.Cause(l.ctx)
	}
	if l.effort <= maxEffort {
		return nil
	}
	return fmt.Errorf("the run went past the limit of %d steps, where a child execution counts as %d and an expression by its work: "+
		"is there an endless loop, or are there Maps that multiply?", maxEffort, childEffort)
}

// takeNext does the most urgent thing: a ready branch, then a Map Run's next
// child, then the oldest task's result, then the next timer. A seed picks
// freely among the first three.
func (l *loop) takeNext() (wait time.Duration) {
	if l.order != nil && l.shuffle() {
		return l.collect()
	}
	switch {
	case l.ready.len() > 0:
		l.turn(l.ready.pop())
	case len(l.launchers) > 0:
		l.launchers[len(l.launchers)-1].launch()
	case l.calls.len() > 0:
		return l.collect()
	default:
		return l.passTime()
	}
	return 0
}

// shuffle moves the seed's choice to the front of its queue, and reports whether it is a call.
func (l *loop) shuffle() bool {
	ready, calls := l.ready.len(), l.calls.len()
	if l.awaiting {
		return calls > 0
	}
	if ready > 0 && l.order.Float64() < l.runAgain {
		l.ready.promote(ready - 1)
		return false
	}
	if ready == 0 && len(l.launchers) > 0 && l.order.IntN(2) == 0 {
		return false
	}
	if ready+calls == 0 {
		return false
	}
	choice := l.order.IntN(ready + calls)
	if choice < ready {
		l.ready.promote(choice)
	} else {
		l.calls.promote(choice - ready)
	}
	return choice >= ready
}

// collect takes up the reply of the first call in line, or returns how long to wait for its Work.
func (l *loop) collect() time.Duration {
	c := *l.calls.at(0)
	switch {
	case c.phase == working:
		if wait := c.takeJob(); wait > 0 {
			l.awaiting = true
			return wait
		}
	case c.phase != closed && !c.expired:
		c.answered(0)
	}
	l.awaiting = false
	l.calls.pop()
	return 0
}

func (l *loop) enqueue(b *branch) {
	if !b.queued {
		b.queued = true
		l.ready.push(b)
	}
}

func (l *loop) turn(b *branch) {
	b.queued = false
	if b.stopped {
		return
	}
	if _, isOrdinary := l.Scheduler.(ordinaryScheduler); !isOrdinary {
		if delay := l.Scheduler.Delay(b.turn()); delay > 0 {
			b.sleep(delay, b.step)
			return
		}
	}
	if b.stopped || b.overdue() { // the Scheduler may have ended the execution
		return
	}
	switch b.step {
	case StepEnter:
		b.enter()
	case StepRetry:
		b.attempt()
	case StepResume:
		b.run.begin()
	case StepJoin, StepRunEnd:
		b.takeOutcome()
	case StepWake:
		b.endWait()
	default:
		b.call.step(b.step)
	}
}

// halt ends every execution because of something that would not happen on AWS.
func (l *loop) halt(err error) {
	defer l.cancelJobs()
	for len(l.open) > 0 {
		e := l.open[0]
		for e.mapRun != nil && e.mapRun.Execution.state.Status == Running { // or it would count as a failed item
			e = e.mapRun.Execution
		}
		l.err, e.state.Err = err, err
		if l.OnHalt != nil {
			l.OnHalt(e, err)
		}
		if e.state.Status != Running { // A hook panicked while it was ending.
			e.close()
			continue
		}
		e.root.last = e.lastEvent()
		e.end(Failed, nil, terminal(ErrorCannotRun, err.Error()))
	}
}
