package server

import (
	"slices"
	"sync/atomic"
	"weak"

	"github.com/lockstep-sfn/lockstep/internal/engine"
	"github.com/lockstep-sfn/lockstep/internal/history"
)

// execution is what the server knows of an execution besides what the engine does.
type execution struct {
	*engine.Execution
	machine     *machine
	revision    *revision
	traceHeader string
	// generation counts the executions that started one another before this one.
	generation int
	paged      atomic.Pointer[weak.Pointer[history.History]]

	// The server's mutex guards these. A Map Run's children are never marked running.
	running      bool
	forgotten    bool
	redriveCount int
	sequence     uint64 // of its latest start, redrive or end
	mapRuns      []*mapRun
	redrives     []*redrive
	// parentARN is the execution whose Task started this one. latestNested has the last few that this one's Tasks started.
	parentARN    string
	latestNested []string
}

// executionList orders executions by their latest start, redrive or end. One
// that moves is added again, which leaves its old entry stale.
type executionList []listed

type listed struct {
	execution *execution
	sequence  uint64
}

func (l listed) current() bool { return l.sequence == l.execution.sequence && !l.execution.forgotten }

// all yields the executions, oldest first.
func (l executionList) all(yield func(*execution) bool) {
	for _, entry := range l {
		if entry.current() && !yield(entry.execution) {
			return
		}
	}
}

func (l *executionList) compact() {
	*l = slices.DeleteFunc(*l, func(entry listed) bool { return !entry.current() })
}

func (l executionList) newestFirst(scope string, keep func(*execution) bool) (listing, func(i int) listed) {
	return newestFirst(scope, l, func(entry listed) uint64 { return entry.sequence },
		func(entry listed) bool { return entry.current() && keep(entry.execution) })
}

func (s *Server) moveToFront(e *execution, list *executionList) {
	e.sequence = s.next()
	*list = append(*list, listed{e, e.sequence})
}

// updateListing notes that an execution has started, ended or been redriven. It reads
// the status afresh and may be repeated, because news of an end and of a redrive can cross.
func (s *Server) updateListing(e *execution) {
	m, now := e.machine, e.Snapshot()
	running := now.Status == engine.Running
	if e.forgotten || e.MapRun() != nil || (e.sequence != 0 && running == e.running && now.RedriveCount == e.redriveCount) {
		return
	}
	switch {
	case running == e.running: // Only a redrive has been missed.
	case running:
		m.running++
	default:
		m.running--
		if m.deleting && m.running == 0 {
			s.removeAfter(busyDeletionTime, m)
		}
		s.remeasure()
	}
	e.running, e.redriveCount = running, now.RedriveCount
	s.moveToFront(e, &m.executions)
}

// isIdle reports whether none of a machine's executions is running. A client can see one end before ended is called.
func (s *Server) isIdle(m *machine) bool {
	for e := range m.executions.all {
		if e.running {
			s.updateListing(e)
		}
	}
	return m.running == 0
}

// halted is the engine's OnHalt.
func (s *Server) halted(run *engine.Execution, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.logf("%s cannot go on: %v", run.ARN(), err)
}

// ended is every execution's OnEnd.
func (s *Server) ended(run *engine.Execution) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if e := s.executions[run.ARN()]; e != nil {
		s.updateListing(e)
	}
}

// forget drops a closed execution, with its Map Runs and their children.
func (s *Server) forget(e *execution) {
	e.forgotten = true
	delete(s.executions, e.ARN())
	s.forgetMapRuns(e)
}

func (s *Server) forgetMapRuns(e *execution) {
	for _, run := range e.mapRuns {
		delete(s.mapRuns, run.ARN)
		for child := range run.children.all {
			s.forget(child)
		}
	}
	e.mapRuns = nil
}

// anyExecution returns an execution of any kind, even one that the API does not show. It takes s.mu.
func (s *Server) anyExecution(arn string) (*execution, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if e := s.executions[arn]; e != nil {
		return e, nil
	}
	return nil, notFound(arn)
}

func (s *Server) findExecution(arn string) (*execution, error) {
	e := s.executions[arn]
	kinds := []string{executionKind}
	if e != nil && e.MapRun() != nil { // of Express executions, AWS keeps only a Map Run's
		kinds = append(kinds, expressKind)
	}
	if _, err := s.parseARN(arn, kinds...); err != nil {
		return nil, err
	}
	if e == nil {
		return nil, refuse("ExecutionDoesNotExist", "Execution Does Not Exist: '%s'", arn)
	}
	return e, nil
}

// findStandardExecution is findExecution for the operations that no Express execution has.
func (s *Server) findStandardExecution(arn string) (*execution, error) {
	if _, err := s.parseARN(arn, executionKind); err != nil {
		return nil, err
	}
	return s.findExecution(arn)
}

func (e *execution) input() payload {
	request := e.Request()
	return payload{request.Input, request.InputText}
}

// summary gives the members that every description of an execution has.
func (e *execution) summary(s engine.Snapshot) object {
	return object{
		"executionArn": e.ARN(), "stateMachineArn": e.MachineARN(), "name": e.ListedName(), "status": s.Status, "startDate": s.Started,
	}.with(object{"stopDate": s.Stopped})
}

// origin gives the members that DescribeExecution shares with ListExecutions.
func (e *execution) origin(s engine.Snapshot) object {
	request := e.Request()
	o := object{"redriveCount": &s.RedriveCount, "redriveDate": s.Redriven, "stateMachineVersionArn": request.VersionARN, "stateMachineAliasArn": request.AliasARN}
	if run := e.MapRun(); run != nil {
		o["mapRunArn"] = run.ARN
	}
	return o
}

// data gives the members that DescribeExecution shares with StartSyncExecution.
func (e *execution) data(s engine.Snapshot, includedData string) object {
	details := object{"included": includedData != metadataOnly}
	o := object{"traceHeader": e.traceHeader, "inputDetails": details}
	if s.Output != nil || e.MapRun() == nil && e.Express() {
		o["outputDetails"] = details
	}
	if includedData == metadataOnly {
		return o
	}
	input := e.input()
	o["input"], o["output"] = textOf(input.value, input), textOf(s.Output, input)
	if input.value == nil { // it was dropped to save memory
		o["input"], o["inputDetails"] = nil, object{"included": false}
	}
	if s.Failure != nil && (s.Status != engine.TimedOut || e.Express()) {
		o["error"], o["cause"] = s.Failure.Name, s.Failure.Cause
	}
	return o
}
