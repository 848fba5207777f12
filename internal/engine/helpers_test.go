package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/engine"
	"github.com/lockstep-sfn/lockstep/internal/history"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	function = `"Type":"Task","Resource":"arn:aws:lambda:us-east-1:123456789012:function:F"`
	callback = `"Type":"Task","Resource":"arn:aws:states:::sqs:sendMessage.waitForTaskToken","Parameters":{"QueueUrl":"q","MessageBody.$":"$$.Task.Token"}`
	catchAll = `"Catch":[{"ErrorEquals":["States.ALL"],"Next":"Caught"}]`
	caught   = `"Caught":{"Type":"Pass","End":true}`
)

var start = time.Date(2027, 1, 2, 3, 4, 5, 0, time.UTC)

// graph makes a graph that starts at the first of its states.
func graph(states ...string) string {
	first, _, _ := strings.Cut(states[0], ":")
	return `{"StartAt":` + first + `,"States":{` + strings.Join(states, ",") + `}}`
}

// with adds fields to a graph.
func with(fields, graph string) string { return "{" + fields + "," + graph[1:] }

func jsonata(states ...string) string { return with(`"QueryLanguage":"JSONata"`, graph(states...)) }

func parallel(name, fields string, branches ...string) string {
	return fmt.Sprintf(`%q:{"Type":"Parallel","Branches":[%s],%s}`, name, strings.Join(branches, ","), fields)
}

func mapState(name, fields, processor string) string {
	return fmt.Sprintf(`%q:{"Type":"Map","ItemProcessor":%s,%s}`, name, processor, fields)
}

func distributed(states ...string) string {
	return with(`"ProcessorConfig":{"Mode":"DISTRIBUTED","ExecutionType":"STANDARD"}`, graph(states...))
}

func compile(t testing.TB, definition string, options asl.Options) *asl.Machine {
	t.Helper()
	v, err := value.ParseStrict(definition)
	if err != nil {
		t.Fatalf("%v in %s", err, definition)
	}
	m, diagnostics := asl.Compile(v, options)
	if m == nil {
		t.Fatalf("%+v", diagnostics)
	}
	return m
}

type tasks func(*engine.Call) engine.Reply

func (f tasks) Answer(call *engine.Call) (engine.Reply, error) { return f(call), nil }

func returns(output string) engine.Reply { return engine.Reply{Output: value.MustParse(output)} }

func throws(name string) engine.Reply { return engine.Reply{Failure: engine.Fail(name, "why")} }

func always(reply engine.Reply) tasks { return func(*engine.Call) engine.Reply { return reply } }

func request(t testing.TB, definition, input string, answers engine.Tasks) engine.Request {
	t.Helper()
	return engine.Request{Machine: compile(t, definition, asl.Options{}), Input: value.MustParse(input), InputText: input, Tasks: answers}
}

func run(t *testing.T, definition, input string, answers engine.Tasks) engine.Snapshot {
	t.Helper()
	return engine.Run(t.Context(), request(t, definition, input, answers), engine.Config{Start: start}).Snapshot
}

// outcome is the output, or the status and the error's name.
func outcome(s engine.Snapshot) string {
	switch {
	case s.Status == engine.Succeeded:
		return value.Text(s.Output)
	case s.Failure == nil || s.Failure.Name == nil:
		return string(s.Status)
	}
	return string(s.Status) + " " + *s.Failure.Name
}

func expect(t *testing.T, s engine.Snapshot, want string) {
	t.Helper()
	if got := outcome(s); got != want {
		t.Fatalf("got %s (%v), want %s\n%s", got, s.Failure, want, links(s.History()))
	}
}

// links lists each event after the first as Type<previous.
func links(h history.History) string {
	var words []string
	for _, e := range h[1:min(len(h), 100)] {
		words = append(words, fmt.Sprintf("%s<%d", e.Type, e.Previous))
	}
	return strings.Join(words, " ")
}

func expectLinks(t *testing.T, s engine.Snapshot, want string) {
	t.Helper()
	if got := links(s.History()); got != strings.Join(strings.Fields(want), " ") {
		t.Fatalf("got  %s\nwant %s", got, want)
	}
}

func expectElapsed(t *testing.T, s engine.Snapshot, want time.Duration) {
	t.Helper()
	if got := s.Stopped.Sub(s.Started); got != want {
		t.Fatalf("took %v, want %v", got, want)
	}
}

// expectText compares the words of got, as fmt.Sprintln writes them, with those of want.
func expectText(t *testing.T, want string, got ...any) {
	t.Helper()
	if text := strings.Fields(fmt.Sprintln(got...)); !slices.Equal(text, strings.Fields(want)) {
		t.Errorf("\ngot  %s\nwant %s", strings.Join(text, " "), want)
	}
}

// simulate runs a subtest in which "real" time is simulated, and so is exact and instant.
func simulate(t *testing.T, name string, f func(*testing.T)) {
	t.Helper()
	t.Run(name, func(t *testing.T) { synctest.Test(t, f) })
}

// sized returns a JSON string whose text has so many bytes.
func sized(bytes int) string { return `"` + strings.Repeat("x", bytes-len(`""`)) + `"` }

func count(h history.History, eventType history.Type) (n int) {
	for _, e := range h {
		if e.Type == eventType {
			n++
		}
	}
	return n
}

// onPoint returns an Observer that calls f at each state, rule, retrier and catcher.
func onPoint(f func()) engine.Observer {
	return func(o engine.Observation) {
		if o.Point != nil {
			f()
		}
	}
}
