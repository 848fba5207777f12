package check

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/lockstep-sfn/lockstep/internal/local"
	"github.com/lockstep-sfn/lockstep/internal/source"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

func machineOf(t *testing.T, states string) *local.Machine {
	t.Helper()
	path := filepath.Join(t.TempDir(), "m.asl.yaml")
	project, err := local.Open(t.Context(), local.Options{})
	if err = errors.Join(err, os.WriteFile(path, []byte("{QueryLanguage: JSONata, StartAt: A, States: {"+states+"}}"), 0o600)); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(project.Close)
	m, err := project.Load(path, source.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// behindChoice returns a Choice whose one rule leads to so many states.
func behindChoice(condition string, count int) string {
	states := fmt.Sprintf(`A: {Type: Choice, Choices: [{Condition: "{%% %s %%}", Next: S1}], Default: Z}, Z: {Type: Succeed}`, condition)
	for i := 1; i < count; i++ {
		states += fmt.Sprintf(", S%d: {Type: Pass, Next: S%d}", i, i+1)
	}
	return states + fmt.Sprintf(", S%d: {Type: Succeed}", count)
}

func TestASearchSaysWhatItDidNotReach(t *testing.T) {
	const (
		unsolved = "$hash($states.input.s, 'MD5') = 'x'"
		ten      = `the search did not reach "S1", "S2", "S3", "S4", "S5", "S6", "S7", "S8", "S9", "S10"`
		noWay    = " | It found no input or results that lead there. A fixture or an input that does would show it the way."
		ranOut   = " | The search reached its limit of work first."
	)
	for name, c := range map[string]struct {
		states   string
		isRanOut bool
		want     string
	}{
		"ten states":              {behindChoice(unsolved, 10), false, ten + noWay},
		"eleven states":           {behindChoice(unsolved, 11), false, ten + ", and 1 more" + noWay},
		"no work is left":         {behindChoice(unsolved, 1), true, `the search did not reach "S1"` + ranOut},
		"every state was reached": {"A: {Type: Succeed}", true, "the search reached every state, but did not try every path" + ranOut},
		"an error is in the way":  {`A: {Type: Pass, Output: "{% $error('no') %}", Next: B}, B: {Type: Succeed}`, true, `the search did not reach "B"` + ranOut},
	} {
		s := newSearch(t.Context(), machineOf(t, c.states))
		s.add(newScenario(value.EmptyObject))
		s.explore()
		s.warnOfWhatWasNotReached(nil, c.isRanOut)
		if last := s.findings[len(s.findings)-1]; last.Message+" | "+last.Notes != c.want || !last.Warning || last.Code != "NOT_REACHED" {
			t.Errorf("%s: got %v, want %s", name, last.Problem, c.want)
		}
	}
}

func TestWorkIsCountedAndReported(t *testing.T) {
	s := newSearch(t.Context(), machineOf(t, "A: {Type: Pass, Next: B}, B: {Type: Succeed}"))
	var reports [][2]int
	s.progress = func(done, most int) { reports = append(reports, [2]int{done, most}) }
	s.run(newScenario(value.EmptyObject)) // It costs 3, and 1 for each visit.
	for _, work := range []int{3994, 1, 3999, 1, 391_999} {
		s.spend(work)
	}
	if err := s.spendOnExpression(199); err != nil {
		t.Errorf("it stopped at %d", s.work)
	}
	if s.spendOnExpression(1) == nil {
		t.Errorf("it went on at %d", s.work)
	}
	s.spend(5000)
	if want := [][2]int{{4000, 400_000}, {8000, 400_000}, {399_999, 400_000}, {400_000, 400_000}, {400_000, 400_000}}; !slices.Equal(reports, want) {
		t.Errorf("got %v, want %v", reports, want)
	}
}

// Whenever the work runs out, a run that was cut short must not look like a fault of the machine.
func TestASearchThatRunsOutFindsNoFalseFault(t *testing.T) {
	m := machineOf(t, behindChoice("$sum([1..3000].($ + 1)) + $states.input.n > 0", 2))
	for limit := 1; limit < 700; limit += 50 {
		s := newSearch(t.Context(), m)
		s.limit = limit
		s.add(newScenario(value.EmptyObject))
		s.explore()
		if len(s.findings)+len(s.unexplained)+len(s.neverMatching()) > 0 {
			t.Errorf("with a limit of %d it found %v and %v", limit, s.findings, s.unexplained)
		}
	}
}

func TestACancelledSearchGivesItsCause(t *testing.T) {
	m := machineOf(t, "A: {Type: Succeed}")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Machine(ctx, m, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestNeverMatchingListsTheRulesThatNoRunTakes(t *testing.T) {
	for condition, want := range map[string]int{"$states.input.n > 1": 0, "$states.input.n > 1 and $states.input.n < 0": 1} {
		if never := NeverMatching(machineOf(t, behindChoice(condition, 1))); len(never) != want {
			t.Errorf("%s: got %v", condition, never)
		}
	}
}
