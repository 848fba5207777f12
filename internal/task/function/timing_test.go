package function

// These tests run on synctest's clock, so their times are exact and cost nothing.

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-lambda-go/lambda"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/engine"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// work answers every Task by doing something outside the engine's loop.
type work func(context.Context) error

func (w work) Answer(*engine.Call) (engine.Reply, error) {
	return engine.Reply{Work: func(ctx context.Context) (engine.Reply, error) {
		return engine.Reply{Output: value.NewString(fmt.Sprint(w(ctx)))}, nil
	}}, nil
}

// run does the work in three Tasks at once, each of which times out after three seconds.
func (w work) run(t *testing.T) string {
	machine, _ := asl.Compile(value.MustParse(`{"StartAt":"M","States":{"M":{"Type":"Map","End":true,"ItemProcessor":{"StartAt":"T","States":{
		"T":{"Type":"Task","Resource":"`+testARN+`","TimeoutSeconds":3,"End":true}}}}}}`), asl.Options{})
	result := engine.Run(t.Context(), engine.Request{Machine: machine, Input: value.MustParse("[1,2,3]"), Tasks: w}, engine.Config{})
	time.Sleep(time.Hour) // Work that has timed out runs on.
	if result.Failure != nil {
		return result.Failure.Error()
	}
	return value.Text(result.Output)
}

// slowProcess is a process that takes some time to ask for work, and some more to answer.
func slowProcess(host *Host, timeout, starting, working time.Duration) *process {
	api := &runtimeAPI{ready: make(chan struct{}, 1), invocations: make(chan *invocation, 1), results: make(chan result, 1)}
	time.AfterFunc(starting, func() { api.ready <- struct{}{} })
	time.AfterFunc(starting+working, func() { api.results <- result{healthy: true} })
	return &process{pool: &pool{host: host, timeout: timeout}, api: api, started: func() {}}
}

func TestAProcessHasOneLimitForItsStartAndAnotherForItsWork(t *testing.T) {
	const second = time.Second
	host := newHost(t, Options{})
	for _, c := range []struct {
		timeout, starting, working time.Duration
		want                       string
	}{
		{second, 29 * second, second - 1, "answered after 29.999999999s, started"},
		{second, 31 * second, 1, "timed out after 30s"},
		{60 * second, 59 * second, 1, "answered after 59.000000001s, started"},
		{second, second, 2 * second, "timed out after 2s, started"},
		// The deadline that the runtime is told is a whole millisecond, and it is the one that counts.
		{second + 500, second, second + 1, "timed out after 2.000000001s, started"},
	} {
		synctest.Test(t, func(t *testing.T) {
			p, began, started := slowProcess(host, c.timeout, c.starting, c.working), time.Now(), ""
			p.started = func() { started = ", started" }
			r, _ := p.exchange(t.Context(), new(invocation))
			verdict := "answered"
			if failure, failed := errors.AsType[*Error](r.err); failed && failure.Timeout == c.timeout {
				verdict = "timed out"
			}
			wantText(t, fmt.Sprint(c), fmt.Sprint(verdict, " after ", time.Since(began), started), c.want)
		})
	}
}

func TestATasksTimeoutCountsAFunctionsWorkButNotItsWait(t *testing.T) {
	host := newHost(t, Options{})
	defer func() { processEnvironment.released = make(chan struct{}) }() // A channel cannot outlive synctest.Test.
	synctest.Test(t, func(t *testing.T) {
		invoking := func(f Function) work {
			return func(ctx context.Context) error {
				_, err := f.Invoke(ctx, testARN, []byte("{}"))
				return err
			}
		}
		built := newPool(host, "Test", nil, func() (*program, error) { time.Sleep(time.Minute); return nil, errors.New("built") })
		wantText(t, "a build", invoking(built).run(t), `["built","built","built"]`)

		var ends []time.Time
		takingTurns := bindInProcess(t, lambda.NewHandler(func() { time.Sleep(2 * time.Second); ends = append(ends, time.Now()) }), 0)
		wantText(t, "a turn", invoking(takingTurns).run(t), `["<nil>","<nil>","<nil>"]`)
		wantText(t, "the time between the turns", ends[1].Sub(ends[0]).String(), "2s")

		for working, want := range map[time.Duration]string{2 * time.Second: `["<nil>","<nil>","<nil>"]`, 4 * time.Second: "States.Timeout…"} {
			wantText(t, "a process", work(func(ctx context.Context) error {
				engine.Queued(ctx)
				r, _ := slowProcess(host, time.Minute, 10*time.Second, working).exchange(ctx, new(invocation))
				return r.err
			}).run(t), want)
		}
	})
}
