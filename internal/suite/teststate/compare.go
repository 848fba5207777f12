package teststate

// This file compares AWS's answer with what the state did locally. Both become
// one JSON object with the same members, so that one comparison covers them all.

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sfn/types"

	"github.com/lockstep-sfn/lockstep/internal/engine"
	"github.com/lockstep-sfn/lockstep/internal/history/diff"
	"github.com/lockstep-sfn/lockstep/internal/lazy"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

const (
	succeeded = types.TestExecutionStatusSucceeded
	failed    = types.TestExecutionStatusFailed
	retriable = types.TestExecutionStatusRetriable
	caught    = types.TestExecutionStatusCaughtError
)

// outcome is how an attempt ended locally.
type outcome struct {
	status types.TestExecutionStatus
	// These three are set if the state was left through an exit, which may be a catcher's.
	output   value.Value
	next     string
	assigned *value.Object
	raised   *engine.Failure
}

// results is what is compared. A nil or empty member is absent.
type results struct {
	status                       types.TestExecutionStatus
	next, errorName, cause       string
	output, variables, arguments value.Value
}

func (r results) value() value.Value {
	b := new(value.Builder).SetString("status", string(r.status))
	for _, member := range [][2]string{{"nextState", r.next}, {"error", r.errorName}, {"cause", r.cause}} {
		if member[1] != "" {
			b.SetString(member[0], member[1])
		}
	}
	return withoutStateNames(b.Set("output", r.output).Set("variables", r.variables).Set("arguments", r.arguments).Object())
}

func (c *testCase) localResults() *value.Object {
	r := results{status: c.want.status, next: c.want.next, output: c.want.output, arguments: c.arguments}
	if failure := c.want.raised; failure != nil {
		r.errorName, r.cause = aws.ToString(failure.Name), aws.ToString(failure.Cause)
	}
	if r.output != nil {
		r.variables = c.variables.Merge(cmp.Or(c.want.assigned, value.EmptyObject))
	}
	return r.value().(*value.Object)
}

// remoteResults leaves out what the local side has not. TestState shows the arguments of only some states.
func (c *testCase) remoteResults(out *sfn.TestStateOutput) (remote value.Value, hasArguments bool) {
	r := results{
		status: out.Status, next: aws.ToString(out.NextState), output: parse(out.Output),
		errorName: aws.ToString(out.Error), cause: aws.ToString(out.Cause),
	}
	data := cmp.Or(out.InspectionData, &types.InspectionData{})
	if c.want.output != nil {
		r.variables = parse(cmp.Or(data.Variables, new("{}")))
	}
	if c.arguments != nil && c.state.Map != nil {
		r.arguments = parse(data.AfterItemSelector)
	} else if c.arguments != nil {
		r.arguments = parse(cmp.Or(data.AfterArguments, data.AfterParameters))
	}
	return r.value(), r.arguments != nil
}

// parse returns text that is not JSON as a string, so that it shows up in the difference.
func parse(text *string) value.Value {
	if text == nil {
		return nil
	}
	v, err := value.Parse(*text)
	if err != nil {
		return value.NewString("not JSON: " + *text)
	}
	return v
}

// stateNaming matches the parts of a cause that name a state or an event. TestState gives every state the same name.
var stateNaming = lazy.Regexp(`An error occurred while executing the state '.*?' \(entered at the event id #\d+\)\. ?|(The state/task |' in state )'.*?' `)

// withoutStateNames removes those parts from every string, since a catcher passes a cause on as data.
func withoutStateNames(v value.Value) value.Value {
	text := value.Text(v)
	if !stateNaming().MatchString(text) {
		return v
	}
	switch v := v.(type) {
	case *value.Object:
		b := value.NewBuilder(v.Len())
		for name, member := range v.All() {
			b.Set(name, withoutStateNames(member))
		}
		return b.Object()
	case *value.Array:
		items := make([]value.Value, v.Len())
		for i, item := range v.Items() {
			items[i] = withoutStateNames(item)
		}
		return value.NewArray(items)
	}
	text, _ = value.AsString(v)
	return value.NewString(stateNaming().ReplaceAllString(text, "$1"))
}

// compare returns nil if AWS agrees, and otherwise the difference and a case that shows it.
func (c *testCase) compare(got answer) error {
	var difference string
	if got.refusal != nil {
		difference = fmt.Sprintf("  AWS refused it with %s: %s\n", got.refusal.ErrorCode(), got.refusal.ErrorMessage())
	} else {
		local := c.localResults()
		remote, hasArguments := c.remoteResults(got.output)
		if !hasArguments {
			local = local.Without("arguments")
		}
		changes := diff.Values(local, remote)
		if len(changes) == 0 {
			return nil
		}
		for i := range changes {
			changes[i].Path = strings.TrimPrefix(changes[i].Path, "$.")
		}
		difference = diff.FormatChanges(changes, "Lockstep", "AWS")
	}
	return fmt.Errorf("AWS's TestState disagrees about the state %q:\n%s"+
		"Please report the lines above to Lockstep with this case, once you have removed any private data.\n"+
		"Saved as case.json, it runs with: aws stepfunctions test-state --cli-input-json file://case.json\n%s",
		c.state.Name, difference, value.Text(c.encode()))
}
