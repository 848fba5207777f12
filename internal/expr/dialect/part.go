package dialect

import (
	"sync"

	"github.com/lockstep-sfn/lockstep/internal/expr/jsonata"
	"github.com/lockstep-sfn/lockstep/internal/expr/jsonata/syntax"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// Part is a part of an expression, for a tool that wants to know what it came to.
type Part struct{ compiled *jsonata.Expression }

// partOptions has a low limit, because a tool evaluates many parts and can do without a costly one.
var partOptions = sync.OnceValue(func() *jsonata.Options {
	limited := *options()
	limited.Steps = 20_000
	return &limited
})

// CompilePart compiles a node of an expression's tree.
func CompilePart(n *syntax.Node) (Part, error) {
	compiled, err := jsonata.Compile(n, partOptions())
	return Part{compiled}, err
}

// Evaluate is like [Expression.Evaluate]. The context is what a bare name is a member of, and
// env must also give the variables that the rest of the expression binds.
func (p Part) Evaluate(context value.Value, env Env) (value.Value, error) {
	return asResult(p.compiled.Evaluate(context, env, env.States(true)))
}
