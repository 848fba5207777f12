package server

import (
	"cmp"
	"time"

	"github.com/google/uuid"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/task"
)

type createMachineInput struct {
	Name       string
	Definition string
	RoleArn    string
	Type       string
	Tags       []tag
	settings
	publication
}

func (s *Server) createStateMachine(_ caller, in *createMachineInput) (object, error) {
	compiled, refused := accepted(compile(in.Definition, asl.Options{Express: in.Type == express, Allow: s.options.Allow}))
	if err := cmp.Or(checkName(in.Name), checkRole(in.RoleArn), refused, in.checkDescription()); err != nil {
		return nil, err
	}
	m, err := s.create(in, compiled, s.router.ForMachine(in.Name))
	if err != nil {
		return nil, err
	}
	s.coverCreated(in.Name, compiled, in.Definition)
	o := object{"stateMachineArn": m.arn, "creationDate": m.created}
	if in.Publish {
		o["stateMachineVersionArn"] = m.arn + ":1"
	}
	return o, nil
}

// create files a new machine, or returns the one that an equal request made.
func (s *Server) create(in *createMachineInput, compiled *asl.Machine, router *task.Router) (*machine, error) {
	settings, err := defaultSettings().updated(in.settings)
	if err != nil {
		return nil, err
	}
	now := time.Now()
	m := &machine{
		arn: s.prefix + machineKind + ":" + in.Name, name: in.Name, kind: cmp.Or(in.Type, standard),
		created: now, router: router, tags: tags{}, firstPublication: in.publication,
		current: &revision{date: now, definition: in.Definition, role: in.RoleArn, compiled: compiled, settings: settings},
	}
	if err := m.tags.add(m.arn, in.Tags); err != nil {
		return nil, err
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	switch existing := s.machines[m.arn]; {
	case existing == nil:
	case existing.deleting && s.isIdle(existing):
		s.remove(existing)
	case existing.deleting:
		return nil, existing.checkActive()
	case existing.kind == m.kind && existing.firstPublication == m.firstPublication && existing.current.sameBesidesRole(m.current):
		return existing, nil
	default:
		return nil, refuse("StateMachineAlreadyExists", "State Machine Already Exists: '%s'", m.arn)
	}
	if err := s.admit("StateMachineLimitExceeded"); err != nil {
		return nil, err
	}
	s.machines[m.arn] = m
	if in.Publish {
		_, err = m.publish(m.current, in.VersionDescription)
	}
	return m, err
}

type updateMachineInput struct {
	StateMachineArn string
	Definition      string
	RoleArn         string
	settings
	publication
}

func (s *Server) updateStateMachine(_ caller, in *updateMachineInput) (object, error) {
	m, err := lookUp(s, s.findActiveMachine, in.StateMachineArn)
	if err != nil {
		return nil, err
	}
	compiled, err := in.check(asl.Options{Express: m.kind == express, Allow: s.options.Allow})
	if err != nil {
		return nil, err
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	old := m.current
	settings, err := old.updated(in.settings)
	if err = cmp.Or(m.checkActive(), err); err != nil {
		return nil, err
	}
	now := time.Now()
	next := &revision{uuid.NewString(), now, cmp.Or(in.Definition, old.definition), cmp.Or(in.RoleArn, old.role), cmp.Or(compiled, old.compiled), settings}
	if next.sameBesidesRole(old) && next.role == old.role {
		next = old
	} else if err := s.admit("ServiceQuotaExceededException"); err != nil {
		return nil, err
	}
	o := object{"updateDate": now}.with(object{"revisionId": next.id})
	if in.Publish {
		v, err := m.publish(next, in.VersionDescription)
		if err != nil {
			return nil, err
		}
		o["stateMachineVersionArn"] = v.arn
	}
	m.current = next
	s.coverCreated(m.name, next.compiled, next.definition)
	return o, nil
}

// check returns the new definition compiled, or nil if there is none.
func (in *updateMachineInput) check(options asl.Options) (*asl.Machine, error) {
	if in.Definition == "" && in.RoleArn == "" && in.settings == (settings{}) {
		return nil, refuse("MissingRequiredParameter",
			"Either the definition, the role ARN, the LoggingConfiguration, the TracingConfiguration or the EncryptionConfiguration must be specified")
	}
	err := in.checkDescription()
	if err == nil && in.RoleArn != "" {
		err = checkRole(in.RoleArn)
	}
	if err != nil || in.Definition == "" {
		return nil, err
	}
	return accepted(compile(in.Definition, options))
}

type describeMachineInput struct {
	StateMachineArn string
	IncludedData    string
}

func (s *Server) describeStateMachine(_ caller, in *describeMachineInput) (object, error) {
	m, a, err := s.findMachine(in.StateMachineArn, s.parseMachineARN)
	if err != nil {
		return nil, err
	}
	o := m.summary().with(object{"stateMachineArn": a.whole, "status": m.status(), "label": a.label})
	switch v := m.version(a.whole); {
	case v != nil:
		return v.describe(nil, in.IncludedData).with(o).with(object{"creationDate": v.created, "description": v.description}), nil
	case a.isAlias():
		return nil, invalidARN("An alias is described by DescribeStateMachineAlias: " + a.whole)
	case a.qualifier != "":
	case a.label == "":
		return m.current.describe(nil, in.IncludedData).with(o), nil
	default:
		if r, mapState := s.findLabel(m, a); mapState != nil {
			return r.describe(mapState, in.IncludedData).with(o), nil
		}
	}
	return nil, machineDoesNotExist(a.whole)
}

// findLabel finds a Distributed Map by the Label that it has, or by the one that a run made up for it.
func (s *Server) findLabel(m *machine, a machineARN) (*revision, *asl.State) {
	for _, state := range m.current.compiled.States {
		if state.Map != nil && state.Map.Distributed && state.Map.Label == a.label {
			return m.current, state
		}
	}
	for _, run := range s.mapRuns {
		if run.machineARN() == a.whole {
			return run.parent.revision, run.State
		}
	}
	return nil, nil
}

func (m *machine) status() string {
	if m.deleting {
		return "DELETING"
	}
	return "ACTIVE"
}

func (m *machine) summary() object {
	return object{"stateMachineArn": m.arn, "name": m.name, "type": m.kind, "creationDate": m.created}
}

func (s *Server) listStateMachines(_ caller, in *paging) (object, error) {
	l, at := byName(machineKind, s.machines)
	return in.list("stateMachines", l, func(i int) object { return at(i).summary() })
}
