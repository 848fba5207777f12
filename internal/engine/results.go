package engine

import (
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// results puts a Map Run's results in item order, and either exports them or
// keeps them as the state's result. That must fit the payload quota even if the state discards it.
type results struct {
	state          *asl.State
	transformation string      // "" without a ResultWriter, which is as COMPACT
	arguments      value.Value // of the export; nil if there is none
	export         Export

	waiting map[int]outcome // finished before an earlier item
	next    int

	kept map[int]outcome
	size int // of the kept results as a JSON array

	// lost says that a child's success was neither kept nor exported, so a redrive must start afresh.
	lost bool
}

// outcome is what one child contributes.
type outcome struct {
	succeeded bool
	records   []value.Value
}

func (b *branch) newResults(input value.Value) (*results, bool) {
	s := b.state
	r := &results{state: s, kept: map[int]outcome{}}
	ok := true
	if writer := s.Map.Writer; writer != nil {
		r.transformation = writer.Transformation
		r.arguments, ok = b.optional(&writer.Arguments, input)
	}
	return r, ok
}

func (r *results) open(run *MapRun) (err error) {
	r.waiting, r.next, r.size = map[int]outcome{}, 0, len("[")
	storage := run.Execution.loop.Storage
	switch {
	case r.arguments == nil:
		return nil
	case storage == nil:
		return noStorage(r.state)
	}
	r.export, err = storage.Export(r.state.Map.Writer, r.arguments, run.ARN, run.progress.RedriveCount)
	return err
}

func (r *results) add(c *child) error {
	s := &c.state
	o := outcome{succeeded: s.Status == Succeeded}
	items, isArray := s.Output.(*value.Array)
	switch {
	case !o.succeeded || r.transformation == "NONE":
		o.records = []value.Value{c.Describe(Spelling{})}
	case r.transformation == "FLATTEN" && isArray:
		o.records = items.Items()
	default:
		o.records = []value.Value{s.Output}
	}
	return r.put(c.index, o)
}

// skip passes over a child that succeeded before a redrive.
func (r *results) skip(index int) error { return r.put(index, r.kept[index]) }

func (r *results) put(index int, o outcome) error {
	if r.export == nil {
		r.keep(index, o)
		return nil
	}
	r.waiting[index] = o
	for o, ok := r.waiting[r.next]; ok; o, ok = r.waiting[r.next] {
		delete(r.waiting, r.next)
		r.next++
		status := "FAILED"
		if o.succeeded {
			status = "SUCCEEDED"
		}
		for _, record := range o.records {
			if err := r.export.Add(status, record); err != nil {
				return err
			}
		}
	}
	return nil
}

// keep holds a result for the state's output. Past the payload quota only the size matters.
func (r *results) keep(index int, o outcome) {
	for _, record := range o.records {
		r.size += record.Size() + len(",")
	}
	if r.size <= MaxPayloadBytes && len(o.records) > 0 {
		r.kept[index] = o
	} else {
		delete(r.kept, index) // its failure, before a redrive
		r.lost = r.lost || (o.succeeded && len(o.records) > 0)
	}
}

func (r *results) finish(run *MapRun) (value.Value, error) {
	if r.export != nil {
		details, err := r.commit(run)
		return new(value.Builder).SetString("MapRunArn", run.ARN).Set("ResultWriterDetails", details).Object(), err
	}
	if r.size > MaxPayloadBytes {
		r.lost = true
		return nil, terminal(ErrorDataLimit, dataLimitCause(r.state.Name))
	}
	var all []value.Value
	for _, index := range slices.Sorted(maps.Keys(r.kept)) {
		all = append(all, r.kept[index].records...)
	}
	if writer := r.state.Map.Writer; writer == nil || writer.OutputType != "JSONL" {
		return value.NewArray(all), nil
	}
	var lines []byte
	for _, record := range all {
		lines = append(value.Append(lines, record), '\n')
	}
	return value.NewString(string(lines)), nil
}

func (r *results) commit(run *MapRun) (value.Value, error) {
	if err := run.owner.authorize(MapWriter, r.arguments); err != nil {
		return nil, err
	}
	details, err := r.export.Commit()
	if err == nil {
		r.export = nil
		run.change(func(p *Progress) {
			p.Items.ResultsWritten, p.Executions.ResultsWritten = p.Items.Total, p.Executions.Total
		})
	}
	return details, err
}

// exportUnfinished writes what a failed or aborted run has, with the items that never started as PENDING.
func (r *results) exportUnfinished(run *MapRun) error {
	if r.export == nil {
		return nil
	}
	for index := run.launched; ; index++ {
		input, _, err := run.feed.next()
		if errors.Is(err, io.EOF) {
			_, err = r.commit(run)
			return err
		}
		if err == nil {
			err = run.Execution.loop.stopReason()
		}
		if err == nil && !run.hasSucceeded(index) {
			err = r.export.Add("PENDING", new(value.Builder).SetString("Input", value.Text(input)).
				Set("InputDetails", included).SetString("Status", "PENDING").Object())
		}
		if err != nil {
			return err
		}
	}
}

func (r *results) discard() {
	if r.export != nil {
		r.export.Discard()
		r.export, r.lost = nil, true
	}
}
