package service

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/engine"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// slowRequest takes a slot, and then keeps it for as long as it says.
type slowRequest time.Duration

func (d slowRequest) Answer(*engine.Call) (engine.Reply, error) {
	return engine.Reply{Work: func(ctx context.Context) (engine.Reply, error) {
		release, err := takeSlot(ctx)
		if err != nil {
			return engine.Reply{}, err
		}
		defer release()
		time.Sleep(time.Duration(d))
		return engine.Reply{Output: value.EmptyObject}, nil
	}}, nil
}

func TestTheWaitForASlotDoesNotCountAgainstATasksTimeout(t *testing.T) {
	machine, _ := asl.Compile(value.MustParse(`{"StartAt":"T","States":{"T":{"Type":"Task","TimeoutSeconds":2,"End":true,
		"Resource":"arn:aws:states:::aws-sdk:sqs:listQueues","Parameters":{}}}}`), asl.Options{})
	defer func(slots chan struct{}) { requestSlots = slots }(requestSlots)
	for takes, want := range map[time.Duration]string{time.Second: "<nil>", 3 * time.Second: "States.Timeout"} {
		synctest.Test(t, func(t *testing.T) {
			requestSlots = make(chan struct{}, 1)
			requestSlots <- struct{}{}
			time.AfterFunc(time.Minute, func() { <-requestSlots })
			result := engine.Run(t.Context(), engine.Request{Machine: machine, Input: value.EmptyObject, Tasks: slowRequest(takes)}, engine.Config{})
			if got := fmt.Sprint(result.Failure); got != want || result.Err != nil {
				t.Errorf("a request of %s: got %s, %v, want %s", takes, got, result.Err, want)
			}
		})
	}
}
