package server

import (
	"fmt"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"weak"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sfn/types"
)

// tightRig has room for so many MiB. It measures only what its own executions
// hold, since the process's heap also has the test's client and other tests' servers.
// Nothing is measured until the test calls collect.
func tightRig(t *testing.T, room uint64) (r *rig, collect func()) {
	var live atomic.Uint64
	var server atomic.Pointer[Server]
	measure := func() {
		s, total := server.Load(), 0
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, e := range s.executions {
			total += len(e.Request().InputText) + e.Growth()
		}
		live.Store(uint64(total))
	}
	r = newRig(t, Options{RealClock: true, MaxMemory: room << 20, MemorySetting: "--max-memory", gauge: &gauge{live.Load, live.Load, measure}})
	server.Store(r.server)
	return r, func() {
		r.server.memory.freeing.Lock()
		measure()
		r.server.freeMemory()
	}
}

func largeInput() string { return `"` + strings.Repeat("x", 250_000) + `"` }

// growing makes a new payload of 100 KB in each of so many states, and then waits.
func growing(states int) string {
	var text strings.Builder
	for i := range states {
		fmt.Fprintf(&text, `"S%d":{"Type":"Pass","Output":"{%% $pad('', 100000, 'x') %%}","Assign":{"v":1},"Next":"S%d"},`, i, i+1)
	}
	return fmt.Sprintf(`{"QueryLanguage":"JSONata","StartAt":"S0","States":{%s"S%d":{"Type":"Wait","Seconds":3600,"End":true}}}`, &text, states)
}

func (r *rig) awaitWait(execution *string) {
	r.t.Helper()
	e := must(r.server.anyExecution(*execution))
	r.eventually("a Wait", func() bool {
		h := e.events()
		return h[len(h)-1].Type.String() == "WaitStateEntered"
	})
}

func TestPastTheMemoryLimitTheOldestClosedExecutionsGo(t *testing.T) {
	r, collect := tightRig(t, 2)
	running, machine := r.start(r.create("waiting", waiting), "{}"), r.create("m", returning("1"))
	var started []*string
	for range 10 {
		started = append(started, r.await(r.start(machine, largeInput())).ExecutionArn)
	}
	r.eventually("the server to have filed them", func() bool {
		r.server.mu.Lock()
		defer r.server.mu.Unlock()
		return r.server.machines[*machine].running == 0
	})
	collect()
	r.awaitLog("the server passed the memory limit of 2 MiB (--max-memory): dropped the 5 oldest closed executions")
	r.refused(errorOf(r.DescribeExecution(r.ctx, &sfn.DescribeExecutionInput{ExecutionArn: started[0]})), "ExecutionDoesNotExist", "")
	r.equal([]string{string(r.describe(running).Status), r.outcome(started[9])}, []string{"RUNNING", "SUCCEEDED 1"})
}

func TestWaitingExecutionsPastTheMemoryLimitRefuseMoreUntilTheyEnd(t *testing.T) {
	r, collect := tightRig(t, 1)
	machine := r.create("m", waiting)
	start := func() error {
		return errorOf(r.StartExecution(r.ctx, &sfn.StartExecutionInput{StateMachineArn: machine, Input: new(largeInput())}))
	}
	for range 8 {
		r.start(machine, largeInput())
	}
	collect()
	r.refused(start(), "ExecutionLimitExceeded", "--max-memory")
	r.eventually("the gate to open", gate{r.server}.Enter)
	gate{r.server}.Leave()
	for _, e := range r.executions(sfn.ListExecutionsInput{StateMachineArn: machine}) {
		r.equal(e.Status, types.ExecutionStatusRunning)
		_, _ = r.StopExecution(r.ctx, &sfn.StopExecutionInput{ExecutionArn: e.ExecutionArn})
	}
	r.eventually("room", func() bool { collect(); return start() == nil })
}

func TestTheExecutionsThatGrewMostAreAbortedAndStayReadable(t *testing.T) {
	r, collect := tightRig(t, 1)
	small := r.start(r.create("small", growing(2)), "{}")
	large := r.create("large", growing(20))
	aborted := map[*string]string{r.start(large, `{"order": 1}`): `{"order": 1}`, r.start(large, largeInput()): ""}
	r.awaitWait(small)
	for execution := range aborted {
		r.awaitWait(execution)
	}
	collect()
	r.awaitLog("aborted the 2 that had grown most, such as " + arnStart + "execution:large:")
	r.equal(r.describe(small).Status, types.ExecutionStatusRunning)

	for range 5 { // this takes the server past its limit again, and the aborted ones still stay
		r.start(r.create("waiting", waiting), largeInput())
	}
	collect()
	for execution, input := range aborted {
		end := r.describe(execution)
		r.equal(r.outcome(execution), "ABORTED Lockstep.MemoryLimit")
		r.contains(*end.Cause, "the memory limit of 1 MiB (--max-memory)")
		r.equal([]any{aws.ToString(end.Input), end.InputDetails.Included, end.RedriveStatus}, []any{input, input != "", types.ExecutionRedriveStatusNotRedrivable})
		events := r.history(execution)
		last := events[len(events)-1]
		r.equal([]any{len(events), last.Id, last.ExecutionAbortedEventDetails.Cause}, []any{33, int64(43), end.Cause})
		r.equal([]any{*events[2].StateExitedEventDetails.Name, events[2].StateExitedEventDetails.Output}, []any{"S0", (*string)(nil)})
	}
}

func TestAServerWithNoLimitDoesNotWatchTheHeap(t *testing.T) {
	r := newRig(t, Options{})
	r.equal(r.server.config.Gate == nil && r.server.memory.live == nil, true)
}

func TestADroppedExecutionIsFreedThoughItsHistoryWasTheLastRead(t *testing.T) {
	r := newRig(t, Options{})
	arn := r.await(r.start(r.create("m", passing), "{}")).ExecutionArn
	r.history(arn)
	held := weak.Make(must(r.server.anyExecution(*arn)))
	r.eventually("the execution to be freed", func() bool {
		r.server.dropOldest()
		runtime.GC()
		return held.Value() == nil
	})
}
