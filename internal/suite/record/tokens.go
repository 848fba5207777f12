package record

import (
	"fmt"
	"iter"
	"strings"
	"sync"

	"github.com/lockstep-sfn/lockstep/internal/aws/generated"
	"github.com/lockstep-sfn/lockstep/internal/history"
	"github.com/lockstep-sfn/lockstep/internal/lazy"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// A token is base64, whose signs may be escaped for JSON or for a URL, and it may have more
// base64 on either side, such as the path of a URL. So a token is recognised by a fingerprint:
// some characters from its middle, with the escapes undone.
const fingerprintLength = 32

// tokens are the task tokens of a history, numbered from 1.
type tokens struct {
	count        int
	fingerprints map[string]int
	// short has the stand-ins of tokens that are too short to be AWS's, such as another emulator's.
	short map[string]string
}

func newTokens() tokens { return tokens{fingerprints: map[string]int{}, short: map[string]string{}} }

var (
	endsWithTokenName = lazy.Regexp(`(?i)token[\\"\s:=]*$`)
	escapedSign       = lazy.Regexp(`^(?:\\+/|\\+u00(?:2[BbFf]|3[Dd])|%(?:2[BbFf]|3[Dd]))`)
)

// findSent finds the tokens that tasks were sent, under whatever name.
func (t *tokens) findSent(h history.History) {
	for _, v := range history.NewTree(h).Visits {
		for _, a := range v.Attempts {
			scheduled := a.Events[0]
			if a.Input != nil && (scheduled.WaitsForToken() || strings.Contains(scheduled.Detail().Resource, ".sync")) {
				for _, token := range generated.NewTokens(unescape(value.Text(a.Input)), unescape(value.Text(v.Input))) {
					t.add(token)
				}
			}
		}
	}
}

// find finds the tokens in the text of a member that are named like one, or begin like one of AWS's.
func (t *tokens) find(name, text string) {
	const longestName, shortestNamed = 40, 16
	if strings.HasSuffix(strings.Join(words(name), ""), "tasktoken") && len(text) >= shortestNamed && len(text) < generated.ShortestToken && t.short[text] == "" {
		t.count++
		t.short[text] = tokenStandIn(t.count)
	}
	for start, end := range base64Runs(text) {
		run, before := text[start:end], text[max(start-longestName, 0):start]
		if start == 0 {
			before = name
		}
		if len(run) >= generated.ShortestToken && (strings.Contains(run[:14], "AAAAKgAAAA") || endsWithTokenName().MatchString(before)) {
			t.add(unescape(run))
		}
	}
}

func (t *tokens) add(run string) {
	const longestAffixes = 200
	if len(run) >= generated.ShortestToken && len(run) <= generated.LongestToken+longestAffixes && t.numberIn(run) == 0 {
		t.count++
		t.fingerprints[run[len(run)/2:][:fingerprintLength]] = t.count
	}
}

// numberIn returns the number of the token that an unescaped run holds, or 0.
func (t *tokens) numberIn(run string) int {
	for ; len(t.fingerprints) > 0 && len(run) >= fingerprintLength; run = run[1:] {
		if n := t.fingerprints[run[:fingerprintLength]]; n != 0 {
			return n
		}
	}
	return 0
}

// tokenStandIn has the length and the letters of a token, so that a comparison pairs it with one.
func tokenStandIn(n int) string {
	name := fmt.Sprint("ReplacedTaskToken", n)
	return name + strings.Repeat("A", generated.TokenLength-len(name))
}

// base64Runs yields the start and the end of each run of base64 that could hide something.
func base64Runs(text string) iter.Seq2[int, int] {
	const shortest = 8 // the base64 of four to six bytes
	return func(yield func(int, int) bool) {
		for start := 0; start < len(text); {
			end := endOfBase64(text, start)
			if end-start >= shortest && !yield(start, end) {
				return
			}
			start = end + escapeLength(text[end:])
		}
	}
}

func endOfBase64(text string, i int) int {
	padded := false
	for i < len(text) {
		sign := text[i : i+1]
		if sign == `\` || sign == "%" {
			sign = escapedSign().FindString(text[i:])
		}
		plain := unescape(sign)
		if plain == "" || plain != "=" && (padded || !isBase64(plain[0])) {
			break
		}
		padded = plain == "="
		i += len(sign)
	}
	return i
}

func isBase64(c byte) bool {
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || c == '+' || c == '/'
}

// escapeLength says how much to skip after a run, so that the next does not begin with the end of an escape such as \n.
func escapeLength(rest string) int {
	after := strings.TrimLeft(rest, `\`)
	switch slashes := len(rest) - len(after); {
	case strings.HasPrefix(rest, "%"):
		return len("%20")
	case slashes > 0 && strings.HasPrefix(after, "u"):
		return slashes + len("u0020")
	case slashes > 0:
		return slashes + len("n")
	case rest != "" && isBase64(rest[0]): // the run ended with its padding
		return 0
	}
	return 1
}

var signs = sync.OnceValue(func() *strings.Replacer {
	var pairs []string
	for sign, code := range map[string]string{"+": "2B", "/": "2F", "=": "3D"} {
		for _, code := range []string{code, strings.ToLower(code)} {
			pairs = append(pairs, "%"+code, sign, `\u00`+code, sign)
		}
	}
	return strings.NewReplacer(pairs...)
})

// unescape undoes the escapes of base64's signs.
func unescape(run string) string {
	if !strings.ContainsAny(run, `\%`) {
		return run
	}
	return strings.ReplaceAll(signs().Replace(run), `\`, "")
}

func (t *tokens) isToken(text string) bool {
	return t.short[text] != "" || t.numberIn(unescape(text)) != 0
}
