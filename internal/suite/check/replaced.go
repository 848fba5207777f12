package check

// A Task with no ResultPath replaces its input with its result. If a later state then reads
// a member of that input, the machine works only if the function returns the member again.
// Many functions return their event, so this warns only if the function is not sent the member,
// or if a ResultPath stored it. A machine that keeps its data that way seldom relies on a function to.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/suite/dataflow"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

func (s *search) findReplacedInputs(warn warnAt) {
	readers, stored := map[place]lookup{}, map[string]lookup{}
	for _, l := range slices.Backward(s.lookups) {
		if l.Origin == dataflow.External && !l.OnlyTests {
			readers[placeOf(l.Value)] = l
		}
		if l.depth == 0 && l.member.By != l.holder.By && isFromResultPath(l.holder, l.member) {
			stored[l.Read.Path()] = l
		}
	}
	isWarned, sent := map[*asl.State]bool{}, map[*dataflow.Visit]func(name string) bool{}
	for _, l := range s.lookups {
		task := l.replacedBy()
		if task == nil || isWarned[task.State] {
			continue
		}
		before := dataflow.Scope{Visit: task, Here: task.Input}.Follow(l.Read).Value
		member := task.Input.Child(dataflow.Name(l.name()))
		wasMade := member.JSON != nil && before.JSON != nil && !isGivenWith(task.Input, member)
		reader, wasRead := readers[placeOf(before)]
		other, isStoredElsewhere := stored[l.Read.Path()]

		if sent[task] == nil {
			sent[task] = namesSentBy(task)
		}
		mayBeReturned := sent[task](l.name()) || slices.Contains(usualResults, folded(l.name()))

		var evidence string
		switch {
		case mayBeReturned && (!wasMade || !isFromResultPath(task.Input, member)):
			continue
		case wasMade:
			evidence = "Before it, " + before.Provenance(l.Read.Path(), s.line)
		case wasRead && before.Origin == dataflow.External && stateOf(before.By) != task.State && (before.By == nil || isNested(l.Read.Steps)):
			evidence = fmt.Sprintf("%q reads that member of the earlier value (line %d).", reader.visit().State.Name, s.line(reader.Read.Field))
		case isStoredElsewhere:
			evidence = fmt.Sprintf("Elsewhere it is what the ResultPath of %q stores (line %d).", other.member.By.State.Name, s.line(other.member.By.State.Syntax))
		default:
			continue
		}
		isWarned[task.State] = true
		advice := "add a ResultPath"
		if task.State.JSONata {
			advice = "keep it in the Output, or in a variable"
		}
		message := fmt.Sprintf("%q reads %s from the result of %q, which has replaced the input", l.visit().State.Name, l.Read.Path(), task.State.Name)
		warn(l, codeInputReplaced, message, fmt.Sprintf("%s Unless %q (line %d) returns it, %s.", evidence, task.State.Name, s.line(task.State.Syntax), advice))
	}
}

// replacedBy returns the Task whose result took the place of its input, if the lookup is the first step into that result.
func (l lookup) replacedBy() *dataflow.Visit {
	task := l.holder.By
	switch {
	case l.depth > 0 || l.OnlyTests || !l.isAssumed() || (l.Read.Root != dataflow.RootHere && l.Read.Root != dataflow.RootInput):
		return nil
	case task == nil || task.State.Kind != asl.KindTask || task.Exit == nil || task.Failure != nil || task.Exit.ResultPath != nil:
		return nil
	case task == l.visit() && l.Read.Field.Key() != "OutputPath": // ResultSelector and Assign are meant to read the result.
		return nil
	}
	return task
}

// isFromResultPath reports whether a ResultPath has put a member, or a part of it, into an object.
func isFromResultPath(holder, member *dataflow.Value) bool {
	if member.By == holder.By {
		return member.Origin == dataflow.External && !member.IsOpen()
	}
	return member.By != nil && member.By.Exit != nil && member.By.Exit.ResultPath != nil
}

// usualResults are the members that functions return whatever they are sent.
var usualResults = []string{"status", "statuscode"}

// namesSentBy returns a test of whether a Task's parameters hold a member of some name,
// however it is spelled, or the whole of an input that could have one.
func namesSentBy(task *dataflow.Visit) func(name string) bool {
	text := folded(strings.ReplaceAll(value.Text(task.Arguments.JSON), `\"`, `"`)) // The parameters may hold JSON as text.
	isWhole := false
	task.Arguments.Sources(sourceDepth, func(source *dataflow.Value) {
		isWhole = isWhole || (task.Input.Origin == dataflow.External && placeOf(source) == placeOf(task.Input))
	})
	return func(name string) bool {
		return isWhole || strings.Contains(text, folded(value.Text(value.NewString(name)))+":")
	}
}

// isNested reports whether a path names two members or more, besides the usual wrappers of a response.
// Two functions may well both return a status, but seldom the same nested member.
func isNested(steps dataflow.Steps) bool {
	isWrapper := func(step dataflow.Step) bool {
		return step.Kind != dataflow.Member || slices.Contains([]string{"Payload", "body"}, step.Name)
	}
	return len(slices.DeleteFunc(slices.Clone(steps), isWrapper)) > 1
}
