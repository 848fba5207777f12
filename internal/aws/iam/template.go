package iam

// This file turns a call's parameters into the ARNs of its resources.
//
// A template is the resource part of an ARN, such as table/{TableName}. A {Path} leads through
// the parameters with dots, and through each item of a list. A last step of * stands for an
// object's keys, and {Path=text} gives a default. The first path may hold a whole ARN, as most
// services allow, and that ARN then replaces the template up to there.

import (
	"slices"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/aws/arn"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// NameSuffix follows a placeholder's name to stand for the name within its ARN or URL, as in ${Queue.Name}.
const NameSuffix = ".Name"

// expand returns the ARNs that a template stands for.
func (c Call) expand(service, template string) []string {
	if template == "*" || template == Computed {
		return []string{template}
	}
	before, path, after := cutPath(template)
	if path == "" {
		return []string{local(service, template)}
	}
	endings := c.fill(after)
	var arns []string
	for _, name := range c.lookUp(path) {
		var start string
		switch {
		case before == "execution:":
			start = executionsOf(name)
		case service == "sqs":
			start = queueARN(name)
		case service == "s3":
			start = c.locate(service, before, strings.TrimPrefix(name, "s3://"))
		case before == "": // the parameter can only be an ARN
			start = name
			if !arn.HasPrefix(name) && !strings.Contains(name, "${") {
				start = Computed
			}
		default:
			start = c.locate(service, before, name)
		}
		for _, ending := range endings {
			if ending == "/" { // a bucket's template ends so
				ending = ""
			}
			arns = append(arns, start+ending)
		}
	}
	return arns
}

// fill returns each text that a template stands for.
func (c Call) fill(template string) (all []string) {
	before, path, after := cutPath(template)
	if path == "" {
		return []string{template}
	}
	for _, text := range c.lookUp(path) {
		for _, ending := range c.fill(after) {
			all = append(all, before+text+ending)
		}
	}
	return all
}

// fills reports whether the call has, or may have, the first parameter of a template.
func (c Call) fills(template string) bool {
	_, path, _ := cutPath(template)
	_, isObject := c.Parameters.(*value.Object)
	return !isObject || len(c.given(path)) > 0
}

// cutPath divides a template at its first {Path}. An unknown part such as Computed is not one.
func cutPath(template string) (before, path, after string) {
	start := strings.IndexByte(template, '{')
	if start < 0 || strings.HasSuffix(template[:start], "$") {
		return template, "", ""
	}
	path, after, _ = strings.Cut(template[start+1:], "}")
	return template[:start], path, after
}

func (c Call) lookUp(path string) []string {
	path, fallback, hasDefault := strings.Cut(path, "=")
	if !hasDefault {
		fallback = Computed
	}
	return c.texts(path, fallback)
}

// texts returns the strings at a path, with a fallback for each that is absent.
func (c Call) texts(path, fallback string) (texts []string) {
	walk(c.Parameters, strings.Split(path, "."), func(text string, found presence) {
		switch found {
		case absent:
			text = fallback
		case hidden:
			text = Computed
		}
		texts = append(texts, text)
	})
	return texts
}

// one returns the string at a path, or Computed if there is not exactly one.
func (c Call) one(path string) string {
	if texts := c.texts(path, Computed); len(texts) == 1 {
		return texts[0]
	}
	return Computed
}

// given returns the strings at a path that the call certainly has.
func (c Call) given(path string) (texts []string) {
	walk(c.Parameters, strings.Split(path, "."), func(text string, found presence) {
		if found == present {
			texts = append(texts, text)
		}
	})
	return texts
}

type presence uint8

const (
	present presence = iota
	absent
	hidden // within an object that is computed as a whole
)

func walk(v value.Value, path []string, visit func(string, presence)) {
	switch v := v.(type) {
	case *value.Array:
		for _, item := range v.Items() {
			walk(item, path, visit)
		}
	case *value.Object:
		switch {
		case len(path) == 0:
			visit(Computed, present)
		case path[0] == "*":
			for _, key := range v.Names() {
				visit(key, present)
			}
		default:
			walk(v.Get(path[0]), path[1:], visit)
		}
	case *value.String:
		if len(path) > 0 {
			visit("", hidden)
			return
		}
		visit(v.Text(), present)
	default:
		visit("", absent)
	}
}

// servicesThatTakeARNs lists the services whose parameters for a name also take an ARN.
var servicesThatTakeARNs = []string{"batch", "bedrock", "codebuild", "dynamodb", "ecs", "events", "lambda", "secretsmanager"}

// locate returns the ARN for a parameter that holds a name or an ARN.
func (c Call) locate(service, prefix, name string) string {
	placeholder, isPlaceholder := wholePlaceholder(name)
	function, isPartial := arn.CompleteFunction(name)
	switch {
	case arn.HasPrefix(name), isPlaceholder && strings.HasSuffix(strings.ToLower(placeholder), "arn"):
		return name
	case isPartial && service == "lambda":
		return function.String()
	case strings.HasPrefix(name, Computed) && slices.Contains(servicesThatTakeARNs, service): // it may be an ARN from anywhere
		return arn.New(service, Computed, Computed, prefix+name).String()
	case strings.HasPrefix(name, Computed) && service == "iam":
		return arn.New(service, "", Computed, prefix+name).String()
	case isPlaceholder && service == "iam":
		return name
	}
	return local(service, prefix+name)
}

// wholePlaceholder returns the name of the placeholder that is all of text.
func wholePlaceholder(text string) (string, bool) {
	name, opens := strings.CutPrefix(text, "${")
	name, closes := strings.CutSuffix(name, "}")
	return name, opens && closes && text != Computed && !strings.Contains(name, "}")
}

// queueARN returns the ARN of a queue, given its name or a URL such as https://sqs.REGION.amazonaws.com/ACCOUNT/NAME.
func queueARN(queue string) string {
	if placeholder, ok := wholePlaceholder(queue); ok {
		return local("sqs", "${"+placeholder+NameSuffix+"}")
	}
	if arn.HasPrefix(queue) {
		return queue
	}
	parts := strings.Split(queue, "/")
	if len(parts) != 5 {
		if strings.ContainsAny(queue, "/$") {
			return arn.New("sqs", Computed, Computed, Computed).String()
		}
		return local("sqs", queue)
	}
	region := arn.DefaultRegion
	if host, ok := strings.CutPrefix(parts[2], "sqs."); ok {
		region, _, _ = strings.Cut(host, ".amazonaws.")
		region, _, _ = strings.Cut(region, ".${")
	}
	return arn.New("sqs", region, parts[3], parts[4]).String()
}

// executionsOf returns the form of the ARNs of a state machine's executions.
func executionsOf(machine string) string {
	if parsed, ok := arn.Parse(machine); ok {
		_, name, _ := parsed.Split()
		return parsed.With("execution:" + name + ":" + Computed).String()
	}
	name := Computed
	if placeholder, ok := wholePlaceholder(machine); ok {
		name = "${" + placeholder + NameSuffix + "}"
	}
	return local("states", "execution:"+name+":"+Computed)
}
