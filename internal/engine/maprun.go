package engine

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/history"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// A Map Run takes its children's inputs from a feed (feed.go) and gives their outputs to its results
// (results.go). After each change, review decides whether it has failed, has finished or has room
// for another child. If it has room it joins the loop's launchers, and the loop later calls launch.

// MapRun is one attempt of a Distributed Map. It starts a child only when
// nothing else is ready, so a million quick items never pile up in memory.
type MapRun struct {
	ARN       string
	Execution *Execution // the parent
	State     *asl.State

	// Only the loop touches these.
	owner      *branch
	identity   Identity // of its children
	mapStarted int32    // the id of the MapStateStarted event
	runStarted int32    // and of MapRunStarted, or of the latest MapRunRedriven
	failing    error    // why the run will fail, once its Express children have ended
	feed       *feed
	results    *results
	lanes      lanes
	launched   int
	childSizes Sizes
	exhausted  bool           // the feed has no more items
	launching  bool           // it is among the loop's launchers
	children   map[int]*child // those that are open
	succeeded  []bool         // by index, for a redrive
	unfinished map[int]*child // by index, for a redrive

	mu       sync.Mutex // guards writes, and reads from off the loop
	progress Progress
}

type child struct {
	*Execution
	index int
	items int64
	// startLag is the parent's lag when the child began. The child's own timeout does not count it.
	startLag time.Duration
}

// Progress is a Map Run at one moment.
type Progress struct {
	Status            Status
	Started, Stopped  time.Time
	MaxConcurrency    int64
	Tolerance         Tolerance
	Items, Executions Counts
	RedriveCount      int
	Redriven          time.Time
}

// Counts tallies a Map Run's items or executions. Those of Total that are in no other count are pending.
type Counts struct{ Total, Running, Succeeded, Failed, TimedOut, Aborted, ResultsWritten int64 }

// of returns the count of those that closed with a status.
func (c *Counts) of(status Status) *int64 {
	switch status {
	case Succeeded:
		return &c.Succeeded
	case Failed:
		return &c.Failed
	case TimedOut:
		return &c.TimedOut
	}
	return &c.Aborted
}

// Progress returns the run's status and counts, from any goroutine.
func (r *MapRun) Progress() Progress {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.progress
}

// Update changes the settings that are not nil, and waits until it has. It must not be called on the loop.
func (r *MapRun) Update(maxConcurrency *int64, tolerance Tolerance) {
	done := make(chan struct{})
	r.Execution.loop.post(func() {
		defer close(done)
		r.change(func(p *Progress) {
			p.MaxConcurrency = *cmp.Or(maxConcurrency, &p.MaxConcurrency)
			p.Tolerance = Tolerance{cmp.Or(tolerance.Count, p.Tolerance.Count), cmp.Or(tolerance.Percentage, p.Tolerance.Percentage)}
		})
		if r.feed.items != nil { // Otherwise the run is closed, or is redriven and has yet to resume.
			r.review()
		}
	})
	<-done
}

func (r *MapRun) change(f func(*Progress)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	f(&r.progress)
}

func (b *branch) startMapRun(input, items value.Value, concurrency int64, tolerance Tolerance) {
	e, l := b.execution, b.execution.loop
	feed, ok := b.newFeed(input, items, l.Storage)
	if !ok {
		return
	}
	results, ok := b.newResults(input)
	if !ok {
		return
	}
	l.serials++
	label := cmp.Or(b.state.Map.Label, l.derivedUUID(uint64(b.state.Index), "label"))
	r := &MapRun{Execution: e, State: b.state, owner: b, feed: feed, results: results, children: map[int]*child{}, unfinished: map[int]*child{}}
	r.identity = Identity{Region: e.request.Region, Account: e.request.Account, RoleARN: e.request.RoleARN, MachineName: e.unlabelledMachineName() + "/" + label}
	r.ARN = r.identity.arn("mapRun", r.identity.MachineName+":"+l.derivedUUID(l.serials, e.ARN()))
	r.progress = Progress{Status: Running, Started: time.Unix(0, l.now), MaxConcurrency: concurrency, Tolerance: tolerance}
	b.run, r.mapStarted = r, b.last
	b.emit(history.MapRunStarted, nil, &history.Details{MapRunARN: r.ARN})
	if l.OnMapRun != nil {
		l.OnMapRun(r)
	}
	r.begin()
}

func (r *MapRun) begin() {
	r.runStarted, r.launched, r.exhausted, r.failing = r.owner.last, 0, false, nil
	if r.Execution.loop.Scheduler.Replaces(StepRunEnd) {
		r.owner.next(StepRunEnd)
		return
	}
	total, err := r.feed.count()
	if err == nil && total > 0 {
		err = r.owner.authorize(MapChildren, nil)
	}
	if err == nil {
		err = r.results.open(r)
	}
	if err != nil {
		r.fail(err)
		return
	}
	r.lanes.open(r.owner, capped(r.progress.MaxConcurrency, maxDistributedConcurrency), int(total))
	r.change(func(p *Progress) {
		p.Items.Total = total
		if r.State.Map.Batcher == nil {
			p.Executions.Total = total
		}
	})
	r.review()
}

// review fails the run, finishes it, or lets it start another child.
func (r *MapRun) review() {
	p, l := &r.progress, r.Execution.loop
	r.owner.lag = r.lanes.lag(l.now)
	switch {
	case r.owner.overdue():
	case r.failing != nil:
		r.fail(r.failing)
	case p.Tolerance.exceeded(p.Items.Failed+p.Items.TimedOut+p.Items.Aborted, p.Items.Total):
		r.fail(tooManyFailures())
	case r.exhausted && len(r.children) == 0:
		r.succeed()
	case r.hasRoom() && !r.launching:
		r.launching = true
		l.launchers = append(l.launchers, r)
	}
}

func (r *MapRun) hasRoom() bool {
	return r.progress.Status == Running && r.failing == nil && !r.exhausted && !r.owner.overdue() &&
		len(r.results.waiting) < maxLookahead &&
		len(r.children) < capped(r.progress.MaxConcurrency, maxDistributedConcurrency)
}

// launch starts the next child. The run is the last of the loop's launchers.
func (r *MapRun) launch() {
	l := r.Execution.loop
	if !r.hasRoom() {
		r.launching = false
		l.launchers = l.launchers[:len(l.launchers)-1]
		return
	}
	input, items, err := r.feed.next()
	if err == nil {
		err = l.admitChild()
	}
	if errors.Is(err, io.EOF) {
		r.exhausted = true
		r.review()
		return
	}
	index := r.launched
	r.launched++
	if err == nil && r.hasSucceeded(index) {
		r.lanes.finish(index, r.lanes.start(index), l.now)
		err = r.results.skip(index)
	} else if err == nil {
		r.startChild(index, input, items)
	}
	if err != nil {
		r.fail(err)
	}
}

func (r *MapRun) hasSucceeded(index int) bool { return index < len(r.succeeded) && r.succeeded[index] }

func (r *MapRun) startChild(index int, input value.Value, items int64) {
	c := r.unfinished[index]
	delete(r.unfinished, index)
	if c != nil && c.redriveRefusal() == "" {
		c.redrive()
	} else {
		c = r.newChild(index, input, items, c)
	}
	c.startLag = r.lanes.start(index)
	r.owner.observe(Observation{Kind: ChildStarted, Child: c.Execution, Index: index})
	r.children[index] = c
	r.change(func(p *Progress) {
		p.Items.Running += c.items
		p.Executions.Running++
		p.Executions.Total = max(p.Executions.Total, int64(r.launched))
	})
}

// newChild starts an item from its first state. earlier is the item's execution from before a redrive, or nil.
func (r *MapRun) newChild(index int, input value.Value, items int64, earlier *child) *child {
	l, parent := r.Execution.loop, &r.Execution.request
	c := &child{index: index, items: items}
	c.Execution = l.newExecution(Request{
		Machine: parent.Machine, Input: input, Identity: r.identity, Tasks: parent.Tasks,
		OnEnd: func(*Execution) { r.childEnded(c) }, Sizes: &r.childSizes,
	}, r.State.Branches[0], r.State.Map.ExpressChildren)
	c.mapRun, c.itemIndex = r, index
	if earlier != nil && c.express { // it starts again under the same ARN, which is derived from the serial
		c.serial, c.state.RedriveCount = earlier.serial, earlier.state.RedriveCount+1
		c.publish()
	}
	c.begin()
	if l.OnMapChild != nil {
		l.OnMapChild(c.Execution)
	}
	return c
}

func (r *MapRun) childEnded(c *child) {
	status := c.state.Status
	r.Execution.loop.observeEnd(c.Execution)
	r.Execution.loop.itemPayloadBytes -= int(c.state.journal.itemPayloadBytes)
	r.lanes.finish(c.index, c.startLag+c.root.lag, r.Execution.loop.now)
	delete(r.children, c.index)
	r.change(func(p *Progress) {
		p.Items.Running -= c.items
		p.Executions.Running--
		*p.Items.of(status) += c.items
		*p.Executions.of(status)++
	})
	if status == Succeeded {
		r.succeeded = append(r.succeeded, make([]bool, max(c.index+1-len(r.succeeded), 0))...)
		r.succeeded[c.index] = true
	} else if r.Execution.loop.OnMapRun != nil {
		r.unfinished[c.index] = c
	}
	err := r.results.add(c)
	switch {
	case r.progress.Status != Running:
	case err != nil:
		r.fail(err)
	default:
		r.review()
	}
}

// stop closes the run and aborts its children. It reports whether the run was open.
func (r *MapRun) stop(status Status) bool {
	if r.progress.Status != Running {
		return false
	}
	r.change(func(p *Progress) { p.Status, p.Stopped = status, time.Unix(0, r.Execution.loop.now) })
	cause := "The map run execution [" + r.ARN + "] which was managing this resource was aborted"
	for _, index := range slices.Sorted(maps.Keys(r.children)) {
		r.children[index].end(Aborted, nil, &Failure{Cause: &cause})
	}
	if status == Aborted {
		if r.Execution.loop.err == nil {
			_ = r.results.exportUnfinished(r) // no state is left to fail, and discard notes the loss
		}
		r.results.discard()
		r.feed.close()
	}
	return true
}

// fail ends the run with an error. Express executions cannot be stopped, so it first waits for any that are running.
func (r *MapRun) fail(err error) {
	b := r.owner
	failure, isFailure := errors.AsType[*Failure](err)
	if isFailure && r.State.Map.ExpressChildren && len(r.children) > 0 {
		r.failing = cmp.Or(r.failing, err)
		return
	}
	r.stop(Failed)
	if isFailure && failure.is(ErrorTooManyFailures) {
		if exportErr := r.results.exportUnfinished(r); exportErr != nil {
			err = exportErr
			failure, isFailure = errors.AsType[*Failure](err)
		}
	}
	r.results.discard()
	r.feed.close()
	if isFailure && !failure.terminal {
		b.emit(history.MapRunFailed, nil, failure.details(history.Details{}))
	}
	b.failOrHalt(err)
}

func (r *MapRun) succeed() {
	output, err := r.results.finish(r)
	if err != nil {
		r.fail(err)
		return
	}
	r.deliver(output)
}

// deliver closes the run as a success, and ends its state with the output.
func (r *MapRun) deliver(output value.Value) {
	b := r.owner
	r.stop(Succeeded)
	r.feed.close()
	b.emit(history.MapRunSucceeded, nil, nil)
	b.emit(history.MapStateSucceeded, nil, nil)
	b.last, b.joined, b.run = r.runStarted, true, nil // AWS points the Exited event at MapRunStarted
	b.complete(output)
}
