package jsonata

import "github.com/lockstep-sfn/lockstep/internal/value"

func fnKeys(e *evaluator, args []value.Value) value.Value {
	var keys []value.Value
	seen := map[string]bool{}
	_, several := arrayItems(args[0])
	e.leaves(args[0], func(leaf value.Value) {
		object, _ := leaf.(*value.Object)
		for _, name := range object.Names() {
			e.spend(1 + len(name)/bytesPerStep)
			if !seen[name] {
				keys = e.add(keys, e.text(name))
			}
			if several {
				seen[name] = true
			}
		}
	})
	return sequence(keys)
}

func fnLookup(e *evaluator, args []value.Value) value.Value {
	if args[1] == nil {
		return nil
	}
	return e.lookup(args[0], textOf(args[1]))
}

func fnSpread(e *evaluator, args []value.Value) value.Value {
	if kind := args[0].Kind(); kind != value.KindObject && kind != value.KindArray {
		return args[0]
	}
	var spread []value.Value
	e.leaves(args[0], func(leaf value.Value) {
		object, ok := leaf.(*value.Object)
		if !ok {
			spread = e.add(spread, leaf)
		}
		for name, member := range object.All() {
			var single value.Builder
			e.set(&single, name, member)
			spread = e.add(spread, e.object(single.Object()))
		}
	})
	if items, _ := arrayItems(args[0]); len(items) > 0 {
		return e.array(spread)
	}
	return sequence(spread)
}

func fnMerge(e *evaluator, args []value.Value) value.Value { return e.merge(itemsOf(args[0])...) }

func (e *evaluator) merge(objects ...value.Value) *value.Object {
	var merged value.Builder
	for _, object := range objects {
		for name, member := range object.(*value.Object).All() {
			e.set(&merged, name, member)
		}
	}
	return e.object(merged.Object())
}

func fnSift(e *evaluator, args []value.Value) value.Value {
	test, ok := args[1].(function)
	if !ok {
		panic(Mismatch("sift", 2))
	}
	var kept value.Builder
	for name, member := range args[0].(*value.Object).All() {
		if e.truth(e.offer(test, member, e.text(name), args[0])) {
			e.set(&kept, name, member)
		}
	}
	if object := kept.Object(); object.Len() > 0 {
		return e.object(object)
	}
	return nil
}

func fnEach(e *evaluator, args []value.Value) value.Value {
	var results []value.Value
	for name, member := range args[0].(*value.Object).All() {
		if result := e.offer(args[1].(function), member, e.text(name), args[0]); result != nil {
			results = append(results, result)
		}
	}
	return sequence(results)
}

func fnClone(e *evaluator, args []value.Value) value.Value { return e.rebuild(args[0], nil) }
