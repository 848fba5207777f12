// Package local is the one place that loads a definition, binds its Tasks and runs it.
//
// Every command and the steptest package take the same three steps, and differ only
// in what they add to the options of lockstep.yaml, which FindConfig reads:
//
//	project, err := local.Open(ctx, options)      // what all machines share
//	defer project.Close()
//	machine, err := project.Load(path, choice)    // compiled once, and immutable
//	machine, err = machine.WithMocks(mocks...)    // what one test adds
//	result := machine.Run(ctx, local.Start{Input: input})
//
// A server asks a Machine for its Router instead of running it.
package local

import (
	"context"
	"sync"

	"github.com/lockstep-sfn/lockstep/internal/engine"
	"github.com/lockstep-sfn/lockstep/internal/source"
	"github.com/lockstep-sfn/lockstep/internal/task/mock"
)

// Options is what the machines of a Project share. The zero value is ready to use.
type Options struct {
	// Definitions are the paths in which a machine looks for those that it starts,
	// after its own deployment. A folder stands for every definition under it.
	Definitions []string
	// Preferred are those of the Definitions that come first, and are looked in even before a machine's own deployment.
	Preferred []string
	Functions FunctionOptions
	Services  ServiceOptions
	// Mocks answer the states of those names in whichever machines have them.
	Mocks []*mock.Mock
	// Fallback, if set, answers each Task that nothing else does.
	Fallback *mock.Mock

	// Warn, if set, is given the warnings about each machine once. It may be called from any goroutine.
	Warn func(error)
	// Hint words the advice for a Task that nothing answers. The function's name may be empty.
	Hint func(state, function string) string
	// Cache reads the definitions, and holds the values that all of them are filled with. It may be nil.
	Cache *source.Cache
}

// Project holds the loaded definitions and the running function processes.
// It is safe for concurrent use, and must be closed.
type Project struct {
	options   Options
	ctx       context.Context // of work that outlives a run, such as a build
	functions *functions
	storage   engine.Storage
	resources resources

	compiled  Memo[compiledKey, *compiled]
	described Memo[*source.Machine, Described]
	// searched is Options.DefinitionPaths, worked out once.
	searched func() ([]string, error)
}

// Open checks the options and returns a Project. It reads no definition yet.
func Open(ctx context.Context, options Options) (p *Project, err error) {
	if options.Cache == nil {
		options.Cache = new(source.Cache)
	}
	p = &Project{options: options, ctx: ctx}
	p.searched = sync.OnceValues(p.options.DefinitionPaths)
	if err := p.openResources(); err != nil {
		return nil, err
	}
	p.storage, err = openStorage(p.options.Services)
	if err == nil {
		p.functions, err = p.openFunctions()
	}
	if err != nil {
		p.resources.close()
		return nil, err
	}
	return p, nil
}

// Close stops every function process, and waits for the last of their output.
// Then it removes the resources of tests and ends moto. It may be called more than once.
func (p *Project) Close() {
	p.functions.close()
	p.resources.close()
}

func (p *Project) warn(warning error) {
	if p.options.Warn != nil {
		p.options.Warn(warning)
	}
}

// Memo works out the value for each key once. Its zero value is ready, and safe for concurrent use.
type Memo[K comparable, V any] struct{ entries sync.Map }

// Get returns what find returned the first time that it was called for the key.
func (m *Memo[K, V]) Get(key K, find func() (V, error)) (V, error) {
	entry, known := m.entries.Load(key)
	if !known {
		entry, _ = m.entries.LoadOrStore(key, sync.OnceValues(find))
	}
	return entry.(func() (V, error))()
}
