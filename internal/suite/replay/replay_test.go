package replay

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lockstep-sfn/lockstep/internal/engine"
	"github.com/lockstep-sfn/lockstep/internal/history"
	"github.com/lockstep-sfn/lockstep/internal/history/diff"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

var order = with(`"TimeoutSeconds":600`, graph(
	`"Shape":{"Type":"Pass","Parameters":{"kind":"order","items.$":"$"},"Next":"Big"}`,
	`"Big":{"Type":"Choice","Choices":[{"Variable":"$.items[0]","NumericLessThan":5,"Next":"Flaky"}],"Default":"Rest"}`,
	`"Flaky":{`+function+`,"TimeoutSeconds":30,"Retry":[{"ErrorEquals":["Oops"],"IntervalSeconds":2,"MaxAttempts":3,"BackoffRate":3}],"Next":"Rest"}`,
	`"Rest":{"Type":"Wait","Seconds":10,"Next":"Each"}`,
	`"Each":{"Type":"Map","ItemsPath":"$.items","MaxConcurrency":2,"ItemProcessor":`+graph(`"Ship":{`+function+`,"Parameters":{"item.$":"$"},"End":true}`)+`,"Next":"Last"}`,
	`"Last":{"Type":"Pass","End":true}`,
))

func TestEachEditIsReportedWhereItIs(t *testing.T) {
	local := record(t, order, `[1,2,3]`, 0)
	for _, h := range []history.History{local, withLatency(local, 15)} {
		wantSame(t, replay(t, order, h))
		for _, c := range []struct{ from, to, want string }{
			{`"order"`, `"quote"`, "Shape: the output"},
			{`"NumericLessThan":5`, `"NumericLessThan":1`, `the recorded execution enters the Task state "Flaky", but now it enters the Wait state "Rest"`},
			{`"MaxAttempts":3`, `"MaxAttempts":1`, "Flaky: the recorded execution has LambdaFunctionScheduled (attempt 3), but now it has no further event"},
			{`["Oops"]`, `["Other"]`, "Flaky: the recorded execution has LambdaFunctionScheduled (attempt 2)"},
			{`"IntervalSeconds":2`, `"IntervalSeconds":1`, "before attempt 2, but now it waits 1s"},
			{`"BackoffRate":3`, `"BackoffRate":4`, "before attempt 3, but now it waits 8s"},
			{`"TimeoutSeconds":30`, `"TimeoutSeconds":31`, "Flaky: the timeoutInSeconds"},
			{`"TimeoutSeconds":600`, `"TimeoutSeconds":15`, "but now it times out after 15s"},
			{`"Seconds":10`, `"Seconds":11`, "Rest: the recorded execution waits 10"},
			{`"Seconds":10`, `"Seconds":9`, "but now it waits 9s"},
			{`"MaxConcurrency":2`, `"MaxConcurrency":1`, "Each: the recorded execution runs 2 iterations at once, but now it runs 1"},
			{`"MaxConcurrency":2,`, ``, "Each: the recorded execution runs 2 iterations at once, but now it runs 3"},
			{`"item.$"`, `"thing.$"`, "Each › iteration 0 › Ship: the input"},
			{`function:Work`, `function:Play`, "Flaky: the resource"},
			{`"Ship"`, `"Send"`, `the recorded execution enters the Task state "Ship", but now it enters the Task state "Send"`},
			{`"Next":"Last"},"Last":{"Type":"Pass",`, ``, `the recorded execution enters the Pass state "Last", but now it goes no further`},
			{`"Type":"Pass","End":true}`, `"Type":"Pass","Next":"More"},"More":{` + function + `,"End":true}`, `the recorded execution goes no further, but now it enters the Task state "More"`},
		} {
			wantFirst(t, replay(t, edit(t, order, c.from, c.to), h), c.want)
		}
		for _, c := range [][2]string{{`"MaxAttempts":3`, `"MaxAttempts":9`}, {`"NumericLessThan":5`, `"NumericLessThan":6`}, {`:600`, `:60`}} {
			wantSame(t, replay(t, edit(t, order, c[0], c[1]), h))
		}
	}
}

func TestARaceGoesAsItWasRecorded(t *testing.T) {
	fails := func(name string) string { return graph(fmt.Sprintf(`%q:{"Type":"Fail","Error":%[1]q}`, name)) }
	definition := graph(parallel(`"End":true`, fails("X"), fails("Y"), fails("Z")))
	winners := map[string]bool{}
	for seed := range uint64(30) {
		result := replay(t, definition, record(t, definition, `{}`, seed))
		wantSame(t, result)
		winners[*result.B.Root.Error] = true
	}
	if len(winners) != 3 {
		t.Errorf("only %v won", winners)
	}
}

func TestAnEditIsNotTakenForALostRace(t *testing.T) {
	sibling := graph(`"One":{"Type":"Pass","Next":"Two"}`, `"Two":{"Type":"Wait","Seconds":60,"End":true}`)
	definition := graph(parallel(catchAll+`,"End":true`, graph(`"Broken":{`+function+`,"End":true}`), sibling), caught)
	h := record(t, definition, `{}`, 0)
	wantSame(t, replay(t, definition, h), `aborted in "Two"`)
	wantFirst(t, replay(t, edit(t, definition, sibling, graph(`"One":{"Type":"Pass","End":true}`)), h), `"Two", but now it goes no further`)
	wantFirst(t, replay(t, edit(t, definition, ","+sibling, ""), h), "branch 2: the recorded execution runs this, but now it does not")
	slow := withLatency(h, 100) // on which the comparison alone would see a race
	wantFirst(t, replay(t, edit(t, definition, sibling, graph(`"One":{"Type":"Pass","End":true}`)), slow), `"Two", but now it never would`)
	wantFirst(t, replay(t, edit(t, definition, ","+sibling, ""), slow), `"One", but now it never would`)
	wantFirst(t, replay(t, edit(t, definition, `"Seconds":60`, `"Seconds":0`), h), "Two: the recorded execution waits 1s and is then aborted, but now it waits only 0s")
	wantFirst(t, replay(t, edit(t, definition, function, function+`,"Retry":[{"ErrorEquals":["Oops"]}]`), h), "Broken: the recorded execution has no further event")
	added := edit(t, definition, sibling, sibling+","+graph(`"New":{"Type":"Succeed"}`))
	wantFirst(t, replay(t, added, h), "branch 3: the recorded execution does not run this, but now it does")
	wantSame(t, replay(t, added, slow), "before each of its branches had started")
}

func TestJitterMayBeAnyPartOfTheInterval(t *testing.T) {
	definition := graph(`"Flaky":{` + function + `,"Retry":[{"ErrorEquals":["Oops"],"IntervalSeconds":1000,"JitterStrategy":"FULL"}],"End":true}`)
	for seed := range uint64(5) {
		h := record(t, definition, `{}`, seed)
		wantSame(t, replay(t, definition, h))
		wantFirst(t, replay(t, edit(t, definition, `1000`, `1`), h), "but now it waits at most")
	}
}

func TestAMissedHeartbeatIsToldFromATimeout(t *testing.T) {
	for _, c := range []struct{ limits, want string }{
		{`"HeartbeatSeconds":5,"TimeoutSeconds":60`, "Beat"},
		{`"TimeoutSeconds":60`, "Caught"},
	} {
		definition := graph(`"Silent":{`+callback+`,"Parameters":{"QueueUrl":"q","MessageBody.$":"$$.Task.Token"},`+c.limits+
			`,"Catch":[{"ErrorEquals":["States.HeartbeatTimeout"],"Next":"Beat"},{"ErrorEquals":["States.ALL"],"Next":"Caught"}],"End":true}`,
			`"Beat":{"Type":"Succeed"}`, caught)
		result := replay(t, definition, withLatency(record(t, definition, `{}`, 0), 40))
		if wantSame(t, result); history.Last(result.B.Visits).Name != c.want {
			t.Errorf("with %s it ended in %s", c.limits, history.Last(result.B.Visits).Name)
		}
	}
}

func TestATaskThatAWSCouldNotStartFailsAsItDid(t *testing.T) {
	definition := graph(`"T":{`+function+`,`+catchAll+`,"End":true}`, caught)
	for _, events := range []string{
		`{"id":3,"previousEventId":2,"type":"LambdaFunctionScheduled","details":{"input":"{}","resource":"arn:aws:lambda:us-east-1:123456789012:function:Work"}},
		 {"id":4,"previousEventId":3,"type":"LambdaFunctionStartFailed","details":{"error":"E","cause":"C"}}`,
		`{"id":4,"previousEventId":2,"type":"LambdaFunctionScheduleFailed","details":{"error":"E","cause":"C"}}`,
	} {
		h, err := history.Parse("h.json", strings.ReplaceAll(`[
			{"id":1,"type":"ExecutionStarted","details":{"input":"{}"}},
			{"id":2,"type":"TaskStateEntered","details":{"name":"T","input":"{}"}},`+events+`,
			{"id":5,"previousEventId":4,"type":"TaskStateExited","details":{"name":"T","output":OUT}},
			{"id":6,"previousEventId":5,"type":"PassStateEntered","details":{"name":"Caught","input":OUT}},
			{"id":7,"previousEventId":6,"type":"PassStateExited","details":{"name":"Caught","output":OUT}},
			{"id":8,"previousEventId":7,"type":"ExecutionSucceeded","details":{"output":OUT}}]`, "OUT", `"{\"Error\":\"E\",\"Cause\":\"C\"}"`))
		if err != nil {
			t.Fatal(err)
		}
		if result := replay(t, definition, h); result.Differs() {
			t.Error(result.Text("recording", "replay"))
		}
	}
}

func TestARunningExecutionIsReplayedAsFarAsItGot(t *testing.T) {
	h := record(t, order, `[1,2,3]`, 0)
	for n := 1; n < len(h); n++ {
		wantPartial(t, replay(t, order, h[:n]), "still running")
	}
	wantFirst(t, replay(t, edit(t, order, `"order"`, `"quote"`), h[:5]), "Shape")
	broken := edit(t, order, `"TimeoutSeconds":30`, `"InputPath":"$.none"`)
	if scheduled := slices.IndexFunc(h, func(e history.Event) bool { return e.Type.IsTaskScheduled() }); !replay(t, broken, h[:scheduled+1]).Differs() {
		t.Error("a failure in the last recorded turn was missed")
	}
}

func TestAStopOrATimeoutComesWhenItDid(t *testing.T) {
	definition := with(`"TimeoutSeconds":20`, graph(parallel(`"End":true`,
		graph(`"W":{"Type":"Wait","Seconds":60,"End":true}`), graph(`"Silent":{`+function+`,"End":true}`))))
	h := record(t, definition, `{}`, 0)
	wantSame(t, replay(t, definition, h), "ends with ExecutionTimedOut")
	wantFirst(t, replay(t, edit(t, definition, `:20`, `:30`), h), "the recorded execution times out after 20s, but now it may run for 30s")
	wantFirst(t, replay(t, edit(t, definition, `:20`, `:10`), h), "now it times out after 10s")
	h[len(h)-1].Type, h[len(h)-1].Details = history.ExecutionAborted, &history.Details{Cause: new("enough")}
	wantSame(t, replay(t, edit(t, definition, `:20`, `:30`), h), "ends with ExecutionAborted")
	wantFirst(t, replay(t, edit(t, definition, `:60`, `:6`), h), "W: the recorded execution waits 20s and is then aborted")
}

func TestARedriveIsRepeated(t *testing.T) {
	for _, failing := range []string{`"Flaky":{` + function + `,"End":true}`, `"F":{"Type":"Fail"}`} {
		definition := graph(parallel(`"End":true`,
			graph(`"First":{"Type":"Wait","Seconds":1,"Next":`+failing[:strings.Index(failing, ":")]+`}`, failing),
			graph(`"W":{"Type":"Wait","Seconds":60,"Next":"After"}`, `"After":{"Type":"Pass","Result":1,"End":true}`)))
		e := engine.Prepare(request(t, definition, `{}`, byName), engine.Config{Start: start})
		e.Start()
		for range 2 {
			<-e.Done()
			if err := e.Redrive(); err != nil {
				t.Fatal(err)
			}
		}
		<-e.Done()
		h := saved(t, e.Snapshot().History())
		wantSame(t, replay(t, definition, h), "redriven 2 times")
		if e.Snapshot().Status == engine.Succeeded {
			wantFirst(t, replay(t, edit(t, definition, `"Result":1`, `"Result":2`), h), "After: the output")
		}
	}
}

func TestMissingPayloadsAreOwnedUpTo(t *testing.T) {
	h := record(t, order, `[1,2,3]`, 0)
	result := slices.IndexFunc(h, func(e history.Event) bool { return e.Type.IsTaskSuccess() })
	h[result].Payload, h[result].Details = nil, &history.Details{Truncated: true}
	wantPartial(t, replay(t, order, h), `the result of "Flaky" was left out or truncated`)
	wantFirst(t, replay(t, edit(t, order, `"order"`, `"quote"`), h), "Shape")
	h[0].Payload = nil
	if _, err := run(t.Context(), compile(t, order), h, "", diff.Options{}); err == nil || !strings.Contains(err.Error(), "lacks the execution's input") {
		t.Errorf("got %v", err)
	}
}

func TestADistributedMapEndsAsItDidWithoutItsChildren(t *testing.T) {
	for _, c := range []struct{ child, fields string }{
		{"Echo", `"ResultPath":"$.all"`},
		{"Echo", `"ResultSelector":{"first.$":"$[0]"},"Assign":{"all.$":"$"},"OutputPath":"$.first"`},
		{"Broken", `"Retry":[{"ErrorEquals":["States.ALL"],"MaxAttempts":1}]`},
	} {
		processor := with(`"ProcessorConfig":{"Mode":"DISTRIBUTED","ExecutionType":"STANDARD"}`, graph(`"`+c.child+`":{`+function+`,"End":true}`))
		definition := graph(`"M":{"Type":"Map","ItemsPath":"$.items","ItemProcessor":`+processor+`,`+c.fields+`,`+catchAll+`,"Next":"Caught"}`, caught)
		h := record(t, definition, `{"items":[1,2]}`, 0)
		wantPartial(t, replay(t, definition, h), `the items of the Distributed Map "M"`)
		wantFirst(t, replay(t, edit(t, definition, `"Type":"Pass"`, `"Type":"Pass","Result":0`), h), "Caught: the output")
	}
}

func TestAnExecutionThatRanOutOfEventsReplaysUpToThere(t *testing.T) {
	definition := graph(`"Loop":{"Type":"Choice","Choices":[{"Variable":"$","IsNull":true,"Next":"Out"}],"Default":"T"}`,
		`"T":{`+function+`,"Next":"Loop"}`, `"Out":{"Type":"Succeed"}`)
	wantPartial(t, replay(t, definition, record(t, definition, `{}`, 0)), "up to event 24999 of 25000: AWS then ended it (The execution reached the maximum number of history events (25000))")
}

func BenchmarkReplay(b *testing.B) {
	for _, c := range []struct{ name, id string }{{"plain", `$`}, {"uuids", `States.Format('id-{}', States.UUID())`}} {
		definition := graph(`"M":{"Type":"Map","ItemProcessor":` + graph(`"T":{`+function+`,"Parameters":{"id.$":"`+c.id+`"},"End":true}`) + `,"End":true}`)
		for _, items := range []int{357, 1785, 3570} {
			h := record(b, definition, "["+strings.Repeat("0,", items-1)+"0]", 1)
			b.Run(fmt.Sprintf("%s/%d events", c.name, len(h)), func(b *testing.B) {
				for b.Loop() {
					if !replay(b, definition, h).Same() {
						b.Fatal("it diverged")
					}
				}
			})
		}
	}
}

func TestNoTaskResultIsMadeUp(t *testing.T) {
	definition := graph(`"T":{` + function + `,"End":true}`)
	result := replay(t, edit(t, definition, `"T"`, `"U"`), record(t, definition, `{}`, 0))
	if name := result.B.Root.Error; name == nil || *name != errorLeftRecording || result.B.Visits[0].Output != value.Value(nil) {
		t.Error(result.Text("recording", "replay"))
	}
}

func TestALateTimerIsExcusedOnlyWhereAWSWasAsSlowElsewhere(t *testing.T) {
	definition := graph(`"First":{"Type":"Pass","Next":"Rest"}`, `"Rest":{"Type":"Wait","Seconds":10,"End":true}`)
	delayed := func(h history.History, from history.Type, milliseconds int64) history.History {
		h = slices.Clone(h)
		for i := slices.IndexFunc(h, func(e history.Event) bool { return e.Type == from }); i < len(h); i++ {
			h[i].Time += milliseconds
		}
		return h
	}
	h := withLatency(record(t, definition, `{}`, 0), 40)
	wantSame(t, replay(t, definition, delayed(h, history.WaitStateExited, 900)))
	late := delayed(h, history.WaitStateExited, 1600)
	wantFirst(t, replay(t, definition, late), "the recorded execution waits 11.64s, but now it waits 10s (an edit, unless AWS served the timer late)")
	throttled := delayed(late, history.WaitStateEntered, 1500)
	wantSame(t, replay(t, definition, throttled), "put down to AWS")
	wantFirst(t, replay(t, edit(t, definition, "10", "8"), throttled), "but now it waits 8s")
	wantFirst(t, replay(t, edit(t, definition, "10", "12"), throttled), "but now it waits 12s")
}

func TestAStateAddedBesideAQuickFailureIsCaughtOrOwnedUpTo(t *testing.T) {
	const sibling = `"One":{"Type":"Pass","End":true}`
	const longer = `"One":{"Type":"Pass","Next":"Two"},"Two":{"Type":"Succeed"}`
	slow := graph(parallel(`"End":true`, graph(sibling), graph(`"Broken":{`+function+`,"End":true}`)))
	wantFirst(t, replay(t, edit(t, slow, sibling, longer), withLatency(record(t, slow, `{}`, 0), 5)), `now it enters the Succeed state "Two"`)
	instant := graph(parallel(`"End":true`, graph(sibling), graph(`"F":{"Type":"Fail"}`)))
	wantSame(t, replay(t, edit(t, instant, sibling, longer), record(t, instant, `{}`, 0)), `aborted just after "One"`)
}
