package syntax

import (
	"slices"

	"github.com/lockstep-sfn/lockstep/internal/expr/jsonata/fault"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// A folder rewrites the parser's tree of operators into paths, in place.
type folder struct {
	nesting
	parents int
}

func (f *folder) whole(operators *Node) *Node {
	tree := f.fold(operators)
	if len(tree.seeking) > 0 {
		raiseNoParent()
	}
	return tree
}

func (f *folder) fold(n *Node) *Node {
	f.enter()
	defer f.leave()
	for i, operand := range n.Operands {
		n.Operands[i] = f.fold(operand)
	}
	n.keptAsAWhole = n.KeepArray
	switch n.Kind {
	case Name:
		return &Node{Kind: Path, Operands: []*Node{n}, KeepArray: n.KeepArray, keptAsAWhole: n.KeepArray}
	case Parent:
		f.seek(n)
		return n
	case Lambda, Transform:
		return n
	case Call, Partial:
		n.inherit(n.Operands[1:]...)
		return n
	case Negate:
		if negated := negateLiteral(n.Operands[0]); negated != nil {
			return negated
		}
	case Binary:
		if folded := foldOperator(n.Text, n.Operands[0], n.Operands[1]); folded != nil {
			if n.KeepArray {
				folded.KeepArray, folded.keptAsAWhole = true, true
			}
			return folded
		}
	}
	n.inherit(n.Operands...)
	return n
}

func negateLiteral(n *Node) *Node {
	switch number := n.Value.(type) {
	case value.Int:
		n.Value = -number
	case value.Float:
		n.Value = -number
	default:
		return nil
	}
	return n
}

// foldOperator returns nil for an operator that stays a Binary.
func foldOperator(operator string, left, right *Node) *Node {
	switch operator {
	case ".":
		return joinSteps(left, right)
	case "[":
		return addFilter(left, right)
	case "{":
		if left.Group != nil {
			fault.Raise("S0210", "Each step can only have one grouping expression")
		}
		left.Group = right
	case "^":
		left = asPath(left)
		left.Operands = append(left.Operands, right)
		resolveLastStep(left)
	case "@":
		addFocus(left, right.Text)
	case "#":
		return addIndex(left, right.Text)
	case "~>":
		apply := node(Apply, left, right)
		// As in the reference implementation, the [] of $a[] ~> $f() keeps $f's result too, but that of $a.b[] ~> $f() does not.
		apply.KeepArray = left.keptAsAWhole || right.keptAsAWhole
		apply.keptAsAWhole = apply.KeepArray
		apply.inherit(left, right)
		return apply
	default:
		return nil
	}
	return left
}

func asPath(n *Node) *Node {
	if n.Kind == Path {
		return n
	}
	for _, predicate := range n.Predicates {
		n.Stages = append(n.Stages, Stage{Filter: predicate})
	}
	n.Predicates = nil
	return &Node{Kind: Path, Operands: []*Node{n}, KeepArray: n.KeepArray, seeking: slices.Clip(n.seeking)}
}

func lastStep(n *Node) *Node {
	if n.Kind == Path {
		return n.Operands[len(n.Operands)-1]
	}
	return n
}

func joinSteps(left, right *Node) *Node {
	path, rest := asPath(left), asPath(right)
	// Two oddities of the reference implementation at the start of a path. A constructed
	// array binds no variable, and other predicates run before @ has bound its own.
	if first := path.Operands[0]; first.Kind == Array {
		first.Focus, first.Index, first.Binds = "", "", false
		first.Stages = slices.DeleteFunc(first.Stages, func(s Stage) bool { return s.Filter == nil })
	} else if first == left && first.Focus != "" {
		for _, stage := range first.Stages {
			first.Predicates = append(first.Predicates, stage.Filter)
		}
		first.Stages = nil
	}
	path.Operands = append(path.Operands, rest.Operands...)
	path.KeepArray = path.KeepArray || rest.KeepArray
	for _, step := range path.Operands {
		if step.Kind != Literal {
			continue
		}
		name, ok := value.AsString(step.Value)
		if !ok {
			fault.Raise("S0213", "The literal value %s cannot be used as a step within a path expression", value.Text(step.Value))
		}
		step.Kind, step.Text, step.Value = Name, name, nil
	}
	resolveLastStep(path)
	return path
}

func addFilter(n, filter *Node) *Node {
	step := lastStep(n)
	if step.Group != nil {
		fault.Raise("S0209", "A predicate cannot follow a grouping expression in a step")
	}
	if filter.seeking != nil {
		n = asPath(n)
		resolveInFilter(step, filter)
	}
	if n.Kind == Path {
		step.Stages = append(step.Stages, Stage{Filter: filter})
	} else {
		step.Predicates = append(step.Predicates, filter)
	}
	return n
}

func addFocus(n *Node, variable string) {
	step := lastStep(n)
	if len(step.Stages)+len(step.Predicates) > 0 {
		fault.Raise("S0215", "A context variable binding must precede any predicates on a step")
	}
	if step.Kind == Sort {
		fault.Raise("S0216", "A context variable binding must precede the 'order-by' clause on a step")
	}
	step.Focus, step.Binds = variable, true
}

func addIndex(n *Node, variable string) *Node {
	path := asPath(n)
	step := lastStep(path)
	if len(step.Stages) == 0 {
		step.Index = variable
	} else {
		step.Stages = append(step.Stages, Stage{Index: variable})
	}
	step.Binds = true
	return path
}
