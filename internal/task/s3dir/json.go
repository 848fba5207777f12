package s3dir

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/lockstep-sfn/lockstep/internal/engine"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// maxPointerBytes is how far into a file the target of an ItemsPointer may start.
const maxPointerBytes = 16 << 20

// lineItems gives what parse makes of each line that is not blank.
func lineItems(text io.Reader, parse func(string) (value.Value, error)) nextItem {
	lines, number := bufio.NewScanner(text), 0
	lines.Buffer(make([]byte, 64<<10), maxItemBytes+len("\r\n"))
	return func() (engine.Item, error) {
		// After an error, a Scanner still gives the part of the line that it had read.
		for lines.Scan() && lines.Err() == nil {
			number++
			if len(bytes.TrimSpace(lines.Bytes())) == 0 {
				continue
			}
			v, err := parse(lines.Text())
			if err != nil {
				err = fmt.Errorf("line %d: %w", number, err)
			}
			return engine.Item{Value: v}, err
		}
		if errors.Is(lines.Err(), bufio.ErrTooLong) {
			return engine.Item{}, fmt.Errorf("line %d: %w", number+1, errItemTooLarge)
		}
		return engine.Item{}, cmp.Or(lines.Err(), io.EOF)
	}
}

// limitedReader fails with tooLong once it has read its limit, so that one value cannot fill memory.
type limitedReader struct {
	io.Reader
	left    int
	tooLong error
}

func (r *limitedReader) Read(p []byte) (int, error) {
	if r.left <= 0 {
		return 0, r.tooLong
	}
	n, err := r.Reader.Read(p[:min(len(p), r.left)])
	r.left -= n
	return n, err
}

// jsonItems streams the elements of an array, or the members of an object.
func jsonItems(text io.Reader, pointer string) (nextItem, error) {
	source := &limitedReader{text, maxPointerBytes, errors.New("the ItemsPointer's target is not within the first 16 MB")}
	decoder := jsontext.NewDecoder(source, jsontext.AllowDuplicateNames(true))
	for step := range jsontext.Pointer(pointer).Tokens() {
		if err := descend(decoder, step); err != nil {
			return nil, err
		}
	}
	container, err := openContainer(decoder)
	if err != nil {
		return nil, err
	}
	return func() (item engine.Item, err error) {
		source.left, source.tooLong = maxItemBytes, errItemTooLarge
		if decoder.StackDepth() == 0 || (atEnd(decoder) && pointer != "") {
			return item, io.EOF
		}
		if atEnd(decoder) {
			return item, endOfText(decoder)
		}
		if container == '{' {
			name, err := decoder.ReadToken()
			if err != nil {
				return item, err
			}
			item.Key = value.NewString(name.String())
		}
		raw, err := decoder.ReadValue()
		if err == nil {
			item.Value, err = value.Parse(string(raw))
		}
		return item, err
	}, nil
}

func atEnd(decoder *jsontext.Decoder) bool {
	next := decoder.PeekKind()
	return next == ']' || next == '}'
}

// endOfText closes the outermost value, and returns io.EOF if it was the only one.
func endOfText(decoder *jsontext.Decoder) error {
	_, err := decoder.ReadToken()
	if err == nil {
		_, err = decoder.ReadToken()
	}
	if err == nil {
		err = errors.New("there is more than one JSON value: for one on each line, the InputType is JSONL")
	}
	return err
}

func openContainer(decoder *jsontext.Decoder) (jsontext.Kind, error) {
	token, err := decoder.ReadToken()
	if kind := token.Kind(); errors.Is(err, io.EOF) || (err == nil && kind != '[' && kind != '{') {
		err = engine.Fail(engine.ErrorItemReader, "Attempting to map over non-iterable node.")
	}
	return token.Kind(), err
}

// descend moves the decoder to the named member or numbered element of the next value.
func descend(decoder *jsontext.Decoder, step string) error {
	container, err := openContainer(decoder)
	for index := 0; err == nil && !atEnd(decoder); index++ {
		name := strconv.Itoa(index)
		if container == '{' {
			token, err := decoder.ReadToken()
			if err != nil {
				return err
			}
			name = token.String()
		}
		if name == step {
			return nil
		}
		err = decoder.SkipValue()
	}
	if err == nil {
		err = fmt.Errorf("the ItemsPointer's step %q matches nothing", step)
	}
	return err
}
