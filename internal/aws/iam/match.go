package iam

// This file matches a policy's patterns against text of which parts are unknown.
//
// An unknown part is written ${Name}, on either side. A match is certain if it holds
// whatever the unknown parts are, and possible if it holds for some value of them.
// Two parts with one name are the same text, except for Computed.

import "strings"

// Computed stands for text that is known only while an execution runs.
const Computed = "${...}"

// These unknown parts never hold a colon or a slash, so they stay within one field of an ARN.
const (
	StackName      = "${StackName}"
	unknownRegion  = "${Region}"
	unknownAccount = "${Account}"
)

// truth is the value of a test that may be undecidable. So min is "and", and max is "or".
type truth uint8

const (
	no truth = iota
	maybe
	yes
)

func (t truth) not() truth { return yes - t }

func truthOf(b bool) truth {
	if b {
		return yes
	}
	return no
}

// token is one character, wildcard or unknown part.
type token struct {
	text string
	kind tokenKind
}

type tokenKind uint8

const (
	character    tokenKind = iota
	anyCharacter           // ? in a pattern
	anyText                // * in a pattern
	unknownText
	unknownField // an unknown part without colons or slashes
)

func tokenize(s string, wildcards bool) []token {
	tokens := make([]token, 0, len(s))
	next := 0
	for i, r := range s {
		if i < next {
			continue
		}
		t := token{text: string(r)}
		switch {
		case wildcards && r == '*':
			t.kind = anyText
		case wildcards && r == '?':
			t.kind = anyCharacter
		case strings.HasPrefix(s[i:], "${"):
			if end := strings.IndexByte(s[i:], '}'); end >= 0 {
				next = i + end + 1
				t = unknownPart(s[i:next])
			}
		}
		tokens = append(tokens, t)
	}
	return tokens
}

func unknownPart(text string) token {
	switch text {
	case StackName, unknownRegion, unknownAccount:
		return token{text, unknownField}
	case "${*}", "${?}", "${$}": // IAM's way to write these characters themselves
		return token{text[2:3], character}
	}
	return token{text, unknownText}
}

// same reports whether two tokens certainly stand for the same text.
func (t token) same(other token) bool { return t == other && t.text != Computed }

// mayHold reports whether t is an unknown part that could include the other token.
func (t token) mayHold(other token) bool {
	return t.kind == unknownText || t.kind == unknownField && other.text != ":" && other.text != "/"
}

// like matches text against a pattern in which * and ? are wildcards.
func like(pattern, text string) truth {
	// Most patterns differ from the text before their first wildcard, which is cheap to see.
	for i := 0; i < min(len(pattern), len(text)) && !strings.Contains("*?$", pattern[i:i+1]) && text[i] != '$'; i++ {
		if pattern[i] != text[i] {
			return no
		}
	}
	if pattern == "*" {
		return yes
	}
	return match(tokenize(pattern, true), tokenize(text, false))
}

// likeAnyCase is like for names in which case does not matter.
func likeAnyCase(pattern, text string) truth {
	return like(strings.ToLower(pattern), strings.ToLower(text))
}

func equal(a, b string) truth {
	if plainlyDiffer(a, b) {
		return no
	}
	return match(tokenize(a, false), tokenize(b, false))
}

// plainlyDiffer reports whether two texts are certainly the same up to some known character, and differ there.
// Every role's name is compared with every policy's, and this settles nearly all of those pairs.
func plainlyDiffer(a, b string) bool {
	i := 0
	for i < min(len(a), len(b)) && a[i] == b[i] {
		i++
	}
	if i == min(len(a), len(b)) || a[i] == '$' || b[i] == '$' {
		return false
	}
	shared := a[:i]
	isInUnknownPart := strings.LastIndexByte(shared, '$') > strings.LastIndexByte(shared, '}')
	return !isInUnknownPart && !strings.Contains(shared, Computed)
}

// MayEqual reports whether two texts are the same for some values of their unknown parts.
func MayEqual(a, b string) bool { return equal(a, b) != no }

// maxPairs bounds the work of one match. No real ARN and pattern come near it.
const maxPairs = 1 << 22

func match(pattern, text []token) truth {
	// An unknown part at the same place in both must not be given two different values.
	for len(pattern) > 0 && len(text) > 0 && pattern[0].same(text[0]) {
		pattern, text = pattern[1:], text[1:]
	}
	if len(pattern)*len(text) > maxPairs {
		return maybe
	}
	// After i tokens of the pattern, row[j] says whether they match j tokens of the text.
	above, row := make([]truth, len(text)+1), make([]truth, len(text)+1)
	for i := 0; i <= len(pattern); i++ {
		above, row = row, above
		for j := range row {
			result := truthOf(i == 0 && j == 0)
			if i > 0 && j > 0 {
				result = min(above[j-1], pair(pattern[i-1], text[j-1]))
			}
			if i > 0 {
				result = max(result, min(above[j], passPattern(pattern[i-1], text, j)))
			}
			if j > 0 {
				result = max(result, min(row[j-1], passText(text[j-1], pattern, i)))
			}
			row[j] = result
		}
	}
	return row[len(text)]
}

// pair says whether one token of the pattern matches one of the text.
func pair(p, t token) truth {
	return truthOf(p.same(t) || p.kind == anyCharacter && t.kind == character)
}

// passPattern says whether the pattern's token p can be passed while the text stays at
// position j. Either p stands for nothing more, or the text's next token includes it.
func passPattern(p token, text []token, j int) truth {
	switch {
	case p.kind == anyText:
		return yes
	case p.kind >= unknownText, j < len(text) && text[j].mayHold(p):
		return maybe
	}
	return no
}

// passText is passPattern for the text's token t, while the pattern stays at position i.
func passText(t token, pattern []token, i int) truth {
	switch {
	case i < len(pattern) && pattern[i].kind == anyText:
		return yes
	case t.kind >= unknownText, i < len(pattern) && pattern[i].mayHold(t):
		return maybe
	}
	return no
}

// anyOf returns the best match of the text among some patterns.
func anyOf(patterns []string, text string, matches func(pattern, text string) truth) (best truth) {
	for i := 0; i < len(patterns) && best != yes; i++ {
		best = max(best, matches(patterns[i], text))
	}
	return best
}
