package document

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/value"
	"go.yaml.in/yaml/v4"
	"go.yaml.in/yaml/v4/plugin/loaderlimits"
)

// maxYAMLSize bounds a YAML file, and also what its aliases stand for. Its
// nodes take some fifty times the memory of its text.
const maxYAMLSize = 8 << 20

// maxYAMLMarks bounds the characters that can start a node. It keeps a dense file from
// filling memory with nodes, since the loader has no such limit of its own.
const maxYAMLMarks = 300_000

func countYAMLMarks(text string) int {
	count := -strings.Count(text, "\r\n") // That is one line end, not two.
	for _, mark := range []string{"\n", "\r", "\u0085", "\u2028", "\u2029", ",", ": ", "[", "{", "- ", "-\t", "? "} {
		count += strings.Count(text, mark)
	}
	return count
}

func (d *Document) decodeYAML(yaml11 bool) error {
	if len(d.Text) > maxYAMLSize {
		return Unreadable(d.File, fmt.Errorf("it is larger than YAML's limit of %d MiB", maxYAMLSize>>20))
	}
	if countYAMLMarks(d.Text) > maxYAMLMarks {
		return Unreadable(d.File, fmt.Errorf("it has more than YAML's limit of %d lines, commas, colons, dashes and brackets", maxYAMLMarks))
	}
	loader, err := yaml.NewLoader(strings.NewReader(d.Text), yaml.WithPlugin(loaderlimits.New(loaderlimits.DepthValue(value.MaxDepth))))
	if err != nil {
		return err
	}
	for {
		var next yaml.Node
		if err := loader.Load(&next); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return d.yamlSyntaxError(err)
		}
		root := next.Content[0]
		if root.Tag == "!!null" && root.Value == "" { // nothing follows this "---"
			continue
		}
		if d.yaml != nil {
			return d.refuse(root, "the file holds a second YAML document, and only one can be read")
		}
		d.yaml = root
	}
	if d.yaml == nil {
		return d.empty()
	}
	reader := yamlReader{Document: d, yaml11: yaml11, anchored: map[*yaml.Node]*anchor{}}
	d.Value, err = reader.read(d.yaml, 0)
	if err != nil || yaml11 {
		return err
	}
	return d.Duplicates.Err()
}

func (d *Document) yamlSyntaxError(err error) error {
	problem := Problem{Position: Position{File: d.File}, Message: "invalid YAML: " + err.Error()}
	if load, ok := errors.AsType[*yaml.LoadError](err); ok {
		problem.Message = "invalid YAML: " + load.Message
		context := d.At(d.offsetOf(load.ContextMark.Line, load.ContextMark.Column))
		if load.ContextMsg != "" && load.ContextMark.Line != load.Mark.Line {
			problem.Message += fmt.Sprintf(" (%s, from line %d)", load.ContextMsg, context.Line)
		}
		offset := load.Mark.Index // An error in the encoding has no line.
		if load.Mark.Line > 0 {
			offset = d.offsetOf(load.Mark.Line, load.Mark.Column)
		}
		problem.Position = d.At(offset)
		if rest := d.Text[min(offset, len(d.Text)):]; strings.HasPrefix(rest, "\t") {
			problem.Suggestion = "YAML is indented with spaces, not tabs"
		} else if strings.HasPrefix(rest, "%") {
			problem.Suggestion = "in YAML, put quotes around {% ... %}"
		} else if strings.Contains(problem.Source+context.Source, "\u00a0") {
			problem.Suggestion = noBreakSpaceHint
		}
	}
	return Problems{problem}
}

func (d *Document) refuse(n *yaml.Node, message string) Problems {
	return Problems{{Position: d.At(d.offsetOf(n.Line, n.Column)), Message: message}}
}

// yamlReader turns the loader's nodes into values. An alias shares its anchor's value, but
// still counts towards the limits on size and depth as if it were written out.
type yamlReader struct {
	*Document
	yaml11   bool
	anchored map[*yaml.Node]*anchor
	expanded int // bytes that aliases have stood for
	deepest  int // the greatest depth reached inside the anchor that is being read
}

// anchor is a value that aliases share. It is nil while the anchor is being read.
type anchor struct {
	value  value.Value
	height int
}

func (r *yamlReader) read(n *yaml.Node, depth int) (value.Value, error) {
	target := unalias(n)
	if target.Anchor == "" {
		return r.tagged(n, depth)
	}
	a := r.anchored[target]
	if a == nil {
		a = &anchor{}
		r.anchored[target] = a
		outer := r.deepest
		r.deepest = depth
		var err error
		a.value, err = r.tagged(target, depth)
		a.height, r.deepest = r.deepest-depth, max(r.deepest, outer)
		return a.value, err
	}
	if a.value == nil {
		return nil, r.refuse(n, fmt.Sprintf("the anchor %q contains itself", target.Anchor))
	}
	r.expanded += a.value.Size()
	if r.expanded > maxYAMLSize {
		return nil, r.refuse(n, fmt.Sprintf("aliases expand to more than the limit of %d MiB", maxYAMLSize>>20))
	}
	return a.value, r.descend(n, depth+a.height)
}

func (r *yamlReader) descend(n *yaml.Node, depth int) error {
	r.deepest = max(r.deepest, depth)
	if depth > value.MaxDepth {
		return r.refuse(n, fmt.Sprintf("nesting is deeper than the limit of %d levels", value.MaxDepth))
	}
	return nil
}

// tagged reads a node, and turns a short tag such as !Ref into its long form.
func (r *yamlReader) tagged(n *yaml.Node, depth int) (value.Value, error) {
	name := longForm(n)
	if name == "" {
		return r.untagged(n, depth)
	}
	var argument value.Value = value.NewString(n.Value)
	if n.Kind != yaml.ScalarNode {
		var err error
		if argument, err = r.untagged(n, depth+1); err != nil {
			return nil, err
		}
	} else if resource, attribute, ok := strings.Cut(n.Value, "."); ok && name == "Fn::GetAtt" {
		argument = value.NewArray([]value.Value{value.NewString(resource), value.NewString(attribute)})
	}
	return value.NewShape(name).New(argument), nil
}

// longForm returns the CloudFormation function that a node's tag is short for, or "".
func longForm(n *yaml.Node) string {
	name, local := strings.CutPrefix(n.Tag, "!")
	if !local {
		return ""
	}
	switch name {
	case "Ref", "Condition":
		return name
	case "And", "Base64", "Cidr", "Contains", "EachMemberEquals", "EachMemberIn", "Equals", "FindInMap", "ForEach",
		"GetAZs", "GetAtt", "GetStackOutput", "If", "ImportValue", "Join", "Length", "Not", "Or", "RefAll", "Select",
		"Split", "Sub", "ToJsonString", "Transform", "ValueOf", "ValueOfAll":
		return "Fn::" + name
	}
	return ""
}

func (r *yamlReader) untagged(n *yaml.Node, depth int) (value.Value, error) {
	if n.Kind == yaml.ScalarNode {
		v, err := scalar(n, r.yaml11)
		if err != nil {
			return nil, r.refuse(n, err.Error())
		}
		return v, nil
	}
	if n.Tag != "!!seq" && n.Tag != "!!map" && longForm(n) == "" {
		return nil, r.refuse(n, unsupportedTag(n).Error())
	}
	if err := r.descend(n, depth+1); err != nil {
		return nil, err
	}
	if n.Kind == yaml.MappingNode {
		return r.mapping(n, depth+1)
	}
	items := make([]value.Value, len(n.Content))
	for i, item := range n.Content {
		var err error
		if items[i], err = r.read(item, depth+1); err != nil {
			return nil, err
		}
	}
	return value.NewArray(items), nil
}

func (r *yamlReader) mapping(n *yaml.Node, depth int) (value.Value, error) {
	var members value.Builder
	written := map[string]bool{} // unlike merged keys, which may be overridden
	for i := 0; i < len(n.Content); i += 2 {
		key, child := unalias(n.Content[i]), n.Content[i+1]
		if key.Kind != yaml.ScalarNode || longForm(key) != "" {
			return nil, r.refuse(key, "a key must be plain text; quote a value that starts with a brace")
		}
		if written[key.Value] {
			r.Duplicates = append(r.Duplicates, r.refuse(n.Content[i], fmt.Sprintf("duplicate key %q", key.Value))...)
			if len(r.Duplicates) == MaxProblems {
				return nil, r.Duplicates
			}
		}
		written[key.Value] = true
		if isMerge(key) {
			if err := r.merge(&members, child, depth-1); err != nil {
				return nil, err
			}
			continue
		}
		if key != n.Content[i] { // an alias, whose text counts towards the limit
			if _, err := r.read(n.Content[i], depth); err != nil {
				return nil, err
			}
		}
		v, err := r.read(child, depth)
		if err != nil {
			return nil, err
		}
		members.Set(key.Value, v)
	}
	return members.Object(), nil
}

func (r *yamlReader) merge(members *value.Builder, n *yaml.Node, depth int) error {
	for _, source := range mergeSources(n) {
		v, err := r.read(source, depth)
		if err != nil {
			return err
		}
		object, ok := v.(*value.Object)
		if !ok {
			return r.refuse(source, "only mappings can be merged with <<")
		}
		for name, member := range object.All() {
			if members.Get(name) == nil {
				members.Set(name, member)
			}
		}
	}
	return nil
}

func isMerge(key *yaml.Node) bool { return key.Tag == "!!merge" }

func mergeSources(n *yaml.Node) []*yaml.Node {
	if n.Kind == yaml.SequenceNode {
		return n.Content
	}
	return []*yaml.Node{n}
}

func unalias(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}
