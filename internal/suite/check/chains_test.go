package check_test

// Each unindented line in testdata/chains is a machine, and the indented lines after it are what
// check says of it and the fixtures that it writes. The states are A, B, C and so on, separated
// by " >> ", and each is on its own line. One with no Type is a Pass. "? TEST" is a Choice that goes
// on if the test holds, and otherwise goes to Else. A machine that begins with "J " uses JSONata.
// Z is a state for catchers and further rules to go to. Run with -update, and read what changes.

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lockstep-sfn/lockstep/internal/document"
	"github.com/lockstep-sfn/lockstep/internal/suite/fixture"
	"github.com/lockstep-sfn/lockstep/internal/task/mock"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

var update = flag.Bool("update", false, "rewrite what the files in testdata expect")

var (
	serviceShorthand = regexp.MustCompile(`<([\w-]+:[\w:.]+)>`)
	// jsonataShorthand lets a field be written as `expression`.
	jsonataShorthand = regexp.MustCompile("`([^`]*)`")
)

func chainDefinition(chain string) string {
	chain, isJSONata := strings.CutPrefix(chain, "J ")
	chain = serviceShorthand.ReplaceAllString(shorthands.Replace(chain), `Type: Task, Resource: "arn:aws:states:::$1"`)
	states := strings.Split(strings.ReplaceAll(chain, "$in", "$states.input"), " >> ")
	if strings.HasPrefix(states[len(states)-1], "? ") {
		states = append(states, "Type: Succeed")
	}
	for i, state := range states {
		next := fmt.Sprintf("Next: %c", 'A'+i+1)
		if i == len(states)-1 {
			next = "End: true"
		}
		test, isTest := strings.CutPrefix(state, "? ")
		if isTest && isJSONata {
			test = "Condition: `" + test + "`"
		}
		switch {
		case isTest:
			state = "Type: Choice, Choices: [{" + test + ", " + next + "}], Default: Else"
		case regexp.MustCompile(`^Type: (Choice|Succeed|Fail)|(Next: \w+|End: true)$`).MatchString(state):
		default:
			state += ", " + next
		}
		if !strings.HasPrefix(state, "Type: ") {
			state = "Type: Pass, " + state
		}
		states[i] = fmt.Sprintf("%c: {%s}", 'A'+i, jsonataShorthand.ReplaceAllString(state, `"{% $1 %}"`))
	}
	for _, end := range []string{"Else", "Z"} {
		if regexp.MustCompile(`(Next|Default): ` + end + `\b`).MatchString(strings.Join(states, "")) {
			states = append(states, end+": {Type: Succeed}")
		}
	}
	language := map[bool]string{true: "JSONata", false: "JSONPath"}[isJSONata]
	return "{QueryLanguage: " + language + ", StartAt: A, States: {" + strings.Join(states, ",\n") + "}}"
}

// findingLines gives a line or two for each problem.
func findingLines(problems document.Problems) (lines []string) {
	for _, p := range problems {
		lines = append(lines, fmt.Sprintf("%s%s line %d: %s", p.Code, map[bool]string{true: "?"}[p.Warning], p.Line, p.Message))
		if p.Notes != "" {
			lines = append(lines, "  "+strings.ReplaceAll(p.Notes, "\n", " | "))
		}
	}
	return lines
}

// transcript gives a line or two for each finding, need, missed goal and fixture.
func (s searched) transcript(t *testing.T) []string {
	t.Helper()
	lines := findingLines(s.Problems)
	for _, need := range s.Needs {
		lines = append(lines, "needs of "+cmp.Or(need.State, "input")+": "+need.Shape)
	}
	if missed := len(s.written.Missed); missed > 0 {
		lines = append(lines, fmt.Sprintf("misses %d of %d goals", missed, s.written.Reachable))
	}
	for _, f := range s.fixtures(t) {
		lines = append(lines, summary(f))
	}
	for i, line := range lines {
		if letters := []rune(line); len(letters) > 300 {
			lines[i] = string(letters[:300]) + "…"
		}
	}
	return lines
}

// summary gives a fixture's name, input and mocks.
func summary(f *fixture.Fixture) string {
	parts := []string{strings.TrimSuffix(strings.TrimPrefix(filepath.Base(f.File), "m-"), ".yaml")}
	if f.Input != nil {
		parts = append(parts, value.Text(f.Input))
	}
	for _, state := range slices.Sorted(maps.Keys(f.Mocks)) {
		var replies []string
		for _, reply := range f.Mocks[state] {
			replies = append(replies, replySummary(reply))
		}
		parts = append(parts, state+"="+strings.Join(replies, ","))
	}
	if f.Expect.Ignore != nil {
		parts = append(parts, "ignoring "+strings.Join(f.Expect.Ignore, ","))
	}
	return strings.ReplaceAll(strings.Join(parts, " "), `"`, "'")
}

func replySummary(r mock.Reply) (text string) {
	switch {
	case r.Hang:
		text = "hangs"
	case r.MissHeartbeat:
		text = "misses a heartbeat"
	case r.Error != nil:
		text = *r.Error
	case r.Return != nil || r.Result != nil:
		text = value.Text(cmp.Or(r.Return, r.Result))
	}
	if r.Times > 1 {
		text += fmt.Sprint("*", r.Times)
	}
	return text
}

// testTranscripts checks each unindented line of a file against the indented lines that follow it.
func testTranscripts(t *testing.T, file string, transcriptOf func(t *testing.T, name string) []string) {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	const indent = "\n    "
	entries := regexp.MustCompile(`(?m)^[^#\s].*(?:` + indent + `.*)*`)
	count := 0
	updated := entries.ReplaceAllStringFunc(string(text), func(entry string) string {
		name, _, _ := strings.Cut(entry, "\n")
		count++
		t.Run(fmt.Sprint(strings.TrimSuffix(filepath.Base(file), ".txt"), "-", count), func(t *testing.T) {
			got := strings.Join(append([]string{name}, transcriptOf(t, name)...), indent)
			if got != entry && !*update {
				t.Errorf("got\n%s\nwant\n%s", got, entry)
			}
			entry = got
		})
		return entry
	})
	if *update {
		if err := os.WriteFile(file, []byte(updated), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func checkTranscript(t *testing.T, definition string) []string {
	t.Helper()
	s := searchAndWrite(t, definition)
	s.runFixtures(t)
	return s.transcript(t)
}

func chainTranscript(t *testing.T, chain string) []string {
	t.Helper()
	return checkTranscript(t, chainDefinition(chain))
}

func TestChains(t *testing.T) {
	files, _ := filepath.Glob("testdata/chains/*.txt")
	for _, file := range files {
		testTranscripts(t, file, chainTranscript)
	}
}

func TestFixturesOfWholeWorkflows(t *testing.T) {
	testTranscripts(t, "testdata/workflows/fixtures.txt", func(t *testing.T, name string) []string {
		t.Helper()
		text, _ := os.ReadFile(filepath.Join("testdata/workflows", name))
		return checkTranscript(t, string(text))
	})
}
