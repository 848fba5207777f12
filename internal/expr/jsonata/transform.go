package jsonata

import (
	"github.com/lockstep-sfn/lockstep/internal/expr/jsonata/fault"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// A transform is |pattern|update,deletion|. Values cannot change, so it works on a
// copy in which no object is shared, notes a replacement for each object that the
// pattern finds, and then builds the result with the replacements.
type transform struct{ pattern, update, deletion node }

func (n *transform) eval(e *evaluator, _ value.Value, f *frame) value.Value {
	return e.derive(1, func(e *evaluator, args []value.Value) value.Value {
		subject := builtins()["clone"].signature.admit(e, "transform", args, nil)[0]
		if subject == nil {
			return nil
		}
		subject = e.rebuild(subject, nil)
		replacements := map[*value.Object]*value.Object{}
		for _, match := range itemsOf(e.eval(n.pattern, subject, f)) {
			original, isObject := match.(*value.Object)
			if earlier := replacements[original]; earlier != nil {
				match = earlier
			}
			edited := n.edit(e, match, f)
			if isObject {
				replacements[original] = edited.(*value.Object)
			}
		}
		return e.rebuild(subject, replacements)
	})
}

func (n *transform) edit(e *evaluator, match value.Value, f *frame) value.Value {
	object, isObject := match.(*value.Object)
	if update := e.eval(n.update, match, f); update != nil {
		if update.Kind() != value.KindObject {
			fault.Raise("T2011", "The insert/update clause of the transform expression must evaluate to an object: %s", e.show(update))
		}
		if isObject {
			object = e.merge(object, update)
			match = object
		}
	}
	deletion := e.eval(n.deletion, match, f)
	for _, item := range itemsOf(deletion) {
		name, ok := value.AsString(item)
		if !ok {
			fault.Raise("T2012", "The delete clause of the transform expression must evaluate to a string or array of strings: %s", e.show(deletion))
		}
		e.spend(1)
		if e.lookup(object, name) != nil {
			for _, kept := range object.Names() {
				e.spend(2 + len(kept)/bytesPerStep)
			}
			object = object.Without(name)
			match = object
		}
	}
	return match
}

// rebuild returns a deep copy of v, with the replacements made.
func (e *evaluator) rebuild(v value.Value, replacements map[*value.Object]*value.Object) value.Value {
	rebuildAll := func(values []value.Value) []value.Value {
		e.descend()
		defer e.ascend()
		rebuilt := make([]value.Value, len(values))
		for i, inner := range values {
			rebuilt[i] = e.rebuild(inner, replacements)
		}
		return rebuilt
	}
	if items, ok := arrayItems(v); ok {
		return e.array(rebuildAll(items))
	}
	object, ok := v.(*value.Object)
	if !ok {
		return v
	}
	if replacement := replacements[object]; replacement != nil {
		object = replacement
	}
	e.spend(allocationSteps)
	for _, name := range object.Names() {
		e.scan(name)
	}
	return e.object(value.NewShape(object.Names()...).New(rebuildAll(object.Values())...))
}
