package replay

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/aws/arn"
	"github.com/lockstep-sfn/lockstep/internal/aws/generated"
	"github.com/lockstep-sfn/lockstep/internal/history"
	"github.com/lockstep-sfn/lockstep/internal/lazy"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// A history does not hold the names of its execution and its machine, nor a task's token, but a
// field may read them from the context object. While one is unknown, the context object has a
// marker in its place. When a marker appears in a field's value, the text at the same position
// in the recorded value is taken to be the real name.

// The markers.
const (
	executionName = "UnknownExecutionName"
	machineName   = "UnknownMachineName"
	regionName    = "UnknownRegion"
	expressID     = "UnknownExpressId"
	taskToken     = "UnknownTaskToken"
)

// syntaxOf is the regular expression for what a marker stands for.
func syntaxOf(marker string) string {
	switch marker {
	case regionName:
		return `[a-z]+(?:-[a-z]+)+-\d`
	case expressID:
		return generated.UUIDPattern
	case taskToken:
		return `[\w+/=-]{32,}`
	}
	return `[^\s<>{}\[\]?*"#%\\^|~$&,;:/]{1,80}` // as StartExecution and CreateStateMachine allow
}

var (
	markerSyntax = lazy.Regexp(strings.Join([]string{executionName, machineName, regionName, expressID, taskToken}, "|"))
	hexSyntax    = lazy.Regexp(`[0-9a-f]*\d[0-9a-f]*`)
)

// identity is what is known about the recorded execution's names.
type identity struct {
	partition, account string
	known              map[string]string // by marker
	inferred           []string          // a sentence for each name that was taken from a payload
}

func newIdentity(h history.History, executionARN string) *identity {
	at := h.Location(executionARN)
	id := &identity{
		partition: cmp.Or(at.Partition, arn.DefaultPartition), account: cmp.Or(at.Account, arn.DefaultAccount),
		known: map[string]string{regionName: at.Region},
	}
	for i := range h {
		details := h[i].Detail()
		id.read(cmp.Or(details.VersionARN, details.AliasARN, details.MapRunARN))
	}
	id.read(executionARN)
	return id
}

// read takes the names in the ARN of a machine, a Map Run or an execution.
func (id *identity) read(text string) {
	parsed, ok := arn.Parse(text)
	if !ok {
		return
	}
	kind, machine, rest := parsed.Split()
	switch kind {
	case "mapRun":
		machine, _, _ = strings.Cut(machine, "/")
	case "execution", "express":
		id.known[executionName], id.known[expressID], _ = strings.Cut(rest, ":")
	}
	id.known[machineName] = machine
}

// lacksNameIn reports whether the text of a condition reads a name that is not known.
func (id *identity) lacksNameIn(condition string) bool {
	reads := func(marker string, paths ...string) bool {
		return id.known[marker] == "" && slices.ContainsFunc(paths, func(path string) bool {
			return strings.Contains(condition, "$$."+path) || strings.Contains(condition, "$states.context."+path)
		})
	}
	return reads(executionName, "Execution.Name", "Execution.Id") || reads(machineName, "StateMachine.", "Execution.Id")
}

// learn reports whether the recorded value, want, showed what any marker in got stands for.
func (id *identity) learn(got, want value.Value, state string) (found bool) {
	switch got := got.(type) {
	case *value.Object:
		for name, member := range got.All() {
			found = id.learn(member, value.Field(want, name), state) || found
		}
	case *value.Array:
		if want, ok := want.(*value.Array); ok {
			for i := range min(got.Len(), want.Len()) {
				found = id.learn(got.Items()[i], want.Items()[i], state) || found
			}
		}
	case *value.String:
		if text, ok := value.AsString(want); ok && strings.Contains(got.Text(), "Unknown") {
			return id.learnText(got.Text(), text, state)
		}
	}
	return found
}

func (id *identity) learnText(got, want, state string) (found bool) {
	markers := markerSyntax().FindAllString(got, -1)
	for i, text := range align(markerSyntax().Split(got, -1), markers, want) {
		marker := markers[i]
		if id.known[marker] != "" {
			continue
		}
		id.known[marker], found = text, true
		if what := map[string]string{executionName: "execution", machineName: "state machine"}[marker]; what != "" {
			id.inferred = append(id.inferred, fmt.Sprintf("the history does not name its %s: the replay takes that to be %q, from %q", what, text, state))
		}
	}
	return found
}

// align returns what stands between the literals in text, unless that can be read in several ways.
func align(literals, markers []string, text string) []string {
	const mostMarkers = 32
	if len(markers) == 0 || len(markers) > mostMarkers {
		return nil
	}
	for _, quote := range []func(string) string{regexp.QuoteMeta, quoteLoosely} {
		pattern := "^"
		for i, marker := range markers {
			pattern += quoteEnds(literals[i], quote) + "(" + syntaxOf(marker) + ")"
		}
		pattern += quoteEnds(literals[len(markers)], quote) + "$"
		greedy := regexp.MustCompile(pattern).FindStringSubmatch(text)
		if greedy == nil {
			continue
		}
		if len(markers) > 1 && !slices.Equal(greedy, regexp.MustCompile("(?U)"+pattern).FindStringSubmatch(text)) {
			return nil
		}
		return greedy[1:]
	}
	return nil
}

// quoteLoosely lets the UUIDs, times and numbers beside a marker differ.
func quoteLoosely(literal string) string {
	return hexSyntax().ReplaceAllLiteralString(regexp.QuoteMeta(literal), `[0-9a-f]+`)
}

// quoteEnds quotes only as much of a long literal as it takes to find a marker.
func quoteEnds(literal string, quote func(string) string) string {
	const enough = 100
	if runes := []rune(literal); len(runes) > 2*enough {
		return quote(string(runes[:enough])) + `(?s:.*)` + quote(string(runes[len(runes)-enough:]))
	}
	return quote(literal)
}
