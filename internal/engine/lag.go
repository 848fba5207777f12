package engine

import (
	"slices"
	"time"
)

// A call takes no virtual time, but an execution still times out if the calls on
// one path really took longer than it allows. So each branch has a lag: how much
// later than the virtual clock it would be, had its calls taken their real time.
// A branch whose lag takes it past the execution's deadline has no more turns, and
// the deadline's own timer then ends the execution. On the real clock there is no lag.

// overdue reports whether the branch's lag has taken it past the execution's deadline.
func (b *branch) overdue() bool {
	return b.lag > 0 && b.execution.loop.now+int64(b.lag) >= b.execution.deadline.due
}

// timeLeft returns how long the call may really take before its branch is overdue.
func (c *Call) timeLeft() time.Duration {
	if c.Execution.loop.RealClock {
		return 2 * Forever // later than any other limit, since the deadline's timer keeps real time itself
	}
	return time.Duration(c.Execution.deadline.due-c.started) - c.branch.lag
}

// addChildLag counts the lag of the nested execution that the call waited for.
// If that takes the call past its timeout, the result never arrives.
func (c *Call) addChildLag() {
	took := time.Duration(c.Execution.loop.now-c.started) + c.childLag
	if c.childLag > 0 && took >= orForever(c.timeout) {
		c.reply.Delay = Forever
	} else {
		c.branch.lag += c.childLag
	}
}

// lanes works out the lag of a Parallel or a Map from those of its branches or items.
//
// A lane is one of the MaxConcurrency places in which a Map runs items one after another.
// Branches that run at once do not add up, so the state ends with the latest. But
// when a Map has more items than MaxConcurrency, each item would really have waited
// for the first lane to come free, and so it starts with the lag of that lane.
// The zero value has a lane for every item.
type lanes struct {
	base   time.Duration // the state's own lag when it began
	began  int64         // the time, with lag, at which it began
	latest int64         // the latest time, with lag, at which an item ended

	count   int                   // 0 if no item waits for a lane
	busy    []time.Duration       // the lag that each used lane has added, in ascending order
	waited  map[int]time.Duration // by index, the lane's lag that a running item started with, if any
	pending map[int]time.Duration // by index, what an item added that ended before an earlier one
	next    int                   // the first item that has no place in a lane yet
}

func (l *lanes) open(owner *branch, concurrency, items int) {
	e := owner.execution
	began := e.loop.now + int64(owner.lag)
	*l = lanes{base: owner.lag, began: began, latest: began}
	if concurrency < items && !e.loop.RealClock {
		l.count = concurrency
	}
}

// start returns the lag that an item starts with.
func (l *lanes) start(index int) time.Duration {
	if l.count == 0 || len(l.busy) < l.count {
		return l.base
	}
	if l.waited == nil {
		l.waited = map[int]time.Duration{}
	}
	l.waited[index] = l.busy[0]
	return l.base + l.busy[0]
}

// finish takes the lag that an item ended with.
func (l *lanes) finish(index int, lag time.Duration, now int64) {
	l.latest = max(l.latest, now+int64(lag))
	if l.count > 0 {
		l.place(index, lag)
	}
}

// place adds items to the lanes in the order of their indexes, which is the order in which a Map starts them.
func (l *lanes) place(index int, lag time.Duration) {
	added := max(lag-l.base-l.waited[index], 0)
	delete(l.waited, index)
	if index > l.next {
		if l.pending == nil {
			l.pending = map[int]time.Duration{}
		}
		l.pending[index] = added
		return
	}
	l.addToFreeLane(added)
	if index < l.next { // A redrive has resumed it.
		return
	}
	for l.next++; len(l.pending) > 0; l.next++ {
		added, ok := l.pending[l.next]
		if !ok {
			return
		}
		delete(l.pending, l.next)
		l.addToFreeLane(added)
	}
}

func (l *lanes) addToFreeLane(added time.Duration) {
	if added == 0 { // Mocks add nothing, and so need no lane.
		return
	}
	if len(l.busy) == l.count {
		added += l.busy[0]
		l.busy = l.busy[1:]
	}
	at, _ := slices.BinarySearch(l.busy, added)
	l.busy = slices.Insert(l.busy, at, added)
	l.latest = max(l.latest, l.began+int64(added))
}

// lag returns the state's lag, as far as the items that have ended show it.
func (l *lanes) lag(now int64) time.Duration { return time.Duration(max(l.latest-now, 0)) }
