package report

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/engine"
	"github.com/lockstep-sfn/lockstep/internal/history"
	"github.com/lockstep-sfn/lockstep/internal/value"
	"github.com/lockstep-sfn/lockstep/statemachines"
)

var update = flag.Bool("update", false, "rewrite docs/partial-failure.svg and the files in testdata")

const function = `"Type":"Task","Resource":"arn:aws:lambda:us-east-1:123456789012:function:F"`

// orders charges each item, retrying when the bank is busy and catching a refusal.
const orders = `{"StartAt":"Any?","States":{
	"Any?":{"Type":"Choice","Choices":[{"Variable":"$[0]","IsPresent":true,"Next":"Each"}],"Default":"Empty"},
	"Empty":{"Type":"Succeed"},
	"Each":{"Type":"Map","Next":"Done","ItemProcessor":{"StartAt":"Charge","States":{
		"Charge":{` + function + `,"End":true,
			"Retry":[{"ErrorEquals":["Busy"],"IntervalSeconds":2,"MaxAttempts":1}],
			"Catch":[{"ErrorEquals":["States.ALL"],"Next":"Refund"}]},
		"Refund":{"Type":"Pass","End":true}}}},
	"Done":{"Type":"Pass","End":true}}}`

// counting goes round until $.n is the limit, for four events a turn.
func counting(limit int) string {
	return fmt.Sprintf(`{"StartAt":"Add","States":{
		"Add":{"Type":"Pass","Parameters":{"n.$":"States.MathAdd($.count.n, 1)"},"ResultPath":"$.count","Next":"Enough?"},
		"Enough?":{"Type":"Choice","Choices":[{"Variable":"$.count.n","NumericLessThan":%d,"Next":"Add"}],"Default":"Stop"},
		"Stop":{"Type":"Fail","Error":"Tired","Cause":"of counting"}}}`, limit)
}

// chain has so many states in a row, each with the fields given and a Next.
func chain(states int, fields string) string {
	var b strings.Builder
	for i := range states {
		fmt.Fprintf(&b, `"s%d":{%s,"Next":"s%d"},`, i, fields, i+1)
	}
	return fmt.Sprintf(`{"StartAt":"s0","States":{%s"s%d":{"Type":"Succeed"}}}`, b.String(), states)
}

// items is an input for orders with so many numbers, and the strings given at their indexes.
func items(n int, errors map[int]string) string {
	list := make([]value.Value, n)
	for i := range list {
		if list[i] = value.Int(i); errors[i] != "" {
			list[i] = value.NewString(errors[i])
		}
	}
	return value.Text(value.NewArray(list))
}

// bulky is an input for counting of about 200 KB.
func bulky() string {
	var b strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&b, `{"id":%d,"text":"line number %06d"},`, i, i)
	}
	return `{"count":{"n":0},"lines":[` + b.String() + `"the end"]}`
}

func compile(t testing.TB, definition string) *asl.Machine {
	t.Helper()
	m, diagnostics := asl.Compile(value.MustParse(definition), asl.Options{Placeholders: true})
	if m == nil {
		t.Fatalf("%+v", diagnostics)
	}
	return m
}

func example(t testing.TB, name string) string {
	t.Helper()
	text, err := statemachines.Files.ReadFile(name + ".asl.json")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// bank fails a task whose input is a string, with that as the error or as "error/cause", and otherwise returns the input.
type bank struct{}

func (bank) Answer(call *engine.Call) (engine.Reply, error) {
	if name, ok := value.AsString(call.Input); ok {
		name, cause, _ := strings.Cut(name, "/")
		return engine.Reply{Failure: engine.Fail(name, cmp.Or(cause, "the bank said so")), Delay: time.Second}, nil
	}
	return engine.Reply{Output: call.Input, Delay: time.Second}, nil
}

func runWith(t testing.TB, m *asl.Machine, input string, config engine.Config) history.History {
	t.Helper()
	config.Start = time.Date(2027, 1, 2, 3, 4, 5, 0, time.UTC)
	result := engine.Run(t.Context(), engine.Request{Machine: m, Input: value.MustParse(input), Tasks: bank{}}, config)
	if result.Err != nil {
		t.Fatal(result.Err)
	}
	return result.History()
}

func run(t testing.TB, definition, input string) (*asl.Machine, history.History) {
	t.Helper()
	m := compile(t, definition)
	return m, runWith(t, m, input, engine.Config{})
}

func expectAll(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in:\n%.5000s", want, text)
		}
	}
}

// shared returns the path of other people's files, which are kept outside the project.
func shared(t *testing.T, name string) string {
	path := filepath.Join("..", "..", "..", "shared", name)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("%s is not here", name)
	}
	return path
}
