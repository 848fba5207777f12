package engine_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/engine"
	"github.com/lockstep-sfn/lockstep/internal/history"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

func TestOnlyARunningExecutionIsStopped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var ends []any
		r := request(t, graph(longWait), `{}`, nil)
		r.OnEnd = func(e *engine.Execution) { ends = append(ends, e.Snapshot().Status, e.Snapshot().Failure) }
		e := waiting(t, r, engine.Config{})
		e.Stop(new("E"), new("why"))
		e.Stop(new("Again"), nil)
		synctest.Wait()
		expectText(t, "ABORTED E: why", ends...)
		redrive(t, e)
		expectLinks(t, e.Snapshot(), `WaitStateEntered<0 ExecutionAborted<0 ExecutionRedriven<3 WaitStateExited<2 ExecutionSucceeded<5`)
	})
}

func TestADeletedMachineFailsAtItsNextTransition(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := waiting(t, request(t, graph(pause, fail), `{}`, nil), engine.Config{})
		e.MachineDeleted()
		<-e.Done()
		expectText(t, "WaitStateExited ExecutionFailed States.Runtime: State machine Local has been deleted", types(e.Snapshot().History()), e.Snapshot().Failure)
	})
}

func TestACancelledRunStopsWithinSixteenTurns(t *testing.T) {
	interrupted := errors.New("interrupted")
	for cancelAt, want := range map[int]int{0: 0, 1: 15, 16: 31} {
		ctx, cancel := context.WithCancelCause(t.Context())
		states := 0
		if cancelAt == 0 {
			cancel(interrupted)
		}
		result := engine.Run(ctx, request(t, endless, `{}`, nil), engine.Config{Observer: func(o engine.Observation) {
			if o.Kind == engine.Entered {
				states++
			}
			if states == cancelAt {
				cancel(interrupted)
			}
		}})
		cancel(nil)
		expectText(t, fmt.Sprint(want, " interrupted"), states, result.Err)
	}
}

func TestAResultThatArrivesAfterTheRunWasCancelledIsNotUsed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		r := request(t, graph(parallel("P", end, graph(sleeps("A", 500, end)), graph(sleeps("B", 0, end)))), `{}`, &sleeper{})
		result := engine.Run(ctx, r, engine.Config{Observer: func(o engine.Observation) {
			if o.Kind == engine.Exited {
				cancel()
			}
		}})
		expectText(t, "context canceled 1", result.Err, count(result.History(), history.LambdaFunctionSucceeded))
	})
}

func TestWhatCountsTowardsTheLimitOnWork(t *testing.T) {
	const stopped = "the run went past the limit of 60000000 steps, where a child execution counts as 20 and an expression by its work: " +
		"is there an endless loop, or are there Maps that multiply?"
	guarded := func(state string) string { return jsonata(parallel("P", catchAll+","+end, graph(state)), caught) }
	sum := guarded(pass(`"Output":"{% $sum([1..1000].($ + 1)) %}"`)) // This takes some thousands of steps.
	for name, c := range map[string]struct {
		definition, input string
		left              int
		want              string
	}{
		"the last turn":       {passes("abcdefghijklmnop"), `{}`, 15, "<nil>"},
		"one turn more":       {passes("abcdefghijklmnop"), `{}`, 14, stopped},
		"children that fit":   {graph(mapState("M", end, distributed(caught))), items(10, 0), 240, "<nil>"},
		"children that don't": {graph(mapState("M", end, distributed(caught))), items(10, 0), 150, stopped},
		"a small expression":  {sum, `{}`, 9000, "<nil>"},
		"a large expression":  {sum, `{}`, 50, stopped},
		"a real wait gives the run all its turns again": {
			graph(`"T":{`+callback+`,"Next":"M"}`, mapState("M", end, distributed(caught))), `{}`, 50, "<nil>",
		},
		"a wait for a function does not": {
			graph(sleeps("T", 1, `"ResultPath":null,"Next":"M"`), mapState("M", end, distributed(caught))), items(10, 0), 50, stopped,
		},
	} {
		simulate(t, name, func(t *testing.T) {
			r := request(t, c.definition, c.input, &outside{worker: after(time.Second, returns(items(10, 0)))})
			result := engine.Run(t.Context(), r, engine.Config{Observer: func(o engine.Observation) {
				if o.Kind == engine.Entered && o.State == r.Machine.Root.Start {
					o.Execution().LeaveEffort(c.left)
				}
			}})
			expectText(t, c.want+" 0", result.Err, count(result.History(), history.EvaluationFailed))
		})
	}
}

func TestTenStepsOfAnExpressionCountAsOneTurn(t *testing.T) {
	for steps, fits := range map[int]bool{109: true, 110: false} {
		engine.Run(t.Context(), request(t, graph(caught), `{}`, nil), engine.Config{Observer: func(o engine.Observation) {
			if o.Kind != engine.Entered {
				return
			}
			o.Execution().LeaveEffort(10)
			if err := o.Env().Spend(steps); (err == nil) != fits {
				t.Errorf("%d steps: %v", steps, err)
			}
		}})
	}
}

func TestARunMayHave200000OpenExecutions(t *testing.T) {
	child, open := request(t, graph(caught), `{}`, nil), 1
	s := run(t, oneTask, `{}`, answers(func(call *engine.Call) (engine.Reply, error) {
		for ; open <= 200_000; open++ {
			if _, err := call.StartChild(child, false); err != nil {
				return engine.Reply{}, err
			}
		}
		return returns(`0`), nil
	}))
	expectText(t, "200000 the run has reached the limit of 200000 executions open at once", open, s.Err)
}

func TestAHistoryMayHaveExactly25000Events(t *testing.T) {
	// An attempt writes three events, a Pass writes two, and there are four others.
	const retries = `"T":{` + function + `,"Retry":[{"ErrorEquals":["E"],"IntervalSeconds":0,"MaxAttempts":99999}],"End":true}`
	twoPasses := []string{`"A":{"Type":"Pass","Next":"B"}`, `"B":{"Type":"Pass","Next":"T"}`}
	for _, c := range []struct {
		states   []string
		attempts int
		express  bool
		want     string
	}{
		{[]string{retries}, 8332, false, "1 25000"},
		{append(twoPasses, retries), 8331, false, "FAILED States.Runtime 25000"},
		{append(twoPasses, retries), 8331, true, "1 25001"},
	} {
		r := engine.Request{Machine: compile(t, graph(c.states...), asl.Options{Express: c.express}), Input: value.EmptyObject}
		r.Tasks = tasks(func(call *engine.Call) engine.Reply {
			if call.Invocation+1 < c.attempts {
				return throws("E")
			}
			return returns(`1`)
		})
		s := engine.Run(t.Context(), r, engine.Config{}).Snapshot
		expectText(t, c.want, outcome(s), s.EventCount())
	}
}

func TestATaskThatTheHistoryHasNoRoomForIsNotCalled(t *testing.T) {
	// The first nine events are followed by five for each call, so the 4,999th TaskStateEntered would be event 25,000.
	calls := 0
	definition := strings.Replace(passes("abcde"), `"e":{"Type":"Succeed"}`,
		`"e":{`+function+`,"Catch":[{"ErrorEquals":["E"],"Next":"Caught"}],"Next":"e"},`+caught, 1)
	s := run(t, definition, `{}`, tasks(func(*engine.Call) engine.Reply {
		calls++
		return returns(`1`)
	}))
	expectText(t, "4998 States.Runtime: The execution reached the maximum number of history events (25000).", calls, s.Failure)
}

func TestAnyWaitPastAYearTimesTheExecutionOut(t *testing.T) {
	for _, field := range []string{`"Timestamp":"9999-01-01T00:00:00Z"`, `"SecondsPath":"$"`} {
		s := run(t, graph(`"W":{"Type":"Wait",`+field+`,"End":true}`), `10000000000`, nil)
		expectText(t, executionTimedOut+" 8760h0m0s", outcome(s), s.Stopped.Sub(s.Started))
	}
}

func TestABusyLoopShowsItsProgressAndStartsItsFunctions(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, states := &sleeper{}, 0
		var got []any
		r := request(t, graph(parallel("P", end, graph(sleeps("T", 0, end)), endless)), `{}`, f)
		ended(r, engine.Config{Observer: func(o engine.Observation) {
			if o.Kind != engine.Entered {
				return
			}
			states++
			if states == 1000 || states == 1100 {
				time.Sleep(time.Millisecond)
				f.mu.Lock()
				defer f.mu.Unlock()
				got = append(got, o.Execution().Snapshot().EventCount() > 2000, f.finished)
			}
		}})
		expectText(t, "false [] true [T]", got...)
	})
}

func TestAnItemSelectorThatIsStoppedAndRedrivenStartsItsItemsOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var e *engine.Execution
		e = engine.Prepare(request(t, graph(mapState("M", `"ItemSelector":{},`+end, graph(longWait))), `[1]`, nil), engine.Config{Observer: func(o engine.Observation) {
			if o.Kind == engine.Entered && o.State.Name == "M" {
				e.Stop(nil, nil)
				go func() { _ = e.Redrive() }()
				time.Sleep(time.Millisecond)
			}
		}})
		e.Start()
		time.Sleep(time.Second)
		expectText(t, `MapStateStarted ExecutionAborted ExecutionRedriven MapStateStarted MapIterationStarted WaitStateEntered WaitStateExited
			MapIterationSucceeded MapStateSucceeded MapStateExited ExecutionSucceeded`, types(e.Snapshot().History()))
	})
}

func TestAPreparedExecutionsWorkEndsWithItsLifetime(t *testing.T) {
	type key struct{}
	for want, lifetime := range map[string]context.Context{`"<nil>"`: nil, `"server"`: context.WithValue(t.Context(), key{}, "server")} {
		expect(t, ended(request(t, oneTask, `{}`, always(work(func(ctx context.Context) engine.Reply {
			return engine.Reply{Output: value.NewString(fmt.Sprint(ctx.Value(key{})))}
		}))), engine.Config{Lifetime: lifetime}).Snapshot(), want)
	}
}

func TestARedriveAfterASetUpErrorCanCallFunctions(t *testing.T) {
	expect(t, redriven(t, request(t, oneTask, `{}`, tasks(func(call *engine.Call) engine.Reply {
		return engine.Reply{Work: func(ctx context.Context) (engine.Reply, error) {
			return returns(`1`), []error{errors.New("unbound"), ctx.Err()}[call.Invocation]
		}}
	}))), `1`)
}

func TestAHookThatPanicsWhileAnExecutionEndsStillClosesIt(t *testing.T) {
	s := ended(request(t, allowing(1, `"T":{`+function+`,"End":true}`), `{}`, tasks(func(call *engine.Call) engine.Reply {
		call.OnClose(func() { panic("oops") })
		return engine.Reply{Delay: engine.Forever}
	})), engine.Config{}).Snapshot()
	if !strings.HasPrefix(fmt.Sprint(s.Err), "panic: oops") {
		t.Errorf("got %s and %v", outcome(s), s.Err)
	}
}
