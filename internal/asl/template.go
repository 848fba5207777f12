package asl

import (
	"errors"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/expr/intrinsic"
	"github.com/lockstep-sfn/lockstep/internal/expr/java"
	"github.com/lockstep-sfn/lockstep/internal/expr/jsonpath"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// part is a piece of a template: a value fixed at compile time, or else an Expr.
type part struct {
	fixed value.Value
	expr  Expr
}

// template compiles a JSON value with expressions inside, in the state's
// language. If kinds are given, the whole must be of one of them.
func (c *compiler) template(n *Node, kinds ...value.Kind) Expr {
	if n == nil {
		return nil
	}
	if whole := c.expression(n, kinds...); whole != nil {
		return whole
	}
	if len(kinds) > 0 && n.value.Kind() != kinds[len(kinds)-1] {
		n.is(kinds[0])
	}
	p := c.part(n)
	if p.expr == nil {
		return constant(p.fixed)
	}
	return p.expr
}

func (c *compiler) part(n *Node) part {
	switch v := n.value.(type) {
	case *value.Object:
		return c.objectPart(n)
	case *value.Array:
		parts := make([]part, v.Len())
		for i, item := range n.items() {
			parts[i] = c.part(item)
		}
		return combine(parts, nil)
	case *value.String:
		if expr := c.expression(n); expr != nil {
			return part{expr: expr}
		}
		c.checkLiteral(n, v.Text())
	}
	return part{fixed: n.value}
}

// checkLiteral catches text that was meant to be evaluated.
func (c *compiler) checkLiteral(n *Node, text string) {
	switch {
	case c.state.JSONata:
		if strings.HasPrefix(text, "{%") || (strings.HasSuffix(text, "%}") && strings.HasPrefix(strings.TrimSpace(text), "{%")) {
			n.report("INVALID_JSONATA_EXPRESSION", "A JSONata expression must start with '{%%' and end with '%%}', with no spaces outside them.")
		}
	case !n.inArray && (strings.HasPrefix(text, "$.") || strings.HasPrefix(text, "$$.")):
		ending := ".$"
		if c.state.Kind == KindFail {
			ending = "Path"
		}
		n.warn("NO_DOLLAR", "The value of '%s' looks like a JSONPath, but is plain text unless the field's name ends in '%s'.", n.key, ending)
	}
}

// objectPart orders members as AWS does: plain ones as written, then those
// that end in .$ in the order of a Java HashMap.
func (c *compiler) objectPart(n *Node) part {
	var names, dynamicNames []string
	var parts, dynamicParts []part
	for _, member := range n.members() {
		name, dynamic := strings.CutSuffix(member.key, ".$")
		if !dynamic || c.state.JSONata {
			names, parts = append(names, member.key), append(parts, c.part(member))
			continue
		}
		if value.Field(n.value, name) != nil && !strings.HasSuffix(name, ".$") {
			member.refuseField("The fields '%s' and '%s' would have the same name", name, member.key)
		}
		dynamicNames, dynamicParts = append(dynamicNames, name), append(dynamicParts, part{expr: c.dynamicMember(member)})
	}
	for _, i := range java.HashMapOrder(dynamicNames) {
		names, parts = append(names, dynamicNames[i]), append(parts, dynamicParts[i])
	}
	return combine(parts, value.NewShape(names...))
}

// combine joins parts into an object, or an array if shape is nil. It is built now if they are all fixed.
func combine(parts []part, shape *value.Shape) part {
	expr := func(input value.Value, env Env) (value.Value, *Fault) {
		values := make([]value.Value, 0, 4) // on the stack
		for _, p := range parts {
			v := p.fixed
			if p.expr != nil {
				var fault *Fault
				if v, fault = p.expr(input, env); fault != nil {
					return nil, fault
				}
			}
			values = append(values, v)
		}
		if shape == nil {
			return value.NewArray(append([]value.Value(nil), values...)), nil
		}
		return shape.New(values...), nil
	}
	for _, p := range parts {
		if p.expr != nil {
			return part{expr: expr}
		}
	}
	fixed, _ := expr(nil, nil)
	return part{fixed: fixed}
}

func (c *compiler) dynamicMember(n *Node) Expr {
	expr, variables := c.pathOrCall(n)
	for _, name := range variables {
		c.scope.reads = append(c.scope.reads, variableUse{name, c.state, n})
	}
	return expr
}

// pathOrCall compiles a field that holds a JSONPath or an intrinsic call, and lists the variables it reads.
func (c *compiler) pathOrCall(n *Node) (expr Expr, variables []string) {
	text, isText := value.AsString(n.value)
	var err error
	switch {
	case !isText:
		n.refuse("The value for the field '%s' must be a STRING that contains a JSONPath but was %s", n.key,
			strings.ToUpper(n.value.Kind().String())).reportedAt(n.parent)
		return constant(value.Null{}), nil
	case strings.HasPrefix(text, "$"):
		var path *jsonpath.Path
		if path, err = jsonpath.Compile(text); err == nil {
			n.computed = path
			expr, variables = templatePath(path, n), path.Variables()
			n.warnOfPath(path.Caveat())
		}
	default:
		var call *intrinsic.Call
		if call, err = intrinsic.Compile(text); err == nil {
			n.computed = call
			expr, variables = templateCall(call, n), call.Variables()
			n.warnOfPath(call.Caveat())
		}
	}
	if err != nil {
		n.refuse("The value for the field '%s' must be a valid JSONPath or a valid intrinsic function call", n.key).
			reportedAt(n.parent).Suggestion = err.Error()
		return constant(value.Null{}), nil
	}
	c.noteReads(variables)
	return expr, variables
}

func templatePath(path *jsonpath.Path, n *Node) Expr {
	return func(input value.Value, env Env) (value.Value, *Fault) {
		v, err := path.GetInTemplate(input, env)
		if err == nil {
			return v, nil
		}
		if !errors.Is(err, jsonpath.ErrNotFound) {
			return nil, runtimeFault("Invalid path '%s' : %v", path, err).at(n, input)
		}
		searched := input
		if path.ReadsContext() {
			searched = env.Context("")
		}
		return nil, runtimeFault("The JSONPath '%s' specified for the field '%s' could not be found in the input '%s'", path, n.key, env.Quote(searched)).at(n, input)
	}
}

func templateCall(call *intrinsic.Call, n *Node) Expr {
	return func(input value.Value, env Env) (value.Value, *Fault) {
		v, err := call.Evaluate(input, env)
		if err != nil {
			return nil, runtimeFault("%v", err).at(n, input)
		}
		return v, nil
	}
}
