package server

import (
	"github.com/lockstep-sfn/lockstep/internal/aws/arn"
	"github.com/lockstep-sfn/lockstep/internal/engine"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// keptChildren is how many of a Map Run's first children stay after they succeed.
// The engine streams a million items; their histories would not fit.
const keptChildren = 10_000

type mapRun struct {
	*engine.MapRun
	parent   *execution
	sequence uint64

	children executionList
	pruneAt  int // the length at which children is next pruned
	pruned   bool
}

// machineARN is that of the labelled machine, whose name the run's ARN holds.
func (r *mapRun) machineARN() string {
	run, _ := arn.Parse(r.ARN)
	_, labelled, _ := run.Split()
	return run.With(machineKind + ":" + labelled).String()
}

func (s *Server) mapRunStarted(started *engine.MapRun) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if parent := s.executions[started.Execution.ARN()]; parent != nil {
		run := &mapRun{MapRun: started, parent: parent, sequence: s.next(), pruneAt: 2 * keptChildren}
		s.mapRuns[run.ARN], parent.mapRuns = run, append(parent.mapRuns, run)
	}
}

func (s *Server) mapChildStarted(started *engine.Execution) {
	arn := started.ARN()
	s.mu.Lock()
	defer s.mu.Unlock()
	run := s.mapRuns[started.MapRun().ARN]
	if run == nil {
		return
	}
	child := &execution{Execution: started, machine: run.parent.machine, revision: run.parent.revision, generation: run.parent.generation}
	if earlier := s.executions[arn]; earlier != nil { // a redrive starts an Express child again under its ARN
		s.forget(earlier)
	}
	s.executions[arn] = child
	s.moveToFront(child, &run.children)
	if len(run.children) >= run.pruneAt {
		s.prune(run)
	}
}

func (s *Server) prune(run *mapRun) {
	for child := range run.children[keptChildren:].all {
		if child.Snapshot().Status != engine.Succeeded {
			continue
		}
		s.forget(child)
		if !run.pruned {
			run.pruned = true
			s.logf("%s has more than %d child executions: later ones are dropped after they succeed", run.ARN, keptChildren)
		}
	}
	run.children.compact()
	run.pruneAt = len(run.children) + max(len(run.children)/2, keptChildren)
}

// itemCount is 0 unless the execution is a Map Run's child.
func (e *execution) itemCount() int {
	run := e.MapRun()
	if run == nil {
		return 0
	}
	if batch, ok := value.Field(e.input().value, "Items").(*value.Array); ok && run.State.Map.Batcher != nil {
		return batch.Len()
	}
	return 1
}

func (s *Server) findMapRun(arn string) (*mapRun, error) {
	if _, err := s.parseARN(arn, mapRunKind); err != nil {
		return nil, err
	}
	if run := s.mapRuns[arn]; run != nil {
		return run, nil
	}
	return nil, notFound(arn)
}

func (r *mapRun) summary(p engine.Progress) object {
	return object{"mapRunArn": r.ARN, "executionArn": r.parent.ARN(), "startDate": p.Started}.with(object{"stopDate": p.Stopped})
}

func pending(c engine.Counts) int64 {
	return c.Total - c.Running - c.Succeeded - c.Failed - c.TimedOut - c.Aborted
}

func describeCounts(c engine.Counts) object {
	return object{
		"total": c.Total, "running": c.Running, "succeeded": c.Succeeded, "failed": c.Failed, "timedOut": c.TimedOut, "aborted": c.Aborted,
		"pending": pending(c), "resultsWritten": c.ResultsWritten,
		// The engine runs every unsuccessful child again, and counts one that waits its turn as pending.
		"failuresNotRedrivable": 0, "pendingRedrive": 0,
	}
}

type mapRunInput struct {
	MapRunArn string
}

func (s *Server) describeMapRun(_ caller, in *mapRunInput) (object, error) {
	run, err := s.findMapRun(in.MapRunArn)
	if err != nil {
		return nil, err
	}
	p := run.Progress()
	return object{
		"status": p.Status, "maxConcurrency": p.MaxConcurrency, "toleratedFailureCount": 0, "toleratedFailurePercentage": 0,
		"itemCounts": describeCounts(p.Items), "executionCounts": describeCounts(p.Executions), "redriveCount": p.RedriveCount,
	}.with(run.summary(p)).with(object{
		"toleratedFailureCount": p.Tolerance.Count, "toleratedFailurePercentage": p.Tolerance.Percentage, "redriveDate": p.Redriven,
	}), nil
}

type listMapRunsInput struct {
	executionInput
	paging
}

func (s *Server) listMapRuns(_ caller, in *listMapRunsInput) (object, error) {
	e, err := s.findStandardExecution(in.ExecutionArn)
	if err != nil {
		return nil, err
	}
	l, at := newestFirst("runs "+in.ExecutionArn, e.mapRuns, func(run *mapRun) uint64 { return run.sequence }, nil)
	return in.list("mapRuns", l, func(i int) object {
		return at(i).summary(at(i).Progress()).with(object{"stateMachineArn": at(i).machineARN()})
	})
}

type updateMapRunInput struct {
	mapRunInput
	MaxConcurrency             *int64
	ToleratedFailureCount      *int64
	ToleratedFailurePercentage *float64
}

func (s *Server) updateMapRun(_ caller, in *updateMapRunInput) (object, error) {
	run, err := lookUp(s, s.findMapRun, in.MapRunArn)
	tolerance := engine.Tolerance{Count: in.ToleratedFailureCount, Percentage: in.ToleratedFailurePercentage}
	switch {
	case err != nil:
		return nil, err
	case in.MaxConcurrency == nil && tolerance == engine.Tolerance{}:
		return nil, invalid("Either maxConcurrency, toleratedFailureCount or toleratedFailurePercentage must be specified").because("MISSING_REQUIRED_PARAMETER")
	case run.Progress().Status != engine.Running:
		return nil, invalid("A Map Run that has completed cannot be updated: '%s'", run.ARN).because("CANNOT_UPDATE_COMPLETED_MAP_RUN")
	}
	run.Update(in.MaxConcurrency, tolerance)
	return object{}, nil
}
