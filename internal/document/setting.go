package document

// This file reads the kinds of setting that fixtures and lockstep.yaml have in common.

import (
	"fmt"
	"time"

	"github.com/lockstep-sfn/lockstep/internal/value"
)

// NonEmptyText is Text for a string that must not be empty.
func (n Node) NonEmptyText() string {
	if text, ok := value.AsString(n.Value); ok && text == "" {
		n.Refuse(n.name()+" is empty", "")
	}
	return n.Text()
}

// Duration returns a length of time, written as a number of seconds or as text such as "1m30s".
func (n Node) Duration() time.Duration {
	if !n.Exists() {
		return 0
	}
	text, _ := value.AsString(n.Value)
	if seconds, ok := value.AsFloat(n.Value); ok {
		text = fmt.Sprintf("%fs", seconds)
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		n.Refuse(n.name()+" must be a length of time", "write it as 20s, 1h30m or a number of seconds")
	}
	return d
}

// TextMap returns an object's members as text, so that 3 and "3" are the same
// setting. It is nil if there are none.
func (n Node) TextMap() (texts map[string]string) {
	for name, member := range n.Members() {
		if member.Value == (value.Null{}) {
			member.Refuse(fmt.Sprintf("%q has no value", name), "")
		}
		if texts == nil {
			texts = map[string]string{}
		}
		texts[name] = value.BareText(member.Value)
	}
	return texts
}

// OneOrMany returns the items of an array, or else the node itself, if it is there.
func (n Node) OneOrMany() []Node {
	if _, isArray := n.Value.(*value.Array); isArray || !n.Exists() {
		return n.Items()
	}
	return []Node{n}
}

// KeyPosition returns where the node's name is.
func (n Node) KeyPosition() Position { return n.document.LocateKey(n.Path) }

// HasVersion checks the "version" of a file of some kind. It reports false if the format
// is a newer one, whose keys the reader would only report as unknown.
func (n Node) HasVersion(kind string, newest int64) bool {
	version := n.Required("version")
	if written, _ := value.AsInt(version.Value); written > newest {
		version.Refuse(fmt.Sprintf("this %s has format version %d, and this Lockstep reads up to version %d", kind, written, newest), "upgrade Lockstep")
		return false
	}
	if version.Exists() && !value.Equal(version.Value, value.Int(newest)) {
		version.Refuse(fmt.Sprintf(`"version" must be the number %d`, newest), "")
	}
	return true
}
