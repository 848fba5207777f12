package asl

import (
	"slices"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/value"
)

func (c *compiler) compileState(n *Node) {
	s := c.state
	s.Point = c.point(StatePoint, n, "")
	o := n.object()
	if o == nil {
		c.scope.ends = true
		return
	}
	if !c.readKind(o) {
		// As on AWS, a state of no known type still leads to its Next, and ends the graph only if it has some Type.
		c.link(&s.Exit, o.field("Next"))
		c.scope.ends = c.scope.ends || (o.has("Type") && o.has("End"))
		return
	}
	s.JSONata = o.queryLanguage(c.jsonata)
	c.languageRefused = c.jsonata && !s.JSONata
	if c.languageRefused {
		o.field("QueryLanguage").refuse("'QueryLanguage' can not be 'JSONPath' if set to 'JSONata' for whole state machine").reportedAt(n)
	}
	o.comment()
	if s.Kind != KindFail {
		s.InputPath = c.filter(o.pathField("InputPath"))
	}
	switch s.Kind {
	case KindPass:
		c.compilePass(o)
	case KindWait:
		c.compileWait(o)
	case KindChoice:
		c.compileChoice(o)
	case KindFail:
		s.Error, s.Cause = c.failText(o, "Error"), c.failText(o, "Cause")
	case KindTask:
		c.compileTask(o)
	case KindParallel:
		c.compileParallel(o)
	case KindMap:
		c.compileMap(o)
	}
	c.compileEnding(o)
	o.close()
	slices.Sort(s.Variables)
	s.Variables = slices.Compact(s.Variables)
}

func (c *compiler) readKind(o *object) bool {
	n := o.field("Type")
	if n == nil {
		o.refuse("The field 'Type' is required")
	}
	name, ok := n.text()
	kind := slices.Index(kindNames, name)
	if ok && kind < 0 {
		n.asKey().refuse("The field 'Type' should have one of these values: [%s]", strings.Join(kindNames, ", ")).Suggestion = c.suggest(name, kindNames)
	}
	c.state.Kind = Kind(max(kind, 0))
	return kind >= 0
}

func (c *compiler) compilePass(o *object) {
	c.state.Arguments = c.template(o.pathField("Parameters"))
	result := o.pathField("Result")
	if result == nil || result.isNull() { // AWS takes a null Result as none.
		return
	}
	c.state.Result = result.value
	if slices.ContainsFunc(result.Children(), func(n *Node) bool { return strings.HasSuffix(n.key, ".$") }) {
		result.warn("PASS_RESULT_IS_STATIC", "The Result of a Pass state is not evaluated. Use Parameters for fields whose names end in '.$'.")
	}
}

func (c *compiler) compileParallel(o *object) {
	c.state.Arguments = c.template(o.eitherField("Parameters", "Arguments"))
	for _, n := range o.required("Branches").someItems() {
		if branch := n.object(); branch != nil && branch.hasGraph() {
			c.state.Branches = append(c.state.Branches, c.compileGraph(branch, c.scope))
		}
	}
}

// failText compiles a Fail state's Error or Cause.
func (c *compiler) failText(o *object, name string) Expr {
	o.atMostOne(name, name+"Path")
	literal, path := o.field(name), o.pathField(name+"Path")
	if path == nil {
		return c.template(literal, value.KindString)
	}
	expr, _ := c.pathOrCall(path)
	return expr.then(func(v value.Value) (value.Value, *Fault) {
		if v.Kind() != value.KindString {
			return nil, runtimeFault("The %sPath field must refer to a string, but its value is %s", name, value.Text(v))
		}
		return v, nil
	}).at(path)
}

// compileEnding compiles what follows a state's own work: its result, output, transition and error handling.
func (c *compiler) compileEnding(o *object) {
	s := c.state
	switch s.Kind {
	case KindFail:
		c.terminate(o)
		return
	case KindSucceed:
		c.terminate(o)
		s.Exit.Output = c.output(o)
		return
	case KindChoice:
		if n := o.field("Default"); n != nil {
			c.link(&s.Exit, n)
			s.Exit.Point = c.point(RulePoint, n, "Default")
		}
	default:
		c.nextOrEnd(o)
	}
	if s.Kind.Retries() || s.Kind == KindPass {
		c.resultPath(&s.Exit, o)
	}
	c.hasResult = s.Kind.Retries()
	s.Exit.Output, s.Exit.Assign = c.output(o), c.assign(o.field("Assign"))
	c.hasResult = false
	for _, rule := range s.Rules {
		if !s.JSONata { // OutputPath applies whichever rule matches
			rule.Output = s.Exit.Output
		}
	}
	if s.Kind.Retries() {
		s.ResultSelector = c.template(o.pathField("ResultSelector"))
		c.compileRetry(o.field("Retry"))
		c.compileCatch(o.field("Catch"))
	}
}

// terminate ends the graph at a Succeed or Fail state. A Next is refused with the
// other unknown fields, but AWS still counts its target as reachable.
func (c *compiler) terminate(o *object) {
	c.scope.ends = true
	c.link(&Exit{}, o.Field("Next"))
}

func (c *compiler) nextOrEnd(o *object) {
	next, end := o.field("Next"), o.field("End")
	c.link(&c.state.Exit, next)
	if end.is(value.KindBool) && end.value == value.Bool(false) {
		if next == nil {
			o.missing("Next")
		}
		return
	}
	o.exactlyOne("Next", "End")
	c.scope.ends = c.scope.ends || end != nil
}

func (c *compiler) output(o *object) Expr {
	n := o.eitherField("OutputPath", "Output")
	if c.state.JSONata {
		return c.template(n)
	}
	return c.filter(n)
}

func (c *compiler) resultPath(exit *Exit, o *object) {
	n := o.pathField("ResultPath")
	if n.isNull() {
		exit.DiscardResult = true
		return
	}
	path := c.referencePath(n)
	switch {
	case path == nil || path.IsRoot():
	case !path.ReadsInput():
		n.refuse("Value is not a Reference Path: Initial '$' must be followed by '.' or '['")
	default:
		exit.ResultPath = path
	}
}
