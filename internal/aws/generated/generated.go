// Package generated recognises the values that AWS generates afresh for each execution or
// deployment: UUIDs, task tokens, event ids in causes, and CloudFormation's resource names.
//
// It only says what such a value looks like. A user's own UUID looks the same as one of
// AWS's, so each caller also considers where the value came from.
package generated

import (
	"regexp"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/lazy"
)

// These regular expressions have no capturing groups, so that callers can combine them.
const (
	// UUIDPattern matches a UUID in lower case.
	UUIDPattern = `[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`
	// TraceIDPattern matches the root of an X-Ray trace header.
	TraceIDPattern = `Root=1-[0-9a-f]{8}-[0-9a-f]{24}`
	// EventIDPattern matches the part of a cause that quotes an event's id.
	EventIDPattern = `\(entered at the event id #\d+\)`
	// Base64Pattern matches a run of base64, which may be a task token. It does not count up
	// to a token's length, because that would make matching slow. Use [HasTokenLength].
	Base64Pattern = `[A-Za-z0-9+/]{24,}=*`
)

// AWS's task tokens have TokenLength characters or more, and its API accepts up to
// LongestToken. ShortestToken leaves a margin in case AWS shortens them.
const (
	ShortestToken = 400
	TokenLength   = 644
	LongestToken  = 2048
)

var (
	uuidSyntax    = lazy.Regexp("^" + UUIDPattern + "$")
	base64Syntax  = lazy.Regexp(Base64Pattern)
	eventIDSyntax = lazy.Regexp(EventIDPattern)
	idSyntax      = lazy.Regexp(UUIDPattern + "|" + TraceIDPattern + "|[A-Za-z0-9+/]{644}")
)

// IDs matches each UUID, trace id and task token that a local run may generate.
func IDs() *regexp.Regexp { return idSyntax() }

// EventIDs matches each quotation of an event's id in a cause.
func EventIDs() *regexp.Regexp { return eventIDSyntax() }

// IsUUID reports whether the whole text is a UUID.
func IsUUID(text string) bool { return uuidSyntax().MatchString(text) }

// HasTokenLength reports whether the text is as long as a task token.
func HasTokenLength(text string) bool { return len(text) >= ShortestToken && len(text) <= LongestToken }

// NewTokens returns the text in a task's parameters that may be its token. Long base64
// that was already in the state's input is the user's own data, and is left out.
func NewTokens(parameters, stateInput string) (tokens []string) {
	for _, run := range base64Syntax().FindAllString(parameters, -1) {
		repeated := len(tokens) > 0 && tokens[len(tokens)-1] == run
		if HasTokenLength(run) && !repeated && !strings.Contains(stateInput, run) {
			tokens = append(tokens, run)
		}
	}
	return tokens
}

// WithoutStatePrefix removes the sentence with which AWS begins some causes, which names
// the state and its Entered event. It returns "" if the cause has no such sentence.
func WithoutStatePrefix(cause string) string {
	at := eventIDSyntax().FindStringIndex(cause)
	if at == nil {
		return ""
	}
	return strings.TrimPrefix(cause[at[1]:], ". ")
}
