package engine

import (
	"cmp"
	"slices"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/history"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// fork is one attempt of a Parallel or an inline Map.
type fork struct {
	owner *branch
	// branches has a slot for each branch that may run at once. A Map reuses them.
	branches []branch
	// values holds each branch's input until it has finished, and then its output.
	values     []value.Value
	started    int
	unfinished int
	isMap      bool
	lanes      lanes
}

func (b *branch) startParallel(input value.Value) {
	input, ok := b.arguments(input)
	if !ok {
		return
	}
	b.emit(history.ParallelStateStarted, nil, nil)
	if b.execution.loop.Scheduler.Replaces(StepJoin) {
		b.next(StepJoin)
		return
	}
	n := len(b.state.Branches)
	b.openFork(slices.Repeat([]value.Value{input}, n), n)
}

// openFork starts as many branches as may run at once.
func (b *branch) openFork(inputs []value.Value, concurrency int) {
	f := &fork{
		owner: b, values: inputs, unfinished: len(inputs), isMap: b.state.Kind == asl.KindMap,
		branches: make([]branch, min(concurrency, len(inputs))),
	}
	f.lanes.open(b, len(f.branches), len(inputs))
	b.fork = f
	for i := range f.branches {
		f.start(&f.branches[i], b.last)
	}
	if len(inputs) == 0 {
		f.join(b.last)
	}
}

func (f *fork) start(slot *branch, previous int32) {
	owner, index := f.owner, f.started
	f.started++
	*slot = branch{
		execution: owner.execution, parent: f, index: int32(index), last: previous,
		input: f.values[index], variables: owner.variables, alarm: slot.alarm, lag: f.lanes.start(index),
	}
	if f.isMap {
		slot.state = owner.state.Branches[0].Start
		slot.last = f.iterationEvent(history.MapIterationStarted, slot, previous)
	} else {
		slot.state = owner.state.Branches[index].Start
	}
	slot.next(StepEnter)
}

func (f *fork) iterationEvent(t history.Type, b *branch, previous int32) int32 {
	return b.execution.record(entry{tag: tag{t, stateName}, previous: previous, index: b.index}, f.owner.state, nil, nil)
}

// finished takes a branch's output, and gives its slot to the next item or, after the last, ends the state.
func (f *fork) finished(b *branch) {
	f.values[b.index], b.stopped, b.state = b.input, true, nil // A branch that has left its last state has that state's output as its input.
	f.unfinished--
	f.lanes.finish(int(b.index), b.lag, b.execution.loop.now)
	last := b.last
	if f.isMap {
		last = f.iterationEvent(history.MapIterationSucceeded, b, b.last)
	}
	if f.started < len(f.values) {
		f.start(b, b.last)
	} else if f.unfinished == 0 {
		f.join(last)
	}
}

// join ends the state. Its Succeeded and Exited events both point at last.
func (f *fork) join(last int32) {
	owner := f.owner
	owner.lag = f.lanes.lag(owner.execution.loop.now)
	if owner.overdue() {
		return
	}
	owner.emitLeaf(stateEvents[owner.state.Kind].succeeded, last)
	owner.last, owner.joined, owner.fork = last, true, nil
	owner.complete(value.NewArray(f.values))
}

// failed aborts the other branches, and makes the failure that of the state.
func (f *fork) failed(failing *branch, failure *Failure) {
	f.owner.last, f.owner.lag = failing.last, failing.lag
	f.abort(&failing.last, failing)
	f.owner.fail(failure)
}

// running returns the branches that have not finished, by index.
func (f *fork) running() (branches []*branch) {
	for i := range f.branches {
		if b := &f.branches[i]; b.state != nil {
			branches = append(branches, b)
		}
	}
	slices.SortFunc(branches, func(a, b *branch) int { return cmp.Compare(a.index, b.index) })
	return branches
}

// abort stops every branch. failing is the one whose failure is the reason, or nil.
func (f *fork) abort(cause *int32, failing *branch) {
	for _, b := range f.running() {
		switch {
		case cause == nil || !f.isMap || b.stopped:
		case b == failing:
			f.iterationEvent(history.MapIterationFailed, b, *cause)
		case b.entered != 0:
			f.iterationEvent(history.MapIterationAborted, b, *cause)
		}
		if b == failing && b.state.Kind != asl.KindTask { // of failing states, AWS marks only a Task as aborted too
			b.abort(nil)
		} else {
			b.abort(cause)
		}
	}
}
