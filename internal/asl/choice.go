package asl

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/expr/jsonpath"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

func (c *compiler) compileChoice(o *object) {
	for _, n := range o.requiredByForm("Choices").someItems() {
		entry := n.object()
		if entry == nil {
			continue
		}
		rule := &Rule{}
		var label string
		rule.Condition, label = c.condition(entry)
		c.sideExit(&rule.Exit, entry)
		rule.Point = c.point(RulePoint, n, label)
		c.state.Rules = append(c.state.Rules, rule)
		entry.close()
	}
}

// condition compiles a rule's test, and describes it in a few words.
func (c *compiler) condition(o *object) (Expr, string) {
	o.comment()
	jsonata := o.jsonataField("Condition")
	var tests []*Node
	for _, name := range o.value.(*value.Object).Names() {
		if name == "And" || name == "Or" || name == "Not" || isOperator(name) {
			tests = append(tests, o.pathField(name))
		}
	}
	if c.state.JSONata {
		o.pathField("Variable")
		if jsonata == nil {
			o.missing("Condition")
			return nil, ""
		}
		source, _ := jsonata.jsonataSource()
		if source == "" {
			source = value.Text(jsonata.value)
		}
		return c.template(jsonata, value.KindBool), strings.TrimSpace(source)
	}
	if o.has("Variable") && slices.ContainsFunc([]string{"And", "Or", "Not"}, o.has) {
		o.refuse("The object must have only one of the following fields, [And, Or, Not, Variable, Condition]")
		o.field("Variable")
		return nil, ""
	}
	if len(tests) != 1 {
		o.field("Variable")
		o.asked = append(o.asked, operatorNames()...) // so that a misspelt one gets a suggestion
		message := "There should only be one of the following fields: [%s]"
		if len(tests) == 0 {
			message = "This object should have only one of the following fields: [%s]"
		}
		o.refuse(message, strings.Join(operatorNames(), ", ")).Plain =
			fmt.Sprintf("state %q: a Choice rule must have exactly one of And, Or, Not or a comparison operator", c.state.Name)
		return nil, ""
	}
	switch test := tests[0]; test.key {
	case "And", "Or":
		return c.junction(test)
	case "Not":
		inner, label := c.nestedCondition(test)
		return inner.then(func(v value.Value) (value.Value, *Fault) { return !v.(value.Bool), nil }), "not (" + label + ")"
	default:
		return c.dataTest(o.required("Variable"), test)
	}
}

func (c *compiler) nestedCondition(n *Node) (Expr, string) {
	o := n.object()
	if o == nil {
		return nil, ""
	}
	defer o.close()
	condition, label := c.condition(o)
	if c.state.RuleParts == nil {
		c.state.RuleParts = map[*Node]RulePart{}
	}
	c.state.RuleParts[n] = RulePart{condition, label}
	return condition, label
}

// junction compiles And or Or, which stop at the first operand that decides them.
func (c *compiler) junction(n *Node) (Expr, string) {
	var operands []Expr
	var labels []string
	for _, item := range n.someItems() {
		operand, label := c.nestedCondition(item)
		if value.Field(item.value, "And") != nil || value.Field(item.value, "Or") != nil {
			label = "(" + label + ")"
		}
		operands, labels = append(operands, operand), append(labels, label)
	}
	decisive := value.Bool(n.key == "Or")
	return func(input value.Value, env Env) (value.Value, *Fault) {
		for _, operand := range operands {
			if v, fault := operand(input, env); fault != nil || v == decisive {
				return v, fault
			}
		}
		return !decisive, nil
	}, strings.Join(labels, " "+strings.ToLower(n.key)+" ")
}

func (c *compiler) dataTest(variableNode, test *Node) (Expr, string) {
	variable := c.referencePath(variableNode)
	if slices.Contains(typeTests, test.key) {
		test.is(value.KindBool)
		return typeTest(variableNode, test.key, test.value == value.Bool(true)), describeTypeTest(variable, test)
	}
	op, _ := parseOperator(test.key)
	left, right, shown := choiceOperand(variableNode), constant(test.value), value.Text(test.value)
	switch {
	case op.byPath:
		c.referencePath(test)
		right, shown = choiceOperand(test), value.BareText(test.value)
	case op.timestamps:
		test.timestamp()
	default:
		test.is(op.kind)
	}
	label := op.symbol + " " + shown
	if variable != nil {
		label = variable.String() + " " + label
	}
	return func(input value.Value, env Env) (value.Value, *Fault) {
		a, fault := left(input, env)
		if fault != nil {
			return nil, fault
		}
		b, fault := right(input, env)
		if fault != nil {
			return nil, fault
		}
		return value.Bool(op.holds(a, b)), nil
	}, label
}

func nullInputFault(path *jsonpath.Path, input value.Value) *Fault {
	if _, null := input.(value.Null); null && path.ReadsInput() {
		return runtimeFault("Unable to apply Path transformation to null or empty input.")
	}
	return nil
}

// choiceOperand gives what the compiled path in n selects, which must be there.
func choiceOperand(n *Node) Expr {
	path := n.JSONPath()
	return func(input value.Value, env Env) (value.Value, *Fault) {
		if fault := nullInputFault(path, input); fault != nil {
			return nil, fault.at(n, input)
		}
		if v := path.Lookup(input, env); v != nil {
			return v, nil
		}
		return nil, runtimeFault("Invalid path '%s': The choice state's condition path references an invalid value.", path).at(n, input)
	}
}

func typeTest(n *Node, name string, want bool) Expr {
	path := n.JSONPath()
	if name == "IsPresent" {
		return func(input value.Value, env Env) (value.Value, *Fault) {
			return value.Bool((path.Lookup(input, env) != nil) == want), nullInputFault(path, input).at(n, input)
		}
	}
	return choiceOperand(n).then(func(v value.Value) (value.Value, *Fault) {
		return value.Bool(hasType(v, name) == want), nil
	})
}

func describeTypeTest(path *jsonpath.Path, test *Node) string {
	if path == nil {
		return ""
	}
	verb := " is "
	if test.value == value.Bool(false) {
		verb = " is not "
	}
	return path.String() + verb + strings.ToLower(strings.TrimPrefix(test.key, "Is"))
}
