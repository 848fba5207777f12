package replay

// This file lets another package see what a recorded execution computed on its way.

import (
	"context"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/aws/generated"
	"github.com/lockstep-sfn/lockstep/internal/engine"
	"github.com/lockstep-sfn/lockstep/internal/history"
	"github.com/lockstep-sfn/lockstep/internal/history/diff"
)

// Observer is told what the engine does in the replay of a recorded visit.
// isGuess says that the state has had to use a value which the history does not show.
type Observer func(o engine.Observation, recorded *history.Visit, isGuess bool)

// Watch replays one execution, without the items of its Distributed Maps. The execution may itself
// be such an item. A replay may have to start again, and calls newObserver each time that it starts.
func Watch(ctx context.Context, m *asl.Machine, h history.History, executionARN string, standIns generated.StandIns, newObserver func() Observer) (*diff.Result, error) {
	if len(h) > 1 {
		if first := m.State(h[1].Name); first != nil && first.Graph.Parent != nil && first.Graph.Parent.Map != nil && first.Graph.Parent.Map.Distributed {
			m = processorOf(m, first.Graph.Parent)
		}
	}
	return runWith(ctx, m, h, executionARN, diff.Options{StandIns: standIns}, newObserver)
}

// processorOf returns a machine that starts at the item processor of one of m's Distributed Maps.
func processorOf(m *asl.Machine, state *asl.State) *asl.Machine {
	processor := *m
	processor.Root, processor.Express, processor.TimeoutSeconds = state.Branches[0], state.Map.ExpressChildren, 0
	return &processor
}

func (s *scheduler) observer(observe Observer) engine.Observer {
	return func(o engine.Observation) {
		if o.State == nil {
			return
		}
		if c := s.cursorAt(o.Place()); c.visit != nil {
			observe(o, c.visit, c.uncertain || c.resultUnknown || c.hiddenResult != nil)
		}
	}
}
