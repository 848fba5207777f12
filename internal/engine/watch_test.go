package engine_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/lockstep-sfn/lockstep/internal/engine"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

func TestAWatchedJobIsCancelledUnlessItsTaskWasAnswered(t *testing.T) {
	const job = `"Type":"Task","Resource":"arn:aws:states:::glue:startJobRun.sync","Parameters":{"JobName":"j"}`
	for name, c := range map[string]struct {
		takes, tokenAfter time.Duration
		err               error
		want              string // the outcome, the set-up error, the virtual and the real time, and whether the job was cancelled
	}{
		"the job ends":            {takes: 3 * time.Second, want: `"job" <nil> 3s 3s false`},
		"the task times out":      {takes: time.Hour, want: taskTimedOut + ` <nil> 10s 11s true`},
		"its token is sent first": {takes: time.Hour, tokenAfter: 2 * time.Second, want: `"token" <nil> 2s 2s false`},
		"it cannot be followed":   {takes: 3 * time.Second, err: errors.New("gone"), want: `FAILED Lockstep.CannotRun gone 3s 4s true`},
	} {
		simulate(t, name, func(t *testing.T) {
			began, cancelled := time.Now(), false
			s := run(t, graph(`"T":{`+job+`,"TimeoutSeconds":10,"End":true}`), `{}`, tasks(func(call *engine.Call) engine.Reply {
				call.NewWatcher().Start(func(ctx context.Context) (engine.Reply, error) {
					select {
					case <-time.After(c.takes):
						return returns(`"job"`), c.err
					case <-ctx.Done():
						return engine.Reply{}, ctx.Err()
					}
				}, func() {
					time.Sleep(time.Second)
					cancelled = true
				})
				if c.tokenAfter > 0 {
					time.AfterFunc(c.tokenAfter, func() { call.Complete(returns(`"token"`)) })
				}
				return engine.Reply{Submitted: value.EmptyObject, Pending: true}
			}))
			expectText(t, c.want, outcome(s), s.Err, s.Stopped.Sub(s.Started), time.Since(began), cancelled)
		})
	}
}
