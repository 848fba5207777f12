package asl

import (
	"fmt"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/document"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// SchemaFailed is the code of most diagnostics.
const SchemaFailed = "SCHEMA_VALIDATION_FAILED"

// Finding the nearest name scans every candidate, so only the first problems get one.
const maxSuggestions = 100

// Diagnostic is one problem in a definition.
type Diagnostic struct {
	// Code, Message and Location are as AWS gives them. Location may be empty.
	Code, Message, Location string
	// Path leads to the value to show, or with AtKey to its name. It may be more exact than Location.
	Path  document.Path
	AtKey bool
	// Plain says the same as Message, and names the state.
	Plain      string
	Suggestion string
	Warning    bool
}

// report adds a diagnostic at n, and returns it for the caller to refine before the next is added.
func (n *Node) report(code, format string, args ...any) *Diagnostic {
	c := n.compiler
	if c.options.Placeholders && n.hasPlaceholder() {
		return &Diagnostic{}
	}
	message := fmt.Sprintf(format, args...)
	plain := message
	if c.state != nil {
		plain = fmt.Sprintf("state %q: %s", c.state.Name, message)
	}
	c.diagnostics = append(c.diagnostics, Diagnostic{
		Code: code, Message: message, Location: "/" + n.location(nil), Path: n.Path(), Plain: strings.TrimSpace(plain),
	})
	return &c.diagnostics[len(c.diagnostics)-1]
}

func (n *Node) refuse(format string, args ...any) *Diagnostic {
	return n.report(SchemaFailed, format, args...)
}

func (n *Node) warn(code, format string, args ...any) { n.report(code, format, args...).Warning = true }

// reportedAt moves AWS's location to an ancestor, and leaves ours at the exact place.
func (d *Diagnostic) reportedAt(ancestor *Node) *Diagnostic {
	d.Location = "/" + ancestor.location(nil)
	return d
}

// reportKey is report for a problem with a member's name, whatever its value.
func (n *Node) reportKey(code, format string, args ...any) *Diagnostic {
	d := n.asKey().report(code, format, args...)
	d.AtKey = true
	return d
}

// refuseField refuses a member for being there at all.
func (n *Node) refuseField(format string, args ...any) *Diagnostic {
	return n.reportKey(SchemaFailed, format, args...).reportedAt(n.parent)
}

// asKey returns the node without its value, so that no placeholder excuses it.
func (n *Node) asKey() *Node {
	key := *n
	key.value = nil
	return &key
}

func (n *Node) hasPlaceholder() bool {
	text, _ := value.AsString(n.value)
	_, rest, _ := strings.Cut(text, "${")
	return strings.Contains(rest, "}")
}

func (c *compiler) suggest(word string, candidates []string) string {
	if len(c.diagnostics) > maxSuggestions {
		return ""
	}
	return document.DidYouMean(word, candidates)
}
