package iam

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lockstep-sfn/lockstep/internal/aws/api"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

var (
	ruleNeeds = regexp.MustCompile(`deploy events:PutRule, deploy events:PutTargets, deploy events:DescribeRule on events~rule/`)
	passNeed  = regexp.MustCompile(`iam:PassRole if iam:PassedToService=([\w-]+)\.amazonaws\.com`)
)

// summarise writes needs in the form that testdata/needs.txt explains.
func summarise(needs []Need) string {
	if len(needs) == 0 {
		return "nothing"
	}
	var text string
	for i, need := range needs {
		text += purpose(need) + Pattern(need.Action)
		for _, key := range slices.Sorted(maps.Keys(need.Context)) {
			text += " if " + key + "=" + need.Context[key]
		}
		if i+1 < len(needs) && needs[i+1].Resource == need.Resource {
			text += ", "
		} else {
			text += " on " + Pattern(need.Resource) + "; "
		}
	}
	text = strings.NewReplacer(":us-east-1:123456789012:", "~", "arn:aws:", "").Replace(strings.TrimSuffix(text, "; "))
	return passNeed.ReplaceAllString(ruleNeeds.ReplaceAllString(text, "rule "), "pass to $1")
}

func TestEachRowOfTheTableOfNeeds(t *testing.T) {
	text, err := os.ReadFile("testdata/needs.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		fields := strings.Split(line, " | ")
		call := callOf(fields[0], fields[1])
		if got := summarise(call.Needs()); got != fields[2] {
			t.Errorf("%s with %s needs\n%s\nwant\n%s", fields[0], fields[1], got, fields[2])
		}
		// A case proves nothing if it shares a misspelling with the table.
		for _, name := range call.Parameters.(*value.Object).Names() {
			if api.Find(call.Service, call.Action).Parameters.Member(name) == nil {
				t.Errorf("%s has no parameter %s", fields[0], name)
			}
		}
	}
}

func TestWhatAMachineNeedsBesidesItsTasks(t *testing.T) {
	for _, c := range []struct {
		needs []Need
		want  string
	}{
		{MapRunNeeds("M", "L"), "states:StartExecution on states~stateMachine:M; " +
			"poll states:DescribeExecution, sometimes states:StopExecution on states~execution:M:*; " +
			"sometimes states:DescribeExecution, sometimes states:StopExecution, sometimes states:RedriveExecution on states~execution:M/L:*"},
		{MapRunNeeds("M", "")[5:], "sometimes states:RedriveExecution on states~execution:M/*:*"},
		{WriterNeeds(value.MustParse(`{"Bucket": "b", "Prefix": ""}`)),
			"s3:PutObject, sometimes s3:GetObject, sometimes s3:ListMultipartUploadParts, sometimes s3:AbortMultipartUpload on s3:::b/*"},
		{LoggingNeeds(), "deploy logs:CreateLogDelivery, deploy logs:GetLogDelivery, deploy logs:UpdateLogDelivery, deploy logs:DeleteLogDelivery, " +
			"deploy logs:ListLogDeliveries, deploy logs:PutResourcePolicy, deploy logs:DescribeResourcePolicies, deploy logs:DescribeLogGroups on *"},
		{TracingNeeds(), "trace xray:PutTraceSegments, trace xray:PutTelemetryRecords, trace xray:GetSamplingRules, trace xray:GetSamplingTargets on *"},
		{EncryptionNeeds(testKey), "kms:Decrypt, kms:GenerateDataKey on kms~key/k"},
	} {
		if got := summarise(c.needs); got != c.want {
			t.Errorf("got\n%s\nwant\n%s", got, c.want)
		}
	}
}

func TestAKeyIsNeededForTheSamePurposeAsItsResource(t *testing.T) {
	account := &Account{}
	account.Add("arn:aws:s3:::b", &Resource{ARN: "arn:aws:s3:::b", Key: testKey})
	var needs []Need
	for _, need := range WriterNeeds(value.MustParse(`{"Bucket": "b"}`)) {
		needs = append(needs, account.Indirect(need)...)
	}
	if got, want := summarise(needs), "kms:GenerateDataKey, sometimes kms:Decrypt, sometimes kms:Encrypt on kms~key/k"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
