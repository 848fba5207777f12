package engine_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/engine"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

var stepNames = map[engine.Step]string{
	engine.StepEnter: "enter", engine.StepRetry: "retry", engine.StepWake: "wake", engine.StepResume: "resume", engine.StepJoin: "join",
	engine.StepRunEnd: "end", engine.StepStart: "start", engine.StepSubmit: "submit", engine.StepResult: "result", engine.StepTimeout: "timeout",
}

// script is a Scheduler that notes each turn and each pause, which it ends after a second.
type script struct {
	notBefore map[engine.Step]time.Duration // since the start
	replaces  []engine.Step
	outcome   func(engine.Turn) engine.Reply
	log       []string
}

func (s *script) Delay(turn engine.Turn) time.Duration {
	delay := start.Add(s.notBefore[turn.Step]).Sub(turn.Now())
	if delay <= 0 {
		s.log = append(s.log, fmt.Sprint(stepNames[turn.Step], ":", turn.State.Name, turn.Place(), "@", turn.Now().Sub(start)))
	}
	return delay
}

func (s *script) Pause(turn engine.Turn, least, most time.Duration) time.Duration {
	s.log = append(s.log, fmt.Sprintf("pause:%s(%v-%v)", stepNames[turn.Step], least, most))
	return time.Second
}

func (s *script) Replaces(step engine.Step) bool { return slices.Contains(s.replaces, step) }

func (s *script) Outcome(turn engine.Turn) engine.Reply { return s.outcome(turn) }

func TestASchedulerDecidesWhenEachStepIsTaken(t *testing.T) {
	late := engine.Reply{Output: value.Int(1), Submitted: value.EmptyObject, Delay: 9 * time.Second}
	timed := graph(`"T":{` + callback + `,"TimeoutSeconds":5,"End":true}`)
	for name, c := range map[string]struct {
		definition string
		reply      engine.Reply // of a Task, or of what the Scheduler replaces
		script     script
		want       string
	}{
		"a Wait":             {graph(longWait), late, script{}, `[1] enter:Long[]@0s pause:wake(1m0s-1m0s) wake:Long[]@1s`},
		"a time in the past": {graph(`"W":{"Type":"Wait","Timestamp":"2000-01-01T00:00:00Z","End":true}`), late, script{}, `[1] enter:W[]@0s pause:wake(0s-0s) wake:W[]@1s`},
		"a retry": {
			retrying(`{"ErrorEquals":["E"],"IntervalSeconds":4,"MaxAttempts":1}`), throws("E"), script{},
			`FAILED E enter:T[]@0s start:T[]@0s result:T[]@0s pause:retry(4s-4s) retry:T[]@1s start:T[]@1s result:T[]@1s`,
		},
		"jitter": {
			retrying(`{"ErrorEquals":["E"],"IntervalSeconds":4,"MaxAttempts":1,"JitterStrategy":"FULL"}`), throws("E"), script{},
			`FAILED E enter:T[]@0s start:T[]@0s result:T[]@0s pause:retry(0s-4s) retry:T[]@1s start:T[]@1s result:T[]@1s`,
		},
		"a timeout": {timed, late, script{}, taskTimedOut + ` enter:T[]@0s start:T[]@0s submit:T[]@0s timeout:T[]@5s`},
		"no timer":  {timed, late, script{replaces: []engine.Step{engine.StepTimeout}}, `1 enter:T[]@0s start:T[]@0s submit:T[]@0s result:T[]@9s`},
		"turns that are put off": {
			graph(`"T":{` + function + `,"End":true}`), returns(`1`), script{notBefore: map[engine.Step]time.Duration{engine.StepEnter: 1, engine.StepResult: time.Hour}},
			`1 enter:T[]@1ns start:T[]@1ns result:T[]@1h0m0s`,
		},
		"places, outermost first": {
			graph(parallel("P", end, graph(caught), graph(mapState("M", end, graph(`"I":{"Type":"Succeed"}`))))), late, script{},
			`[[1],[1]] enter:P[]@0s enter:Caught[0]@0s enter:M[1]@0s enter:I[1 0]@0s`,
		},
		"a Parallel's result": {graph(parallel("P", end, graph(fail))), returns(`[2]`), script{replaces: []engine.Step{engine.StepJoin}}, `[2] enter:P[]@0s join:P[]@0s`},
		"a Map's failure":     {graph(mapState("M", end, graph(fail))), throws("E"), script{replaces: []engine.Step{engine.StepJoin}}, `FAILED E enter:M[]@0s join:M[]@0s`},
	} {
		t.Run(name, func(t *testing.T) {
			c.script.outcome = func(engine.Turn) engine.Reply { return c.reply }
			s := engine.Run(t.Context(), request(t, c.definition, `[1]`, always(c.reply)), engine.Config{Start: start, Scheduler: &c.script}).Snapshot
			expectText(t, c.want, outcome(s), strings.Join(c.script.log, " "))
		})
	}
}

func TestASchedulerCanStandInForAMapRunsChildren(t *testing.T) {
	const began = `MapStateEntered<0 MapStateStarted<2 MapRunStarted<3 `
	for _, c := range []struct {
		fields       string
		failed       int64
		given, links string
	}{
		{
			`"ToleratedFailureCount":1,"ItemBatcher":{"MaxItemsPerBatch":2},` + writesS3, 1, `4 {"Items":[5,6]} 2 {"Items":[7]} 1 {"Bucket":"b"} <nil>`,
			`MapRunSucceeded<4 MapStateSucceeded<5 MapStateExited<4 ExecutionSucceeded<7`,
		},
		{`"ToleratedFailurePercentage":50`, 2, `4 5 1 6 1 7 1 <nil>`, `MapRunFailed<4 MapStateFailed<5 ExecutionFailed<6`},
		{
			`"ItemBatcher":{"MaxInputBytesPerBatch":5}`, 1,
			`4 States.DataLimitExceeded: The state/task 'M' returned a result with a size exceeding the maximum number of bytes service limit.`,
			`MapRunFailed<4 MapStateFailed<5 ExecutionFailed<6`,
		},
	} {
		var given []any
		s := &script{replaces: []engine.Step{engine.StepRunEnd}, outcome: func(turn engine.Turn) engine.Reply {
			given = append(given, turn.LastEventID())
			inputs, err := turn.MapRun().Inputs()
			for _, child := range inputs {
				given = append(given, value.Text(child.Input), child.Items)
			}
			if arguments := turn.MapRun().ExportArguments(); arguments != nil {
				given = append(given, value.Text(arguments))
			}
			given = append(given, err)
			return engine.Reply{Output: value.Int(0), Failure: turn.MapRun().FailureAfter(c.failed, 3)}
		}}
		r := request(t, graph(mapState("M", c.fields+","+end, distributed(fail))), `[5,6,7]`, nil)
		expectLinks(t, engine.Run(t.Context(), r, engine.Config{Start: start, Scheduler: s}).Snapshot, began+c.links)
		expectText(t, c.given, given...)
	}
}

func TestWaitScaleChangesOnlyWaitStates(t *testing.T) {
	r := request(t, graph(`"W":{"Type":"Wait","Seconds":60,"Next":"T"}`,
		`"T":{`+function+`,"Retry":[{"ErrorEquals":["E"],"IntervalSeconds":7,"MaxAttempts":1}],"End":true}`), `{}`, always(throws("E")))
	for scale, want := range map[float64]time.Duration{0: 7 * time.Second, 0.5: 37 * time.Second, math.MaxFloat32: 365 * 24 * time.Hour} {
		expectElapsed(t, engine.Run(t.Context(), r, engine.Config{WaitScale: &scale}).Snapshot, want)
	}
}

// answers is a Tasks that can give a set-up error.
type answers func(*engine.Call) (engine.Reply, error)

func (f answers) Answer(call *engine.Call) (engine.Reply, error) { return f(call) }

func TestSegmentsGiveTheStartsAndEndsOfAnExecution(t *testing.T) {
	segments := []engine.Segment{
		{Start: start, End: start.Add(time.Minute), Status: engine.Aborted, Failure: engine.Fail("Stop", "")},
		{Start: start.Add(time.Hour), End: start.Add(2 * time.Hour), Status: engine.TimedOut, Failure: engine.Fail("States.Timeout", "")},
	}
	slowly := func(reply engine.Reply) engine.Reply {
		return work(func(context.Context) engine.Reply {
			time.Sleep(time.Second)
			return reply
		})
	}
	hangs, slow := engine.Reply{Delay: engine.Forever}, engine.Reply{Output: value.Int(1), Delay: 30 * time.Second}
	for name, c := range map[string]struct {
		segments int
		replies  []engine.Reply // A call that has none is a set-up error.
		want     string
	}{
		"the end closes it":             {1, []engine.Reply{hangs}, "ABORTED Stop 1m0s 0 <nil>"},
		"its own timeout is not used":   {1, []engine.Reply{slow}, "1 30s 0 <nil>"},
		"a redrive":                     {2, []engine.Reply{hangs, slow}, "1 1h0m30s 1 <nil>"},
		"the second end":                {2, []engine.Reply{throws("E"), hangs}, executionTimedOut + " 2h0m0s 1 <nil>"},
		"a success is not redriven":     {2, []engine.Reply{slow}, "1 30s 0 <nil>"},
		"nor is a run that was stopped": {2, nil, "FAILED Lockstep.CannotRun 0s 0 unbound"},
		"work in each":                  {2, []engine.Reply{slowly(throws("E")), slowly(returns(`2`))}, "2 1h0m0s 1 <nil>"},
	} {
		simulate(t, name, func(t *testing.T) {
			r := request(t, allowing(10, `"T":{`+function+`,"End":true}`), `{}`, answers(func(call *engine.Call) (engine.Reply, error) {
				if call.Invocation >= len(c.replies) {
					return engine.Reply{}, errors.New("unbound")
				}
				return c.replies[call.Invocation], nil
			}))
			s := engine.RunSegments(t.Context(), r, engine.Config{}, segments[:c.segments])
			expectText(t, c.want, outcome(s.Snapshot), s.Stopped.Sub(start), s.RedriveCount, s.Err)
		})
	}
}

func TestASegmentMayTakeNoTime(t *testing.T) {
	expect(t, engine.RunSegments(t.Context(), request(t, passes("ab"), `1`, nil), engine.Config{}, []engine.Segment{{Start: start, End: start}}).Snapshot, `1`)
}

func TestASubstituteKnowsItsTurnAndMayFillAFieldThatWasLeftOut(t *testing.T) {
	r := request(t, graph(`"A":{"Type":"Pass","Next":"Caught"}`, caught), `1`, nil)
	expect(t, engine.Run(t.Context(), r, engine.Config{Substitute: func(field *asl.Expr) asl.Expr {
		if field != &r.Machine.State("Caught").InputPath {
			return nil
		}
		return func(_ value.Value, env asl.Env) (value.Value, *asl.Fault) {
			return value.Int(engine.TurnOf(env).EnteredID()), nil
		}
	}}).Snapshot, `4`)
}
