package engine_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lockstep-sfn/lockstep/internal/engine"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

var (
	oneTask      = graph(`"T":{` + function + `,"End":true}`)
	awaitsAToken = engine.Reply{Submitted: value.EmptyObject, Pending: true}
)

func named(r engine.Request, machine, name string) engine.Request {
	r.MachineName, r.Name = machine, name
	return r
}

func TestANameIsUsedOnceForEachMachine(t *testing.T) {
	var got []any
	slow, quick := request(t, graph(longWait), `{}`, nil), request(t, graph(caught), `{}`, nil)
	run(t, graph(`"Start":{`+function+`,"Next":"Again"}`, `"Again":{`+function+`,"End":true}`), `{}`, tasks(func(call *engine.Call) engine.Reply {
		for _, child := range []engine.Request{named(slow, "a", "x"), named(slow, "b", "x"), named(slow, "b", "y"), named(quick, "c", "x")} {
			first, running := call.ClaimName(child.MachineName, child.Name)
			switch {
			case first:
				got = append(got, "free")
				_, _ = call.StartChild(child, false)
			case running != nil:
				got = append(got, running.Request().MachineName+":"+running.Name())
			default:
				got = append(got, "closed")
			}
		}
		return engine.Reply{Output: value.Int(0), Delay: time.Second}
	}))
	expectText(t, "free free free free a:x b:x b:y closed", got...)
}

func TestOnlyAManagedChildEndsWithItsTask(t *testing.T) {
	for managed, want := range map[bool]string{
		false: "SUCCEEDED 1m0s <nil>",
		true: "ABORTED 5s an error with no name: The Task state in AWS Step Functions execution " +
			"[arn:aws:states:us-east-1:123456789012:execution:Parent:p] which was managing this resource was aborted",
	} {
		simulate(t, fmt.Sprint(managed), func(t *testing.T) {
			began := time.Now()
			var child *engine.Execution
			r := request(t, graph(`"T":{`+callback+`,"TimeoutSeconds":5,"End":true}`), `{}`, tasks(func(call *engine.Call) engine.Reply {
				child, _ = call.StartChild(request(t, graph(longWait), `{}`, nil), managed)
				return awaitsAToken
			}))
			expect(t, engine.Run(t.Context(), named(r, "Parent", "p"), engine.Config{}).Snapshot, taskTimedOut)
			s := child.Snapshot()
			expectText(t, want+" 0s", s.Status, s.Stopped.Sub(s.Started), s.Failure, time.Since(began))
		})
	}
}

func TestTheClockWaitsForATokenOnceTheChildThatHadItHasEnded(t *testing.T) {
	for name, c := range map[string]struct {
		childSends bool
		want       string
	}{"someone outside sends it": {false, "1m7s 7s"}, "the child sends it": {true, "1m0s 0s"}} {
		simulate(t, name, func(t *testing.T) {
			began := time.Now()
			s := run(t, graph(`"T":{`+callback+`,"TimeoutSeconds":600,"End":true}`), `{}`, tasks(func(call *engine.Call) engine.Reply {
				child := request(t, graph(longWait), `{}`, nil)
				if c.childSends {
					child.OnEnd = func(*engine.Execution) { call.Complete(returns(`1`)) }
				} else {
					time.AfterFunc(7*time.Second, func() { call.Complete(returns(`1`)) })
				}
				_, _ = call.StartChild(child, false)
				return awaitsAToken
			}))
			expectText(t, "1 "+c.want, outcome(s), s.Stopped.Sub(s.Started), time.Since(began))
		})
	}
}

func TestATaskSeesTheOpenExecutionsAndTheLastThousand(t *testing.T) {
	// The old closed ones are dropped when there are 2,000, and then each time that the number has doubled.
	quick, slow := request(t, graph(caught), `{}`, nil), request(t, graph(longWait), `{}`, nil)
	for _, c := range []struct {
		quick, slow int
		want        string
	}{
		{0, 0, "1 first first true"},
		{2, 0, "3 first 1 true"},
		{1998, 0, "1999 first 1997 true"},
		{1999, 0, "1001 first 1998 false"},
		{0, 1999, "2000 first 1998 true"},
		{1, 5000, "5001 first 5000 false"},
		{2999, 0, "2001 first 2998 false"},
		{3000, 0, "1001 first 2999 false"},
	} {
		var got []any
		r := request(t, graph(mapState("M", end, distributed(`"T":{`+function+`,"Retry":[{"ErrorEquals":["E"],"IntervalSeconds":0,"MaxAttempts":9999}],"End":true}`))),
			`[0]`, tasks(func(call *engine.Call) engine.Reply {
				n, child := call.Invocation, quick
				if n == c.quick+c.slow {
					all, complete := call.Executions()
					got = []any{len(all), all[0].Name(), all[len(all)-1].Name(), complete}
					return returns(`0`)
				}
				if n >= c.quick {
					child = slow
				}
				_, _ = call.StartChild(named(child, "", fmt.Sprint(n)), false)
				return throws("E")
			}))
		engine.Run(t.Context(), named(r, "", "first"), engine.Config{})
		expectText(t, c.want, got...)
	}
}

func TestWorkCanActOnTheRunThroughAProxy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		child, other := request(t, graph(longWait), `{}`, nil), request(t, twoTasks, `{}`, nil).Machine.State("B")
		var got []any
		var first *engine.Call
		r := request(t, oneTask, `{}`, tasks(func(call *engine.Call) engine.Reply {
			first = call
			return work(func(context.Context) engine.Reply {
				started := make(chan *engine.Execution)
				call.Proxy(other, value.Int(7), func(proxy *engine.Call) {
					got = append(got, proxy.State.Name, value.Text(proxy.Input), proxy.Turn().State.Name, proxy.Now().Equal(start))
					proxy.PickUp("nobody")
					e, _ := proxy.StartChild(child, false)
					started <- e
				})
				return engine.Reply{Output: value.Bool(<-started != nil)}
			})
		}))
		e := ended(r, engine.Config{Start: start})
		first.Proxy(other, nil, func(*engine.Call) { t.Error("the call is over") })
		synctest.Wait()
		expectText(t, "true B 7 T true", append([]any{outcome(e.Snapshot())}, got...)...)
		expectLinks(t, e.Snapshot(), `TaskStateEntered<0 LambdaFunctionScheduled<2 LambdaFunctionStarted<3 LambdaFunctionSucceeded<4 TaskStateExited<5 ExecutionSucceeded<6`)
	})
}

func TestASetUpErrorEndsEveryExecutionAndIsNoFailedItem(t *testing.T) {
	// The first execution ends at once. It leaves a nested one, whose item makes the call that nothing answers.
	nested := request(t, graph(mapState("M", `"ToleratedFailureCount":1,`+end, distributed(`"W":{"Type":"Wait","SecondsPath":"$","Next":"T"}`, `"T":{`+function+`,"End":true}`))),
		`[1,2]`, answers(func(*engine.Call) (engine.Reply, error) { return engine.Reply{}, errors.New("unbound") }))
	var got []any
	var child *engine.Execution
	var mapRun *engine.MapRun
	result := engine.Run(t.Context(), request(t, oneTask, `{}`, tasks(func(call *engine.Call) engine.Reply {
		child, _ = call.StartChild(named(nested, "", "nested"), false)
		return engine.Reply{Output: value.Int(0), Delay: time.Millisecond}
	})), engine.Config{
		OnMapRun: func(r *engine.MapRun) { mapRun = r },
		OnHalt:   func(e *engine.Execution, err error) { got = append(got, e.Name(), e.Snapshot().Status, err) },
	})
	expectText(t, "nested RUNNING unbound", got...)
	expectText(t, "0 unbound unbound Lockstep.CannotRun: unbound 0 2",
		outcome(result.Snapshot), result.Err, child.Snapshot().Err, child.Snapshot().Failure, mapRun.Progress().Items.Failed, mapRun.Progress().Items.Aborted)
}

func TestASyncChildsResultDoesNotWaitForLaterCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sync := strings.Replace(syncTask(9), end, `"Next":"S"`, 1)
		definition := graph(parallel("All", end, graph(sync, `"S":{"Type":"Succeed"}`), graph(`"First":{"Type":"Pass","Next":"F"}`, sleeps("F", 0, end))))
		expectText(t, "+CSF", exits(t, request(t, definition, `{}`, startsChild(request(t, graph(sleeps("C", 0, end)), `{}`, &sleeper{}))), engine.Config{}))
	})
}

func TestAHeartbeatKeepsTheTimeThatAChildsQueueAdded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &sleeper{processes: make(chan struct{}, 1)}
		f.processes <- struct{}{}
		time.AfterFunc(10*time.Second, func() { <-f.processes })
		child := request(t, graph(sleeps("C", 0, `"Next":"Long"`), longWait), `{}`, f)
		s := engine.Run(t.Context(), request(t, graph(syncTask(5)), `{}`, answers(func(call *engine.Call) (engine.Reply, error) {
			time.AfterFunc(12*time.Second, func() { call.Heartbeat() })
			return startsChild(child)(call)
		})), engine.Config{RealClock: true}).Snapshot
		expectText(t, taskTimedOut+" 15s", outcome(s), s.Stopped.Sub(s.Started))
	})
}
