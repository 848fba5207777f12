package server

import (
	"errors"
	"fmt"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/aws/arn"
	"github.com/lockstep-sfn/lockstep/internal/engine"
	"github.com/lockstep-sfn/lockstep/internal/task"
)

// maxGenerations stops a machine that starts itself without end. AWS would let it go on.
const maxGenerations = 10_000

// host lets Task states reach the server's machines and activities.
type host struct {
	*Server
	// testCase is the one that the calling execution runs. Those that it starts run it too.
	testCase testCase
}

// StartExecution implements task.Host.
func (h host) StartExecution(call *engine.Call, child task.Child, start func(engine.Request) (*engine.Execution, error)) (*engine.Execution, error) {
	o := startRequest{
		machineARN: h.Localise(child.MachineARN), name: child.Name, input: payload{value: child.Input}, expressOnly: child.ExpressOnly,
		parentARN: call.Execution.ARN(), parentCase: h.testCase, generation: h.generationOf(call.Execution) + 1,
	}
	if o.generation > maxGenerations {
		return nil, fmt.Errorf("%d executions have started one another in a row: is there an endless loop?", maxGenerations)
	}
	// A child that nobody waits for gets its own loop, so that neither one's set-up error stops the other.
	if call.State.Task.Pattern != asl.RequestResponse || child.ExpressOnly {
		o.launch = start
	}
	e, err := h.start(o)
	if refused, ok := errors.AsType[*refusal](err); ok {
		err = &task.ServiceError{Code: refused.code, Message: refused.message}
	}
	if err != nil {
		return nil, err
	}
	return e.Execution, nil
}

// Activity implements task.Host.
func (h host) Activity(call *engine.Call) bool {
	return h.schedule(h.Localise(call.State.Task.ARN), call)
}

// Localise moves an ARN that has the stand-in region and account, as those in loaded templates do, to the server's.
func (h host) Localise(name string) string {
	if rest, ok := strings.CutPrefix(name, statesPrefix(arn.DefaultRegion, arn.DefaultAccount)); ok {
		return h.prefix + rest
	}
	return name
}

// statesPrefix is how the Step Functions ARNs of a region and an account begin.
func statesPrefix(region, account string) string {
	return arn.New("states", region, account, "").String()
}

func (h host) generationOf(run *engine.Execution) int {
	if e, err := h.anyExecution(run.ARN()); err == nil {
		return e.generation
	}
	return 0
}
