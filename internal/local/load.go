package local

// This file turns paths into compiled machines, each of which is compiled only once.

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/document"
	"github.com/lockstep-sfn/lockstep/internal/source"
	"github.com/lockstep-sfn/lockstep/internal/task"
)

// compiled is a machine of a deployment, before anything is bound to it.
type compiled struct {
	path       string // as it was opened
	definition *source.Definition
	machine    *asl.Machine
	set        map[string]string // the values that filled it, besides the project's
	starts     startedMachines

	warned, warnedUnused sync.Once

	// Every test of the machine shares these, so each state's permissions are judged only once.
	permissions     *task.Permissions
	havePermissions sync.Once
}

type compiledKey struct {
	machine *source.Machine
	express bool
}

// Load returns the one machine at a path that the choice names. For an empty path, see Options.Locate.
func (p *Project) Load(path string, choice source.Options) (*Machine, error) {
	path, choice, err := p.options.locate(path, choice, p.searched)
	if err != nil {
		return nil, err
	}
	set := choice.Set
	deployment, err := p.options.Cache.Open(path, set)
	if err != nil {
		return nil, err
	}
	chosen, err := deployment.Machine(choice.Machine)
	if err != nil {
		return nil, err
	}
	c, err := p.compile(path, chosen, set, choice.Express)
	if err != nil {
		return nil, err
	}
	p.warnUnused(c)
	return p.newMachine(c)
}

// LoadAll returns every machine that the choice allows, at a path or under a
// folder. An empty root stands for the project's definitions.
func (p *Project) LoadAll(root string, choice source.Options) (machines []*Machine, err error) {
	var paths []string
	if root == "" {
		root = strings.Join(p.options.Definitions, ", ")
		paths, err = p.searched()
	} else {
		paths, err = p.options.Cache.Search(root)
	}
	if err != nil {
		return nil, err
	}
	set := choice.Set
	for _, path := range paths {
		deployment, err := p.options.Cache.Open(path, set)
		if err != nil {
			return nil, err
		}
		chosen, err := deployment.Select(choice.Machine)
		if err != nil && len(paths) == 1 { // Among several paths, most do not have the chosen machine.
			return nil, err
		}
		for _, each := range chosen {
			c, err := p.compile(path, each, set, choice.Express)
			if err != nil {
				return nil, err
			}
			m, err := p.newMachine(c)
			if err != nil {
				return nil, err
			}
			machines = append(machines, m)
		}
	}
	if len(machines) == 0 {
		return nil, fmt.Errorf("%s: there is no state machine to load", root)
	}
	return machines, nil
}

func (p *Project) compile(path string, m *source.Machine, set map[string]string, express bool) (*compiled, error) {
	return p.compiled.Get(compiledKey{m, express}, func() (*compiled, error) {
		definition, err := p.options.Cache.Load(path, source.Options{Machine: m.Label, Set: set, Express: express})
		if err != nil {
			return nil, err
		}
		machine, err := definition.Compile()
		if err != nil {
			return nil, err
		}
		return &compiled{path: path, definition: definition, machine: machine, set: set, starts: machinesStartedBy(machine)}, nil
	})
}

// warnAbout gives a machine's warnings, the first time that it is bound.
func (p *Project) warnAbout(c *compiled) {
	c.warned.Do(func() {
		warnings := slices.Concat(c.definition.Warnings, c.definition.CompilerWarnings(c.machine))
		warnings = slices.DeleteFunc(warnings, isUnusedValue)
		if len(warnings) > 0 {
			p.warn(warnings)
		}
	})
}

// warnUnused warns of the values that were given for a machine and that it does not use.
// The machines that it starts get the same values, and are not expected to use them.
func (p *Project) warnUnused(c *compiled) {
	c.warnedUnused.Do(func() {
		for _, warning := range c.definition.Warnings {
			if isUnusedValue(warning) {
				p.warn(document.Problems{warning})
			}
		}
	})
}

func isUnusedValue(warning document.Problem) bool { return errors.Is(warning, source.ErrUnused) }
