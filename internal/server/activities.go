package server

import (
	"cmp"
	"container/list"
	"time"

	"github.com/lockstep-sfn/lockstep/internal/engine"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

const maxPollers = 1000 // of one activity

type activity struct {
	arn, name  string
	created    time.Time
	encryption *encryption
	tags       tags

	queue   list.List // of *engine.Call, oldest first
	pollers int
	// mayHaveCalls holds a signal while the queue may have a call. Whoever takes it, and leaves calls behind, puts it back.
	mayHaveCalls chan struct{}
	deleted      chan struct{}
}

func (a *activity) summary() object {
	return object{"activityArn": a.arn, "name": a.name, "creationDate": a.created}
}

func (a *activity) signalCalls() {
	select {
	case a.mayHaveCalls <- struct{}{}:
	default:
	}
}

type createActivityInput struct {
	Name                    string
	Tags                    []tag
	EncryptionConfiguration *encryption
}

func (s *Server) createActivity(_ caller, in *createActivityInput) (object, error) {
	a := &activity{
		arn: s.prefix + activityKind + ":" + in.Name, name: in.Name, created: time.Now(), tags: tags{},
		mayHaveCalls: make(chan struct{}, 1), deleted: make(chan struct{}),
	}
	settings, err := defaultSettings().updated(settings{EncryptionConfiguration: in.EncryptionConfiguration})
	if err = cmp.Or(checkName(in.Name), err, a.tags.add(a.arn, in.Tags)); err != nil {
		return nil, err
	}
	a.encryption = settings.EncryptionConfiguration
	switch existing := s.activities[a.arn]; {
	case existing == nil:
		if err := s.admit("ActivityLimitExceeded"); err != nil {
			return nil, err
		}
		s.activities[a.arn] = a
	case *existing.encryption == *a.encryption:
		a = existing
	default:
		return nil, refuse("ActivityAlreadyExists", "Activity Already Exists: '%s'", a.arn)
	}
	return object{"activityArn": a.arn, "creationDate": a.created}, nil
}

func activityDoesNotExist(arn string) error {
	return refuse("ActivityDoesNotExist", "Activity Does Not Exist: '%s'", arn)
}

func (s *Server) findActivity(arn string) (*activity, error) {
	if _, err := s.parseARN(arn, activityKind); err != nil {
		return nil, err
	}
	if a := s.activities[arn]; a != nil {
		return a, nil
	}
	return nil, activityDoesNotExist(arn)
}

type activityInput struct {
	ActivityArn string
}

func (s *Server) describeActivity(_ caller, in *activityInput) (object, error) {
	a, err := s.findActivity(in.ActivityArn)
	if err != nil {
		return nil, err
	}
	return a.summary().with(object{"encryptionConfiguration": a.encryption}), nil
}

func (s *Server) listActivities(_ caller, in *paging) (object, error) {
	l, at := byName(activityKind, s.activities)
	return in.list("activities", l, func(i int) object { return at(i).summary() })
}

func (s *Server) deleteActivity(_ caller, in *activityInput) (object, error) {
	_, err := s.parseARN(in.ActivityArn, activityKind)
	if a := s.activities[in.ActivityArn]; err == nil && a != nil {
		delete(s.activities, a.arn)
		close(a.deleted)
	}
	return object{}, err
}

// schedule queues a call until a worker takes it or it is over. It is called on the call's loop.
func (s *Server) schedule(arn string, call *engine.Call) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	a := s.activities[arn]
	if a == nil {
		return false
	}
	queued := a.queue.PushBack(call)
	a.signalCalls()
	call.OnClose(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		a.queue.Remove(queued) // which does nothing if a worker has taken it
	})
	return true
}

type pollInput struct {
	activityInput
	WorkerName string
}

func (s *Server) getActivityTask(c caller, in *pollInput) (object, error) {
	a, err := lookUp(s, s.addPoller, in.ActivityArn)
	if err != nil {
		return nil, err
	}
	defer s.removePoller(a)
	timeout := time.NewTimer(s.pollTime)
	defer timeout.Stop()
	for {
		select {
		case <-a.mayHaveCalls:
			if call := s.take(c, a); call != nil && call.PickUp(in.WorkerName) {
				return object{"taskToken": call.Token, "input": value.Text(call.Input)}, nil
			}
		case <-a.deleted:
			return nil, activityDoesNotExist(a.arn)
		case <-timeout.C:
			return object{}, nil
		case <-s.lifetime.Done():
			return object{}, nil
		case <-c.Done():
			return nil, c.Err()
		}
	}
}

func (s *Server) addPoller(arn string) (*activity, error) {
	a, err := s.findActivity(arn)
	if err != nil {
		return nil, err
	}
	if a.pollers >= maxPollers {
		return nil, refuse("ActivityWorkerLimitExceeded", "The activity already has %d workers polling: '%s'", maxPollers, arn)
	}
	a.pollers++
	return a, nil
}

func (s *Server) removePoller(a *activity) {
	s.mu.Lock()
	defer s.mu.Unlock()
	a.pollers--
}

// take returns the oldest call, unless there is none or the worker has gone.
func (s *Server) take(c caller, a *activity) (call *engine.Call) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if oldest := a.queue.Front(); oldest != nil && c.Err() == nil {
		call = a.queue.Remove(oldest).(*engine.Call)
	}
	if a.queue.Len() > 0 {
		a.signalCalls()
	}
	return call
}
