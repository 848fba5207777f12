package api

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// outline writes a shape that the table made up in full, and a structure of the model by its name.
func outline(s *Shape) string {
	switch {
	case s.Enum != nil:
		return strings.Join(s.Enum, "/")
	case s.Element != nil:
		return s.Type.String() + " of " + outline(s.Element.Shape)
	case s.Type != Structure:
		return s.Type.String()
	case slices.Contains([]string{"Connection", "S3Location", "Transform", "RequestEncodingOptions"}, s.Name):
		return "{" + strings.TrimSpace(differences(structure(""), s)) + "}"
	}
	return s.Name
}

// differences lists the members that a shape lacks, adds or changes. A ! marks one that is required.
func differences(model, s *Shape) string {
	var text string
	for _, member := range model.Members {
		if s.Member(member.Key) == nil {
			text += " -" + member.Key
		}
	}
	for _, member := range s.Members {
		if before := model.Member(member.Key); before == nil || before.Required != member.Required || before.Shape != member.Shape {
			text += " " + member.Key + map[bool]string{true: "!"}[member.Required] + "=" + outline(member.Shape)
		}
	}
	return strings.NewReplacer(
		"SdkHttpMetadata!=SdkHttpMetadata SdkResponseMetadata!=SdkResponseMetadata", "metadata!",
		"SdkHttpMetadata=SdkHttpMetadata SdkResponseMetadata=SdkResponseMetadata", "metadata").Replace(text)
}

// syncModel returns the shape of the models that a .sync result is made from.
func syncModel(i *Integration) *Shape {
	name := i.Result(syncPattern).Name
	candidates := []*Shape{i.Operation.Output, i.Poll.Output}
	for _, member := range i.Poll.Output.Members {
		candidates = append(candidates, member.Shape)
		if member.Shape.Type == List {
			candidates = append(candidates, member.Shape.Element.Shape)
		}
	}
	return candidates[slices.IndexFunc(candidates, func(s *Shape) bool { return s.Name == name })]
}

func describeOptimised(i *Integration) string {
	text, operation := i.String(), &Operation{Input: structure(""), Output: structure("")}
	if i.Operation != nil {
		operation = i.Operation
		text += " calls " + operation.Service.Name + " " + operation.Name
	}
	if changed := differences(operation.Input, i.Parameters); changed != "" {
		text += "\n  takes" + changed
	}
	if result := i.Result(""); result.Type == Document {
		text += "\n  gives anything"
	} else if changed := differences(operation.Output, result); changed != " metadata!" {
		text += "\n  gives" + changed
	}
	if i.Poll == nil {
		return text
	}
	text += "\n  polls " + i.Poll.Name + map[bool]string{true: " probably"}[i.SyncResultIsInferred] + " for "
	if result := i.Result(syncPattern); result.Type != Document {
		return text + result.Name + differences(syncModel(i), result)
	}
	return text + "anything"
}

func TestHowEachOptimisedIntegrationDiffersFromItsOperation(t *testing.T) {
	var got []string
	for _, service := range optimisedServices() {
		first := Find(service.name, service.actions[0].name)
		raised := slices.Concat(first.otherErrors, first.errorFamilies)
		if first.Operation != nil {
			raised = slices.Insert(raised, 0, first.ErrorName(""))
		}
		got = append(got, "", strings.TrimSpace(service.name+" raises "+strings.Join(raised, " ")))
		if first.Raises(first.ErrorPrefix + ".UnheardOf") {
			got = append(got, "  and any name with its prefix")
		}
		for _, action := range service.actions {
			got = append(got, strings.Split(describeOptimised(Find(service.name, action.name)), "\n")...)
		}
	}
	text, err := os.ReadFile("testdata/optimised.txt")
	if err != nil {
		t.Fatal(err)
	}
	want := slices.DeleteFunc(strings.Split(strings.TrimSpace(string(text)), "\n"), func(line string) bool { return strings.HasPrefix(line, "#") })
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestTheMetadataOfAResponse(t *testing.T) {
	result := Find("sns", "publish").Result("")
	got := differences(structure(""), result.Member("SdkHttpMetadata").Shape) + differences(structure(""), result.Member("SdkResponseMetadata").Shape)
	if want := " AllHttpHeaders!=map of list of string HttpHeaders!=map of string HttpStatusCode!=integer RequestId!=string"; got != want {
		t.Errorf("got%s, want%s", got, want)
	}
}
