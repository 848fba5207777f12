package engine

import (
	"context"
	"time"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// Step is the part of a state that a turn covers.
type Step uint8

// The steps. Most states have only the first.
const (
	StepEnter   Step = iota // the Entered event, and all that follows without waiting
	StepRetry               // another attempt
	StepWake                // the end of a Wait
	StepResume              // the start of a redriven Map Run
	StepJoin                // the end of a Parallel or Map whose branches the Scheduler replaces
	StepRunEnd              // the end of a Map Run whose children the Scheduler replaces
	StepStart               // a task's Started event
	StepSubmit              // its Submitted event
	StepResult              // its result, and the end of the state
	StepTimeout             // its timeout
)

// A Scheduler decides when each branch takes its next step. An ordinary run
// follows the definition's waits and timeouts. Replay follows a recording
// instead, and TestState stops after one state. The methods are called on the
// loop, and must not block.
type Scheduler interface {
	// Delay is asked before each turn. If it returns more than zero, the turn is
	// put off for so long, and then Delay is asked again.
	Delay(Turn) time.Duration
	// Pause returns how long a Wait or a retrier holds the branch back. The
	// definition allows any length from least to most, which differ only with jitter.
	Pause(t Turn, least, most time.Duration) time.Duration
	// Replaces reports whether the Scheduler takes over the work that leads to a
	// step. For StepJoin no branch or iteration is run, for StepRunEnd a Map Run
	// starts no child, and for StepTimeout no task has a timer.
	Replaces(Step) bool
	// Outcome returns the Output or the Failure of a StepJoin or a StepRunEnd.
	Outcome(Turn) Reply
}

// ordinaryScheduler takes every turn as soon as the definition allows.
type ordinaryScheduler struct{}

func (ordinaryScheduler) Delay(Turn) time.Duration { return 0 }

func (ordinaryScheduler) Replaces(Step) bool { return false }

func (ordinaryScheduler) Outcome(Turn) Reply { return Reply{} }

func (ordinaryScheduler) Pause(t Turn, least, most time.Duration) time.Duration {
	l := t.branch.execution.loop
	switch {
	case t.Step == StepWake && l.WaitScale != nil:
		return time.Duration(min(float64(most)**l.WaitScale, float64(Forever)))
	case least < most: // AWS's jitter gives whole seconds
		return seconds(l.random().Int64N(int64(most/time.Second) + 1))
	}
	return most
}

// Turn is a branch at one step of a state. Its methods read the branch as it is
// now, so they may be used only during the call that was given the Turn.
type Turn struct {
	State *asl.State
	Step  Step

	branch *branch
}

func (b *branch) turn() Turn { return Turn{b.state, b.step, b} }

// TurnOf returns the turn during which an expression from Config.Substitute is being
// evaluated. The env must be the one that the engine gave to that expression.
func TurnOf(env asl.Env) Turn { return env.(*scope).branch.turn() }

// Execution returns the execution that the branch belongs to.
func (t Turn) Execution() *Execution { return t.branch.execution }

// Now returns the execution's time.
func (t Turn) Now() time.Time { return time.Unix(0, t.branch.execution.loop.now) }

// Place returns the branch or iteration index at each level of nesting, outermost first.
func (t Turn) Place() []int { return t.branch.place() }

// EnteredID returns the id of the state's Entered event, which identifies this
// visit within its execution. It is 0 before the state has been entered.
func (t Turn) EnteredID() int32 { return t.branch.entered }

// Input returns the state's input, before InputPath.
func (t Turn) Input() value.Value { return t.branch.input }

// Variables returns the variables as they were when the state was entered.
func (t Turn) Variables() *value.Object { return t.branch.variables.object() }

// Env returns what the state's expressions see. Its Context("") is the whole
// context object. Drawing a random value from it changes the run's later ones.
func (t Turn) Env() asl.Env { return &scope{branch: t.branch} }

// LastEventID returns the id of the branch's latest event.
func (t Turn) LastEventID() int32 { return t.branch.last }

// MapRun returns the Map Run that the state is waiting for, or nil.
func (t Turn) MapRun() *MapRun { return t.branch.run }

// pause queues the branch for a step, after the wait that the Scheduler chooses.
func (b *branch) pause(least, most time.Duration, step Step) {
	b.step = step
	b.sleep(b.execution.loop.Scheduler.Pause(b.turn(), least, most), step)
}

// takeOutcome ends a Parallel, a Map or a Map Run as the Scheduler says.
func (b *branch) takeOutcome() {
	reply := b.execution.loop.Scheduler.Outcome(b.turn())
	switch {
	case b.step == StepRunEnd && reply.Failure != nil:
		b.run.fail(reply.Failure)
	case b.step == StepRunEnd:
		b.run.deliver(reply.Output)
	case reply.Failure != nil:
		b.fail(reply.Failure)
	case reply.Output != nil: // a StateTest gives neither if reading the items has failed the state
		b.complete(reply.Output)
	}
}

// Segment is a stretch of a recorded execution, from its start or a redrive to an end.
type Segment struct {
	Start, End time.Time
	// Status and Failure close the execution if it is still running at the End.
	Status  Status
	Failure *Failure
}

// RunSegments is Run with the start and the end given, in place of the machine's
// own timeout. Each segment after the first begins with a redrive, if the execution allows one.
func RunSegments(ctx context.Context, request Request, config Config, segments []Segment) (result Result) {
	config.Start = segments[0].Start
	l := newLoop(ctx, config)
	e := l.begin(request)
	for i, segment := range segments {
		if i > 0 {
			l.now = segment.Start.UnixNano()
			if result.Err != nil || e.redriveRefusal() != "" {
				break
			}
			e.redrive()
		}
		l.timers.set(&e.deadline, segment.End.UnixNano(), segmentEnd{e, segment})
		result = l.finish(e)
	}
	return result
}

// segmentEnd is the timer that closes an execution at the end of a Segment.
type segmentEnd struct {
	execution *Execution
	Segment
}

func (s segmentEnd) fire() { s.execution.end(s.Status, nil, s.Failure) }
