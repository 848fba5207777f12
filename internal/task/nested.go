package task

// This file answers the Tasks that start another state machine.

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/aws/arn"
	"github.com/lockstep-sfn/lockstep/internal/aws/wire"
	"github.com/lockstep-sfn/lockstep/internal/engine"
	"github.com/lockstep-sfn/lockstep/internal/task/service"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// Host knows the other machines and the activities. Its methods are called on
// the engine's loop, and must not wait for an execution.
type Host interface {
	// StartExecution finds the machine, and calls start with the child's whole
	// Request. A *ServiceError fails the task; any other error is one of set-up.
	StartExecution(call *engine.Call, child Child, start func(engine.Request) (*engine.Execution, error)) (*engine.Execution, error)
	// Activity queues the call for a worker, and reports false if there is no such activity.
	Activity(call *engine.Call) bool
}

// Child is what a Task that starts an execution asks for. Name may be empty.
type Child struct {
	MachineARN, Name string
	Input            value.Value
	// ExpressOnly says that the action is startSyncExecution, which refuses a Standard machine.
	ExpressOnly bool
}

// StartsExecution reports whether a resource starts another machine, in either of its forms.
func StartsExecution(r *asl.Resource) bool {
	return (r.Service == "states" || r.Service == sfnService) && strings.HasPrefix(r.Action, "start")
}

func childOf(call *engine.Call) Child {
	return Child{
		MachineARN: parameter(call, "StateMachineArn"), Name: parameter(call, "Name"),
		Input: documentOrEmpty(value.Field(call.Input, "Input")), ExpressOnly: call.State.Task.Action == "startSyncExecution",
	}
}

func (r *Router) startExecution(call *engine.Call) (engine.Reply, error) {
	child := childOf(call)
	if child.MachineARN == "" {
		return engine.Reply{}, invalidParameters(call, "The field 'StateMachineArn' is required but was missing")
	}
	if r.Host == nil {
		return engine.Reply{}, r.unanswered(call, "", "starts "+child.MachineARN+", and no other machine is loaded")
	}
	pattern := call.State.Task.Pattern
	if child.ExpressOnly && pattern != asl.RequestResponse {
		return engine.Reply{}, r.unanswered(call, "", "waits for both an execution and a task token, which is not supported")
	}
	manages := pattern == asl.Sync || pattern == asl.SyncJSON
	waits := manages || child.ExpressOnly
	isNew := false
	execution, err := r.Host.StartExecution(call, child, func(request engine.Request) (*engine.Execution, error) {
		isNew = true
		if waits {
			hostOnEnd := request.OnEnd
			request.OnEnd = func(e *engine.Execution) {
				if hostOnEnd != nil {
					hostOnEnd(e)
				}
				call.Complete(childReply(call, e))
			}
		}
		return call.StartChild(request, manages)
	})
	if err == nil && waits && !isNew {
		err = fmt.Errorf("it would wait for %s, which another task started with the same name and input; that is not supported", execution.ARN())
	}
	if err != nil {
		return r.startFailure(call, child, err)
	}
	requestID := call.NewID()
	started := new(value.Builder).SetString("ExecutionArn", execution.ARN())
	switch {
	case child.ExpressOnly:
		return engine.Reply{Pending: true}, nil
	case call.State.Task.Service == sfnService:
		return engine.Reply{Output: started.Set("StartDate", wire.SDK.Time(execution.Snapshot().Started)).Object()}, nil
	}
	service.AddMetadata(started, http.StatusOK, []service.Header{
		{Name: "Content-Type", Value: "application/x-amz-json-1.0"}, {Name: "Date", Value: httpDate(call)}, {Name: "x-amzn-RequestId", Value: requestID},
	}, requestID)
	started.Set("StartDate", value.Int(execution.Snapshot().Started.UnixMilli()))
	if waits {
		return engine.Reply{Submitted: started.Object(), Pending: true}, nil
	}
	return engine.Reply{Output: started.Object()}, nil
}

// startFailure answers a call whose child could not be started.
func (r *Router) startFailure(call *engine.Call, child Child, err error) (engine.Reply, error) {
	if missing, ok := errors.AsType[*NotLoadedError](err); ok {
		problem := "starts " + child.MachineARN + ", which is not loaded"
		if missing.Suggestion != "" {
			problem += " (" + missing.Suggestion + ")"
		}
		return engine.Reply{}, r.unanswered(call, "", problem, "list its definition in lockstep.yaml")
	}
	return ownReply(call, nil, err)
}

// childReply is the child's description, as the result or as the cause of States.TaskFailed.
// startSyncExecution succeeds however the child ends.
func childReply(call *engine.Call, e *engine.Execution) engine.Reply {
	if call.State.Task.Service == sfnService {
		return engine.Reply{Output: sdkDescription(call, e)}
	}
	s, parsed := e.Snapshot(), call.State.Task.Pattern == asl.SyncJSON
	description := e.Describe(engine.Spelling{EpochDates: true, ParsedPayloads: parsed && s.Status == engine.Succeeded})
	if s.Status == engine.Succeeded {
		return engine.Reply{Output: description}
	}
	return engine.Reply{Failure: engine.Fail(engine.ErrorTaskFailed, value.Text(description))}
}

// Machines is a Host that knows some machines by name, and no activities.
type Machines struct {
	// Find returns a *NotLoadedError if there is no such machine. If it is nil, there are none.
	Find func(name string) (Nested, error)
}

// NotLoadedError says that no machine has the name that a Task asked for.
type NotLoadedError struct{ Name, Suggestion string }

func (e *NotLoadedError) Error() string { return fmt.Sprintf("no machine %q is loaded", e.Name) }

// MachineName returns the name in a state machine's ARN, without any version or alias.
func MachineName(machineARN string) string {
	parsed, _ := arn.Parse(machineARN)
	_, name, _ := parsed.Split()
	return name
}

// Nested is a machine that another may start.
type Nested struct {
	Machine *asl.Machine
	Tasks   engine.Tasks
	// Untyped says that the machine came from a bare definition, which does not say whether it is Express.
	Untyped bool
}

// StartExecution implements Host.
func (ms Machines) StartExecution(call *engine.Call, child Child, start func(engine.Request) (*engine.Execution, error)) (*engine.Execution, error) {
	name := MachineName(child.MachineARN)
	if ms.Find == nil {
		return nil, &NotLoadedError{Name: name}
	}
	nested, err := ms.Find(name)
	if err != nil {
		return nil, err
	}
	if child.ExpressOnly && !nested.Machine.Express && !nested.Untyped {
		return nil, errNotForThisType
	}
	if child.Name != "" && !asl.IsName(child.Name) {
		return nil, &ServiceError{"InvalidName", fmt.Sprintf("Invalid Name: '%s'", child.Name)}
	}
	if child.Name != "" && !nested.Machine.Express && !child.ExpressOnly {
		switch first, running := call.ClaimName(name, child.Name); {
		case running != nil && value.Text(running.Request().Input) == value.Text(child.Input):
			return running, nil // AWS treats it as a repeat of the same request.
		case !first:
			machineARN, _ := arn.Parse(child.MachineARN)
			return nil, &ServiceError{"ExecutionAlreadyExists", fmt.Sprintf("Execution Already Exists: '%s'", machineARN.With("execution:"+name+":"+child.Name))}
		}
	}
	parent := call.Execution.Request()
	return start(engine.Request{
		Machine: nested.Machine, Input: child.Input, Tasks: nested.Tasks,
		Identity: engine.Identity{Region: parent.Region, Account: parent.Account, MachineName: name, Name: child.Name},
	})
}

// Activity implements Host.
func (Machines) Activity(*engine.Call) bool { return false }
