package engine

import (
	"errors"
	"time"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/history"
)

// An execution that ends unsuccessfully keeps its branches as they were when they stopped.
// A redrive queues them again, so the states that had succeeded are not repeated.

const (
	redrivePeriod    = 14 * 24 * time.Hour
	succeededRefusal = "Execution is SUCCEEDED and cannot be redriven"
)

// RedriveRefusal returns AWS's reason why a Standard execution in this state cannot be redriven, or "".
func (s Snapshot) RedriveRefusal(now time.Time) string {
	switch {
	case s.Status == Running:
		return "Execution is RUNNING and cannot be redriven"
	case s.Status == Succeeded:
		return succeededRefusal
	case s.Evicted:
		return "Execution was aborted at Lockstep's memory limit, and its data was dropped"
	case s.EventCount() >= MaxEvents-1:
		return "Execution has exceeded the maximum history event limit"
	case now.Sub(s.Stopped) > redrivePeriod:
		return "Execution redrivable period exceeded"
	case s.Stopped.Sub(s.Started) >= standardRunTime:
		return "Execution has exceeded the max execution time"
	}
	return ""
}

func (e *Execution) redriveRefusal() string {
	if e.express {
		return "Execution is EXPRESS and cannot be redriven"
	}
	return e.state.RedriveRefusal(time.Unix(0, e.loop.now))
}

// Redrive resumes a closed execution from its unsuccessful states, and waits
// until it is running. The error's text is AWS's reason. It must not be called on the loop.
func (e *Execution) Redrive() error {
	outcome := make(chan error, 1)
	e.loop.post(func() {
		refusal := e.redriveRefusal()
		if e.mapRun != nil {
			refusal = "Execution can only be redriven by redriving the parent of its Map Run"
		}
		if refusal != "" {
			outcome <- errors.New(refusal)
			return
		}
		defer close(outcome)
		e.redrive()
	})
	return <-outcome
}

func (e *Execution) redrive() {
	l, s := e.loop, &e.state
	*s = Snapshot{Status: Running, journal: s.journal, Started: s.Started, RedriveCount: s.RedriveCount + 1, Redriven: time.Unix(0, l.now)}
	e.context, l.err = nil, nil
	e.root.last = e.record(entry{tag: tag{kind: history.ExecutionRedriven}, previous: e.lastEvent(), index: int32(s.RedriveCount)}, nil, nil, nil)
	e.open()
	e.publish()
	e.root.resume()
}

// resume picks a stopped branch up where it was, with its retry counts reset.
func (b *branch) resume() {
	b.stopped, b.retries, b.lag = false, nil, 0
	switch {
	case b.fork != nil:
		b.fork.lanes.open(b, len(b.fork.branches), b.fork.unfinished)
		b.fork.lanes.next = b.fork.started
		if b.fork.unfinished == 0 { // the execution timed out between the last branch and the join
			b.fork.join(b.last)
			return
		}
		for _, child := range b.fork.running() {
			child.resume()
		}
	case b.run != nil && !b.run.results.lost:
		b.run.resume()
	case b.entered != 0:
		if b.state.Kind == asl.KindTask || b.state.Kind == asl.KindWait { // their next event points at the original Entered
			b.last = b.entered
		}
		b.leaveAttempt()
		b.next(StepRetry)
	default:
		b.next(StepEnter)
	}
}

func (r *MapRun) resume() {
	r.change(func(p *Progress) {
		p.Status, p.Stopped, p.Redriven = Running, time.Time{}, time.Unix(0, r.Execution.loop.now)
		p.RedriveCount++
		p.Items = Counts{Total: p.Items.Total, Succeeded: p.Items.Succeeded}
		p.Executions = Counts{Total: p.Executions.Total, Succeeded: p.Executions.Succeeded}
	})
	b := r.owner
	b.last = b.execution.record(entry{tag: tag{kind: history.MapRunRedriven}, previous: r.mapStarted, index: int32(r.progress.RedriveCount)},
		nil, nil, &history.Details{MapRunARN: r.ARN})
	b.next(StepResume)
}
