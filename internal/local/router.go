package local

// This file builds the Routers. No other part of Lockstep does.

import (
	"cmp"

	"github.com/lockstep-sfn/lockstep/internal/task"
)

// Router returns what answers the machine's Tasks, which the caller must not change.
// It has no Host or Tokens: a run, or a server, adds its own to a copy.
func (m *Machine) Router() *task.Router { return m.router() }

func (m *Machine) newRouter() *task.Router {
	router := m.project.newRouter()
	router.Mocks, router.Fallback = merged(m.sharedMocks(), m.mocks), cmp.Or(m.fallback, router.Fallback)
	m.loaded.havePermissions.Do(func() { m.loaded.permissions = task.NewPermissions(m.Definition, m.Compiled) })
	router.Permissions = m.loaded.permissions
	m.bindFunctions(router)
	if hint := router.Hint; hint != nil && m.parent != nil {
		router.Hint = func(state, function string) string { return hint(m.Name()+"/"+state, function) }
	}
	return router
}

// Router returns what answers the Tasks of a machine that has no file, such as
// one that is created through the server's API. set fills the templates in which it finds functions.
func (p *Project) Router(set map[string]string) *task.Router {
	router := p.newRouter()
	router.Mocks = p.unqualifiedMocks()
	p.functions.bind(router, ".", set)
	return router
}

// newRouter returns the part of a Router that is the same for every machine.
func (p *Project) newRouter() *task.Router {
	return &task.Router{Fallback: p.options.Fallback, Hint: p.options.Hint, Endpoints: p.options.Services.Endpoints}
}
