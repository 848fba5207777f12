package engine

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/aws/arn"
	"github.com/lockstep-sfn/lockstep/internal/history"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// Status is an execution's status, as the API spells it.
type Status string

// The statuses.
const (
	Running   Status = "RUNNING"
	Succeeded Status = "SUCCEEDED"
	Failed    Status = "FAILED"
	TimedOut  Status = "TIMED_OUT"
	Aborted   Status = "ABORTED"
)

// Snapshot is an execution at one moment. Nothing in it changes afterwards.
type Snapshot struct {
	Status           Status
	Output           value.Value
	Failure          *Failure
	Started, Stopped time.Time
	RedriveCount     int
	Redriven         time.Time
	// Err says that a set-up error or one of our limits stopped the run. AWS would have gone on.
	Err error
	// Evicted says that the execution was aborted by Evict, and has lost most of its data.
	Evicted bool

	journal journal
}

// Execution is one run of a machine, or one item of a Distributed Map.
// Its methods are safe to call from any goroutine, except that one begun under
// Run has no Done channel, and its Snapshot may be taken only on the loop or afterwards.
type Execution struct {
	request   Request
	express   bool
	mapRun    *MapRun // the run that this execution is an item of
	itemIndex int     // its place among the items of that run
	serial    uint64  // tells it from the other executions of its loop

	// Only the loop touches these.
	loop        *loop
	state       Snapshot
	root        branch
	deadline    timer
	openIndex   int
	lastTime    int64   // the time of the last event
	overflowed  bool    // its history is full
	changed     bool    // it has events that are not published yet
	deleted     bool    // its machine has been deleted
	invocations []int32 // by state
	bareCauses  bool    // a cause does not name its state, as in TestState
	counts      map[any]int
	context     value.Value // $$.Execution, once read

	selectedBytes atomic.Int64 // what ItemSelectors have made, for Growth

	mu        sync.Mutex
	published *Snapshot // only in the background
	done      chan struct{}
	name, arn string
}

func (l *loop) newExecution(request Request, graph *asl.Graph, express bool) *Execution {
	l.serials++
	e := &Execution{request: request, express: express, loop: l, serial: l.serials, name: request.Name, lastTime: l.now}
	e.request.fillIn()
	e.state = Snapshot{Status: Running, Started: time.Unix(0, l.now), journal: newJournal(&e.request)}
	e.root = branch{execution: e, state: graph.Start, input: request.Input}
	e.record(entry{tag: tag{kind: history.ExecutionStarted}}, nil, request.Input, nil) // AWS does not link the first state to it
	e.publish()
	return e
}

// open counts the execution as running, and starts the time that it is allowed.
func (e *Execution) open() {
	l := e.loop
	e.openIndex = len(l.open)
	l.open = append(l.open, e)
	timeout := e.request.Machine.TimeoutSeconds
	if e.mapRun != nil {
		timeout = 0
	}
	l.setTimeout(&e.deadline, RunTime(e.express, timeout), e)
}

// RunTime returns how long an execution may last, given its TimeoutSeconds or 0.
func RunTime(express bool, timeout int64) time.Duration {
	allowed := standardRunTime
	if express {
		allowed = expressRunTime
	}
	if timeout > 0 {
		allowed = min(allowed, seconds(timeout))
	}
	return allowed
}

// begin starts an execution of a whole machine: the loop's first, or a nested one.
func (l *loop) begin(request Request) *Execution {
	e := l.newExecution(request, request.Machine.Root, request.Machine.Express)
	e.begin()
	return e
}

func (e *Execution) begin() {
	e.open()
	e.loop.enqueue(&e.root)
}

// fire times the execution out.
func (e *Execution) fire() {
	if e.loop.extendByQueueTime(&e.deadline) == 0 {
		e.root.lag = 0 // the clock has caught up with the calls
		e.end(TimedOut, nil, timedOut(false))
	}
}

func (e *Execution) eventLimit() int {
	if e.express {
		return maxExpressEvents
	}
	return MaxEvents
}

// endOverflow ends an execution whose history is full.
func (e *Execution) endOverflow() {
	if e.express {
		e.loop.halt(fmt.Errorf("the Express execution wrote %d events without ending, and was stopped in state %q: is there an endless loop?",
			maxExpressEvents, e.root.state.Name))
		return
	}
	e.overflowed, e.root.last = false, e.lastEvent()
	e.end(Failed, nil, RuntimeFailure(fmt.Sprintf("The execution reached the maximum number of history events (%d).", MaxEvents)))
}

// end closes the execution. Whatever is still running is aborted without events.
func (e *Execution) end(status Status, output value.Value, failure *Failure) {
	if e.state.Status != Running {
		return
	}
	if e.overflowed && e.state.Err == nil {
		e.endOverflow()
		return
	}
	l, s := e.loop, &e.state
	s.Status, s.Output, s.Failure, s.Stopped = status, output, failure, time.Unix(0, l.now)
	e.root.abort(nil)
	switch status {
	case Succeeded:
		e.root.emit(history.ExecutionSucceeded, output, nil)
	case Failed:
		e.root.emit(history.ExecutionFailed, nil, failure.details(history.Details{}))
	case TimedOut:
		e.record(entry{tag: tag{kind: history.ExecutionTimedOut}}, nil, nil, failure.details(history.Details{}))
	default:
		e.record(entry{tag: tag{kind: history.ExecutionAborted}}, nil, nil, failure.details(history.Details{}))
	}
	if e.mapRun == nil || s.EventCount() <= usualChildEvents {
		s.journal.rememberSizes()
	}
	if s.Evicted {
		e.free()
	}
	e.close()
}

// close undoes open, and tells those who wait for the execution.
func (e *Execution) close() {
	l := e.loop
	l.timers.cancel(&e.deadline)
	last := l.open[len(l.open)-1]
	last.openIndex, l.open[e.openIndex] = e.openIndex, last
	l.open = l.open[:len(l.open)-1]
	e.publish()
	if e.request.OnEnd != nil {
		e.request.OnEnd(e)
	}
}

// publish makes the current state the one that Snapshot returns to other goroutines.
func (e *Execution) publish() {
	if !e.loop.background {
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.published, e.changed = new(e.state), false
	if e.state.Status == Running && !e.loop.RealClock {
		e.loop.lead.Store(e.loop.now - time.Now().UnixNano())
	}
	if e.state.Status != Running && e.done != nil {
		close(e.done)
		e.done = nil
	}
}

// Snapshot returns the execution as it was when the loop last paused, or as it ended.
func (e *Execution) Snapshot() Snapshot {
	if !e.loop.background {
		return e.state
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	return *e.published
}

// Done returns a channel that is closed once the execution is not running.
func (e *Execution) Done() <-chan struct{} {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.published.Status != Running {
		done := make(chan struct{})
		close(done)
		return done
	}
	if e.done == nil {
		e.done = make(chan struct{})
	}
	return e.done
}

// Stop aborts the execution soon, if it is running. Either text may be nil.
func (e *Execution) Stop(name, cause *string) {
	e.loop.post(func() { e.end(Aborted, nil, &Failure{Name: name, Cause: cause}) })
}

// MachineDeleted makes the execution fail at its next transition.
func (e *Execution) MachineDeleted() { e.loop.post(func() { e.deleted = true }) }

// Request returns what the execution was started with, with stand-ins filled in. Evict may have dropped its input.
func (e *Execution) Request() Request {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.request
}

// Region returns the region that the execution takes itself to be in.
func (e *Execution) Region() string { return e.request.Region }

// MapRun returns the run that this execution is an item of, or nil.
func (e *Execution) MapRun() *MapRun { return e.mapRun }

// ItemIndex returns the place of a Map Run's child among its items or batches, from 0.
func (e *Execution) ItemIndex() int { return e.itemIndex }

// Now estimates the time on a prepared execution's clock. A virtual clock stops only
// to wait for something real, so it is taken to have run at real speed since it last jumped.
func (e *Execution) Now() time.Time { return time.Now().Add(time.Duration(e.loop.lead.Load())) }

// Express reports whether this is an Express execution.
func (e *Execution) Express() bool { return e.express }

// Name returns the execution's name, which is a UUID unless the request gave one.
func (e *Execution) Name() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.name == "" {
		e.name = e.loop.derivedUUID(e.serial, "name")
	}
	return e.name
}

// ListedName returns the name that the API gives. For a Map Run's Express child that is the last two parts of its ARN.
func (e *Execution) ListedName() string {
	if !e.express || e.mapRun == nil {
		return e.Name()
	}
	return e.Name() + ":" + arn.LastPart(e.ARN())
}

// ARN returns the execution's ARN.
func (e *Execution) ARN() string {
	path := e.request.MachineName + ":" + e.Name()
	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case e.arn != "":
	case e.express:
		e.arn = e.request.arn("express", path+":"+e.loop.derivedUUID(e.serial, "express"))
	default:
		e.arn = e.request.arn("execution", path)
	}
	return e.arn
}

// MachineARN returns the ARN of the state machine, with its label in a Map Run's child.
func (e *Execution) MachineARN() string { return e.request.arn("stateMachine", e.request.MachineName) }

// unlabelledMachineName drops the label of a Map Run.
func (e *Execution) unlabelledMachineName() string {
	name, _, _ := strings.Cut(e.request.MachineName, "/")
	return name
}
