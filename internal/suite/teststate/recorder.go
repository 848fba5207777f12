package teststate

// This file watches a run. The engine's Observer says what each attempt at a state did.
// Each expression is also given an Env that notes what it reads, because TestState cannot
// be given a clock or random values, and takes a context object only for some states.

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/engine"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// Recorder gathers the visits of one run, those of nested executions and Map Runs included.
type Recorder struct {
	open   map[visitID]*attempt
	visits int
	// cases holds one of each set of equal visits, in the order in which they ended.
	cases []*testCase
	equal map[caseKey]*testCase
	// gaps lists what cannot be checked, and gapCounts says in how many visits.
	gaps      []string
	gapCounts map[string]int
}

type visitID struct {
	execution *engine.Execution
	entered   int32
}

func idOf(turn engine.Turn) visitID { return visitID{turn.Execution(), turn.EnteredID()} }

// attempt is one try at a state, which is as much as one TestState request covers.
type attempt struct {
	state *asl.State
	input value.Value
	// variables are those that the state reads. Leaving the others out makes more visits equal.
	variables *value.Object
	// context holds the members of the context object that were read, and is nil if none was.
	context *value.Object
	// unpredictable says that the clock or a random value decided the state's results,
	// and unpredictableArguments that it decided what a task or the branches were given.
	unpredictable, unpredictableArguments bool
	// waited says that a Wait state worked out its length.
	waited bool
	// retries counts how often each retrier was used before this attempt.
	retries []int32

	// arguments is what a Task was sent, or the inputs that an ItemSelector made.
	arguments value.Value
	// The task or the branches gave a result or a failure, unless a field faulted first.
	result       value.Value
	failure      *engine.Failure
	faultedFirst bool

	retrier         *int // the one that matched
	missedHeartbeat bool // a retrier or a catcher matched States.HeartbeatTimeout
	outcome
}

// Watch returns a Recorder, and sets the config's hooks so that the run reports to it.
func Watch(config *engine.Config) *Recorder {
	r := &Recorder{open: map[visitID]*attempt{}, equal: map[caseKey]*testCase{}, gapCounts: map[string]int{}}
	config.Observer, config.Substitute = engine.Observers(config.Observer, r.observe), r.substitute
	return r
}

func (r *Recorder) observe(o engine.Observation) {
	if o.Kind == engine.ChildEnded {
		return
	}
	id := idOf(o.Turn)
	a := r.open[id]
	if o.Kind == engine.Attempted {
		r.open[id] = newAttempt(o.Turn, a)
		return
	}
	if a == nil {
		return
	}
	a.note(o)
	switch o.Kind {
	case engine.Retried: // The attempt stays, so that the next one can count the retries.
		r.add(a)
	case engine.Uncaught, engine.Exited:
		r.add(a)
		delete(r.open, id)
	}
}

func newAttempt(turn engine.Turn, previous *attempt) *attempt {
	a := &attempt{state: turn.State, input: turn.Input(), retries: make([]int32, len(turn.State.Retriers))}
	var variables value.Builder
	for _, name := range a.state.Variables {
		variables.Set(name, turn.Env().Variable(name))
	}
	a.variables = variables.Object()
	if previous != nil && previous.retrier != nil {
		copy(a.retries, previous.retries)
		a.retries[*previous.retrier]++
	}
	return a
}

func (a *attempt) note(o engine.Observation) {
	answered := a.result != nil || a.failure != nil || a.faultedFirst
	switch o.Kind {
	case engine.Computed:
		if o.Stage == engine.AfterItemSelector || o.Stage == engine.AfterArguments && a.state.Kind == asl.KindTask {
			a.arguments = o.Value
		} else if o.Stage == engine.RawResult {
			a.result = o.Value
		}
	case engine.Answered:
		a.failure = o.Failure
	case engine.Faulted:
		a.faultedFirst = a.faultedFirst || !answered
	case engine.Retried, engine.RetriesExhausted, engine.Caught, engine.Uncaught:
		if !answered && len(a.state.Branches) > 0 {
			a.failure = o.Failure
		}
		a.noteFailure(o)
	case engine.Exited:
		a.status = cmp.Or(a.status, succeeded)
		a.output, a.next, a.assigned = o.Value, o.Exit.Target, o.Assigned
	}
}

func (a *attempt) noteFailure(o engine.Observation) {
	a.raised = o.Failure
	a.missedHeartbeat = a.missedHeartbeat || o.ErrorName == engine.ErrorHeartbeatTimeout
	switch o.Kind {
	case engine.Retried:
		a.status, a.retrier = retriable, new(o.Index)
	case engine.RetriesExhausted:
		a.retrier = new(o.Index)
	case engine.Caught:
		a.status = caught
	default:
		a.status = failed
	}
}

// add makes a case of an attempt that has ended, or lists why it cannot be one.
func (r *Recorder) add(a *attempt) {
	r.visits++
	c, reason := newCase(a)
	if reason != "" {
		r.addGap(fmt.Sprintf("%q, because %s", a.state.Name, reason))
		return
	}
	for _, part := range a.uncheckedParts() {
		r.addGap(fmt.Sprintf("%s of %q", part, a.state.Name))
	}
	key := c.identify()
	if r.equal[key] == nil {
		r.equal[key], r.cases = c, append(r.cases, c)
	}
	r.equal[key].count++
}

func (r *Recorder) addGap(gap string) {
	if r.gapCounts[gap] == 0 {
		r.gaps = append(r.gaps, gap)
	}
	r.gapCounts[gap]++
}

// finish lists the attempts that never ended, because another branch failed or the execution timed out.
func (r *Recorder) finish() {
	byName := func(a, b *attempt) int { return cmp.Compare(a.state.Name, b.state.Name) }
	for _, a := range slices.SortedFunc(maps.Values(r.open), byName) {
		if a.status != retriable {
			r.visits++
			r.addGap(fmt.Sprintf("%q, because it was aborted", a.state.Name))
		}
	}
	clear(r.open)
}

func (r *Recorder) substitute(field *asl.Expr) asl.Expr {
	if *field == nil {
		return nil
	}
	return func(input value.Value, env asl.Env) (value.Value, *asl.Fault) {
		a := r.open[idOf(engine.TurnOf(env))]
		reads := &notingEnv{Env: env}
		v, fault := (*field)(input, reads)
		if a != nil {
			a.noteReads(field, reads, fault != nil)
		}
		return v, fault
	}
}

func (a *attempt) noteReads(field *asl.Expr, reads *notingEnv, faulted bool) {
	s := a.state
	if !faulted && (field == &s.Seconds || field == &s.Timestamp) { // The request leaves these out.
		a.waited = true
		return
	}
	// The mock stands for all that follows from these fields, so the state's results do not depend on them.
	feedsMock := s.Kind.Retries() && field == &s.Arguments || s.Map != nil && field == &s.Map.ItemSelector
	if reads.unpredictable && feedsMock && !faulted {
		a.unpredictableArguments = true
	} else if reads.unpredictable {
		a.unpredictable = true
	}
	// State.Variables lacks a variable that has the name of a JSONata function, such as $sum.
	for _, name := range reads.variables {
		if a.variables.Get(name) == nil {
			a.variables = a.variables.With(name, reads.Env.Variable(name))
		}
	}
	if reads.whole != nil {
		a.context = reads.whole.Merge(a.context) // This keeps the members in their order.
	} else if reads.members != nil {
		a.context = cmp.Or(a.context, value.EmptyObject).Merge(reads.members)
	}
}

// notingEnv notes what one evaluation reads besides its input.
type notingEnv struct {
	asl.Env
	// whole is the context object if all of it was read. Neither it nor members has Map, which TestState works out itself.
	whole, members *value.Object
	variables      []string
	unpredictable  bool
}

func (e *notingEnv) Variable(name string) value.Value {
	v := e.Env.Variable(name)
	if v != nil && !slices.Contains(e.variables, name) {
		e.variables = append(e.variables, name)
	}
	return v
}

func (e *notingEnv) Context(member string) value.Value {
	v := e.Env.Context(member)
	if member == "" {
		e.whole = v.(*value.Object).Without("Map")
	} else if member != "Map" && v != nil {
		e.members = cmp.Or(e.members, value.EmptyObject).With(member, v)
	}
	return v
}

func (e *notingEnv) States(withContext bool) value.Value {
	if withContext {
		e.Context("")
	}
	return e.Env.States(withContext)
}

func (e *notingEnv) Now() time.Time {
	e.unpredictable = true
	return e.Env.Now()
}

func (e *notingEnv) UUID() string {
	e.unpredictable = true
	return e.Env.UUID()
}

func (e *notingEnv) RandomInt(start, end int64) int64 {
	e.unpredictable = true
	return e.Env.RandomInt(start, end)
}

func (e *notingEnv) RandomFloat() float64 {
	e.unpredictable = true
	return e.Env.RandomFloat()
}
