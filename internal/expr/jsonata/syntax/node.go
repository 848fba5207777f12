// Package syntax turns the text of a JSONata expression into a tree.
//
// A Pratt parser builds a tree of operators. A second pass folds the operators
// that make up a location path (. [] ^ @ # {}) into lists of steps, and ties
// each parent operator to the step whose input it stands for.
package syntax

import (
	"slices"

	"github.com/lockstep-sfn/lockstep/internal/value"
)

// Kind says what a Node is, and so which of its fields are set.
type Kind uint8

// The kinds of node.
const (
	Literal     Kind = iota // Value
	Regex                   // Text is the pattern; Flags
	Name                    // Text; always a step of a Path
	Variable                // Text: "" is the context, "$" the root
	Wildcard                // *
	Descendants             // **
	Parent                  // Text names the hidden variable that holds the parent
	Path                    // Operands are the steps
	Sort                    // Operands are the keys, with Descending; always a step of a Path
	Negate                  // one operand
	Binary                  // Text is the operator; two operands
	Range                   // two operands
	Condition               // two or three operands
	Block                   // Operands
	Bind                    // Text is the variable; one operand
	Array                   // Operands
	Object                  // Operands are keys and values in turn
	Lambda                  // Parameters; Text is the signature; the operand is the body
	Call                    // Operands are the function, then its arguments
	Partial                 // a Call with a Placeholder among its arguments
	Placeholder             // ?
	Apply                   // ~> with two operands
	Transform               // Operands are the pattern, the update and perhaps the deletion
)

// Node is an expression.
type Node struct {
	Kind       Kind
	Text       string
	Flags      string
	Value      value.Value
	Operands   []*Node
	Parameters []string
	Descending []bool

	Predicates []*Node // filters on the node's whole result
	Group      *Node   // an Object that groups the result, after the Predicates
	KeepArray  bool    // followed by [], so that a lone result stays in an array

	// The rest describes a step of a Path.
	Stages    []Stage
	Focus     string   // the variable after @
	Index     string   // the variable after #
	Ancestors []string // hidden variables that hold the step's input
	Binds     bool     // the step binds variables for later steps; a Path or Block hands its own outwards

	seeking      []*ancestor // parent operators inside, whose step lies further out
	keptAsAWhole bool        // the [] follows the node or the name that it starts with, and not a later step
}

// Stage is a filter on a step's results, or a variable that numbers them.
type Stage struct {
	Filter *Node
	Index  string
}

// Qualifiers returns the expressions that take their context from n's results.
func (n *Node) Qualifiers() []*Node {
	nodes := slices.Clone(n.Predicates)
	for _, stage := range n.Stages {
		if stage.Filter != nil {
			nodes = append(nodes, stage.Filter)
		}
	}
	if n.Group != nil {
		nodes = append(nodes, n.Group)
	}
	return nodes
}
