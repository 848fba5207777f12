package engine

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/document"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

var memberShape = value.NewShape("Key", "Value")

// feed turns a Distributed Map's items into the inputs of its children:
// it reads, limits, selects and batches them, one at a time.
type feed struct {
	branch   *branch
	input    value.Value // the state's, after InputPath
	open     func() (Items, error)
	maxItems int64 // 0 for no limit

	emptyBatch         *value.Object // nil without an ItemBatcher
	perBatch, maxBytes int64

	items    Items
	read     int64
	leftOver value.Value // an item that did not fit in the last batch, and so begins the next
}

// faultError carries a field's fault to the place that can fail the state.
type faultError struct{ *asl.Fault }

func (f faultError) Error() string { return f.Cause }

func (b *branch) newFeed(input, items value.Value, storage Storage) (*feed, bool) {
	m := b.state.Map
	f := &feed{branch: b, input: input, open: func() (Items, error) { return &memoryItems{container: items}, nil }}
	if m.Reader != nil {
		arguments, ok := b.optional(&m.Reader.Arguments, input)
		if !ok {
			return nil, false
		}
		if f.maxItems, ok = b.integer(&m.Reader.MaxItems, input); !ok {
			return nil, false
		}
		f.open = func() (Items, error) {
			if err := b.authorize(MapReader, arguments); err != nil {
				return nil, err
			}
			if storage == nil {
				return nil, noStorage(b.state)
			}
			return storage.Read(b.execution.loop.ctx, m.Reader, arguments)
		}
	}
	return f, m.Batcher == nil || f.prepareBatches(m.Batcher)
}

// ErrNoStorage is the Cause of the problem of a Map state that uses S3 in a run with no Storage.
var ErrNoStorage = errors.New("nothing stands in for S3")

func noStorage(s *asl.State) error {
	return document.Problem{
		Message:    fmt.Sprintf("the Map state %q uses S3, and nothing stands in for it", s.Name),
		Suggestion: "name a folder or an endpoint for S3", Cause: ErrNoStorage,
	}
}

func (f *feed) prepareBatches(batcher *asl.Batcher) (ok bool) {
	b := f.branch
	if f.perBatch, ok = b.integer(&batcher.MaxItems, f.input); !ok {
		return false
	}
	if f.maxBytes, ok = b.integer(&batcher.MaxBytes, f.input); !ok {
		return false
	}
	if f.maxBytes == 0 {
		f.maxBytes = MaxPayloadBytes
	}
	shared, ok := b.optional(&batcher.BatchInput, f.input)
	f.emptyBatch = value.EmptyObject
	if shared != nil {
		f.emptyBatch = f.emptyBatch.With("BatchInput", shared)
	}
	f.emptyBatch = f.emptyBatch.With("Items", value.NewArray(nil))
	return ok
}

// rewind starts again from the first item.
func (f *feed) rewind() (err error) {
	f.close()
	if f.maxItems < 0 {
		return Fail(ErrorItemReader, "field MaxItems must be positive")
	}
	f.read, f.leftOver = 0, nil
	f.items, err = f.open()
	return err
}

func (f *feed) close() {
	if f.items != nil {
		_ = f.items.Close() // it was only read
		f.items = nil
	}
}

// count reads every item once, so that a bad file fails before any child starts, and rewinds.
func (f *feed) count() (int64, error) {
	err := f.rewind()
	for err == nil {
		if _, err = f.nextItem(); err == nil {
			err = context.Cause(f.branch.execution.loop.ctx)
		}
	}
	if !errors.Is(err, io.EOF) {
		return 0, err
	}
	total := f.read
	return total, f.rewind()
}

func (f *feed) nextItem() (Item, error) {
	if f.maxItems > 0 && f.read >= f.maxItems {
		return Item{}, io.EOF
	}
	item, err := f.items.Next()
	if err == nil {
		f.read++
	}
	return item, err
}

func (f *feed) nextSelected() (value.Value, error) {
	if leftOver := f.leftOver; leftOver != nil {
		f.leftOver = nil
		return leftOver, nil
	}
	item, err := f.nextItem()
	selector := f.branch.expression(&f.branch.state.Map.ItemSelector)
	switch {
	case err != nil:
		return nil, err
	case selector != nil:
		selected, fault := selector(f.input, f.branch.itemEnv(item, int(f.read-1)))
		if fault != nil {
			return nil, faultError{fault}
		}
		return selected, nil
	}
	return item.plain(), nil
}

// plain is the item as a child gets it when there is no ItemSelector.
func (item Item) plain() value.Value {
	if item.Key != nil {
		return memberShape.New(item.Key, item.Value)
	}
	return item.Value
}

// next returns the next child's input and the number of items in it, or io.EOF.
func (f *feed) next() (input value.Value, items int64, err error) {
	limit := int64(MaxPayloadBytes)
	if f.emptyBatch == nil {
		input, err = f.nextSelected()
		items = 1
	} else {
		input, items, err = f.nextBatch()
		limit = f.maxBytes
	}
	if err == nil && int64(input.Size()) > limit {
		err = Fail(ErrorDataLimit, dataLimitCause(f.branch.state.Name))
	}
	return input, items, err
}

func (f *feed) nextBatch() (value.Value, int64, error) {
	var batch []value.Value
	size := f.emptyBatch.Size() - len(",")
	for f.perBatch == 0 || int64(len(batch)) < f.perBatch {
		item, err := f.nextSelected()
		if errors.Is(err, io.EOF) && len(batch) > 0 {
			break
		}
		if err != nil {
			return nil, 0, err
		}
		size += item.Size() + len(",")
		if int64(size) > f.maxBytes && len(batch) > 0 {
			f.leftOver = item
			break
		}
		batch = append(batch, item)
	}
	return f.emptyBatch.With("Items", value.NewArray(batch)), int64(len(batch)), nil
}

// memoryItems streams an array or object that is already in memory.
type memoryItems struct {
	container value.Value
	next      int
}

func (h *memoryItems) Next() (Item, error) {
	if h.next == length(h.container) {
		return Item{}, io.EOF
	}
	h.next++
	if members, ok := h.container.(*value.Object); ok {
		return Item{Key: value.NewString(members.Names()[h.next-1]), Value: members.Values()[h.next-1]}, nil
	}
	return Item{Value: h.container.(*value.Array).Items()[h.next-1]}, nil
}

func (*memoryItems) Close() error { return nil }
