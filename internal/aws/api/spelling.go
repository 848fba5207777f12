package api

// Step Functions calls services through the AWS SDK for Java, so the names that
// a Task uses are those that the SDK's code generator makes from the models.
// The aws-sdk integrations use version 2, and the optimised ones version 1.

import (
	"slices"
	"strings"
)

// spelling is a rule that turns a member's name in the model into its JSON key.
type spelling uint8

const (
	modelSpelling spelling = iota
	sdkSpelling
	optimisedSpelling
)

// reservedWords are the member names that Java cannot use for a method. The
// SDK adds "Value" to them.
var reservedWords = []string{
	"Boolean", "Default", "Double", "Else", "Enum", "Equals", "Float", "Int", "Interface",
	"Long", "Notify", "NotifyAll", "Package", "Public", "Return", "Static", "Wait",
}

func (s spelling) key(name string) string {
	switch {
	case s == modelSpelling:
		return name
	case s == optimisedSpelling:
		return upperFirst(name)
	case name == "NULL":
		return "Nul"
	}
	key := upperFirst(lowerLeadingCapitals(name))
	if slices.Contains(reservedWords, key) {
		return key + "Value"
	}
	return key
}

// otherKey returns a second spelling that is accepted for a member, or else its
// Key. Of the reserved words, AWS is known to rename only Equals and Static.
func (m *Member) otherKey() string {
	word := strings.TrimSuffix(m.Key, "Value")
	if strings.EqualFold(word, m.Name) && word != "Equals" && word != "Static" {
		return word
	}
	return m.Key
}

// lowerLeadingCapitals lowers the capitals and digits that begin a name, except
// a capital that starts the next word: "DBName" becomes "dbName".
func lowerLeadingCapitals(name string) string {
	end := 1
	for end < len(name) && !isLower(name[end-1]) && !isLower(name[end]) && (end+1 == len(name) || !isLower(name[end+1])) {
		end++
	}
	return strings.ToLower(name[:end]) + name[end:]
}

func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func upperFirst(name string) string {
	if name == "" || !isLower(name[0]) {
		return name
	}
	return strings.ToUpper(name[:1]) + name[1:]
}

func lowerFirst(name string) string {
	if name == "" || !isUpper(name[0]) {
		return name
	}
	return strings.ToLower(name[:1]) + name[1:]
}

// className recases a name as version 2 of the SDK names a class: it is split
// into words, and each word keeps one capital. "DynamoDB" becomes "DynamoDb".
func className(name string) string {
	var class strings.Builder
	isSeparator := func(r rune) bool { return r > 'z' || !isLower(byte(r)) && !isUpper(byte(r)) && !isDigit(byte(r)) }
	for part := range strings.FieldsFuncSeq(name, isSeparator) {
		start := 0
		for i := 1; i <= len(part); i++ {
			if i == len(part) || startsWord(part, i) {
				class.WriteString(upperFirst(strings.ToLower(part[start:i])))
				start = i
			}
		}
	}
	return class.String()
}

// startsWord reports whether the SDK starts a new word at name[i].
func startsWord(name string, i int) bool {
	at := func(i int) byte {
		if i < 0 || i >= len(name) {
			return 0
		}
		return name[i]
	}
	// A version after an acronym is a word of its own, as in "SESv2".
	isVersion := func(i int) bool {
		return i >= 2 && at(i) == 'v' && isDigit(at(i+1)) && !isLower(at(i-1)) && !isLower(at(i-2))
	}
	before, this, after := at(i-1), at(i), at(i+1)
	switch {
	case isDigit(before):
		return !isDigit(this)
	case isLower(before):
		return isUpper(this) && after != 0
	}
	return isVersion(i) || isUpper(this) && isLower(after) && !isVersion(i+1)
}

// ErrorPrefix returns what comes before the dot in the error names of the
// service's aws-sdk integration, such as "DynamoDb".
func (s *Service) ErrorPrefix() string {
	prefix := className(s.ID)
	prefix = strings.TrimPrefix(prefix, "Amazon")
	prefix = strings.TrimPrefix(prefix, "Aws")
	return strings.TrimSuffix(prefix, "Service")
}

// exceptionName returns the name that both versions of the SDK give to the
// class of an error shape, apart from its capitals.
func exceptionName(shapeName string) string {
	return strings.TrimSuffix(strings.TrimSuffix(shapeName, "Fault"), "Exception") + "Exception"
}
