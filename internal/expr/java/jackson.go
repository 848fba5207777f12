package java

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/lockstep-sfn/lockstep/internal/value"
)

// Jackson quotes this many characters of the text.
const quotedLength = 500

const validValues = "(JSON String, Number, Array, Object or token 'null', 'true' or 'false')"

// SyntaxError words value.Parse's error as the Jackson behind the Step Functions API does.
// The location quotes the text.
func SyntaxError(text string, err error) (message, location string) {
	source := fmt.Sprintf(`(String)"%.*s"`, quotedLength, text)
	if more := utf8.RuneCountInString(text) - quotedLength; more > 0 {
		source += fmt.Sprintf("[truncated %d chars]", more)
	}
	return jacksonError{text, source}.describe(err)
}

// RedactedSyntaxError is SyntaxError for the newer Jackson that runs executions, which leaves the text out.
func RedactedSyntaxError(text string, err error) string {
	message, _ := jacksonError{text, "REDACTED (`StreamReadFeature.INCLUDE_SOURCE_IN_LOCATION` disabled)"}.describe(err)
	return message
}

type jacksonError struct{ text, source string }

func (j jacksonError) describe(err error) (message, location string) {
	offset, reason := 0, err.Error()
	if syntax, ok := errors.AsType[*value.SyntaxError](err); ok {
		offset, reason = j.reword(syntax.Offset, syntax.Reason)
	}
	location = j.location(offset)
	return reason + "\n at " + location, location
}

func (j jacksonError) location(offset int) string {
	lines := j.text[:offset]
	column := utf8.RuneCountInString(lines[strings.LastIndexByte(lines, '\n')+1:]) + 1
	return fmt.Sprintf("[Source: %s; line: %d, column: %d]", j.source, strings.Count(lines, "\n")+1, column)
}

// reword gives Jackson's offset and words for the common mistakes. Others keep the parser's own.
func (j jacksonError) reword(offset int, reason string) (int, string) {
	before := strings.TrimRightFunc(j.text[:offset], unicode.IsLetter)
	rest := j.text[len(before):]
	word := strings.TrimSuffix(rest, strings.TrimLeftFunc(rest, unicode.IsLetter))
	opener, inString := innermostOpener(before)
	container, last := "", ""
	if opener >= 0 {
		container = map[byte]string{'{': "Object", '[': "Array"}[before[opener]]
	}
	if lead := strings.TrimSpace(before); lead != "" {
		last = lead[len(lead)-1:]
	}
	wantsName := last == "{" || (last == "," && container == "Object")
	wantsValue := strings.Contains(":[,", last)
	found, _ := utf8.DecodeRuneInString(rest)
	unexpected := fmt.Sprintf("Unexpected character ('%c' (code %d)): ", found, found)

	switch {
	case inString:
	case rest == "" && container != "" && last != ":" && last != ",":
		return offset, fmt.Sprintf("Unexpected end-of-input: expected close marker for %s (start marker at %s)", container, j.location(opener))
	case rest == "" || found == '"':
	case wantsName:
		return len(before), unexpected + "was expecting double-quote to start field name"
	case wantsValue && word != "" && word != "true" && word != "false" && word != "null":
		return len(before) + len(word), fmt.Sprintf("Unrecognized token '%.256s': was expecting %s", word, validValues)
	case wantsValue && word == "" && !strings.ContainsRune("{[-0123456789", found):
		return offset, unexpected + "expected a valid value " + validValues
	}
	return offset, reason
}

// innermostOpener finds the last bracket that is still open at the end of valid JSON that was cut short, or -1.
func innermostOpener(text string) (opener int, inString bool) {
	open := []int{-1}
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == '{' || c == '[':
			open = append(open, i)
		case (c == '}' || c == ']') && len(open) > 1:
			open = open[:len(open)-1]
		}
	}
	return open[len(open)-1], inString
}
