// Package intrinsic compiles and evaluates the States Language's intrinsic
// functions, such as States.Format('{}', $.name), with AWS's results and error texts.
package intrinsic

import (
	"errors"
	"fmt"

	"github.com/lockstep-sfn/lockstep/internal/expr/jsonpath"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// maxArgumentBytes limits the JSON text of all the arguments in one evaluation.
// No function's time or result is out of proportion to its arguments, so it limits those too.
const maxArgumentBytes = 32 << 20

// Env is what a call can see of the execution.
type Env interface {
	jsonpath.Scope
	UUID() string
	// RandomInt returns a number in [start, end).
	RandomInt(start, end int64) int64
	// Quote returns v's text as AWS shows it in a cause.
	Quote(v value.Value) string
}

// Call is a compiled call. It is immutable and safe to share.
type Call struct {
	text      string
	root      *Node
	variables []string
	caveat    string
}

// Node is a literal, a path or a call, and has the fields of only one of them.
type Node struct {
	Literal  value.Value
	template *template // of a string literal

	Path *jsonpath.Path

	Name      string
	Arguments []*Node
	function  function
}

// Syntax returns the outermost call, which the caller must not change.
func (c *Call) Syntax() *Node { return c.root }

// Variables lists the variables that the call reads, each once.
func (c *Call) Variables() []string { return c.variables }

// Caveat is the first [jsonpath.Path.Caveat] of the call's paths.
func (c *Call) Caveat() string { return c.caveat }

// Evaluate runs the call. An error's text is the cause of States.Runtime, without the sentence that names the state.
func (c *Call) Evaluate(input value.Value, env Env) (value.Value, error) {
	e := evaluation{input: input, env: env}
	v, err := e.call(c.root)
	if err == nil {
		return v, nil
	}
	if _, inPath := errors.AsType[pathError](err); inPath {
		return nil, fmt.Errorf("The function '%s' had the following error: %w", c.text, err) //nolint:staticcheck // AWS's text
	}
	return nil, fmt.Errorf("There was an error while evaluating the intrinsic function: %s. %w", c.text, err) //nolint:staticcheck // AWS's text
}

// detail is the end of a cause, in AWS's words.
type detail string

func (d detail) Error() string { return string(d) }

// pathError is the failure of a path argument.
type pathError struct{ error }

type evaluation struct {
	input         value.Value
	env           Env
	searching     jsonpath.Budget
	argumentBytes int
}

func (e *evaluation) argument(n *Node) (v value.Value, err error) {
	switch {
	case n.Literal != nil:
		v = n.Literal
	case n.Path != nil:
		v, err = e.read(n.Path)
	default:
		v, err = e.call(n)
	}
	if err != nil {
		return nil, err
	}
	e.argumentBytes += v.Size()
	if e.argumentBytes > maxArgumentBytes {
		return nil, detail(fmt.Sprintf("The arguments exceed Lockstep's limit of %d MiB", maxArgumentBytes>>20))
	}
	return v, nil
}

func (e *evaluation) read(path *jsonpath.Path) (value.Value, error) {
	v, err := path.GetWithin(e.input, e.env, &e.searching)
	if err == nil {
		return v, nil
	}
	if errors.Is(err, jsonpath.ErrNotFound) {
		searched := e.input
		if path.ReadsContext() {
			searched = e.env.Context("")
		}
		err = detail(fmt.Sprintf("The JsonPath argument for the field '%s' could not be found in the input '%s'", path, e.env.Quote(searched)))
	}
	return nil, pathError{err}
}

func (e *evaluation) call(n *Node) (value.Value, error) {
	var scratch [4]value.Value // This stays on the stack as long as no function value is given a slice of it.
	values := scratch[:0]
	for _, argument := range n.Arguments {
		v, err := e.argument(argument)
		if err != nil {
			return nil, err
		}
		values = append(values, v)
	}
	var result value.Value
	var err error
	switch f := n.function; {
	case n.Name == nameJSONToString && len(values) != 1:
		err = detail("Invalid arguments in States.JsonToString: only a single argument is allowed.")
	case len(values) < f.least || len(values) > f.most:
		err = errArguments
	case n.Name == nameArray:
		result = value.NewArray(append([]value.Value(nil), values...))
	case n.Name == nameFormat:
		result, err = format(n.Arguments[0].template, values[0], values[1:])
	default:
		result, err = f.apply(arguments{scratch[0], scratch[1], scratch[2]}, e.env)
	}
	if err != nil && errors.Is(err, errArguments) {
		err = detail("Invalid arguments in " + n.Name)
	}
	return result, err
}
