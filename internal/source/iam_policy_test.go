package source

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/lockstep-sfn/lockstep/internal/aws/iam"
)

func TestWhatATemplateLetsARoleDo(t *testing.T) {
	cases, err := os.ReadFile("testdata/permissions.txt")
	if err != nil {
		t.Fatal(err)
	}
	abbreviations := strings.NewReplacer(
		"<all>", `{Statement: {Effect: Allow, Action: "*", Resource: "*"}}`,
		"<public>", `{Statement: {Effect: Allow, Action: "*", Principal: "*"}}`,
		"<queue>", `Q: {Type: AWS::SQS::Queue}`,
	)
	for line := range strings.Lines(string(cases)) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		row := strings.Split(abbreviations.Replace(line), " | ")
		inFolder(t, fmt.Sprintf(`-- t.yaml --
Transform: AWS::Serverless-2016-10-31
Parameters: {Unset: {Type: String}}
Conditions: {Never: !Equals [1, 2], Perhaps: !Equals [!Ref Unset, a]}
Resources:
  {M: {Type: AWS::Serverless::StateMachine, Properties: {Definition: {StartAt: S, States: {S: {Type: Succeed}}}, %s}}, %s}`, strings.Trim(row[0], "-"), strings.Trim(row[1], "-")))
		d := mustLoad(t, "t.yaml", Options{Machine: "M"})
		action, target, _ := strings.Cut(row[2], " ")
		for _, r := range d.Deployment.Resources {
			if id, rest, _ := strings.Cut(target, "+"); r.LogicalID == id {
				target = r.ARN() + rest
			}
		}
		role, need := d.Role(), iam.Need{Action: action, Resource: target}
		got := role.Decide(need).Answer.String()
		if denial := role.FirstDenial([]iam.Need{need}); denial != nil && denial.Need.Action != action {
			got = "lacks " + denial.Need.Action
		}
		if got != row[3] {
			t.Errorf("%s\ngot %s: %s", line, got, role.Decide(need).Reason)
		}
	}
}

func TestRolesWithOneLogicalIDInTwoStacksStayApart(t *testing.T) {
	const (
		machine = "M: {Type: AWS::Serverless::StateMachine, Properties: {Definition: {StartAt: S, States: {S: {Type: Succeed}}}%s}}"
		policy  = `P: {Type: AWS::IAM::Policy, Properties: {Roles: [!Ref MRole], PolicyDocument: {Statement: {Effect: Allow, Action: "%s:*", Resource: "*"}}}}`
	)
	stack := func(name, properties, more string) string {
		return fmt.Sprintf("-- %s.yaml --\nResources: {"+machine+", "+policy+", %s}\n", name, properties, name, more)
	}
	inFolder(t, `-- t.yaml --
Resources:
  a: {Type: AWS::Serverless::Application, Properties: {Location: a.yaml}}
  b: {Type: AWS::Serverless::Application, Properties: {Location: b.yaml}}
  c: {Type: AWS::Serverless::Application, Properties: {Location: c.yaml}}
`+stack("a", "", "")+stack("b", "", "")+stack("c", ", Role: !GetAtt MRole.Arn", "MRole: {Type: AWS::IAM::Role}"))
	for _, m := range mustOpen(t, "t.yaml", nil).Machines {
		d, err := m.Load(false)
		wantProblems(t, err)
		for _, service := range []string{"a", "b", "c"} {
			want := iam.Denied
			if m.Label == service+"/M" {
				want = iam.Allowed
			}
			if got := d.Role().Decide(iam.Need{Action: service + ":Do", Resource: "*"}); got.Answer != want {
				t.Errorf("%s:Do is %s for %s: %s", service, got.Answer, m.Label, got.Reason)
			}
		}
	}
}

func TestWhatIsKnownOfACallBeforeItRuns(t *testing.T) {
	const (
		get     = `"Type":"Task","Resource":"arn:aws:states:::aws-sdk:s3:getObject",`
		jsonata = `"QueryLanguage":"JSONata",` + get
		start   = `"Type":"Task","Resource":"arn:aws:states:::states:startExecution`
		role    = `,"Credentials":{"RoleArn":"arn:aws:iam::1:role/R"}`
		mapped  = `"Type":"Map","ItemProcessor":{"ProcessorConfig":{"Mode":"DISTRIBUTED","ExecutionType":"STANDARD"},"StartAt":"I","States":{"I":{"Type":"Succeed"}}},`
		reads   = mapped + `"ItemReader":{"Resource":"arn:aws:states:::s3:listObjectsV2","Parameters":{"Bucket":"b"}`
	)
	// Only the needs that are essential are listed.
	for _, c := range [][2]string{
		{`"Type":"Task","Resource":"arn:aws:states:us-east-1:123456789012:activity:A"`, ""},
		{`"Type":"Task","Resource":"` + functionARN + `F"`, "InvokeFunction F"},
		{get + `"Parameters":{"Bucket":"b","Key.$":"$.k"}`, "GetObject b/*"},
		{get + `"Parameters":{"Bucket":"b","Key.$":"States.Format('{}/{}.csv', 'in', $.k)"}`, "GetObject b/in/*.csv"},
		{get + `"Parameters":{"Bucket":"b","Key.$":"States.Format('a\\{\\}{}', $.k)"}`, "GetObject b/*"},
		{get + `"Parameters":{"Bucket":"b","Key.$":"States.Format('a{}{}', $.k)"}`, "GetObject b/*"},
		{get + `"Parameters":{"Bucket":"b","Key.$":"States.Format($.k)"}`, "GetObject b/*"},
		{get + `"Parameters":{"Bucket":"b","Key.$":"States.Base64Encode('a')"}`, "GetObject b/*"},
		{jsonata + `"Arguments":{"Bucket":"b","Key":"{% ($n := 1; 'in/' & $n & '.csv') %}"}`, "GetObject b/in/*.csv"},
		{jsonata + `"Arguments":{"Bucket":"b","Key":"{% $states.input ? 'x' : 'y' %}"}`, "GetObject b/x, GetObject b/y"},
		{jsonata + `"Arguments":{"Bucket":"b","Key":"{% $states.input ? 'x' : $states.input %}"}`, "GetObject b/*"},
		{jsonata + `"Arguments":{"Bucket":"b","Key":"{% $states.input ? $states.input : 'y' %}"}`, "GetObject b/*"},
		{jsonata + `"Arguments":{"Bucket":"b","Key":"{% $states.input ? 'x' %}"}`, "GetObject b/*"},
		{jsonata + `"Arguments":"{% {'Bucket': 'b', 'Key': 'k'} %}"`, "GetObject b/k"},
		{jsonata + `"Arguments":"{% {'Bucket': 'b', $states.input: 'k'} %}"`, "GetObject */*"},
		{start + `","Parameters":{"StateMachineArn.$":"$$.StateMachine.Id"}`, "StartExecution m"},
		{`"QueryLanguage":"JSONata",` + start + `","Arguments":{"StateMachineArn":"{% $states.context.StateMachine.Id %}"}`, "StartExecution m"},
		{start + `.sync","Parameters":{"StateMachineArn.$":"$$.StateMachine.Id"}` + role, "AssumeRole role/R, StartExecution m as role/R"},
		{reads + `}`, "ListBucket b, StartExecution m"},
		{reads + `,"ReaderConfig":{"Transformation":"LOAD_AND_FLATTEN","InputType":"JSON"}}`, "ListBucket b, GetObject b/*, StartExecution m"},
		{mapped + `"ResultWriter":{"WriterConfig":{"OutputType":"JSONL"}}`, "StartExecution m"},
		{mapped + `"ResultWriter":{"Resource":"arn:aws:states:::s3:putObject","Parameters":{"Bucket":"b","Prefix.$":"$.p"}}`, "StartExecution m, PutObject b/*"},
	} {
		inFolder(t, "-- m.asl.json --\n"+`{"StartAt":"S","States":{"S":{`+c[0]+`,"End":true}}}`)
		d := mustLoad(t, "m.asl.json", Options{})
		machine, err := d.Compile()
		if err != nil {
			t.Fatal(err)
		}
		last := func(text string) string { return iam.Pattern(text[strings.LastIndexByte(text, ':')+1:]) }
		var got []string
		for _, need := range d.Needs(machine) {
			if need.Use.IsEssential() {
				got = append(got, strings.TrimSuffix(last(need.Action)+" "+last(need.Resource)+" as "+last(need.Credentials), " as "))
			}
		}
		if strings.Join(got, ", ") != c[1] {
			t.Errorf("%s\nneeds %q, want %s", c[0], got, c[1])
		}
	}
}
