package server

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/sfn"

	"github.com/lockstep-sfn/lockstep/internal/testenv/browser"
)

// failsOnZero is a graph that fails if its input is 0.
const failsOnZero = `{"StartAt":"Zero?","States":{
	"Zero?":{"Type":"Choice","Choices":[{"Variable":"$","NumericEquals":0,"Next":"Refuse"}],"Default":"Accept"},
	"Refuse":{"Type":"Fail","Error":"Empty","Cause":"<img src=x>"},"Accept":{"Type":"Succeed"}}}`

func TestPagesInABrowser(t *testing.T) {
	chromium := browser.Start(t)
	t.Run("AWaitingExecutionIsFollowed", func(t *testing.T) { aWaitingExecutionIsFollowed(t, chromium) })
	t.Run("LinksLeadThroughAFamily", func(t *testing.T) { linksLeadThroughAFamily(t, chromium) })
}

func aWaitingExecutionIsFollowed(t *testing.T, chromium context.Context) {
	r := newRig(t, Options{})
	activity := must(r.CreateActivity(r.ctx, &sfn.CreateActivityInput{Name: new("approve")})).ActivityArn
	// The virtual clock jumps over the Wait, and then runs at real speed while the activity is open.
	execution := r.start(r.create("slow", `{"StartAt":"Pause","States":{"Pause":{"Type":"Wait","Seconds":10,"Next":"Approve"},
		"Approve":{"Type":"Task","Resource":"`+*activity+`","End":true}}}`), `{}`)
	token := must(r.GetActivityTask(r.ctx, &sfn.GetActivityTaskInput{ActivityArn: activity})).TaskToken
	b := browser.Open(t, chromium, r.url+executionURL(*execution))
	b.Click(".row", "Approve")
	b.WaitFor(`/^Still running after (1[1-9]|[2-5]\d|1m)/.test(document.getElementById("summary").textContent)`)
	b.Expect("#details strong", "running")

	must(r.SendTaskSuccess(r.ctx, &sfn.SendTaskSuccessInput{TaskToken: token, Output: new(`"approved"`)}))
	b.WaitFor(`document.getElementById("summary").textContent.startsWith("Succeeded after")`)
	b.Expect(".chosen title, #details-title, #details strong", "Approve (Task · succeeded)|Approve|succeeded")
	r.contains(b.Text("#details pre"), `"approved"`)
}

func linksLeadThroughAFamily(t *testing.T, chromium context.Context) {
	r := newRig(t, Options{})
	child := r.create("items", distributing("STANDARD", failsOnZero, `,"ToleratedFailureCount":1`))
	parent := r.create("outer", lone(`"Type":"Task","Resource":"arn:aws:states:::states:startExecution.sync:2",
		"Parameters":{"StateMachineArn":"`+*child+`","Name":"inner","Input":[7,8,0,9]}`))
	r.await(must(r.StartExecution(r.ctx, &sfn.StartExecutionInput{StateMachineArn: parent, Name: new("first")})).ExecutionArn)

	b := browser.Open(t, chromium, r.url)
	b.Follow("Parent: outer first")
	b.Expect("#links a", "All machines|Executions of outer|Child: items inner")
	b.Click(".row", "4 items (1 failed, 3 succeeded)")
	b.Click(".failures button", "item 2")
	b.Expect("#details-title, .plain pre", "S › execution of items › M › item 2 › Refuse|Empty|<img src=x>")
	b.Click(".state", "Zero?")
	b.Expect(".verdict, .operand", "did not match|$ is 7|matched")
	b.Click("#next-visit", "")
	b.Click("#next-visit", "")
	b.Click(".row", "item 2")
	b.Follow("Open this execution's own page")
	b.Expect("#links a", "All machines|Executions of items|Parent: items inner|Item 2 of M")
	b.Follow("Parent")
	b.Expect("#links a", "All machines|Executions of items|Parent: outer first|Map Run: M")
	b.Follow("Map Run")
	b.Expect(".item", "3|2|1|0")
	b.Follow("FAILED")
	b.Expect("[aria-current], .item, td.FAILED", "FAILED|2|FAILED")
}

func TestTheStatusFilterHoldsAcrossPages(t *testing.T) {
	r := newRig(t, Options{})
	machine := r.create("m", failsOnZero)
	for range rowsOnRoot + 1 {
		r.await(r.start(machine, `0`))
	}
	r.await(r.start(machine, `1`))
	failed := r.page("/?status=FAILED").Body.String()
	r.equal([]int{strings.Count(failed, `class="FAILED"`), strings.Count(failed, `class="SUCCEEDED"`)}, []int{rowsOnRoot, 0})
	r.contains(failed, `status=FAILED">Older executions`)
	r.contains(r.page("/?status=ABORTED").Body.String(), "No execution has this status.")
	r.equal(r.page("/?status=failed").Code, http.StatusBadRequest)
}

func TestALargeMapRunIsCountedInFullAndKeepsItsFailure(t *testing.T) {
	r := newRig(t, Options{})
	execution := r.start(r.create("m", distributing("STANDARD", failsOnZero, `,"ToleratedFailureCount":1`)), "["+strings.Repeat("1,", 5000)+"0]")
	r.await(execution)
	page := r.page(executionURL(*execution)).Body.String()
	r.contains(page, "5001 items (1 failed, 5000 succeeded)")
	r.contains(page, `"title":"item 5000"`)
	r.equal([]bool{strings.Contains(page, `"title":"item 4999"`), strings.Contains(page, `"live":true`)}, []bool{false, false})
}

func TestOnlyTheLatestSynchronousExecutionsAreKept(t *testing.T) {
	r := newRig(t, Options{})
	machine := r.createExpress("m", failsOnZero)
	asynchronous := r.start(machine, `1`)
	r.eventually("its end to be filed", func() bool {
		r.server.mu.Lock()
		defer r.server.mu.Unlock()
		return r.server.machines[*machine].running == 0
	})
	var pages []string
	for range 100 {
		answer := must(r.StartSyncExecution(r.ctx, &sfn.StartSyncExecutionInput{StateMachineArn: machine, Input: new("1")}))
		pages = append(pages, executionURL(*answer.ExecutionArn))
	}
	r.equal(r.page(pages[49]).Code, http.StatusNotFound)
	r.equal(r.page(pages[50]).Code, http.StatusOK)
	r.equal(r.page(executionURL(*asynchronous)).Code, http.StatusOK)

	// Nothing holds on to those that are dropped, for this reason or for memory.
	m := must(lookUp(r.server, r.server.findActiveMachine, *machine))
	r.equal([]int{len(m.answered), len(m.executions)}, []int{50, 51})
	r.server.dropOldest()
	r.equal(len(m.answered), 25)
}
