package check

import (
	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/engine"
	"github.com/lockstep-sfn/lockstep/internal/suite/coverage"
)

// feature is something that a run shows about a machine, and so a reason to keep the run as a
// fixture. It holds no pointer, so that it is the same for each loading of a definition.
type feature struct {
	kind        featureKind
	point       int // in Machine.Points
	name, label string
}

type featureKind uint8

const (
	// reachesGoal is one of coverage's goals.
	reachesGoal featureKind = iota
	// onBoundary is one side of a comparison, in a run where the other side would go another way.
	onBoundary
	// timesOut is a Task that waits as long as it may.
	timesOut
	// recovers is a retrier after which its state succeeds.
	recovers
	// failsAt is a field that fails, or a Choice that matches no rule.
	failsAt
	// testComesOut is one outcome of a test inside a JSONata expression.
	testComesOut
	// repeatsRound is a loop whose Tasks always answer alike. It is only aimed at, and no run is kept for it.
	repeatsRound
)

func goalFeature(g coverage.Goal) feature {
	f := feature{kind: reachesGoal, point: g.Index, name: g.ErrorName}
	if g.Exhausted {
		f.label = "exhausted"
	}
	return f
}

func failureFeature(n *asl.Node) feature {
	return feature{kind: failsAt, point: n.State().Point.Index, name: dataPath(n)}
}

func dataPath(n *asl.Node) (path string) {
	for _, key := range n.Path() {
		path += "/" + key
	}
	return path
}

// features lists what a run shows.
func (s *search) features(r *run) map[feature]bool {
	features := map[feature]bool{}
	for goal := range r.goals {
		features[goalFeature(goal)] = true
	}
	// Of a long loop's visits to a Choice, the first and last few are those on its boundaries.
	const few = 3
	total, seen := map[*asl.State]int{}, map[*asl.State]int{}
	for _, v := range r.visits {
		total[v.State]++
	}
	for _, v := range r.visits {
		seen[v.State]++
		isAtEnd := seen[v.State] <= few || seen[v.State] > total[v.State]-few
		if isAtEnd && v.Fault == nil {
			for _, outcome := range s.testOutcomes(v) {
				if outcome.isPresent {
					features[outcome.feature] = true
				}
			}
		}
		if v.Failure == nil && v.Exit != nil {
			for retried := v.Previous; retried != nil && retried.State == v.State && retried.Retrier != nil; retried = retried.Previous {
				features[feature{kind: recovers, point: retried.Retrier.Index}] = true
			}
		}
		switch failure := v.Failure; {
		case v.Fault != nil && v.Fault.Field != nil:
			features[failureFeature(v.Fault.Field)] = true
		case v.Call != nil && failure != nil && failure.MissedHeartbeat():
			features[feature{kind: timesOut, point: v.State.Point.Index, name: engine.ErrorHeartbeatTimeout}] = true
		case v.Call != nil && failure != nil && failure.Name != nil && *failure.Name == engine.ErrorTimeout && v.State.Task.TimeoutSeconds != nil:
			features[feature{kind: timesOut, point: v.State.Point.Index}] = true
		case v.State.Kind != asl.KindChoice || !isAtEnd:
		default:
			if failure != nil {
				features[failureFeature(v.State.Syntax)] = true
			}
			if c := s.newChoice(v); c != nil {
				for _, boundary := range c.boundaries(c.present()) {
					features[boundary] = true
				}
			}
		}
	}
	return features
}
