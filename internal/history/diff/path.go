package diff

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/lockstep-sfn/lockstep/internal/lazy"
)

// segment is a member's name or an array's index.
type segment struct {
	name  string
	index int
}

const notAnIndex = -1

func formatPath(path []segment) string {
	var b strings.Builder
	b.WriteByte('$')
	for _, s := range path {
		switch {
		case s.index != notAnIndex:
			fmt.Fprintf(&b, "[%d]", s.index)
		case s.name != "" && !strings.ContainsFunc(s.name, needsQuotes):
			b.WriteString("." + s.name)
		default:
			b.WriteString("['" + strings.ReplaceAll(strings.ReplaceAll(s.name, `\`, `\\`), `'`, `\'`) + "']")
		}
	}
	return b.String()
}

var indexSyntax = lazy.Regexp(`\[\d+\]`)

// WildcardPath is the change's Path with [*] for each index.
func (c Change) WildcardPath() string { return indexSyntax().ReplaceAllLiteralString(c.Path, "[*]") }

func needsQuotes(r rune) bool {
	return r != '_' && r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
}

// Pattern is a JSONPath that is matched against the path of a change, and not applied to a value.
// It may have names, indexes, * and .., which is enough to write any Change's Path.
type Pattern struct {
	text  string
	steps []patternStep
}

type patternStep struct {
	segment
	wildcard, anyDepth bool
}

var patternStepSyntax = lazy.Regexp(`(?s)^(?:(\.\.?)([^.\[\]]+)|(\.\.)?\[(\*|\d{1,9}|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")\])`)

// ParsePattern reads a path such as $.id, $.items[*].id, $['a b'] or $..id.
func ParsePattern(text string) (Pattern, error) {
	p := Pattern{text: text}
	rest, ok := strings.CutPrefix(text, "$")
	for ok && rest != "" {
		match := patternStepSyntax().FindStringSubmatch(rest)
		if match == nil {
			break
		}
		rest = rest[len(match[0]):]
		name, bracketed := match[2], match[4]
		s := patternStep{segment{name, notAnIndex}, name+bracketed == "*", match[1]+match[3] == ".."}
		if index, err := strconv.Atoi(bracketed); err == nil {
			s.index = index
		} else if len(bracketed) > 1 {
			s.name = strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`).Replace(bracketed[1 : len(bracketed)-1])
		}
		p.steps = append(p.steps, s)
	}
	if !ok || rest != "" {
		return p, fmt.Errorf("cannot read the path %q from %q on: write it like $.id, $.items[*].id or $..id", text, rest)
	}
	return p, nil
}

func (p Pattern) String() string { return p.text }

// matches works like a glob: after a mismatch it goes back to the latest ".." and lets that take one more step.
func (p Pattern) matches(path []segment) bool {
	step, retryStep, retryAt := 0, -1, 0
	for i := 0; i < len(path); {
		if step < len(p.steps) && p.steps[step].anyDepth {
			retryStep, retryAt = step, i
		}
		switch {
		case step < len(p.steps) && (p.steps[step].wildcard || p.steps[step].segment == path[i]):
			step, i = step+1, i+1
		case retryStep >= 0:
			step, i = retryStep, retryAt+1
		default:
			return false
		}
	}
	return step == len(p.steps)
}
