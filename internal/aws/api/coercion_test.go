package api

import (
	"strings"
	"testing"

	"github.com/lockstep-sfn/lockstep/internal/value"
)

func TestEachScalarParameterTakesOnlyWhatAWSConverts(t *testing.T) {
	// Each list of values is separated by spaces, and each value is put in place of X.
	for _, c := range []struct{ service, action, parameters, taken, refused string }{
		{"aws-sdk:sqs", "receiveMessage", `{"QueueUrl":"q","WaitTimeSeconds":X}`, `1 -1 null 2147483647 -2147483648`, `1.5 1.0 "1" true [] {} 2147483648 -2147483649`},
		{"aws-sdk:s3", "putObject", `{"Bucket":"b","Key":"k","Body":"","ContentLength":X}`, `1 1.5 "1" "" "null" null`, `"one" true [] {}`},
		{"aws-sdk:rekognition", "detectLabels", `{"Image":{},"MinConfidence":X}`, `1 1.5 "1.5"`, `"one" true`},
		{"aws-sdk:cloudwatch", "putMetricData", `{"Namespace":"n","MetricData":[{"Value":X}]}`, `1 1.5 "1.5"`, `"one" true`},
		{"aws-sdk:kms", "decrypt", `{"CiphertextBlob":X}`, `"a" {} []`, `1 true`},
		{"aws-sdk:s3", "putObject", `{"Bucket":"b","Key":"k","Body":X}`, `"a" 1 true {} [] null`, ``},
		{"aws-sdk:dynamodb", "scan", `{"TableName":"t","ConsistentRead":X}`, `true 0 1 "true" "True" "TRUE" "false" "False" "FALSE" "\u0020TRUE\u0020" "" "null" null`, `1.0 "yes" "tRUE" [] {}`},
		{"aws-sdk:s3", "getObject", `{"Bucket":"b","Key":"k","IfModifiedSince":X}`, `1 1.5 "2026-01-31T09:30:00Z" null`, `true [] {}`},
		{"aws-sdk:sqs", "sendMessage", `{"QueueUrl":"q","MessageBody":X}`, `"a" {} [] null`, `1 1.5 true`},
	} {
		for values, wantTaken := range map[string]bool{c.taken: true, c.refused: false} {
			for text := range strings.FieldsSeq(values) {
				parameters := value.MustParse(strings.Replace(c.parameters, ":X", ":"+text, 1)).(*value.Object)
				if problem := Find(c.service, c.action).CheckParameters("", parameters, nil); (problem == nil) != wantTaken {
					t.Errorf("%s with %s: got %v", c.parameters, text, problem)
				}
			}
		}
	}
}
