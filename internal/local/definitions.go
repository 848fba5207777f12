package local

// This file works with the project's own list of definitions.

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/document"
	"github.com/lockstep-sfn/lockstep/internal/source"
	"github.com/lockstep-sfn/lockstep/internal/task"
	"github.com/lockstep-sfn/lockstep/internal/task/mock"
)

// ErrNoDefinition says that no path was given, and that the project lists none.
var ErrNoDefinition = errors.New(`no definition is named, and no lockstep.yaml here or above lists any under "definitions"`)

// DefinitionPaths returns the Definitions, with each folder replaced by what it holds. An ASL file
// that a template in the same folder deploys is left out, or its machine would count twice.
func (o *Options) DefinitionPaths() (paths []string, err error) {
	for _, root := range o.Definitions {
		found, err := o.Cache.Search(root)
		if err != nil {
			return nil, err
		}
		deployed := map[string]bool{}
		for _, path := range found {
			if len(found) == 1 {
				break
			}
			definitions, _ := o.Cache.Find(path, source.Options{}) // An error is reported when the machine is used.
			for _, d := range definitions {
				if file := filepath.Clean(d.File); file != path {
					deployed[file] = true
				}
			}
		}
		for _, path := range found {
			if !deployed[path] && !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	return paths, nil
}

// deployments opens each of the project's definitions.
func (p *Project) deployments(set map[string]string) ([]*source.Deployment, error) {
	paths, err := p.searched()
	deployments := make([]*source.Deployment, len(paths))
	for i := 0; i < len(paths) && err == nil; i++ {
		deployments[i], err = p.options.Cache.Open(paths[i], set)
	}
	return deployments, err
}

// Locate returns the path and the choice with which to load one machine. A path is usually
// returned as it is. An empty one stands for all the project's definitions, and one that
// names no file may be the name of one of their machines.
func (o *Options) Locate(path string, choice source.Options) (string, source.Options, error) {
	return o.locate(path, choice, o.DefinitionPaths)
}

func (o *Options) locate(path string, choice source.Options, search func() ([]string, error)) (string, source.Options, error) {
	switch {
	case path == "" && len(o.Definitions) == 0:
		return "", choice, ErrNoDefinition
	case path != "" && (len(o.Definitions) == 0 || choice.Machine != "" || filepath.Ext(path) != "" || exists(path)):
		return path, choice, nil
	case path != "":
		choice.Machine = filepath.Base(path)
	}
	paths, err := search()
	if err != nil {
		return "", choice, err
	}
	var holders, chosen, all []string
	for _, candidate := range paths {
		deployment, err := o.Cache.Open(candidate, choice.Set)
		if err != nil {
			return "", choice, err
		}
		for _, m := range deployment.Machines {
			all = append(all, m.Label)
		}
		machines, _ := deployment.Select(choice.Machine) // It fails only if there are none.
		for _, m := range machines {
			holders, chosen = append(holders, candidate), append(chosen, fmt.Sprintf("%s (%s)", m.Label, candidate))
		}
	}
	switch {
	case len(holders) == 1:
		return holders[0], choice, nil
	case len(holders) > 1 && choice.Machine == "":
		return "", choice, document.Problem{
			Message:    fmt.Sprintf("the project has %d state machines: %s", len(all), strings.Join(all, ", ")),
			Suggestion: "name one of them", Cause: source.NeedsChoice{Example: all[0]},
		}
	case len(holders) > 1:
		return "", choice, fmt.Errorf("%q may mean %s: give the path too", choice.Machine, strings.Join(chosen, " or "))
	case len(all) == 0:
		return "", choice, fmt.Errorf("there is %w in %s", source.ErrNoMachine, strings.Join(paths, ", "))
	}
	message := fmt.Sprintf("the project has no state machine %q, only %s", choice.Machine, strings.Join(all, ", "))
	if path != "" {
		message = fmt.Sprintf("there is no file %s, and %s", path, message)
	}
	return "", choice, document.Problem{Message: message, Suggestion: document.DidYouMean(choice.Machine, all), Cause: source.ErrNoMachine}
}

// CheckNames refuses a mock or a function in the file that none of its definitions has, because a
// test would go on with whatever the misspelled name was meant to replace. It warns of an unused value.
// The project is one that was opened with the file's options.
func (c *Config) CheckNames(p *Project) error {
	if len(c.Definitions) == 0 || len(c.Mocks)+len(c.Cache.Set) == 0 && !c.document.Walk().Get("functions").Exists() {
		return nil
	}
	loaded, err := p.describeAll(nil, nil)
	if err != nil {
		return nil //nolint:nilerr // The names may be in the definition that failed, which is reported if it is used.
	}
	var problems []error
	for _, shared := range c.Mocks {
		if err := checkSharedName(shared, loaded); err != nil && len(problems) < document.MaxProblems {
			problems = append(problems, err)
		}
	}
	var callable task.Callable
	for _, each := range loaded {
		callable.Add(each.Compiled, each.Definition.Aliases)
	}
	for name, n := range c.document.Walk().Get("functions").Members() {
		if len(problems) == document.MaxProblems {
			break
		}
		isDeployed := func(each Described) bool { return each.Definition.Deployment.Function(name) != nil }
		if err := callable.Check(task.FunctionName(name), false); err != nil && !slices.ContainsFunc(loaded, isDeployed) {
			problem := document.AsProblems(err)[0]
			problem.Position, problem.Message = n.KeyPosition(), fmt.Sprintf("no machine of the project calls a function %q", name)
			problems = append(problems, problem)
		}
	}
	unused := slices.DeleteFunc(slices.Sorted(maps.Keys(c.Cache.Set)), func(name string) bool {
		return slices.ContainsFunc(loaded, func(each Described) bool { return each.Definition.Uses(name) })
	})
	for _, name := range unused[:min(len(unused), document.MaxProblems)] {
		p.warn(document.Problems{{
			Position: c.document.LocateKey(document.Path{"set", name}), Warning: true,
			Message: fmt.Sprintf("%q is set, but no definition uses it", name),
		}})
	}
	return errors.Join(problems...)
}

func checkSharedName(shared *mock.Mock, machines []Described) error {
	var names []string
	for _, c := range machines {
		for _, state := range task.TaskNames(c.Compiled) {
			names = append(names, state, c.Definition.Name+"/"+state)
		}
	}
	if slices.Contains(names, shared.Name) {
		return nil
	}
	return document.Problem{
		Position:   shared.Position(),
		Message:    fmt.Sprintf("the mock %q names no Task state of the project's definitions", shared.Name),
		Suggestion: document.DidYouMean(shared.Name, names),
	}
}

// Described is a machine whose states are known. It may still lack values, so it must not be run.
type Described struct {
	Definition *source.Definition
	Compiled   *asl.Machine
}

// Loaded returns every machine of the path that m was loaded from, and of the project's
// definitions, whether or not m starts it. The error is about those that are not valid.
func (m *Machine) Loaded() ([]Described, error) {
	deployment, err := m.project.options.Cache.Open(m.loaded.path, m.loaded.set)
	if err != nil {
		return nil, err
	}
	return m.project.describeAll(deployment, m.loaded.set)
}

// describeAll returns the machines of a deployment, which may be nil, and of the project's definitions.
func (p *Project) describeAll(own *source.Deployment, set map[string]string) (all []Described, err error) {
	neighbours, err := p.neighbours(own, set)
	problems := []error{err}
	for _, n := range neighbours {
		described, err := p.described.Get(n.Machine, func() (Described, error) { return p.describe(n, set) })
		if err != nil {
			problems = append(problems, err)
			continue
		}
		all = append(all, described)
	}
	return all, errors.Join(problems...)
}

func (p *Project) describe(n neighbour, set map[string]string) (Described, error) {
	if c, err := p.compile(n.path, n.Machine, set, false); err == nil {
		return Described{c.definition, c.machine}, nil
	}
	definition, err := n.Load(false)
	if err != nil {
		return Described{}, err
	}
	machine, problems := definition.Validate() // This takes placeholders, which another test may fill.
	return Described{definition, machine}, problems.Err()
}
