package check

// A wrong path into the input, or into a function's result, is never certain to fail, because
// that value could have any member. It can still show as two parts of a definition that disagree:
// a result that nothing reads (unread.go), a member that a result has replaced (replaced.go),
// or two spellings of one name (spelling.go). This file gathers what those warnings compare.

import (
	"iter"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/suite/dataflow"
)

// lookup is one step of a path in one run: the member that it asks an object for.
type lookup struct {
	dataflow.Reading
	run *run
	// depth is the index of the step in the path.
	depth          int
	holder, member *dataflow.Value
}

func (l lookup) name() string { return l.Read.Steps[l.depth].Name }

func (l lookup) visit() *dataflow.Visit { return l.Scope.Visit }

// isAssumed reports whether the member is there only if whoever gave the object included it.
// No state put it there, and no service's model lists it.
func (l lookup) isAssumed() bool {
	return isGivenWith(l.holder, l.member) && (l.holder.Shape == nil || l.holder.Shape.Members == nil)
}

// isGivenWith reports whether a member comes from outside the definition, as part of the object that holds it.
func isGivenWith(holder, member *dataflow.Value) bool {
	return holder.Origin == dataflow.External && member.IsOpen() && member.By == holder.By
}

// storedMembers yields the members that states have put into the object.
func (l lookup) storedMembers(yield func(name string, member *dataflow.Value) bool) {
	for name, member := range l.holder.OwnMembers {
		if !isGivenWith(l.holder, member) && !yield(name, member) {
			return
		}
	}
}

// pathSource is a path with the state whose value it found, or nil for the execution's input.
type pathSource struct {
	read *dataflow.Term
	from *asl.State
}

func stateOf(v *dataflow.Visit) *asl.State {
	if v == nil {
		return nil
	}
	return v.State
}

// noteLookups keeps the steps of a path, once for each state that it finds a value of.
func (s *search) noteLookups(r *run, reading dataflow.Reading) {
	key := pathSource{reading.Read, stateOf(reading.By)}
	if s.lookedUp[key] {
		return
	}
	s.lookedUp[key] = true
	prefix := *reading.Read
	for depth, step := range reading.Read.Steps {
		prefix.Steps = reading.Read.Steps[:depth]
		if step.Kind == dataflow.Member {
			holder := reading.Scope.Follow(&prefix).Value
			s.lookups = append(s.lookups, lookup{reading, r, depth, holder, holder.Child(step)})
		}
	}
}

// warnOfDoubtfulLookups gives each field at most one warning, and starts with those that say the most.
func (s *search) warnOfDoubtfulLookups() {
	warned := map[*asl.Node]bool{}
	warn := func(l lookup, code, message, explanation string) {
		if field := l.Read.Field; !warned[field] && !s.hasErrorAt(field) {
			warned[field] = true
			s.warn(l.run, l.visit(), field, code, message, explanation)
		}
	}
	s.findUnreadResults(warn)
	s.findReplacedInputs(warn)
	s.findSimilarNames(warn)
}

// warnAt is how a warning about a lookup is given.
type warnAt func(l lookup, code, message, explanation string)

// earlierVisits yields the visits on the way to v, latest first. It stops after so many that a long loop stays cheap.
func earlierVisits(v *dataflow.Visit) iter.Seq[*dataflow.Visit] {
	const most = 50
	return func(yield func(*dataflow.Visit) bool) {
		for earlier, count := v.Previous, 0; earlier != nil && count < most && yield(earlier); count++ {
			earlier = earlier.Previous
		}
	}
}
