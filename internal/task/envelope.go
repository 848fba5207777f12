package task

// This file wraps a function's response as the two forms of lambda:invoke do.

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/aws/api"
	"github.com/lockstep-sfn/lockstep/internal/engine"
	"github.com/lockstep-sfn/lockstep/internal/task/function"
	"github.com/lockstep-sfn/lockstep/internal/task/service"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// HasEnvelope reports whether a state's result is a function's response inside lambda:invoke's
// envelope. A callback's result is not, and the aws-sdk form has a result of its own.
func HasEnvelope(s *asl.State) bool {
	return s.Kind == asl.KindTask && s.Task.Service == "lambda" && s.Task.Pattern == asl.RequestResponse
}

func (i *invocation) status() int {
	switch i.kind {
	case "Event":
		return http.StatusAccepted
	case "DryRun":
		return http.StatusNoContent
	}
	return http.StatusOK
}

// emptyResult is the result of either form when the Task does not wait for the function.
func (i *invocation) emptyResult() value.Value {
	if i.isSDK() {
		return i.sdkResult(nil, false)
	}
	return i.envelope(nil)
}

func (i *invocation) isSDK() bool { return i.call.State.Task.Service == api.SDKPrefix+"lambda" }

// sdkResult returns the result of aws-sdk:lambda:invoke, which leaves the function's response as text.
func (i *invocation) sdkResult(response []byte, failed bool) value.Value {
	var result value.Builder
	if i.status() == http.StatusOK {
		result.SetString("ExecutedVersion", function.ExecutedVersion(i.arn))
	}
	if failed {
		result.SetString("FunctionError", "Unhandled")
	}
	return result.SetString("Payload", string(response)).Set("StatusCode", value.Int(i.status())).Object()
}

// envelope returns the result of the optimised lambda:invoke.
func (i *invocation) envelope(payload value.Value) value.Value {
	status := i.status()
	if status != http.StatusOK {
		payload = value.Null{}
	}
	headers := []service.Header{{Name: "Connection", Value: "keep-alive"}, {Name: "Date", Value: i.date}}
	result, length := value.NewBuilder(5), 0
	if status == http.StatusOK {
		version := function.ExecutedVersion(i.arn)
		result.SetString("ExecutedVersion", version)
		length = payload.Size()
		headers = append(headers, service.Header{Name: "Content-Type", Value: "application/json"}, service.Header{Name: "X-Amz-Executed-Version", Value: version})
	}
	headers = append(headers,
		service.Header{Name: "Content-Length", Value: strconv.Itoa(length)},
		service.Header{Name: "x-amzn-Remapped-Content-Length", Value: "0"},
		service.Header{Name: "x-amzn-RequestId", Value: i.requestID},
		service.Header{Name: "X-Amzn-Trace-Id", Value: "Root=1-" + i.requestID[:9] + strings.ReplaceAll(i.requestID[9:], "-", "") + ";Sampled=0"})
	service.AddMetadata(result.Set("Payload", payload), status, headers, i.requestID)
	return result.Set("StatusCode", value.Int(status)).Object()
}

func httpDate(call *engine.Call) string { return call.Now().UTC().Format(http.TimeFormat) }
