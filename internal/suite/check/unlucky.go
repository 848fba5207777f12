package check

// A service can answer with less than a machine reads, and still have succeeded. Most
// optional members are there in practice, so only the absences that are common are tried.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/aws/api"
	"github.com/lockstep-sfn/lockstep/internal/lazy"
	"github.com/lockstep-sfn/lockstep/internal/suite/dataflow"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// leftOutWhenEmpty lists, by service, the members that are absent when a call finds nothing.
var leftOutWhenEmpty = map[string][]string{
	"dynamodb": {"Item"},
	"s3":       {"Contents", "CommonPrefixes", "Versions", "DeleteMarkers", "Uploads"},
	"sqs":      {"Messages", "QueueUrls"},
}

// searching matches the operations whose lists may be empty.
var searching = lazy.Regexp(`^(List|Query|Scan|Search|Describe|Detect|Lookup|Filter|Get|BatchGet|Receive|Execute)`)

// unluckyResult is a member of a service's result that has been taken away or emptied.
type unluckyResult struct {
	edit
	// what completes "when the call ...".
	what string
}

// tryUnluckyResults adds a scenario for each member that a visit reads and a service may leave out.
func (s *search) tryUnluckyResults(r *run, v *dataflow.Visit) {
	for _, reading := range v.Readings() {
		unlucky := unluckyFor(reading)
		if unlucky == nil || s.reported[findingKey{reading.Read.Field, codePathMayNotMatch}] {
			continue
		}
		edits := []edit{unlucky.edit}
		// A Choice may test the count instead of the list.
		for _, member := range dataflow.ResultShape(unlucky.state).Members {
			if strings.HasSuffix(member.Key, "Count") && value.Field(r.outcome(unlucky.state, unlucky.call).value, member.Key) != nil {
				count := unlucky.edit
				count.steps, count.value = dataflow.Steps{dataflow.Name(member.Key)}, value.Int(0)
				edits = append(edits, count)
			}
		}
		sc := r.steered(edits...)
		sc.unlucky = unlucky
		s.add(sc)
	}
}

func unluckyFor(r dataflow.Reading) *unluckyResult {
	if r.Origin != dataflow.External || r.By == nil || r.InError || r.JSON == nil || len(r.Steps) == 0 || !r.Strict {
		return nil
	}
	integration := dataflow.Integration(r.By.State)
	if integration == nil || integration.Operation == nil || r.By.State.Task.Pattern != "" {
		return nil
	}
	operation, member := integration.Operation, dataflow.ResultShape(r.By.State).Member(r.Steps[0].Name)
	u := &unluckyResult{editOf(r.Value, nil), "finds nothing"}
	u.steps = r.Steps[:1]
	switch {
	case member == nil || !searching().MatchString(operation.Name):
		return nil
	case slices.Contains(leftOutWhenEmpty[operation.Service.Name], member.Key):
		return u
	case asksByID(r.By.Arguments.JSON):
		return nil
	case member.Shape.Type == api.List && !r.Several && slices.ContainsFunc(r.Read.Steps, isElement) && len(r.Steps) > 1 && len(r.Read.Steps) >= len(r.Steps)-1:
		u.value, u.what = value.NewArray(nil), "returns no "+member.Key
		return u
	}
	return nil
}

// asksByID reports whether a request names what it wants. A service then fails if it has no such thing.
func asksByID(parameters value.Value) bool {
	object, _ := parameters.(*value.Object)
	return slices.ContainsFunc(object.Names(), func(name string) bool { return strings.HasSuffix(name, "Ids") })
}

// missIn returns the reading of a visit that found nothing because of the unlucky result, or nil.
func (u *unluckyResult) missIn(v *dataflow.Visit) *dataflow.Reading {
	for _, r := range v.Readings() {
		if r.JSON != nil || !r.Strict || r.Origin != dataflow.External || r.By == nil || r.By.State != u.state || len(r.Steps) == 0 || r.Steps[0].Name != u.steps[0].Name {
			continue
		}
		// In a template, a last index that is past the end gives null instead of failing.
		givesNull := v.Fault == nil && v.Exit != nil && v.State.Rules == nil && len(r.Rest) == 1 && isElement(r.Rest[0])
		if givesNull || (v.Fault != nil && v.Fault.Field == r.Read.Field) {
			return &r
		}
	}
	return nil
}

func (u *unluckyResult) isReadBy(v *dataflow.Visit) bool { return u.missIn(v) != nil }

// warnOfUnluckyResult warns of the first path that the unlucky result of a run left without a match.
func (s *search) warnOfUnluckyResult(r *run) {
	for _, v := range r.visits {
		miss := r.unlucky.missIn(v)
		if miss == nil {
			continue
		}
		effect, caller := "is absent", r.unlucky.state
		if v.Fault == nil {
			effect = "is null"
		}
		message := fmt.Sprintf("%q reads %s, which %s when %q %s", v.State.Name, miss.Read.Path(), effect, caller.Name, r.unlucky.what)
		explanation := fmt.Sprintf("%s still succeeds then (line %d). Test for it first, with IsPresent in a Choice.", dataflow.Integration(caller), s.line(caller.Syntax))
		if v.State.JSONata {
			explanation = strings.Replace(explanation, "IsPresent in a Choice", "$exists", 1)
		}
		s.warn(r, v, miss.Read.Field, codePathMayNotMatch, message, explanation)
		return
	}
}
