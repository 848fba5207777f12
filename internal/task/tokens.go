package task

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"sync"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/aws/generated"
	"github.com/lockstep-sfn/lockstep/internal/aws/wire"
	"github.com/lockstep-sfn/lockstep/internal/engine"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// Spent tokens are remembered in two generations of this size, which bounds their memory.
const spentPerGeneration = 100_000

// Tokens holds the task tokens that are waiting for an answer. Its zero value is ready to use.
type Tokens struct {
	// WithinRun says that no server is listening, so only the run's own nested
	// executions and functions can send a token back.
	WithinRun bool

	mu            sync.Mutex
	open          map[string]*engine.Call
	spent, older  map[[16]byte]string // the endedReason of each
	neverReturned error
}

func fingerprint(token string) [16]byte {
	sum := sha256.Sum256([]byte(token))
	return [16]byte(sum[:])
}

func (t *Tokens) add(call *engine.Call) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.open == nil {
		t.open = map[string]*engine.Call{}
	}
	t.open[call.Token] = call
	call.OnClose(func() { t.spend(call) })
}

func (t *Tokens) spend(call *engine.Call) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.open, call.Token)
	if t.spent == nil || len(t.spent) >= spentPerGeneration {
		t.older, t.spent = t.spent, map[[16]byte]string{}
	}
	t.spent[fingerprint(call.Token)] = endedReason(call)
}

// find returns the call that waits for a token. If there is none, ended is AWS's reason, or "" if there never was one.
func (t *Tokens) find(token string) (call *engine.Call, ended string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	call = t.open[token]
	if call != nil {
		return call, ""
	}
	id := fingerprint(token)
	return nil, cmp.Or(t.spent[id], t.older[id])
}

// endedReason is what AWS says of a token whose task is over.
func endedReason(call *engine.Call) string {
	if call.State.Task.Form == asl.Activity {
		return call.State.Task.ARN
	}
	return "Provided task does not exist anymore"
}

// Send delivers a result, or with a nil reply a heartbeat, and returns AWS's refusal if there is one.
func (t *Tokens) Send(token string, reply *engine.Reply) *ServiceError {
	call, ended := t.find(token)
	if call != nil {
		if (reply == nil && call.Heartbeat()) || (reply != nil && call.Complete(*reply)) {
			return nil
		}
		ended = endedReason(call)
	}
	if ended != "" {
		return &ServiceError{"TaskTimedOut", "Task Timed Out: '" + ended + "'"}
	}
	if _, err := base64.StdEncoding.DecodeString(token); err == nil && len(token) == generated.TokenLength {
		return &ServiceError{"TaskTimedOut", "Task Timed Out: 'Provided task does not exist.'"}
	}
	return &ServiceError{"InvalidToken", "Invalid Token: 'Invalid token'"}
}

func isCallback(action string) bool {
	return action == "sendTaskSuccess" || action == "sendTaskFailure" || action == "sendTaskHeartbeat"
}

// callbackReply returns what one of those actions sends, which is nil for a heartbeat.
func callbackReply(action string, parameters value.Value) *engine.Reply {
	switch action {
	case "sendTaskSuccess":
		output := value.Field(parameters, "Output") // It is required, so it has been checked.
		if text, ok := value.AsString(output); ok {
			output = responseValue([]byte(text))
		}
		return &engine.Reply{Output: output}
	case "sendTaskFailure":
		return &engine.Reply{Failure: &engine.Failure{Name: value.OptionalString(parameters, "Error"), Cause: value.OptionalString(parameters, "Cause")}}
	}
	return nil
}

// callback answers the aws-sdk:sfn actions with which one workflow calls another back.
func (t *Tokens) callback(call *engine.Call) engine.Reply {
	reply := callbackReply(call.State.Task.Action, call.Input)
	token, requestID := parameter(call, "TaskToken"), call.NewID()
	return engine.Reply{Work: func(context.Context) (engine.Reply, error) {
		if refusal := t.Send(token, reply); refusal != nil {
			return serviceReply(call, nil, refusal.refusal(requestID))
		}
		return engine.Reply{Output: value.EmptyObject}, nil
	}}
}

// ServiceError is a refusal by the Step Functions API, such as StateMachineDoesNotExist.
type ServiceError struct{ Code, Message string }

func (e *ServiceError) Error() string { return e.Code + ": " + e.Message }

func (e *ServiceError) refusal(requestID string) *wire.Error {
	return &wire.Error{Code: e.Code, Message: e.Message, Status: http.StatusBadRequest, RequestID: requestID}
}
