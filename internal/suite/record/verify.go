package record

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/lockstep-sfn/lockstep/internal/history"
	"github.com/lockstep-sfn/lockstep/internal/history/diff"
	"github.com/lockstep-sfn/lockstep/internal/local"
	"github.com/lockstep-sfn/lockstep/internal/suite/fixture"
)

var (
	errNoMocks      = errors.New("no mocks make a test run go as this execution went, though lockstep replay can repeat it")
	errWholePayload = errors.New("a whole payload or a cause holds a UUID, a random value, a time or a name, " +
		"and a fixture that ignored it would check no payloads" + instead)
)

// verify runs a fixture as a test does, and makes it ignore the paths that differ from the golden
// history. The definition has been replayed, so those paths hold values that vary from run to run.
func verify(ctx context.Context, project *local.Project, f *fixture.Fixture, golden history.History) error {
	runner := &fixture.Runner{Project: project}
	run := runner.Run(ctx, f)
	if run.Err != nil {
		return run.Err
	}
	for {
		options, err := diff.Ignoring(f.Expect.Ignore)
		if err != nil {
			return err
		}
		result := run.Execution.Compare(golden, options)
		if !result.Differs() {
			break
		}
		ignore := slices.Compact(slices.Sorted(slices.Values(append(differingPaths(result), f.Expect.Ignore...))))
		switch {
		case len(ignore) == len(f.Expect.Ignore):
			return &Mismatch{errNoMocks, result}
		case slices.ContainsFunc(ignore, func(path string) bool { return strings.Trim(path, "$[*]") == "" }):
			return &Mismatch{errWholePayload, result}
		}
		f.Expect.Ignore = ignore
	}
	run = runner.Run(ctx, f)
	if run.Failure != nil {
		// The output differs in something that only a history's comparison ignores. The golden history checks it.
		f.Expect.Output = nil
		run = runner.Run(ctx, f)
	}
	if err := errors.Join(run.Err, run.Failure); err != nil {
		return err
	}
	f.Expect.Elapsed = steadyElapsed(ctx, runner, f, run.Execution.Elapsed())
	return nil
}

// steadyElapsed returns the time of a test's run, which covers the waits and retry intervals that a
// golden history does not check. It returns nil if that time depends on the seed, as it does with jitter.
func steadyElapsed(ctx context.Context, runner *fixture.Runner, f *fixture.Fixture, elapsed time.Duration) *time.Duration {
	const otherSeeds = 8
	for seed := range uint64(otherSeeds) {
		runner.Config.Seed = seed + 1
		if run := runner.Run(ctx, f); run.Err != nil || run.Execution.Elapsed() != elapsed {
			return nil
		}
	}
	return &elapsed
}

func differingPaths(result *diff.Result) (paths []string) {
	for _, d := range result.Divergences {
		for _, change := range d.Changes {
			paths = append(paths, change.WildcardPath())
		}
	}
	return paths
}
