package jsonpath

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Limits on a path's text.
const (
	maxSteps   = 1000
	maxNesting = 32 // of filters, parentheses and lists
)

// Compile compiles a path that starts with $, $$ or $variable.
func Compile(text string) (*Path, error) {
	p := parser{text: strings.TrimRight(text, spaces)}
	if !p.take("$") {
		return nil, errors.New("a path must start with '$'")
	}
	path := p.origin()
	p.steps(path)
	if p.rest() != "" {
		p.expected("'.' or '['")
	}
	if p.err != nil {
		return nil, p.err
	}
	path.text, path.caveat = text, p.caveat
	return path, nil
}

const spaces = " \t\r\n"

// parser keeps its first error and then behaves as if the text had ended.
type parser struct {
	text    string
	at      int
	nesting int
	caveat  string
	err     error
}

func (p *parser) rest() string { return p.text[p.at:] }

func (p *parser) sees(prefix string) bool { return strings.HasPrefix(p.rest(), prefix) }

func (p *parser) take(prefix string) bool {
	if !p.sees(prefix) {
		return false
	}
	p.at += len(prefix)
	return true
}

func (p *parser) takeWhile(wanted func(rune) bool) string {
	start := p.at
	p.at = len(p.text) - len(strings.TrimLeftFunc(p.rest(), wanted))
	return p.text[start:p.at]
}

func (p *parser) skipSpaces() { p.at = len(p.text) - len(strings.TrimLeft(p.rest(), spaces)) }

// token is take, after any spaces.
func (p *parser) token(text string) bool {
	p.skipSpaces()
	return p.take(text)
}

func (p *parser) require(text string) {
	if !p.token(text) {
		p.expected("'" + text + "'")
	}
}

func (p *parser) expected(what string) { p.fail("expected %s", what) }

func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf("%s at character %d", fmt.Sprintf(format, args...), utf8.RuneCountInString(p.text[:p.at])+1)
	}
	p.at = len(p.text)
}

// warnUnsupported notes syntax that Jayway 2.0.0 lacks.
func (p *parser) warnUnsupported(what, advice string) {
	if p.caveat == "" {
		p.caveat = "AWS probably does not support " + what + "; " + advice
	}
}

func (p *parser) warnOfQuoteInName() { p.warnUnsupported("a quote inside a name", "rename the member") }

// nest counts a level of nesting until the returned function is called.
func (p *parser) nest() (leave func()) {
	p.nesting++
	if p.nesting > maxNesting {
		p.fail("the filter is nested deeper than the limit of %d levels", maxNesting)
	}
	return func() { p.nesting-- }
}

func newPath(from origin) *Path { return &Path{origin: from, plain: true, definite: true} }

// origin reads what follows the first $.
func (p *parser) origin() *Path {
	if p.take("$") {
		return newPath(fromContext)
	}
	if first, _ := utf8.DecodeRuneInString(p.rest()); first != '_' && !unicode.In(first, unicode.L, unicode.Nl) {
		return newPath(fromInput)
	}
	path := newPath(fromVariable)
	path.variable = p.takeWhile(func(r rune) bool {
		return unicode.In(r, unicode.L, unicode.Nl, unicode.Nd, unicode.Mn, unicode.Mc, unicode.Pc)
	})
	return path
}

func (p *parser) addStep(path *Path, s step) {
	path.add(s)
	if len(path.steps) > maxSteps {
		p.fail("the path is longer than the limit of %d steps", maxSteps)
	}
}

func (p *parser) steps(path *Path) {
	for p.sees(".") || p.sees("[") {
		if dots := p.takeWhile(func(r rune) bool { return r == '.' }); len(dots) > 1 {
			p.addStep(path, step{kind: stepScan})
		}
		switch {
		case p.sees("["):
			p.addStep(path, p.bracket())
		case p.take("*"):
			p.addStep(path, step{kind: stepWildcard})
		default:
			p.addStep(path, step{kind: stepName, name: p.dotName()})
		}
	}
}

// dotName reads a name after a dot. Jayway's functions are no more than names: length() finds nothing.
func (p *parser) dotName() string {
	inFilter, open := p.nesting > 0, 0
	name := p.takeWhile(func(r rune) bool {
		switch r {
		case '(':
			open++
		case ')':
			open--
		}
		return !strings.ContainsRune(".[] ", r) && (!inFilter || open >= 0 && !strings.ContainsRune("=!<>&|"+spaces, r))
	})
	switch {
	case name == "":
		p.expected("a name")
	case !inFilter && p.sees(" "):
		p.fail("a name with a space must be written as ['a b']")
	case strings.Contains(name, "'"):
		p.warnOfQuoteInName()
	}
	return name
}

func (p *parser) bracket() step {
	start := p.at
	p.take("[")
	s := step{selector: new(selector)}
	p.skipSpaces()
	switch {
	case p.take("*"):
		s.kind = stepWildcard
	case p.take("?"):
		s.kind, s.filter = stepFilter, p.filter()
	case p.take("("):
		s.kind, s.index = stepIndex, -p.lengthMinus()
		s.indexes = []int{s.index}
	case p.seesQuote():
		p.names(&s)
	default:
		p.numbers(&s)
	}
	p.require("]")
	s.text = p.text[start:p.at]
	return s
}

// lengthMinus reads the rest of (@.length-N), the only script that Jayway has.
func (p *parser) lengthMinus() int {
	p.require("@.length")
	p.require("-")
	n := p.integer()
	if n == nil || *n < 1 {
		p.expected("a positive number")
		return 0
	}
	p.require(")")
	return *n
}

func (p *parser) names(s *step) {
	for more := true; more; more = p.token(",") {
		p.skipSpaces()
		name, escaped := p.quoted()
		if escaped {
			p.warnOfQuoteInName()
		}
		s.names = append(s.names, name)
	}
	s.kind = stepNames
	if len(s.names) == 1 {
		s.kind, s.name = stepName, s.names[0]
	}
}

func (p *parser) seesQuote() bool { return p.sees("'") || p.sees(`"`) }

// quoted reads a string. A backslash escapes the closing quote, and is otherwise an ordinary character.
func (p *parser) quoted() (text string, escaped bool) {
	if !p.seesQuote() {
		p.expected("a quoted name")
		return "", false
	}
	quote := p.rest()[:1]
	p.take(quote)
	if quote == `"` {
		p.warnUnsupported("double quotes in a path", "use single quotes")
	}
	text = p.until(quote)
	return strings.ReplaceAll(text, `\`+quote, quote), strings.Contains(text, `\`+quote)
}

// until reads up to and including the first closer that has no backslash of its own before it.
func (p *parser) until(closer string) string {
	for start := p.at; p.rest() != ""; {
		if p.take(closer) {
			return p.text[start : p.at-len(closer)]
		}
		if !p.take(`\\`) && !p.take(`\`+closer) {
			p.at++
		}
	}
	p.expected("a closing " + closer)
	return ""
}

// numbers reads an index, a union of indexes or a slice.
func (p *parser) numbers(s *step) {
	next := p.integer()
	if p.token(":") {
		p.slice(s, next)
		return
	}
	for ; next != nil; next = p.integer() {
		if *next < 0 {
			p.warnUnsupported("a negative index", "use [(@.length-1)] or [-1:]")
		}
		s.indexes = append(s.indexes, *next)
		if p.token(",") {
			continue
		}
		s.kind = stepIndexes
		if len(s.indexes) == 1 {
			s.kind, s.index = stepIndex, *next
		}
		return
	}
	p.expected("an index, a quoted name, '*' or a filter")
}

func (p *parser) slice(s *step, from *int) {
	s.kind, s.from, s.to = stepSlice, from, p.integer()
	switch {
	case s.from == nil && s.to == nil:
		p.expected("the end of the slice")
	case s.from != nil && s.to != nil && *s.from < 0:
		p.warnUnsupported("a slice with a negative start and an end", "leave the end out")
	}
	if p.token(":") {
		p.integer() // Jayway reads a stride and ignores it
	}
}

// integer returns nil if there is none.
func (p *parser) integer() *int {
	p.skipSpaces()
	digits := p.takeWhile(func(r rune) bool { return r == '-' || isDigit(r) })
	if digits == "" {
		return nil
	}
	n, err := strconv.ParseInt(digits, 10, 32)
	if err != nil {
		p.at -= len(digits)
		p.expected("a 32-bit integer")
	}
	return new(int(n))
}

func isDigit(r rune) bool { return r >= '0' && r <= '9' }
