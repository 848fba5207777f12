package server

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sfn/types"
)

// twoVersions makes a machine whose versions 1 and 2 return their numbers.
func (r *rig) twoVersions(name string) (machine, one, two *string) {
	in := machineNamed(name, returning("1"))
	in.Publish, in.VersionDescription = true, new("first")
	created := must(r.CreateStateMachine(r.ctx, in))
	updated := must(r.UpdateStateMachine(r.ctx, &sfn.UpdateStateMachineInput{StateMachineArn: created.StateMachineArn, Definition: new(returning("2")), Publish: true}))
	return created.StateMachineArn, created.StateMachineVersionArn, updated.StateMachineVersionArn
}

type routes = []types.RoutingConfigurationListItem

func to(version *string, weight int32) types.RoutingConfigurationListItem {
	return types.RoutingConfigurationListItem{StateMachineVersionArn: version, Weight: weight}
}

func (r *rig) createAlias(name string, routing routes) (*sfn.CreateStateMachineAliasOutput, error) {
	return r.CreateStateMachineAlias(r.ctx, &sfn.CreateStateMachineAliasInput{Name: &name, RoutingConfiguration: routing})
}

func TestAVersionKeepsItsRevisionAndItsNumberIsNeverReused(t *testing.T) {
	r := newRig(t, Options{})
	machine, one, two := r.twoVersions("m")
	r.equal([]string{*one, *two}, []string{*machine + ":1", *machine + ":2"})
	described := must(r.describeMachine(one))
	r.equal([]string{*described.StateMachineArn, *described.Definition, *described.Description}, []string{*one, returning("1"), "first"})

	end := r.await(r.start(one, "{}"))
	r.equal([]*string{end.Output, end.StateMachineArn, end.StateMachineVersionArn}, []*string{new("1"), machine, one})
	r.equal(strings.HasPrefix(*end.ExecutionArn, arnStart+"execution:m:"+*end.Name), true)

	publish := func(revision *string) (*sfn.PublishStateMachineVersionOutput, error) {
		return r.PublishStateMachineVersion(r.ctx, &sfn.PublishStateMachineVersionInput{StateMachineArn: machine, RevisionId: revision})
	}
	r.equal(must(publish(must(r.describeMachine(machine)).RevisionId)).StateMachineVersionArn, two)
	r.refused(errorOf(publish(new("INITIAL"))), "ConflictException", "revision INITIAL")
	for range 2 {
		must(r.DeleteStateMachineVersion(r.ctx, &sfn.DeleteStateMachineVersionInput{StateMachineVersionArn: two}))
	}
	r.refused(errorOf(r.StartExecution(r.ctx, &sfn.StartExecutionInput{StateMachineArn: two})), "StateMachineDoesNotExist", *two)
	r.equal(*must(publish(nil)).StateMachineVersionArn, *machine+":3")

	first := must(r.ListStateMachineVersions(r.ctx, &sfn.ListStateMachineVersionsInput{StateMachineArn: machine, MaxResults: 1}))
	rest := must(r.ListStateMachineVersions(r.ctx, &sfn.ListStateMachineVersionsInput{StateMachineArn: machine, NextToken: first.NextToken}))
	r.equal(each(append(first.StateMachineVersions, rest.StateMachineVersions...), func(v types.StateMachineVersionListItem) string { return *v.StateMachineVersionArn }),
		[]string{*machine + ":3", *one})
}

func TestAnAliasRoutesByWeight(t *testing.T) {
	r := newRig(t, Options{})
	machine, one, two := r.twoVersions("m")
	alias := must(r.createAlias("live", routes{to(one, 0), to(two, 100)})).StateMachineAliasArn
	outputs := func(n int) map[string]bool {
		seen := map[string]bool{}
		for range n {
			end := r.await(r.start(alias, "{}"))
			r.equal([]string{*end.StateMachineAliasArn, *end.StateMachineVersionArn}, []string{*alias, *machine + ":" + *end.Output})
			seen[*end.Output] = true
		}
		return seen
	}
	r.equal(outputs(10), map[string]bool{"2": true})
	even := routes{to(one, 50), to(two, 50)}
	must(r.UpdateStateMachineAlias(r.ctx, &sfn.UpdateStateMachineAliasInput{StateMachineAliasArn: alias, RoutingConfiguration: even, Description: new("even")}))
	r.equal(outputs(50), map[string]bool{"1": true, "2": true})
	described := must(r.DescribeStateMachineAlias(r.ctx, &sfn.DescribeStateMachineAliasInput{StateMachineAliasArn: alias}))
	r.equal([]any{*described.Name, *described.Description, described.RoutingConfiguration}, []any{"live", "even", even})

	r.await(r.start(machine, "{}"))
	count := func(arn *string) int { return len(r.executions(sfn.ListExecutionsInput{StateMachineArn: arn})) }
	r.equal([]int{count(machine), count(alias), count(one) + count(two)}, []int{61, 60, 60})
}

func TestAliasesAreCheckedListedAndHoldTheirVersions(t *testing.T) {
	r := newRig(t, Options{})
	machine, one, two := r.twoVersions("m")
	_, foreign, _ := r.twoVersions("other")
	for message, routing := range map[string]routes{
		"must equal 100":        {to(one, 60)},
		"distinct":              {to(one, 50), to(one, 50)},
		"same state machine":    {to(one, 50), to(foreign, 50)},
		"Received":              {to(machine, 100)},
		"or equal to 2":         {to(one, 50), to(two, 25), to(two, 25)},
		"value less than or eq": {to(one, 101)},
	} {
		r.refused(errorOf(r.createAlias("a", routing)), "ValidationException", message)
	}
	r.refused(errorOf(r.createAlias("12", routes{to(one, 100)})), "ValidationException", "regular expression")
	r.refused(errorOf(r.createAlias("a", routes{to(new(*machine+":9"), 100)})), "ResourceNotFound", ":9")

	a := must(r.createAlias("a", routes{to(one, 100)}))
	must(r.createAlias("b", routes{to(two, 100)}))
	r.equal(must(r.createAlias("a", routes{to(one, 100)})).CreationDate, a.CreationDate)
	r.refused(errorOf(r.createAlias("a", routes{to(two, 100)})), "ConflictException", "")
	update := &sfn.UpdateStateMachineAliasInput{StateMachineAliasArn: a.StateMachineAliasArn}
	r.refused(errorOf(r.UpdateStateMachineAlias(r.ctx, update)), "ValidationException", "must be specified")
	update.RoutingConfiguration = routes{to(foreign, 100)}
	r.refused(errorOf(r.UpdateStateMachineAlias(r.ctx, update)), "ValidationException", "own state machine")

	list := func(arn *string) []string {
		return each(must(r.ListStateMachineAliases(r.ctx, &sfn.ListStateMachineAliasesInput{StateMachineArn: arn})).StateMachineAliases,
			func(a types.StateMachineAliasListItem) string {
				return strings.TrimPrefix(*a.StateMachineAliasArn, *machine)
			})
	}
	r.equal([][]string{list(machine), list(one)}, [][]string{{":b", ":a"}, {":a"}})

	deleteOne := &sfn.DeleteStateMachineVersionInput{StateMachineVersionArn: one}
	r.refused(errorOf(r.DeleteStateMachineVersion(r.ctx, deleteOne)), "ConflictException", "[a]")
	must(r.DeleteStateMachineAlias(r.ctx, &sfn.DeleteStateMachineAliasInput{StateMachineAliasArn: a.StateMachineAliasArn}))
	must(r.DeleteStateMachineVersion(r.ctx, deleteOne))
	r.refused(errorOf(r.DescribeStateMachineAlias(r.ctx, &sfn.DescribeStateMachineAliasInput{StateMachineAliasArn: a.StateMachineAliasArn})), "ResourceNotFound", "")
	r.refused(errorOf(r.DeleteStateMachine(r.ctx, &sfn.DeleteStateMachineInput{StateMachineArn: two})), "ValidationException", "version or alias")
}

func TestAVersionWithNoWeightGetsNoExecution(t *testing.T) {
	m := &machine{versions: []*version{{arn: "never"}, {arn: "always"}}}
	for _, routes := range [][]route{{{"never", 0}, {"always", 100}}, {{"always", 100}, {"never", 0}}} {
		for range 5000 {
			if m.route(&alias{routes: routes}).arn != "always" {
				t.Fatalf("%v chose the version with no weight", routes)
			}
		}
	}
}
