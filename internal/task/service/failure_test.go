package service_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/aws/wire"
	"github.com/lockstep-sfn/lockstep/internal/engine"
	"github.com/lockstep-sfn/lockstep/internal/task/service"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

func TestAServicesRefusalIsWordedAsItsIntegrationsSDKWordsIt(t *testing.T) {
	for _, c := range []struct {
		resource string
		err      error
		want     string
	}{
		{
			"sqs:sendMessage", &wire.Error{Code: "Other", QueryCode: "AWS.SimpleQueueService.NonExistentQueue", Message: "No.", Status: 400, RequestID: "r"},
			"SQS.QueueDoesNotExistException: No. (Service: AmazonSQS; Status Code: 400; Error Code: AWS.SimpleQueueService.NonExistentQueue; Request ID: r; Proxy: null)",
		},
		{
			"dynamodb:getItem", &wire.Error{Code: "ValidationException", Status: 400},
			"DynamoDB.AmazonDynamoDBException: null (Service: AmazonDynamoDBv2; Status Code: 400; Error Code: ValidationException; Request ID: null; Proxy: null)",
		},
		{
			"aws-sdk:sqs:createQueue", &wire.Error{Code: "QueueAlreadyExists", Status: 400},
			"Sqs.QueueNameExistsException: (Service: Sqs, Status Code: 400, Request ID: null) (SDK Attempt Count: 1)",
		},
		{
			"aws-sdk:sqs:purgeQueue", &wire.Error{Code: "Other", QueryCode: "AWS.SimpleQueueService.PurgeQueueInProgress", Status: 403},
			"Sqs.PurgeQueueInProgressException: (Service: Sqs, Status Code: 403, Request ID: null) (SDK Attempt Count: 1)",
		},
		{
			"aws-sdk:sqs:purgeQueue", &wire.Error{Code: "InvalidAddress", QueryCode: "Other", Status: 404},
			"Sqs.InvalidAddressException: (Service: Sqs, Status Code: 404, Request ID: null) (SDK Attempt Count: 1)",
		},
		{
			"aws-sdk:s3:getObject", &wire.Error{Code: "NoSuchKey", Message: "No.", Status: 404, RequestID: "r", HostID: "h"},
			"S3.NoSuchKeyException: No. (Service: S3, Status Code: 404, Request ID: r, Extended Request ID: h) (SDK Attempt Count: 1)",
		},
		{"aws-sdk:s3:getObject", &wire.MissingLabelError{Member: "Key"}, "S3.SdkClientException: Unable to marshall request to JSON: Key must not be null or empty"},
		{"aws-sdk:s3:getObject", wire.ErrTooLarge, engine.ResultTooLarge(resourceOf("aws-sdk:s3:getObject")).Error()},
		{"http:invoke", engine.Fail("Own", "cause"), "Own: cause"},
		{"aws-sdk:s3:getObject", errors.New("the endpoint did not answer"), "<nil>"},
		{"aws-sdk:unheardof:doThing", &wire.Error{Code: "No"}, "<nil>"},
	} {
		if got := fmt.Sprint(service.Failure(resourceOf(c.resource), fmt.Errorf("wrapped: %w", c.err))); got != c.want {
			t.Errorf("%s:\ngot  %s\nwant %s", c.resource, got, c.want)
		}
	}
	if failure := service.Failure(&asl.Resource{Form: asl.Function}, nil); failure != nil {
		t.Errorf("a success gives %v", failure)
	}
}

func TestAResponseThatFailsItsTask(t *testing.T) {
	for _, c := range []struct{ resource, response, want string }{
		{"events:putEvents", `{"FailedEntryCount":0,"Entries":[{"EventId":"e"}]}`, "<nil>"},
		{"events:putEvents", `{"FailedEntryCount":1}`, `EventBridge.FailedEntry: {"FailedEntryCount":1}`},
		{"events:putEvents", `{"Entries":[{},{"ErrorCode":"c"}]}`, `EventBridge.FailedEntry: {"Entries":[{},{"ErrorCode":"c"}]}`},
		{"aws-sdk:eventbridge:putEvents", `{"FailedEntryCount":1}`, "<nil>"},
		{"http:invoke", `{}`, "<nil>"},
		{"http:invoke", `{"StatusCode":200}`, "<nil>"},
		{"http:invoke", `{"StatusCode":299}`, "<nil>"},
		{"http:invoke", `{"StatusCode":199,"StatusText":"Early"}`, "States.Http.StatusCode.199: Early"},
		{"http:invoke", `{"StatusCode":300}`, "States.Http.StatusCode.300: Multiple Choices"},
		{"http:invoke", `{"StatusCode":404,"StatusText":"Gone away","ResponseBody":"b"}`, "States.Http.StatusCode.404: Gone away"},
		{"apigateway:invoke", `{"StatusCode":500,"ResponseBody":{"a":1}}`, `ApiGateway.500: {"a":1}`},
		{"ecs:runTask", `{"Failures":[{}]}`, "<nil>"},
		{"ecs:runTask.sync", `{"Failures":[]}`, "<nil>"},
		{"ecs:runTask.sync", `{"Failures":[{"Reason":"r"}]}`, `AmazonECS.Unknown: [{"Reason":"r"}]`},
		{"ecs:runTask.waitForTaskToken", `{"Failures":[{}]}`, `AmazonECS.Unknown: [{}]`},
	} {
		if got := fmt.Sprint(service.CheckResponse(resourceOf(c.resource), value.MustParse(c.response))); got != c.want {
			t.Errorf("%s with %s: got %s, want %s", c.resource, c.response, got, c.want)
		}
	}
}
