package service

import (
	"strings"
	"testing"
	"time"

	"github.com/lockstep-sfn/lockstep/internal/aws/api"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// shapeAt follows a path through a shape as at follows it through a value.
func shapeAt(shape *api.Shape, path string) *api.Shape {
	for step := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' }) {
		if shape.Type == api.List {
			shape = shape.Element.Shape
		} else if member := shape.Member(step); member != nil {
			shape = member.Shape
		} else {
			return nil
		}
	}
	return shape
}

func TestEachJobAgreesWithItsModel(t *testing.T) {
	for name, row := range jobs {
		service, action, _ := strings.Cut(name, ":")
		i := api.Find(service, action)
		checkInput := func(operation *api.Operation, given fields) {
			for member, path := range given {
				isKnown := path == "AbortCause" || shapeAt(i.Parameters, path) != nil || shapeAt(i.Result(""), path) != nil
				if operation.Input.Member(member) == nil || !isKnown {
					t.Errorf("%s: %s cannot take %s from %s", name, operation.Name, member, path)
				}
			}
			for _, member := range operation.Input.Members {
				if member.Required && given[member.Key] == "" {
					t.Errorf("%s: %s needs %s", name, operation.Name, member.Key)
				}
			}
		}
		checkInput(i.Poll, row.poll)
		if row.cancelWith != "" {
			checkInput(i.Related(row.cancelWith), row.cancel)
		}
		status := shapeAt(i.Poll.Output, row.description+"."+row.status)
		if status == nil {
			t.Fatalf("%s: %s has no %s", name, i.Poll.Name, row.status)
		}
		for final := range strings.FieldsSeq(row.succeeded + " " + row.failed) {
			if status.Enum != nil && !strings.Contains(" "+strings.Join(status.Enum, " ")+" ", " "+final+" ") {
				t.Errorf("%s: %s is none of %s", name, final, status.Enum)
			}
		}
	}
}

func TestEachOptimisedParameterIsAMemberOfItsOperationOrIsHandled(t *testing.T) {
	for _, service := range api.Services() {
		if strings.HasPrefix(service, api.SDKPrefix) {
			continue
		}
		for _, action := range api.Actions(service) {
			i := api.Find(service, action)
			if i.Operation == nil {
				continue
			}
			for _, key := range i.Parameters.Keys() {
				member := i.Operation.Input.Member(key)
				if renamed := renamedParameters[i.String()][key]; renamed != "" {
					member = i.Operation.Input.Member(renamed)
				}
				refused := Request{Integration: i, Parameters: value.EmptyObject.With(key, value.EmptyObject)}.Unsupported() != ""
				lookedUp := key == "InstanceFleetName" || key == "InstanceGroupName"
				if member == nil && !refused && !lookedUp {
					t.Errorf("%s cannot send %s", i, key)
				}
			}
		}
	}
}

// A test cannot wait these out, so they are compared with their intended values.
func TestTimeLimits(t *testing.T) {
	if httpTimeout != time.Minute || cancelTimeout != 10*time.Second {
		t.Errorf("an HTTP Task has %s, and cancelling a job has %s", httpTimeout, cancelTimeout)
	}
}
