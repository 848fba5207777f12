package server

import (
	"slices"
	"time"

	"github.com/lockstep-sfn/lockstep/internal/engine"
)

// RedriveExecution is idempotent for so many client tokens, for so long.
const (
	maxClientTokens = 10
	clientTokenLife = 15 * time.Minute
)

// redrive is one request to redrive, which a repeat of it waits for.
type redrive struct {
	clientToken string
	asked       time.Time
	done        chan struct{} // closed once the rest is set
	date        time.Time
	err         error
}

// redriveStatus gives DescribeExecution's redriveStatus and its reason.
func (s *Server) redriveStatus(e *execution, now engine.Snapshot) (status, reason string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	reason = now.RedriveRefusal(time.Now())
	if e.machine.deleting {
		reason = "State machine is in DELETING status"
	}
	switch {
	case reason != "":
		return "NOT_REDRIVABLE", reason
	case e.MapRun() != nil:
		return "REDRIVABLE_BY_MAP_RUN", ""
	}
	return "REDRIVABLE", ""
}

type redriveInput struct {
	executionInput
	ClientToken string
}

func (s *Server) redriveExecution(_ caller, in *redriveInput) (object, error) {
	e, err := lookUp(s, s.findStandardExecution, in.ExecutionArn)
	if err != nil {
		return nil, err
	}
	if e.MapRun() != nil {
		return nil, invalid("Labeled Execution ARNs are not supported for this API")
	}
	r, repeated := s.noteRedrive(e, in.ClientToken)
	if !repeated {
		r.err = s.redrive(e)
		r.date = e.Snapshot().Redriven
		s.finishRedrive(e, r)
	}
	<-r.done
	return object{"redriveDate": r.date}, r.err
}

func (s *Server) noteRedrive(e *execution, clientToken string) (r *redrive, repeated bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, earlier := range e.redrives {
		if clientToken != "" && earlier.clientToken == clientToken && time.Since(earlier.asked) < clientTokenLife {
			return earlier, true
		}
	}
	r = &redrive{clientToken: clientToken, asked: time.Now(), done: make(chan struct{})}
	e.redrives = append(e.redrives, r)
	return r, false
}

func (s *Server) redrive(e *execution) error {
	s.mu.Lock()
	refused := s.admit("ExecutionLimitExceeded")
	s.mu.Unlock()
	if refused != nil {
		return refused
	}
	if _, reason := s.redriveStatus(e, e.Snapshot()); reason != "" {
		return refuse("ExecutionNotRedrivable", "%s", reason)
	}
	if err := e.Redrive(); err != nil {
		return refuse("ExecutionNotRedrivable", "%v", err)
	}
	return nil
}

// finishRedrive keeps the client tokens of the last redrives that succeeded.
func (s *Server) finishRedrive(e *execution, r *redrive) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer close(r.done)
	if r.err != nil {
		e.redrives = slices.DeleteFunc(e.redrives, func(other *redrive) bool { return other == r })
		return
	}
	e.redrives = e.redrives[max(len(e.redrives)-maxClientTokens, 0):]
	s.updateListing(e)
	if e.forgotten || e.machine.deleting || s.lifetime.Err() != nil { // since it was checked; nothing else would stop it now
		e.Stop(nil, nil)
	}
}
