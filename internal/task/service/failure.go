package service

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/aws/api"
	"github.com/lockstep-sfn/lockstep/internal/aws/wire"
	"github.com/lockstep-sfn/lockstep/internal/engine"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// renamedSQSErrors maps the older codes that are not the names of their errors.
var renamedSQSErrors = map[string]string{"NonExistentQueue": "QueueDoesNotExist", "QueueAlreadyExists": "QueueNameExists"}

// Failure returns the failure that AWS gives a Task whose call ends in err. It
// returns nil if err is a set-up error, or if AWS's name for it is not known.
func Failure(resource *asl.Resource, err error) *engine.Failure {
	if failure, ok := errors.AsType[*engine.Failure](err); ok {
		return failure
	}
	if errors.Is(err, wire.ErrTooLarge) {
		return engine.ResultTooLarge(resource)
	}
	i := api.Find(resource.Service, resource.Action)
	if resource.Form == asl.Function {
		i = api.Find("lambda", "invoke")
	}
	if i == nil {
		return nil
	}
	if missing, ok := errors.AsType[*wire.MissingLabelError](err); ok {
		return engine.Fail(i.ErrorPrefix+".SdkClientException", "Unable to marshall request to JSON: "+missing.Error())
	}
	refusal, ok := errors.AsType[*wire.Error](err)
	if !ok {
		return nil
	}
	if i.IsSDK() || resource.Form == asl.Function {
		return engine.Fail(errorName(i, refusal), Cause(i.ErrorPrefix, refusal))
	}
	return engine.Fail(errorName(i, refusal), fmt.Sprintf("%s (Service: %s; Status Code: %d; Error Code: %s; Request ID: %s; Proxy: null)",
		cmp.Or(refusal.Message, "null"), clientName(i), refusal.Status, cmp.Or(refusal.QueryCode, refusal.Code), cmp.Or(refusal.RequestID, "null")))
}

// errorName follows the code in x-amzn-query-error where that names one of the service's errors, as the SDKs do.
func errorName(i *api.Integration, refusal *wire.Error) string {
	code := strings.TrimPrefix(cmp.Or(refusal.QueryCode, refusal.Code), "AWS.SimpleQueueService.")
	if i.Operation.Service.Name == "sqs" {
		code = cmp.Or(renamedSQSErrors[code], code)
	}
	if i.Operation.Service.ErrorByCode(code) == nil {
		code = refusal.Code
	}
	return i.ErrorName(code)
}

// Cause words a refusal as version 2 of the SDK for Java does.
func Cause(service string, refusal *wire.Error) string {
	ids := cmp.Or(refusal.RequestID, "null")
	if refusal.HostID != "" {
		ids += ", Extended Request ID: " + refusal.HostID
	}
	return strings.TrimSpace(fmt.Sprintf("%s (Service: %s, Status Code: %d, Request ID: %s) (SDK Attempt Count: 1)", refusal.Message, service, refusal.Status, ids))
}

// clientName is what version 1 of the SDK for Java calls a service. Its general error is named after it.
func clientName(i *api.Integration) string {
	if i.Service == "dynamodb" {
		return "AmazonDynamoDBv2"
	}
	return strings.TrimSuffix(strings.TrimPrefix(i.ErrorName(""), i.ErrorPrefix+"."), "Exception")
}

// CheckResponse returns the failure of a Task whose call succeeded in name only, or
// nil. Under .sync or .waitForTaskToken, the response is that of the first call.
func CheckResponse(resource *asl.Resource, response value.Value) *engine.Failure {
	switch resource.Service {
	case "events":
		// A mock may leave out either sign of a failure.
		failed, _ := value.AsInt(value.Field(response, "FailedEntryCount"))
		hasError := func(entry value.Value) bool { return stringAt(entry, "ErrorCode") != "" }
		if failed > 0 || slices.ContainsFunc(items(value.Field(response, "Entries")), hasError) {
			return engine.Fail("EventBridge.FailedEntry", value.Text(response))
		}
	case "http", "apigateway":
		if status, ok := value.AsInt(value.Field(response, "StatusCode")); ok {
			reason := cmp.Or(stringAt(response, "StatusText"), http.StatusText(int(status)))
			return statusFailure(resource.Service, int(status), reason, bodyText(value.Field(response, "ResponseBody")))
		}
	case "ecs":
		if resource.Pattern != asl.RequestResponse && at(response, "Failures.0") != nil {
			return engine.Fail("AmazonECS.Unknown", value.Text(at(response, "Failures")))
		}
	}
	return nil
}
