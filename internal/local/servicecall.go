package local

// This file lets a test call a service outside the machine that it tests, to put data in or to look at it.
// The call is a machine of one Task, so it is checked, spelled and sent exactly as a definition's would be.

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/document"
	"github.com/lockstep-sfn/lockstep/internal/engine"
	"github.com/lockstep-sfn/lockstep/internal/task"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// ServiceCall is a checked request to a service.
type ServiceCall struct {
	service string
	machine *asl.Machine
}

// NewServiceCall checks a request. The action is what follows "aws-sdk:" in a Task's
// Resource, such as dynamodb:putItem, and the parameters are as that Task's would be.
func (p *Project) NewServiceCall(action string, parameters value.Value) (*ServiceCall, error) {
	state := new(value.Builder).SetString("Type", "Task").SetString("Resource", "arn:aws:states:::aws-sdk:"+action).
		Set("Parameters", parameters).Set("End", value.Bool(true)).Object()
	const name = "Call"
	definition := new(value.Builder).SetString("StartAt", name).Set("States", new(value.Builder).Set(name, state).Object()).Object()
	machine, diagnostics := asl.Compile(definition, asl.Options{Strict: true, Allow: p.options.Cache.Allow})
	for _, d := range diagnostics {
		if !d.Warning {
			return nil, document.Problem{Message: d.Message, Suggestion: d.Suggestion}
		}
	}
	service, _, _ := strings.Cut(action, ":")
	return &ServiceCall{service, machine}, nil
}

// Call sends a request to its service's endpoint, past any mock or role. It
// returns the response, or else the service's refusal as a Task would see it.
func (p *Project) Call(ctx context.Context, call *ServiceCall) (value.Value, *engine.Failure, error) {
	router := &task.Router{Endpoints: p.options.Services.Endpoints}
	result := engine.Run(ctx, engine.Request{Machine: call.machine, Input: value.EmptyObject, Tasks: router}, engine.Config{})
	if errors.Is(result.Err, task.ErrUnanswered) {
		return nil, nil, fmt.Errorf("there is no endpoint for %s to send this call to", call.service)
	}
	return result.Output, result.Failure, result.Err
}

// SharesState reports whether one run could see what another did, through a service or a folder.
func (p *Project) SharesState() bool {
	return len(p.options.Services.Endpoints) > 0 || p.storage != nil || p.options.Functions.UseAWS
}
