package jsonpath

import (
	"strings"
	"unicode"

	"github.com/dlclark/regexp2/v2"

	"github.com/lockstep-sfn/lockstep/internal/value"
)

const maxRegexpLength = 1000

// filter reads the parenthesised condition after "[?".
func (p *parser) filter() condition {
	defer p.nest()()
	p.require("(")
	var alternatives anyOf
	for more := true; more; more = p.token("||") {
		terms := allOf{p.term()}
		for p.token("&&") {
			terms = append(terms, p.term())
		}
		alternatives = append(alternatives, terms)
		if len(alternatives) > 1 && len(terms)+len(alternatives[0]) > 2 {
			p.warnUnsupported("&& and || in one filter", "chain two filters")
		}
	}
	p.require(")")
	return alternatives
}

func (p *parser) term() condition {
	negated := false
	for p.token("!") {
		negated = !negated
	}
	var c condition
	if p.sees("(") {
		p.warnUnsupported("parentheses inside a filter", "chain two filters")
		c = p.filter()
	} else {
		c = p.relation()
	}
	if !negated {
		return c
	}
	if _, simple := c.(exists); !simple {
		p.warnUnsupported("! before a comparison", "use the opposite operator")
	}
	return not{c}
}

func (p *parser) relation() condition {
	left := p.operand("=!<>&|)" + spaces)
	if p.token("=~") {
		return matches{left, p.regexp()}
	}
	for _, symbol := range [...]string{"==", "!=", "<=", ">=", "<", ">"} {
		if p.take(symbol) {
			return newComparison(left, symbol, p.operand("&|)=<>"))
		}
	}
	word := p.takeWhile(unicode.IsLetter)
	if holds := wordOperator(strings.ToLower(word)); holds != nil {
		p.warnUnsupported("the operator "+word, "use == with && or ||")
		return wordRelation{left, p.operand("&|)"), holds}
	}
	if word != "" || left.path == nil {
		p.at -= len(word)
		p.expected("an operator")
	}
	return exists{left}
}

// operand reads a path or a literal. An unquoted literal runs up to any of the characters in ends.
func (p *parser) operand(ends string) operand {
	var path *Path
	switch {
	case p.token("@"):
		path = newPath(fromCurrent)
	case p.take("$"):
		path = p.origin()
		if path.origin != fromInput {
			p.fail("a filter can read only @ and $")
		}
	default:
		return p.literal(ends)
	}
	p.steps(path)
	if !path.definite {
		p.warnUnsupported("a wildcard, slice or filter inside a filter", "name one value")
	}
	return operand{path: path}
}

func (p *parser) literal(ends string) operand {
	p.skipSpaces()
	switch {
	case p.seesQuote():
		text, _ := p.quoted()
		return operand{literal: value.NewString(text)}
	case p.take("["):
		return operand{literal: p.list()}
	}
	word := strings.TrimRight(p.takeWhile(func(r rune) bool { return !strings.ContainsRune(ends, r) }), spaces)
	if word == "" {
		p.expected("a value")
	}
	v, err := value.Parse(word)
	if err != nil {
		v = value.NewString(word)
	}
	return operand{literal: v, word: word}
}

func (p *parser) list() value.Value {
	defer p.nest()()
	p.warnUnsupported("a list inside a filter", "use == with && or ||")
	var items []value.Value
	if !p.token("]") {
		for more := true; more; more = p.token(",") {
			items = append(items, p.literal(",])").literal)
		}
		p.require("]")
	}
	return value.NewArray(items)
}

// regexp reads /pattern/flags, which must match a whole string.
func (p *parser) regexp() *regexp2.Regexp {
	p.require("/")
	pattern := p.until("/")
	flags := p.takeWhile(func(r rune) bool { return strings.ContainsRune("imsx", r) })
	if flags != "" && flags != "i" {
		p.warnUnsupported("the flags "+flags, "write (?"+flags+") in the pattern")
	}
	if len(pattern) > maxRegexpLength {
		p.fail("the regular expression is longer than the limit of %d bytes", maxRegexpLength)
		return nil
	}
	// Compiled alone first, so that a stray parenthesis cannot close the group around it.
	compiled, err := regexp2.Compile(pattern, regexp2.RE2)
	if err == nil {
		compiled, err = regexp2.Compile(`\A(?`+flags+`:`+pattern+`)\z`, regexp2.RE2)
	}
	if err != nil {
		p.fail("%v", err)
		return nil
	}
	compiled.MatchTimeout = maxRegexpTime
	return compiled
}
