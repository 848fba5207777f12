package dataflow

// JSONata makes lists from lists: it filters, sorts and joins them, and maps each element. This
// file follows the first element of such a list back to where it came from. The search makes
// lists by repeating one element, so the first stands for them all.

import (
	"slices"

	"github.com/lockstep-sfn/lockstep/internal/value"
)

// KeepsElements reports whether a function returns some of the elements of its first argument.
func KeepsElements(op string) bool {
	return slices.Contains([]string{"$filter", "$single", "$sort", "$reverse", "$distinct"}, op)
}

// giveElement gives a list, or the lone value that JSONata returns for a list of one, the origin of its first element.
func (v *Value) giveElement(track func(item value.Value) *Value) {
	switch items := Items(v.JSON); {
	case len(items) > 0:
		if element := track(items[0]); element != nil {
			v.add(Index(0), element)
		}
	case v.JSON != nil && v.JSON.Kind() != value.KindArray:
		v.Same, v.isAlwaysSame = track(v.JSON), true
	}
}

// trackElement returns the origin of an item that is the first of the list which a term makes, or nil.
func (s Scope) trackElement(t *Term, item value.Value) *Value {
	switch {
	case t.Op == OpRead:
		return s.Follow(t).element(item)
	case t.Op == OpEach:
		return s.Track(t.Args[1], item)
	case t.Op == OpObject:
		return s.Track(t, item)
	case KeepsElements(t.Op) && len(t.Args) > 0:
		return s.trackElement(t.Args[0], item).ofThisRunIf(t.Args[0].Op != OpRead && t.Args[0].Op != OpEach)
	case t.Op == OpArray || t.Op == "$append":
		for _, arg := range t.Args {
			if element := s.trackElement(arg, item); element != nil {
				return element.ofThisRunIf(len(t.Args) > 1)
			}
		}
	}
	return nil
}

// element returns the origin of an item, if it is what the path found or is the first element of that.
func (m Match) element(item value.Value) *Value {
	if sameValue(m.JSON, item) {
		return m.ofThisRunIf(m.Mixed)
	}
	if first := m.Child(Index(0)); sameValue(first.JSON, item) {
		return first.ofThisRunIf(m.Mixed || m.isMixed())
	}
	return nil
}

// isMixed reports whether the elements of an array have separate origins, so that one does not stand for the others.
func (v *Value) isMixed() bool { return v.HasFixedForm() && len(Items(v.JSON)) > 1 }

// ofThisRunIf returns v or, if another run might have another value in its place, one that promises nothing of its form.
func (v *Value) ofThisRunIf(mayDiffer bool) *Value {
	if v == nil || !mayDiffer || v.IsOpen() {
		return v
	}
	return &Value{JSON: v.JSON, Origin: Computed, By: v.By, Same: v, Inputs: []*Value{v}, Varies: true, Volatile: v.Volatile}
}

// elementFor returns the element of an array in which a path should go on: the first
// that has the rest of it, or else one that might, or else the first.
func (v *Value) elementFor(rest Steps) *Value {
	best := v.Child(Index(0))
	if len(rest) == 0 || rest[0].Kind != Member {
		return best
	}
	mayGain := func(element *Value) bool { return !element.HasFixedForm() && !element.Child(rest[0]).Foreign }
	for i := range min(len(Items(v.JSON)), mostTrackedItems) {
		if v.IsOpen() { // Only its first element is grown.
			break
		}
		element := v.Child(Index(i))
		if element.Child(rest[0]).JSON != nil {
			return element
		}
		if v.HasFixedForm() && !mayGain(best) && mayGain(element) {
			best = element
		}
	}
	return best
}
