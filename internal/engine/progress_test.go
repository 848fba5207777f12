package engine_test

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lockstep-sfn/lockstep/internal/engine"
)

func TestAMapRunCountsItemsAndExecutionsApart(t *testing.T) {
	// A batch waits for as many seconds as its first item. So it fails on a word, and times out on 301.
	processor := expressChildren(`"W":{"Type":"Wait","SecondsPath":"$.Items[0]","End":true}`)
	for _, c := range []struct {
		tolerance string
		want      engine.Status
	}{
		{`"ToleratedFailureCount":4`, engine.Succeeded},
		{`"ToleratedFailureCount":3`, engine.Failed},
		{`"ToleratedFailurePercentage":58`, engine.Succeeded},
		{`"ToleratedFailurePercentage":57`, engine.Failed},
		{`"ToleratedFailurePercentage":57,"ToleratedFailureCount":4`, engine.Failed},
	} {
		var mapRun *engine.MapRun
		engine.Run(t.Context(), request(t, graph(mapState("M", `"ItemBatcher":{"MaxItemsPerBatch":2},`+c.tolerance+","+end, processor)), `[1,0,"x",0,301,0,2]`, nil),
			engine.Config{Start: start, OnMapRun: func(r *engine.MapRun) { mapRun = r }})
		p := mapRun.Progress()
		if p.Status != c.want || !p.Started.Equal(start) || p.Stopped.Sub(start) != 5*time.Minute ||
			p.Items != (engine.Counts{Total: 7, Succeeded: 3, Failed: 2, TimedOut: 2}) ||
			p.Executions != (engine.Counts{Total: 4, Succeeded: 2, Failed: 1, TimedOut: 1}) {
			t.Errorf("%s: %+v", c.tolerance, p)
		}
	}
}

func TestAnUpdateChangesOnlyWhatItNamesAndActsAtOnce(t *testing.T) {
	for name, c := range map[string]struct {
		concurrency *int64
		tolerance   engine.Tolerance
		want        engine.Status
		seconds     time.Duration
	}{
		"nothing":            {nil, engine.Tolerance{}, engine.Succeeded, 31},
		"more at once":       {new(int64(2)), engine.Tolerance{}, engine.Succeeded, 21},
		"no limit":           {new(int64(0)), engine.Tolerance{}, engine.Succeeded, 15},
		"a lower count":      {nil, engine.Tolerance{Count: new(int64(0))}, engine.Failed, 5},
		"a lower percentage": {nil, engine.Tolerance{Percentage: new(24.0)}, engine.Failed, 5},
	} {
		synctest.Test(t, func(t *testing.T) {
			runs := make(chan *engine.MapRun, 1)
			definition := graph(mapState("M", `"MaxConcurrency":1,"ToleratedFailureCount":1,"ToleratedFailurePercentage":25,`+end, waitsAndFailsOnOne))
			e := engine.Prepare(request(t, definition, `[1,10,10,10]`, nil), engine.Config{RealClock: true, OnMapRun: func(r *engine.MapRun) { runs <- r }})
			e.Start()
			mapRun := <-runs
			time.Sleep(5 * time.Second)
			if p, want := mapRun.Progress(), (engine.Counts{Total: 4, Running: 1, Failed: 1}); p.Items != want || p.Executions != want {
				t.Errorf("%s: %+v", name, p)
			}
			mapRun.Update(c.concurrency, c.tolerance)
			<-e.Done()
			if p := mapRun.Progress(); p.Status != c.want || p.Stopped.Sub(p.Started) != c.seconds*time.Second || p.Tolerance.Count == nil || p.Tolerance.Percentage == nil {
				t.Errorf("%s: %+v", name, p)
			}
		})
	}
}

func TestHowManyItemsRunAtOnce(t *testing.T) {
	for _, c := range []struct {
		processor         string
		concurrency, most int
	}{
		{graph(longWait), 0, 40}, {graph(longWait), 41, 40}, {graph(longWait), 39, 39},
		{distributed(longWait), 0, 10_000}, {distributed(longWait), 41, 41},
	} {
		definition := graph(mapState("M", fmt.Sprintf(`"MaxConcurrency":%d,%s`, c.concurrency, end), c.processor))
		expectElapsed(t, run(t, definition, items(c.most, 0), nil), time.Minute)
		expectElapsed(t, run(t, definition, items(c.most+1, 0), nil), 2*time.Minute)
	}
}

func TestEachPayloadOfAMapMayBeExactlyTheQuota(t *testing.T) {
	const quota, discard = 262_144, `"ResultPath":null,"OutputPath":null,`
	selects := func(size int) string { return `"ItemSelector":{"a":` + sized(size) + `},` }
	small := pass(`"Result":0`)
	for name, c := range map[string]struct {
		around int // the bytes that surround the text
		state  func(size int) string
	}{
		"an iteration's input": {len(`{"a":}`), func(size int) string { return mapState("M", selects(size)+discard+end, graph(small)) }},
		"a child's input":      {len(`{"a":}`), func(size int) string { return mapState("M", selects(size)+discard+end, distributed(small)) }},
		"a batch": {len(`{"Items":[{"a":}]}`), func(size int) string {
			return mapState("M", selects(size)+`"ItemBatcher":{"MaxItemsPerBatch":5},`+discard+end, distributed(small))
		}},
		"the results": {len(`[]`), func(size int) string { return mapState("M", discard+end, distributed(pass(`"Result":`+sized(size)))) }},
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, run(t, graph(c.state(quota-c.around)), `[1]`, nil), `{}`)
			expect(t, run(t, graph(c.state(quota-c.around+1)), `[1]`, nil), "FAILED States.DataLimitExceeded")
		})
	}
}
