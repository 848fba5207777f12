package document

import (
	"fmt"
	"sort"
	"strings"
	"unicode/utf8"
)

const (
	window      = 160 // bytes of a long line that are shown
	markSpacing = 512 // bytes between remembered cursors, so that no look-up scans a whole file
	ellipsis    = "…"
)

// Position is a place in a file. Lines and columns count characters from 1; 0 means unknown.
type Position struct {
	File         string
	Line, Column int
	// Source is the line's text or, if that is long, a window around the column.
	Source string
	// Shift is how many columns Source's first character is from the start of the line.
	Shift int
}

// String returns file:line:column, or as much of it as is known.
func (p Position) String() string {
	if p.Line == 0 {
		return Printable(p.File)
	}
	return fmt.Sprintf("%s:%d:%d", Printable(p.File), p.Line, p.Column)
}

// cursor is a place in the text. The document keeps one every markSpacing bytes, to start searches from.
type cursor struct {
	offset, line, column int
	// The YAML loader also ends a line at U+0085, U+2028 and U+2029, which editors do not.
	yamlLine, yamlColumn int
}

func (c cursor) next(text string) cursor {
	r, size := utf8.DecodeRuneInString(text[c.offset:])
	switch {
	case r == '\n' || r == '\r' && !strings.HasPrefix(text[c.offset:], "\r\n"):
		return cursor{c.offset + size, c.line + 1, 1, c.yamlLine + 1, 1}
	case r == '\u0085' || r == '\u2028' || r == '\u2029':
		return cursor{c.offset + size, c.line, c.column + 1, c.yamlLine + 1, 1}
	}
	return cursor{c.offset + size, c.line, c.column + 1, c.yamlLine, c.yamlColumn + 1}
}

// seek returns the first cursor that has reached a goal, or the end of the text.
func (d *Document) seek(reached func(cursor) bool) cursor {
	if d.marks == nil {
		d.marks = []cursor{{0, 1, 1, 1, 1}}
		for c := d.marks[0]; c.offset < len(d.Text); c = c.next(d.Text) {
			if c.offset >= len(d.marks)*markSpacing {
				d.marks = append(d.marks, c)
			}
		}
	}
	c := d.marks[max(0, sort.Search(len(d.marks), func(i int) bool { return reached(d.marks[i]) })-1)]
	for c.offset < len(d.Text) && !reached(c) {
		c = c.next(d.Text)
	}
	return c
}

// offsetOf takes a line and column as the YAML loader counts them.
func (d *Document) offsetOf(line, column int) int {
	return d.seek(func(c cursor) bool { return c.yamlLine > line || c.yamlLine == line && c.yamlColumn >= column }).offset
}

// At returns the position of a byte of Text.
func (d *Document) At(offset int) Position {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	c := d.seek(func(c cursor) bool { return c.offset >= offset })

	before := d.Text[max(0, c.offset-window):c.offset]
	before = before[strings.LastIndexAny(before, "\r\n")+1:]
	after := d.Text[c.offset:min(len(d.Text), c.offset+window)]
	if end := strings.IndexAny(after, "\r\n"); end >= 0 {
		after = after[:end]
	}
	if len(before)+len(after) >= window {
		if cut := len(before) - window/2; cut > 0 {
			before = ellipsis + strings.ToValidUTF8(before[cut:], "")
		}
		if len(after) > window/2 {
			after = strings.ToValidUTF8(after[:window/2], "") + ellipsis
		}
	}
	return Position{d.File, c.line, c.column, before + after, c.column - 1 - utf8.RuneCountInString(before)}
}
