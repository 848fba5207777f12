package task

// This file fails the calls that a machine's role certainly denies, as AWS would.

import (
	"cmp"
	"crypto/sha256"
	"strings"
	"sync"
	"weak"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/aws/api"
	"github.com/lockstep-sfn/lockstep/internal/aws/iam"
	"github.com/lockstep-sfn/lockstep/internal/aws/wire"
	"github.com/lockstep-sfn/lockstep/internal/engine"
	"github.com/lockstep-sfn/lockstep/internal/source"
	"github.com/lockstep-sfn/lockstep/internal/task/service"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// maxRemembered bounds the requests whose answers one machine remembers.
const maxRemembered = 4096

// Permissions enforces the role of one machine. It is safe for concurrent use.
//
// Most states need the same on every call, so each is judged once, at its first call.
// Only a state whose answer depends on what it computes is judged call by call.
type Permissions struct {
	machine *asl.Machine
	name    string
	role    func() *iam.Role
	trusted func() bool
	// neverDenied reports, for each state by its index, whether no call of it can be denied.
	neverDenied []func() bool

	mutex sync.Mutex
	// permitted holds requests that were not denied.
	permitted map[request]bool
}

type request struct{ role, action, resource, qualifier string }

// NewPermissions returns nil if no template gives the definition a role. It reads nothing until a call is made.
func NewPermissions(d *source.Definition, m *asl.Machine) *Permissions {
	if !d.InTemplate {
		return nil
	}
	p := &Permissions{machine: m, name: d.Name, role: weakly(d.Role), permitted: map[request]bool{}}
	p.trusted = sync.OnceValue(func() bool { return p.role().TrustsStepFunctions() })
	p.neverDenied = make([]func() bool, len(m.States))
	for _, state := range m.States {
		if state.Kind == asl.KindTask {
			p.neverDenied[state.Index] = sync.OnceValue(func() bool { return p.isNeverDenied(state) })
		}
	}
	return p
}

// weakly remembers a role only until the next garbage collection. A role leads to every
// other resource of its stage, which is too much to keep for each machine that has been tested.
func weakly(read func() *iam.Role) func() *iam.Role {
	var mutex sync.Mutex
	var last weak.Pointer[iam.Role]
	return func() *iam.Role {
		mutex.Lock()
		defer mutex.Unlock()
		role := last.Value()
		if role == nil {
			role = read()
			last = weak.Make(role)
		}
		return role
	}
}

func (p *Permissions) isNeverDenied(state *asl.State) bool {
	for _, need := range source.StateNeeds(state, p.name) {
		if need.Use != iam.ToCall {
			continue
		}
		if !p.trusted() || need.Credentials != "" || p.role().FirstDenial([]iam.Need{need.Need}) != nil {
			return false
		}
		if need.IsComputed() && p.role().Decide(need.Need).Answer != iam.Allowed {
			return false
		}
	}
	return true
}

// refusal returns the failure of a call that is certainly denied, or nil.
func (p *Permissions) refusal(call *engine.Call) *engine.Failure {
	if p == nil {
		return nil
	}
	// The server can give the machine another definition, whose states are not the ones judged here.
	state := call.State
	if state.Index < len(p.neverDenied) && p.machine.States[state.Index] == state && p.neverDenied[state.Index]() {
		return nil
	}
	role, needs := p.role(), source.TaskNeeds(state.Task, call.Input, p.name)
	if len(needs) > 0 && !p.trusted() {
		return engine.Fail(engine.ErrorTaskFailed, role.UntrustedCause())
	}
	var denial *iam.Denial
	if call.CredentialsRoleARN != "" {
		denial = p.firstDenial(role, []iam.Need{iam.AssumeRoleNeed(call.CredentialsRoleARN)})
		role = role.Assume(call.CredentialsRoleARN)
	}
	if denial == nil {
		denial = p.firstDenial(role, needs)
	}
	if denial == nil {
		return nil
	}
	if name, cause, ok := denial.OwnError(p.session()); ok {
		return engine.Fail(name, cause)
	}
	integration := cmp.Or(state.Task.API, api.Find("lambda", "invoke"))
	refused := p.response(denial, integration.Operation.Service, call.NewID())
	// AWS's names for the errors of a few integrations are not known, but the call still fails.
	return cmp.Or(service.Failure(&state.Task.Resource, refused), engine.Fail(engine.ErrorTaskFailed, refused.Message))
}

// firstDenial is Role.FirstDenial, but remembers what was not denied. A need with
// condition keys is judged each time, because the key of the map leaves them out.
func (p *Permissions) firstDenial(role *iam.Role, needs []iam.Need) *iam.Denial {
	for i, need := range needs {
		key := request{role.ARN, need.Action, need.Resource, need.Qualifier}
		p.mutex.Lock()
		known := p.permitted[key]
		p.mutex.Unlock()
		if (known && need.Context == nil) || need.Use != iam.ToCall {
			continue
		}
		if denial := role.FirstDenial(needs[i : i+1]); denial != nil {
			return denial
		}
		p.mutex.Lock()
		if len(p.permitted) < maxRemembered && need.Context == nil {
			p.permitted[key] = true
		}
		p.mutex.Unlock()
	}
	return nil
}

func (p *Permissions) response(denial *iam.Denial, from *api.Service, requestID string) *wire.Error {
	code, status := denial.Response(from)
	return &wire.Error{Code: code, Message: denial.Message(p.session()), Status: status, RequestID: requestID}
}

// session stands in for the 32 letters that name the role's session. It is the same in
// every run, so that a denial's cause is too.
func (p *Permissions) session() string {
	letters := sha256.Sum256([]byte(p.name))
	for i, b := range letters {
		letters[i] = 'a' + b%26
	}
	return string(letters[:])
}

// AuthorizeMap implements engine.MapAuthorizer.
func (r *Router) AuthorizeMap(state *asl.State, part engine.MapPart, arguments value.Value) *engine.Failure {
	p := r.Permissions
	if p == nil {
		return nil
	}
	from, needs, fail := "Sfn", iam.MapRunNeeds(p.name, state.Map.Label), engine.RuntimeFailure
	switch part {
	case engine.MapReader:
		from, needs = "S3", source.ReaderNeeds(state.Map.Reader, arguments)
		fail = func(cause string) *engine.Failure { return engine.Fail(engine.ErrorItemReader, cause) }
	case engine.MapWriter:
		from, needs = "S3", iam.WriterNeeds(arguments)
		fail = func(cause string) *engine.Failure { return engine.Fail(engine.ErrorResultWriter, cause) }
	case engine.MapChildren:
	}
	if !p.trusted() {
		return fail(p.role().UntrustedCause())
	}
	if denial := p.firstDenial(p.role(), needs); denial != nil {
		return fail(service.Cause(from, p.response(denial, api.FindService(strings.ToLower(from)), "")))
	}
	return nil
}
