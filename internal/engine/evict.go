package engine

import (
	"time"

	"github.com/lockstep-sfn/lockstep/internal/value"
)

// A server that runs out of memory holds its executions back with a Gate, finds
// those that have grown most (Growth), and evicts them.

// A Gate can hold loops back. One that is held back only reads its messages, and soon tries again.
type Gate interface {
	// Enter reports whether a loop may take a few turns. If so, Leave is called after them.
	Enter() bool
	Leave()
}

// passGate asks the Gate for a few more turns.
func (l *loop) passGate() bool {
	l.leaveGate()
	l.inGate = l.Gate.Enter()
	return l.inGate
}

func (l *loop) leaveGate() {
	if l.inGate {
		l.inGate = false
		l.Gate.Leave()
	}
}

// heldBackTime is how long a loop waits before it tries the Gate again.
const heldBackTime = 20 * time.Millisecond

// What an evicted execution keeps, besides its last event.
const (
	KeptEvents     = 32
	keptInputBytes = 4 << 10
)

// eventBytes is about what the journal needs for an event, without its payload.
const eventBytes = 32

// Growth estimates the bytes that an execution has added since it started. It
// counts every payload in full, though many share memory with one another.
func (e *Execution) Growth() int {
	j := e.Snapshot().journal
	size := len(j.entries)*eventBytes + int(e.selectedBytes.Load())
	for _, payload := range j.payloads[min(1, len(j.payloads)):] { // the first is the input
		size += payload.Size()
	}
	for _, note := range j.notes {
		if d := note.details; d != nil && d.Assigned != nil {
			size += d.Assigned.Size()
		} else if d != nil && d.Cause != nil {
			size += len(*d.Cause)
		}
	}
	return size
}

// Evict aborts the execution, if it is running, and frees nearly all that it holds. It
// keeps its status and the reason, a small input, and its first events without their
// payloads. It cannot be redriven. done is then called on the loop, and must not block.
func (e *Execution) Evict(name, cause string, done func(evicted bool)) {
	e.loop.post(func() {
		running := e.state.Status == Running
		if running {
			e.state.Evicted = true
			e.end(Aborted, nil, Fail(name, cause))
		}
		done(running)
	})
}

// free drops the data of an evicted execution that has just written its last event.
func (e *Execution) free() {
	root := &e.root
	root.input, root.variables, root.fork, root.run, e.context, e.counts = nil, nil, nil, nil, nil, nil
	input := e.request.Input
	if input.Size() > keptInputBytes || len(e.request.InputText) > keptInputBytes {
		input = nil
		e.mu.Lock()
		e.request.Input, e.request.InputText = nil, ""
		e.mu.Unlock()
	}
	e.state.journal = e.state.journal.outline(input, e.loop.now)
}

// outline returns the journal's first events and its last, with no payload but the execution's input.
func (j *journal) outline(input value.Value, end int64) journal {
	last := len(j.entries) - 1
	kept := journal{request: j.request, skipped: int32(max(last-KeptEvents, 0))}
	for _, event := range j.entries[:min(last, KeptEvents)] {
		event.has &^= samePayload | nextPayload
		if event.has&nextNote != 0 {
			kept.notes = append(kept.notes, j.notes[len(kept.notes)].withoutData())
		}
		kept.entries = append(kept.entries, event)
	}
	if input != nil {
		kept.entries[0].has |= nextPayload
		kept.payloads, kept.inputText = []value.Value{input}, j.inputText
	}
	kept.entries = append(kept.entries, j.entries[last])
	kept.notes = append(kept.notes, note{end, j.notes[len(j.notes)-1].details})
	return kept
}

func (n note) withoutData() note {
	if n.details != nil {
		details := *n.details
		details.Assigned, details.Cause = nil, nil
		n.details = &details
	}
	return n
}

// dropReferences lets go of what the loop's queues still point at, once its executions have all ended.
func (l *loop) dropReferences() {
	for l.ready.len() > 0 {
		l.ready.pop().queued = false
	}
	l.ready, l.calls, l.awaiting, l.completed, l.scope = queue[*branch]{}, queue[*Call]{}, false, nil, scope{}
	for _, run := range l.launchers {
		run.launching = false
	}
	l.launchers, l.open = nil, nil // The array behind open still holds executions that have closed.
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.firstJob == nil {
		l.lastJob = nil
	}
}
