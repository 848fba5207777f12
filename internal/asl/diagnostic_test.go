package asl_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// describe writes all of a diagnostic that Lockstep's own reports show, and then AWS's location.
func describe(d asl.Diagnostic) string {
	text := "/" + strings.Join(d.Path, "/")
	if d.AtKey {
		text += " (key)"
	}
	if d.Warning {
		text += " warning"
	}
	if d.Code != asl.SchemaFailed {
		text += " " + d.Code
	}
	text += ": " + d.Plain
	if d.Suggestion != "" {
		text += " => " + d.Suggestion
	}
	return text + " @" + d.Location
}

// matches takes "..." in want as any text within a line.
func matches(got, want string) bool {
	return regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(want), `\.\.\.`, ".*") + "$").MatchString(got)
}

var abbreviations = strings.NewReplacer(
	"<function>", function,
	"<jsonata>,", jsonata,
	"<inner>", inner,
	"<map>", inlineMap,
	"<distributed>", fmt.Sprintf(bigMap, `"Type":"Succeed"`),
	"<pass>", `"Type":"Pass","End":true`,
	"<task>", `"Type":"Task","End":true,"Resource":"arn:aws:states:::`,
)

// expand takes a whole definition, the members of States, or the fields of one state named S.
func expand(text string) value.Value {
	text = abbreviations.Replace(text)
	if strings.HasPrefix(text, `"S":`) {
		text = `{"StartAt":"S","States":{` + text + `}}`
	} else if strings.HasPrefix(text, `"`) {
		text = single(text)
	}
	return value.MustParse(text)
}

func TestDiagnosticsSayWhereAndWhatToDo(t *testing.T) {
	text, err := os.ReadFile("testdata/diagnostics.txt")
	if err != nil {
		t.Fatal(err)
	}
	modes := map[string]asl.Options{
		"plain": {}, "express": {Express: true}, "placeholders": {Placeholders: true}, "excerpt": {Excerpt: true}, "strict": {Strict: true},
	}
	entries := regexp.MustCompile(`(?m)^(\w+) (.*)((?:\n  .*)*)`).FindAllStringSubmatch(string(text), -1)
	if len(entries) == 0 {
		t.Fatal("the file has no cases")
	}
	for _, entry := range entries {
		options, known := modes[entry[1]]
		if !known {
			t.Fatalf("unknown mode in %s", entry[0])
		}
		machine, diagnostics := asl.Compile(expand(entry[2]), options)
		got, valid := "", true
		for _, d := range diagnostics {
			got += "\n  " + describe(d)
			valid = valid && d.Warning
		}
		if !matches(got, entry[3]) {
			t.Errorf("%s %s\ngot:%s\nwant:%s", entry[1], entry[2], got, entry[3])
		}
		if valid != (machine != nil) || valid && len(machine.Warnings) != len(diagnostics) {
			t.Errorf("%s: the machine is %+v", entry[2], machine)
		}
	}
}

func TestOnlyTheFirstProblemsGetASuggestion(t *testing.T) {
	const most = 100
	for _, fields := range []string{
		`"Type":"Pass","End":true,"Reslt":1`,
		`<task>sqs:sendMesage"`,
		`<function>,"Retry":[{"ErrorEquals":["States.Timeuot"]}]`,
	} {
		var branches []string
		for i := range most + 2 {
			branches = append(branches, fmt.Sprintf(`{"StartAt":"B%d","States":{"B%[1]d":{%s}}}`, i, fields))
		}
		_, diagnostics := asl.Compile(expand(`"Type":"Parallel","End":true,"Branches":[`+strings.Join(branches, ",")+`]`), asl.Options{})
		for i, d := range diagnostics {
			if strings.Contains(d.Suggestion, "did you mean") != (i < most) {
				t.Errorf("%s: problem %d has the suggestion %q", fields, i+1, d.Suggestion)
			}
		}
		if len(diagnostics) != most+2 {
			t.Errorf("%s: got %d problems", fields, len(diagnostics))
		}
	}
}

func TestAServiceIsSuggestedByItsOtherNames(t *testing.T) {
	for _, pair := range strings.Fields(`states=sfn stepfunctions=sfn step-functions=sfn events=eventbridge logs=cloudwatchlogs
		monitoring=cloudwatch elasticmapreduce=emr elb=elasticloadbalancing elbv2=elasticloadbalancingv2 es=elasticsearch
		cognito-idp=cognitoidentityprovider s3api=s3 ce=costexplorer dms=databasemigration ds=directory elasticfilesystem=efs
		configservice=config deploy=codedeploy email=ses iot-data=iotdataplane Logs=cloudwatchlogs`) {
		written, right, _ := strings.Cut(pair, "=")
		wantDiagnosis(t, "aws-sdk:"+written+":any", `"Parameters":{}`, asl.Options{},
			fmt.Sprintf(`error at Resource: ... | did you mean %q? If AWS has it after all, list "aws-sdk:%s" under allow in lockstep.yaml`, right, written))
	}
}
