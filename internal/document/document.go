// Package document reads users' JSON and YAML files, finds positions in them,
// and is the one way that a problem with them is shown.
package document

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/lockstep-sfn/lockstep/internal/value"
	"go.yaml.in/yaml/v4"
)

// maxJSONValues bounds a JSON file that is parsed whole. Each value, with its position
// once there is a problem to show, takes up to 300 bytes. YAML has lower limits.
const maxJSONValues = 1_000_000

// Path is the member names and decimal array indexes that lead to a value from the root.
type Path []string

// Join returns a new path that goes on from p.
func (p Path) Join(steps ...string) Path { return slices.Concat(p, steps) }

// Index returns a new path to element i of the array at p.
func (p Path) Index(i int) Path { return p.Join(strconv.Itoa(i)) }

// Document is a file and the value that it holds. It is safe for concurrent use.
// One made as a literal is taken to be JSON.
type Document struct {
	File, Text string
	Value      value.Value
	// Duplicates are the repeated keys that ParseCloudFormation let through.
	Duplicates Problems

	yaml *yaml.Node // nil for JSON

	mutex sync.Mutex // guards what follows, which is built when first needed
	root  *place
	marks []cursor
}

// Read reads and parses a file.
func Read(path string) (*Document, error) {
	text, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, text)
}

// Parse reads JSON or YAML 1.2, as IsJSON decides. It refuses duplicate keys.
// CloudFormation's short tags become their long forms. An error is Problems.
func Parse(file, text string) (*Document, error) { return parse(file, text, false) }

// ParseCloudFormation is Parse for a file that AWS will read, which takes YAML
// as version 1.1: yes, no, on and off are booleans, and 1_000 is a number.
// Of YAML keys that repeat the last wins, as in SAM; see Document.Duplicates.
func ParseCloudFormation(file, text string) (*Document, error) {
	return parse(file, text, true)
}

// IsJSON tells JSON from YAML by the file's extension or, failing that, by an opening bracket.
func IsJSON(file, text string) bool {
	switch strings.ToLower(filepath.Ext(file)) {
	case ".json":
		return true
	case ".yaml", ".yml":
		return false
	}
	text = strings.TrimSpace(text)
	return strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")
}

func parse(file, text string, yaml11 bool) (*Document, error) {
	if err := checkEncoding(file, text); err != nil {
		return nil, err
	}
	d := &Document{File: file, Text: text}
	var err error
	switch {
	case strings.TrimSpace(text) == "":
		err = d.empty()
	case IsJSON(file, text):
		if err := checkJSONSize(text); err != nil {
			return nil, Unreadable(file, err)
		}
		d.Value, err = DecodeJSON(text, d.At)
	default:
		err = d.decodeYAML(yaml11)
	}
	if err != nil {
		return nil, err
	}
	return d, nil
}

// checkJSONSize refuses text that has too many values before any memory is spent on them.
func checkJSONSize(text string) error {
	if len(text) < 2*maxJSONValues { // No value takes less than two bytes, with its comma.
		return nil
	}
	decoder := newTokenReader(text)
	for count := 0; count <= maxJSONValues; {
		container, index := decoder.StackIndex(decoder.StackDepth())
		token, err := decoder.ReadToken()
		if err != nil {
			return nil // The text has ended, or has a mistake that the parser will describe.
		}
		isName := container == '{' && index%2 == 0
		if !isName && token.Kind() != ']' { // A closing brace stands where a name would.
			count++
		}
	}
	return fmt.Errorf("it has more than the limit of %d values", maxJSONValues)
}

func (d *Document) empty() error {
	return Problems{{Position: Position{File: d.File}, Message: "the file is empty"}}
}

// DecodeJSON parses text that was put together from parts of files. The function
// at gives the position of a byte of text, for the Problems that it may return.
func DecodeJSON(text string, at func(offset int) Position) (value.Value, error) {
	v, err := value.ParseStrict(text)
	if syntax, ok := errors.AsType[*value.SyntaxError](err); ok {
		return nil, Problems{{
			Position:   at(syntax.Offset),
			Message:    "invalid JSON: " + syntax.Reason,
			Suggestion: jsonHint(text[syntax.Offset:]),
		}}
	}
	return v, err
}

const noBreakSpaceHint = "there is a no-break space (U+00A0) here or just above; type a plain one"

// jsonHint recognises the usual mistakes in JSON that is written by hand, from the text at the error.
func jsonHint(rest string) string {
	afterComma, comma := strings.CutPrefix(rest, ",")
	afterComma = strings.TrimSpace(afterComma)
	switch {
	case comma && (strings.HasPrefix(afterComma, "}") || strings.HasPrefix(afterComma, "]")):
		return "JSON allows no comma after the last item"
	case strings.HasPrefix(rest, "//"), strings.HasPrefix(rest, "/*"), strings.HasPrefix(rest, "#"):
		return "JSON has no comments"
	case strings.HasPrefix(rest, "'"), strings.HasPrefix(rest, "“"):
		return `JSON strings take straight double quotes (")`
	case strings.HasPrefix(rest, "\u00a0"):
		return noBreakSpaceHint
	}
	return ""
}
