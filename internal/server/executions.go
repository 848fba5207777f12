package server

import (
	"fmt"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/engine"
)

const (
	pendingRedrive = "PENDING_REDRIVE"
	redriven       = "REDRIVEN"
)

type executionInput struct {
	ExecutionArn string
}

type describeExecutionInput struct {
	executionInput
	IncludedData string
}

func (s *Server) describeExecution(_ caller, in *describeExecutionInput) (object, error) {
	e, err := lookUp(s, s.findExecution, in.ExecutionArn)
	if err != nil {
		return nil, err
	}
	now := e.Snapshot()
	status, reason := s.redriveStatus(e, now)
	return e.summary(now).with(e.origin(now)).with(e.data(now, in.IncludedData)).
		with(object{"redriveStatus": status, "redriveStatusReason": reason}), nil
}

func (s *Server) describeStateMachineForExecution(_ caller, in *describeExecutionInput) (object, error) {
	e, err := s.findExecution(in.ExecutionArn)
	if err != nil {
		return nil, err
	}
	o := object{"stateMachineArn": e.MachineARN(), "name": e.machine.name, "updateDate": e.revision.date}
	var mapState *asl.State
	if run := e.MapRun(); run != nil {
		_, label, _ := strings.Cut(e.Request().MachineName, "/")
		mapState, o["mapRunArn"], o["label"] = run.State, run.ARN, label
	}
	return e.revision.describe(mapState, in.IncludedData).with(o), nil
}

// failureInput holds the members with which a request gives an error.
type failureInput struct {
	Error *string
	Cause *string
}

func (in *failureInput) failure() *engine.Failure {
	return &engine.Failure{Name: in.Error, Cause: in.Cause}
}

type stopInput struct {
	executionInput
	failureInput
}

func (s *Server) stopExecution(c caller, in *stopInput) (object, error) {
	e, err := lookUp(s, s.findStandardExecution, in.ExecutionArn)
	if err != nil {
		return nil, err
	}
	end := e.Snapshot()
	if end.Status == engine.Running { // or the stop could wait, and hit a later redrive
		e.Stop(in.Error, in.Cause)
		end, err = e.await(c)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.updateListing(e)
	return object{"stopDate": end.Stopped}, err
}

type listExecutionsInput struct {
	StateMachineArn string
	MapRunArn       string
	StatusFilter    string
	RedriveFilter   string
	paging
}

func (s *Server) listExecutions(_ caller, in *listExecutionsInput) (object, error) {
	all, qualified, err := s.executionsOf(in)
	if err != nil {
		return nil, err
	}
	scope := fmt.Sprint("executions ", in.StateMachineArn, in.MapRunArn, in.StatusFilter, in.RedriveFilter)
	shown := map[*execution]engine.Snapshot{} // so that what is shown is what passed the filters
	l, at := all.newestFirst(scope, func(e *execution) bool {
		now := e.Snapshot()
		if (in.StatusFilter != "" && in.StatusFilter != string(now.Status)) ||
			(in.RedriveFilter != "" && (in.RedriveFilter == redriven) != (now.RedriveCount > 0)) ||
			(qualified && in.StateMachineArn != e.Request().VersionARN && in.StateMachineArn != e.Request().AliasARN) {
			return false
		}
		shown[e] = now
		return true
	})
	return in.list("executions", l, func(i int) object {
		e := at(i).execution
		return e.summary(shown[e]).with(e.origin(shown[e])).with(object{"itemCount": e.itemCount()})
	})
}

// executionsOf returns the list that a request names, and whether it names only a version's or an alias's part of it.
func (s *Server) executionsOf(in *listExecutionsInput) (list executionList, qualified bool, err error) {
	switch {
	case in.StateMachineArn == "" && in.MapRunArn == "":
		return nil, false, invalid("Must provide a StateMachine ARN or MapRun ARN").because("MISSING_REQUIRED_PARAMETER")
	case in.StateMachineArn != "" && in.MapRunArn != "":
		return nil, false, invalid("Provide either a StateMachine ARN or a MapRun ARN, not both")
	case in.MapRunArn != "":
		run, err := s.findMapRun(in.MapRunArn)
		if err != nil {
			return nil, false, err
		}
		return run.children, false, nil
	case in.StatusFilter == pendingRedrive || in.RedriveFilter != "":
		return nil, false, invalid("The PENDING_REDRIVE status filter and the redrive filter can only be used with a MapRun ARN")
	}
	switch m, a, err := s.findMachine(in.StateMachineArn, s.parseUnlabelled); {
	case err != nil:
		return nil, false, err
	case m.kind == express:
		return nil, false, typeNotSupported()
	case a.qualifier != "" && m.version(a.whole) == nil && m.alias(a.whole) == nil:
		return nil, false, notFound(a.whole)
	default:
		return m.executions, a.qualifier != "", nil
	}
}
