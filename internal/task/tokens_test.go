package task

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/engine"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// endedCall runs a callback Task to its end, and returns its call. During is given the call while it is open.
func endedCall(t *testing.T, during func(*engine.Call)) (ended *engine.Call) {
	machine, _ := asl.Compile(value.MustParse(`{"StartAt":"T","States":{"T":{"Type":"Task","End":true,
		"Resource":"arn:aws:states:::lambda:invoke.waitForTaskToken","Parameters":{"FunctionName":"F"}}}}`), asl.Options{})
	router := &Router{Answers: map[string]Answer{"T": func(call *engine.Call) (engine.Reply, error) {
		ended = call
		during(call)
		return engine.Reply{Submitted: value.EmptyObject, Output: value.EmptyObject}, nil
	}}}
	engine.Run(t.Context(), engine.Request{Machine: machine, Input: value.EmptyObject, Tasks: router}, engine.Config{})
	return ended
}

func TestOnlyTheLatestSpentTokensAreKept(t *testing.T) {
	tokens := new(Tokens)
	first := endedCall(t, tokens.add)
	if len(tokens.open) > 0 {
		t.Error("a call that has ended is still held")
	}
	other := &engine.Call{State: first.State}
	for later := 1; later <= 200_000; later++ {
		other.Token = strconv.Itoa(later)
		tokens.spend(other)
		if later < 199_999 {
			continue
		}
		if _, reason := tokens.find(first.Token); (reason == "") != (later == 200_000) {
			t.Errorf("after %d later tokens, the first one's reason is %q", later, reason)
		}
	}
}

// A call can end between the moments at which its token is looked up and used.
func TestATokenWhoseCallHasJustEndedIsRefused(t *testing.T) {
	call := endedCall(t, func(*engine.Call) {})
	tokens := &Tokens{open: map[string]*engine.Call{call.Token: call}}
	for _, reply := range []*engine.Reply{nil, {Output: value.EmptyObject}} {
		if got := fmt.Sprint(tokens.Send(call.Token, reply)); got != "TaskTimedOut: Task Timed Out: 'Provided task does not exist anymore'" {
			t.Errorf("got %s", got)
		}
	}
}

// A function runs to its end, even if its Task times out or its branch is aborted.
func TestAFunctionWhoseTaskHasEndedCanOnlySendTokens(t *testing.T) {
	var api *functionAPI
	endedCall(t, func(call *engine.Call) { api = newFunctionAPI(&Router{Tokens: new(Tokens)}, call) })
	for operation, want := range map[string]string{
		"SendTaskHeartbeat": `{"__type":"InvalidToken","message":"Invalid Token: 'Invalid token'"}`,
		"DescribeExecution": `{"__type":"UnknownOperationException","message":"its Task has ended"}`,
	} {
		request, response := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(`{"taskToken":"t","executionArn":"e"}`)), httptest.NewRecorder()
		request.Header.Set("X-Amz-Target", "AWSStepFunctions."+operation)
		api.ServeHTTP(response, request)
		if response.Body.String() != want {
			t.Errorf("%s: got %s", operation, response.Body)
		}
	}
}
