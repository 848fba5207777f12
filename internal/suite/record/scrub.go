package record

import (
	"cmp"
	"encoding/base64"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/history"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// A fixture is committed, so account ids, task tokens and secrets must not be in it. Scrubbing
// takes two passes. The first finds each such value where its place or its name identifies it
// (accounts.go, tokens.go, secrets.go). The second replaces every copy, in any string, because a
// workflow passes values on under other names, inside JSON text, in URLs and in base64.
// Every copy gets the same stand-in, so the scrubbed history is still one that the definition gives.

type scrubber struct {
	// definition is the text of the definition that the fixture will run.
	definition    string
	accounts      map[string]string // each account id and its stand-in
	otherAccounts int               // how many of them are not the own account of the execution
	tokens        tokens
	secrets       secrets
	// anywhere replaces the accounts, the short tokens and the distinctive secrets. Any other secret could be
	// part of other text, so it is replaced only in its phrases and where it is one of the wholeValues of JSON text.
	anywhere, phrases *strings.Replacer
	wholeValues       map[string]string // the stand-in for each spelling
	wholeValueSyntax  *regexp.Regexp    // nil if there are none

	// Events share their payloads, so each value is searched once and scrubbed once.
	searched map[value.Value]bool
	scrubbed map[value.Value]value.Value
}

// newScrubber finds what must be replaced in a history.
func newScrubber(h history.History, definition string) *scrubber {
	s := &scrubber{
		definition: definition, accounts: map[string]string{}, tokens: newTokens(),
		secrets: secrets{standIns: map[string]string{}, phrases: map[string]string{}}, wholeValues: map[string]string{},
		searched: map[value.Value]bool{}, scrubbed: map[value.Value]value.Value{},
	}
	s.addAccount(h.Location("").Account, true)
	s.tokens.findSent(h)
	for i := range h {
		e := &h[i]
		s.secrets.event = e
		for _, name := range e.Type.Members() {
			s.search(name, e.Member(name))
		}
		for name, v := range e.Detail().Other.All() {
			s.search(name, v)
		}
	}
	s.prepare()
	return s
}

// search looks for what must be replaced in a value, which has the name of the nearest member around it.
func (s *scrubber) search(name string, v value.Value) {
	if v == nil {
		return
	}
	s.findSecret(name, v)
	if v.Size() > shortValue {
		if s.searched[v] {
			return
		}
		s.searched[v] = true
	}
	switch v := v.(type) {
	case *value.Object:
		for name, member := range v.All() {
			s.findAccounts("", name)
			s.search(name, member)
		}
	case *value.Array:
		for _, item := range v.Items() {
			s.search(name, item)
		}
	case *value.String:
		s.findAccounts(name, v.Text())
		s.tokens.find(name, v.Text())
		s.findSecretsInText(v.Text())
		s.search(name, embeddedJSON(v.Text()))
	case value.Int:
		s.findAccounts(name, value.Text(v))
	}
}

// What a value of up to this many bytes means may depend on its name, so it is searched wherever it is.
const shortValue = 4096

// embeddedJSON returns the object or the array that a string holds, or nil.
func embeddedJSON(text string) value.Value {
	text = strings.TrimSpace(text)
	if !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		return nil
	}
	v, _ := value.Parse(text)
	return v
}

// prepare makes the replacers from what was found.
func (s *scrubber) prepare() {
	anywhere := maps.Clone(s.accounts)
	maps.Copy(anywhere, s.tokens.short)
	for secret, standIn := range s.secrets.standIns {
		for _, spelling := range spellings(secret) {
			if s.isDistinctive(secret) {
				anywhere[spelling] = standIn
			} else {
				s.wholeValues[spelling] = standIn
			}
		}
	}
	// The phrases are replaced last, so that a short secret never takes away just the start of a long one.
	s.anywhere = newReplacer(anywhere)
	phrases := map[string]string{}
	for phrase, standIn := range s.secrets.phrases {
		phrases[s.anywhere.Replace(phrase)] = s.anywhere.Replace(standIn)
	}
	s.phrases = newReplacer(phrases)
	var patterns []string
	for _, spelling := range slices.Sorted(maps.Keys(s.wholeValues)) {
		patterns = append(patterns, regexp.QuoteMeta(string([]rune(spelling)))) // A pattern must be valid UTF-8.
	}
	if len(patterns) > 0 {
		// This matches a string or a number. It takes a colon or a point after that too, which shows a name or a fraction.
		const space = `(?:\s|\\+[nrt])*`
		s.wholeValueSyntax = regexp.MustCompile(`[:,\[]` + space + `\\*"(` + strings.Join(patterns, "|") + `)\\*"(` + space + `:)?` +
			`|(?:"` + space + `:|[,\[])` + space + `(\d+)\b(\.)?`)
	}
}

func newReplacer(standIns map[string]string) *strings.Replacer {
	var pairs []string
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }
	for _, text := range slices.SortedFunc(maps.Keys(standIns), longestFirst) {
		pairs = append(pairs, text, standIns[text])
	}
	return strings.NewReplacer(pairs...)
}

// spellings returns a text as it is, in a URL, and in JSON within up to three levels of strings.
func spellings(text string) []string {
	all := []string{text, url.QueryEscape(text), url.PathEscape(text), strings.ReplaceAll(text, "/", `\/`)}
	for range 3 {
		quoted := value.Text(value.NewString(text))
		text = quoted[1 : len(quoted)-1]
		all = append(all, text)
	}
	return all
}

// history returns a scrubbed copy of h, which lists the accounts that were replaced.
func (s *scrubber) history(h history.History) history.History {
	h = slices.Clone(h)
	for i := range h {
		e := &h[i]
		e.Payload = s.value(e.Payload)
		if e.Details == nil && i > 0 {
			continue
		}
		d := *e.Detail()
		for _, text := range []*string{&d.Resource, &d.CredentialsRoleARN, &d.WorkerName, &d.RoleARN, &d.AliasARN, &d.VersionARN} {
			*text = s.text(*text)
		}
		for _, text := range []**string{&d.Error, &d.Cause} {
			if *text != nil {
				*text = new(s.text(**text))
			}
		}
		for _, object := range []**value.Object{&d.Assigned, &d.Other} {
			if *object != nil {
				*object = s.value(*object).(*value.Object)
			}
		}
		if i == 0 {
			d.Other = cmp.Or(d.Other, value.EmptyObject).With(history.ReplacedAccountsMember, s.accountDigests(h.ReplacedAccounts()))
			// The input's own spacing shows in some causes, so it is kept if it can be scrubbed alike.
			d.InputText = s.text(d.InputText)
			if input, _ := value.Parse(d.InputText); !value.Equal(input, e.Payload) {
				d.InputText = ""
			}
		}
		e.Details = &d
	}
	return h
}

// value returns a scrubbed copy of v, or v itself if it needs no change.
func (s *scrubber) value(v value.Value) value.Value {
	if known, ok := s.scrubbed[v]; ok || v == nil {
		return known
	}
	scrubbed := v
	switch v := v.(type) {
	case *value.Object:
		members := value.NewBuilder(v.Len())
		for name, member := range v.All() {
			members.Set(s.name(name), s.value(member))
		}
		scrubbed = members.Object()
	case *value.Array:
		items := make([]value.Value, v.Len())
		for i, item := range v.Items() {
			items[i] = s.value(item)
		}
		scrubbed = value.NewArray(items)
	case *value.String:
		scrubbed = value.NewString(s.text(v.Text()))
	case value.Int:
		digits := value.Text(v)
		if standIn := cmp.Or(s.accounts[digits], s.secrets.standIns[digits]); standIn != "" {
			return value.MustParse(standIn) // the stand-in for digits is a number too
		}
		return v
	}
	if value.Equal(scrubbed, v) {
		scrubbed = v // which saves memory
	}
	s.scrubbed[v] = scrubbed
	return scrubbed
}

// name scrubs the name of a member, where a secret that is an ordinary word must stay.
func (s *scrubber) name(name string) string {
	if _, isSecret := s.secrets.standIns[name]; isSecret && !looksRandom(name) {
		return name
	}
	return s.text(name)
}

// text replaces all that was found, also where it is encoded in base64.
func (s *scrubber) text(text string) string {
	if standIn, isSecret := s.secrets.standIns[text]; isSecret {
		return standIn
	}
	var b strings.Builder
	done := 0
	text = s.phrases.Replace(s.anywhere.Replace(s.replaceWholeValues(text)))
	for start, end := range base64Runs(text) {
		b.WriteString(text[done:start])
		b.WriteString(s.base64(text[start:end]))
		done = end
	}
	return b.String() + text[done:]
}

func (s *scrubber) replaceWholeValues(text string) string {
	if s.wholeValueSyntax == nil {
		return text
	}
	return s.wholeValueSyntax.ReplaceAllStringFunc(text, func(match string) string {
		at := s.wholeValueSyntax.FindStringSubmatchIndex(match)
		// Only one of the two pairs of groups has matched, and the other's offsets are -1.
		start, end, isWhole := max(at[2], at[6]), max(at[3], at[7]), max(at[4], at[8]) < 0
		if standIn := s.wholeValues[match[start:end]]; standIn != "" && isWhole {
			return match[:start] + standIn + match[end:]
		}
		return match
	})
}

// base64 replaces a run that is a token, or scrubs the text that it encodes.
func (s *scrubber) base64(run string) string {
	plain := unescape(run)
	if n := s.tokens.numberIn(plain); n != 0 {
		return tokenStandIn(n)
	}
	if decoded, err := base64.StdEncoding.DecodeString(plain); err == nil {
		if scrubbed := s.text(string(decoded)); scrubbed != string(decoded) {
			return base64.StdEncoding.EncodeToString([]byte(scrubbed))
		}
	}
	return run
}
