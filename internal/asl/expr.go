package asl

import (
	"fmt"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/aws/api"
	"github.com/lockstep-sfn/lockstep/internal/expr/dialect"
	"github.com/lockstep-sfn/lockstep/internal/expr/intrinsic"
	"github.com/lockstep-sfn/lockstep/internal/expr/jsonpath"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// The errors that evaluating a field can raise.
const (
	ErrorRuntime         = "States.Runtime"
	ErrorQueryEvaluation = "States.QueryEvaluationError"
	ErrorPathConflict    = "States.ReferencePathConflict"
)

// Expr is a compiled field. JSONPath reads input as $; JSONata reads $states from env.
type Expr func(input value.Value, env Env) (value.Value, *Fault)

// Env is what an expression can see of the execution.
type Env interface {
	intrinsic.Env
	dialect.Env
	// Quote returns v's text as AWS shows it in a cause.
	Quote(v value.Value) string
}

// Fault is a field's failure to evaluate.
type Fault struct {
	Name  string
	Cause string // without the sentence that names the state
	// OmitsState says that AWS does not put that sentence before this cause.
	OmitsState bool
	// Location is the JSONata field, relative to its state.
	Location string
	// Field is the innermost value of the definition that failed, and Input is what its $ was.
	Field *Node
	Input value.Value
	// Parameters is set if a Task's parameters were evaluated, and then refused. Refusal
	// says why, and is nil if they are not an object.
	Parameters value.Value
	Refusal    *api.Problem
}

// at records where a fault arose, unless a field further in has done so. It takes a nil fault.
func (f *Fault) at(field *Node, input value.Value) *Fault {
	if f != nil && f.Field == nil {
		f.Field, f.Input = field, input
	}
	return f
}

// at makes e's faults name the field.
func (e Expr) at(field *Node) Expr {
	return func(input value.Value, env Env) (value.Value, *Fault) {
		v, fault := e(input, env)
		return v, fault.at(field, input)
	}
}

func runtimeFault(format string, args ...any) *Fault {
	return &Fault{Name: ErrorRuntime, Cause: fmt.Sprintf(format, args...)}
}

func constant(v value.Value) Expr {
	return func(value.Value, Env) (value.Value, *Fault) { return v, nil }
}

// then checks or converts what e gives. A nil Expr stays nil.
func (e Expr) then(next func(value.Value) (value.Value, *Fault)) Expr {
	if e == nil {
		return nil
	}
	return func(input value.Value, env Env) (value.Value, *Fault) {
		v, fault := e(input, env)
		if fault != nil {
			return nil, fault
		}
		return next(v)
	}
}

// path compiles a field that holds a JSONPath.
func (c *compiler) path(n *Node) *jsonpath.Path {
	return c.compilePath(n, jsonpath.Compile, func(err error) {
		n.refuse("Value must be a valid JSONPath.").Suggestion = err.Error()
	})
}

// referencePath compiles a field that holds a path to a single node.
func (c *compiler) referencePath(n *Node) *jsonpath.Path {
	return c.compilePath(n, jsonpath.CompileReference, func(err error) { n.refuse("Value is not a Reference Path: %v", err) })
}

func (c *compiler) compilePath(n *Node, compile func(string) (*jsonpath.Path, error), refuse func(error)) *jsonpath.Path {
	text, ok := n.text()
	if !ok {
		return nil
	}
	path, err := compile(text)
	if err != nil {
		refuse(err)
		return nil
	}
	n.computed = path
	c.noteReads(path.Variables())
	n.warnOfPath(path.Caveat())
	return path
}

// warnOfPath warns of path syntax that AWS accepts at creation, but may not evaluate as we do.
func (n *Node) warnOfPath(caveat string) {
	if caveat != "" {
		n.warn("DOUBTFUL_PATH", "%s", caveat)
	}
}

// filter compiles InputPath or OutputPath.
func (c *compiler) filter(n *Node) Expr {
	if n.isNull() {
		return constant(value.EmptyObject)
	}
	if path := c.path(n); path != nil && !path.IsRoot() {
		return selection(n)
	}
	return nil
}

// selection gives what the compiled path in n selects.
func selection(n *Node) Expr {
	path := n.JSONPath()
	return func(input value.Value, env Env) (value.Value, *Fault) {
		v, err := path.Get(input, env)
		if err != nil {
			return nil, runtimeFault("Invalid path '%s' : %v", path, err).at(n, input)
		}
		return v, nil
	}
}

// jsonataSource returns what stands between {% and %}, if the state's language gives them a meaning.
func (n *Node) jsonataSource() (string, bool) {
	if n == nil || !n.compiler.state.JSONata {
		return "", false
	}
	text, _ := value.AsString(n.value)
	rest, opens := strings.CutPrefix(text, "{%")
	source, closes := strings.CutSuffix(rest, "%}")
	return source, opens && closes
}

// expression compiles n if it is a JSONata expression, and otherwise returns nil.
// The result must be of one of the kinds, if any are given.
func (c *compiler) expression(n *Node, kinds ...value.Kind) Expr {
	source, ok := n.jsonataSource()
	if !ok {
		return nil
	}
	n.computed = jsonataText(source)
	expression, err := dialect.Compile(source)
	if refusal, ok := err.(*dialect.Refusal); ok { //nolint:errorlint // Compile returns no other error, and does not wrap it
		n.report(refusal.Code, "%s", refusal.Message)
		return constant(value.Null{})
	}
	if !c.hasResult && expression.ReadsStates("result") {
		n.report("UNSUPPORTED_JSONATA_EXPRESSION", "Field '$states.result' does not exist.")
	}
	if !c.hasErrorOutput && expression.ReadsStates("errorOutput") {
		n.report("UNSUPPORTED_JSONATA_EXPRESSION", "Field '$states.errorOutput' does not exist.")
	}
	c.noteReads(expression.Variables())
	site := c.site(n)
	return func(input value.Value, env Env) (value.Value, *Fault) {
		v, err := expression.Evaluate(env)
		v, fault := site.check(v, err, kinds)
		return v, fault.at(n, input)
	}
}
