package server

import (
	"cmp"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/engine"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// inspect gives the inspectionData: those of the stages that AWS shows for this kind of state, if they were reached.
func (t *stateTest) inspect(result engine.Result) object {
	o := object{"input": t.input.text}
	for name, stage := range shownStages(t.test.State) {
		v, originals := t.test.Stages[stage], []payload{t.input, t.result}
		if stage == engine.AfterItems { // ItemsPath cuts its array out of the text, spacing and all
			originals = []payload{t.input.part(v), t.context.part(v)}
		}
		o.with(object{name: textOf(v, originals...)})
	}
	for name, stage := range map[string]engine.Stage{
		"maxConcurrency":             engine.MaxConcurrency,
		"toleratedFailureCount":      engine.ToleratedFailureCount,
		"toleratedFailurePercentage": engine.ToleratedFailurePercentage,
	} {
		if number, ok := value.AsFloat(t.test.Stages[stage]); ok {
			o[name] = number
		}
	}
	handling := object{}.with(object{"retryIndex": t.test.RetryIndex, "retryBackoffIntervalSeconds": t.test.RetryDelay, "catchIndex": t.test.CatchIndex})
	if len(handling) > 0 {
		o["errorDetails"] = handling
	}
	variables := cmp.Or(t.test.Variables, value.EmptyObject)
	for _, event := range result.History() {
		if event.Details != nil && event.Details.Assigned != nil {
			variables = variables.Merge(event.Details.Assigned)
		}
	}
	if variables.Len() > 0 {
		o["variables"] = value.Text(variables)
	}
	return o
}

func shownStages(state *asl.State) map[string]engine.Stage {
	stages := map[string]engine.Stage{}
	show := func(name string, stage engine.Stage, shown bool) {
		if shown {
			stages[name] = stage
		}
	}
	paths, isTask, isMap := !state.JSONata, state.Kind == asl.KindTask, state.Kind == asl.KindMap
	fixedResult := state.Result != nil // a Pass with a Result never reads its input
	hasResult := state.Kind.Retries() || state.Kind == asl.KindPass
	show("afterInputPath", engine.AfterInputPath, paths && state.Kind != asl.KindParallel && !fixedResult)
	show("afterParameters", engine.AfterArguments, paths && (isTask || (state.Kind == asl.KindPass && !fixedResult)))
	show("afterArguments", engine.AfterArguments, !paths && isTask)
	show("afterItemsPath", engine.AfterItems, paths && isMap)
	show("afterItemsPointer", engine.AfterItemsPointer, isMap && state.Map.Reader != nil && state.Map.Reader.ItemsPointer != "")
	show("afterItemSelector", engine.AfterItemSelector, isMap && state.Map.ItemSelector != nil)
	show("afterItemBatcher", engine.AfterItemBatcher, isMap)
	show("result", engine.RawResult, isTask || fixedResult)
	show("afterResultSelector", engine.AfterResultSelector, paths && hasResult)
	show("afterResultPath", engine.AfterResultPath, paths && hasResult)
	return stages
}
