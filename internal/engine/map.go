package engine

import (
	"slices"

	"github.com/lockstep-sfn/lockstep/internal/history"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// This file starts a Map state. An inline Map then runs as a fork (fork.go), as a
// Parallel does, and a Distributed Map runs as a MapRun (maprun.go).

// Tolerance is how many of a Map Run's items may fail. Both are nil if none may.
type Tolerance struct {
	Count      *int64
	Percentage *float64
}

// newTolerance reads the values of the two fields, either of which may be nil.
func newTolerance(count, percentage value.Value) (t Tolerance) {
	if n, given := value.AsInt(count); given {
		t.Count = &n
	}
	if f, given := value.AsFloat(percentage); given {
		t.Percentage = &f
	}
	return t
}

func (t Tolerance) exceeded(failed, total int64) bool {
	if t.Count == nil && t.Percentage == nil {
		return failed > 0
	}
	return (t.Count != nil && failed > *t.Count) || (t.Percentage != nil && float64(failed)*100 > *t.Percentage*float64(total))
}

func (b *branch) startMap(input value.Value) {
	m := b.state.Map
	var items value.Value = value.NewArray(nil)
	var ok bool
	if m.Reader == nil {
		if items, ok = b.apply(&m.Items, input, b.env()); !ok {
			return
		}
		b.computed(AfterItems, items)
	}
	concurrency, ok := b.integer(&m.MaxConcurrency, input)
	if !ok {
		return
	}
	b.computed(MaxConcurrency, value.Int(concurrency))
	b.last = b.execution.record(entry{tag: tag{kind: history.MapStateStarted}, previous: b.last, index: int32(length(items))}, nil, nil, nil)
	tolerance, ok := b.tolerance(input)
	if !ok {
		return
	}
	switch {
	case b.execution.loop.Scheduler.Replaces(StepJoin):
		b.next(StepJoin)
	case m.Distributed:
		b.startMapRun(input, items, concurrency, tolerance)
	default:
		b.startIterations(input, items.(*value.Array), concurrency)
	}
}

func length(items value.Value) int { return items.(interface{ Len() int }).Len() }

func (b *branch) tolerance(input value.Value) (t Tolerance, ok bool) {
	count, ok := b.optional(&b.state.Map.ToleratedFailureCount, input)
	if !ok {
		return t, false
	}
	if count != nil {
		b.computed(ToleratedFailureCount, count)
	}
	percentage, ok := b.optional(&b.state.Map.ToleratedFailurePercentage, input)
	if ok && percentage != nil {
		b.computed(ToleratedFailurePercentage, percentage)
	}
	return newTolerance(count, percentage), ok
}

// startIterations selects every item's input first, because AWS starts none if one fails.
func (b *branch) startIterations(input value.Value, items *value.Array, concurrency int64) {
	inputs := slices.Clone(items.Items())
	if b.state.Map.ItemSelector != nil && !b.selectItems(input, inputs) {
		return
	}
	if b.observed() {
		b.computed(AfterItemSelector, value.NewArray(slices.Clone(inputs))) // the fork writes its outputs over inputs
	}
	b.openFork(inputs, InlineConcurrency(concurrency))
}

// selectItems replaces each item with what the ItemSelector makes of it.
// That can take long and much memory, all in one turn, so it checks whether the run must stop.
func (b *branch) selectItems(input value.Value, items []value.Value) (ok bool) {
	l, size := b.execution.loop, 0
	for i, item := range items {
		items[i], ok = b.apply(&b.state.Map.ItemSelector, input, b.itemEnv(Item{Value: item}, i))
		if !ok || !b.fits(items[i]) {
			return false
		}
		size += items[i].Size()
		if size > MaxPayloadBytes { // the history does not show these yet, and a server must know who fills its memory
			b.execution.selectedBytes.Add(int64(size))
			size = 0
		}
		if l.hasMessages.Load() {
			l.runMessages()
		}
		if l.haltIfDue() || b.stopped || b.queued { // queued if it has been redriven as well
			return false
		}
	}
	return true
}

// InlineConcurrency returns how many iterations an inline Map with that MaxConcurrency runs at once.
func InlineConcurrency(concurrency int64) int { return capped(concurrency, maxInlineConcurrency) }

func capped(concurrency, most int64) int {
	if concurrency == 0 {
		return int(most)
	}
	return int(min(concurrency, most))
}
