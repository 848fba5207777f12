package engine

// LeaveEffort has the run go on as if only so many of the 60,000,000 turns that it may take were left.
// Really using them up would take a test many seconds. It must be called on the loop.
func (e *Execution) LeaveEffort(turns int) { e.loop.effort = 60_000_000 - turns }
