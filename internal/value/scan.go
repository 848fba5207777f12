package value

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// scanner builds values straight from text. Reading an input is most of a short
// execution, and a scanner that slices its text and allocates in blocks is about
// three times as fast as one over a token stream. It only recognises JSON: its
// methods return nil at the first fault, which explain then describes.
type scanner struct {
	text            string
	at              int
	allowDuplicates bool
	count           int // of items and members so far
	overLimit       error

	names  []string // stacks of the members of the open containers
	values []Value
	shapes [16]*Shape // recent shapes, for the next object to share
	latest [16]*Shape // by depth, the shape that the next object most likely has
	blocks
}

type blocks struct {
	slots   block[Value]
	objects block[Object]
	arrays  block[Array]
	strings block[String]
}

// block hands out pieces of ever larger allocations.
type block[T any] struct {
	room       []T
	next, used int
}

// largestBlock is one less than a power of two, which leaves room for the allocator's header.
const largestBlock = 127

// take returns n elements for a value that the scanner has just read.
func (b *block[T]) take(n int, s *scanner) []T {
	if b.next+n > len(b.room) {
		b.grow(n, s)
	}
	b.next += n
	return b.room[b.next-n : b.next : b.next]
}

// grow makes room for what the rest of the text needs if it is like the part that has been read.
func (b *block[T]) grow(n int, s *scanner) {
	b.used += b.next
	expected := n + int(int64(b.used+n)*int64(len(s.text)-s.at)/int64(s.at))
	b.room, b.next = make([]T, max(n, min(expected, 4*b.used, largestBlock))), 0
}

var (
	errTooDeep = fmt.Errorf("nesting is deeper than the limit of %d levels", MaxDepth)
	errTooMany = fmt.Errorf("there are more than the limit of %d values", maxValues)
)

var scanners = sync.Pool{New: func() any { return new(scanner) }}

func parse(text string, allowDuplicates bool) (Value, error) {
	s := scanners.Get().(*scanner)
	s.text, s.at, s.count, s.allowDuplicates = text, 0, 0, allowDuplicates
	v, _ := s.value(0)
	if s.overLimit != nil {
		return nil, &SyntaxError{s.at, s.overLimit.Error()}
	}
	s.peek() // White space may follow the value.
	if v == nil || s.at < len(text) {
		return nil, explain(text, allowDuplicates)
	}
	s.text = ""
	if v.Kind() >= KindString {
		s.blocks = blocks{}
	}
	scanners.Put(s)
	return v, nil
}

// peek skips white space and returns the next byte, or 0 at the end.
func (s *scanner) peek() byte {
	for ; s.at < len(s.text); s.at++ {
		if c := s.text[s.at]; c > ' ' || (c != ' ' && c != '\n' && c != '\t' && c != '\r') {
			return c
		}
	}
	return 0
}

func (s *scanner) skip(c byte) bool {
	if s.peek() != c {
		return false
	}
	s.at++
	return true
}

// value reads any value. It returns the value's Size as well, which saves asking for it.
func (s *scanner) value(depth int) (Value, int) {
	switch s.peek() {
	case '{':
		return s.object(depth + 1)
	case '[':
		return s.array(depth + 1)
	case '"':
		text, size := s.string()
		if size == 0 {
			return nil, 0
		}
		v := &s.strings.take(1, s)[0]
		v.text, v.size = text, size
		return v, size
	case 't':
		return s.word("true", Bool(true))
	case 'f':
		return s.word("false", Bool(false))
	case 'n':
		return s.word("null", Null{})
	}
	return s.number()
}

func (s *scanner) word(word string, v Value) (Value, int) {
	if !strings.HasPrefix(s.text[s.at:], word) {
		return nil, 0
	}
	s.at += len(word)
	return v, len(word)
}

// string reads the string whose opening quote is next. Its size is 0 if it is not valid.
func (s *scanner) string() (text string, size int) {
	rest := s.text[s.at:]
	end := 1 + plainPrefix(rest[1:])
	if end < len(rest) && rest[end] == '"' {
		s.at += end + 1
		return rest[1:end], end + 1
	}
	for ; end < len(rest) && rest[end] != '"'; end++ {
		if rest[end] == '\\' {
			end++
		}
	}
	raw := rest[:min(end+1, len(rest))]
	unquoted, err := jsontext.AppendUnquote(make([]byte, 0, len(raw)), raw)
	// A lone surrogate or a stray byte is an error too, but is allowed: it becomes U+FFFD.
	if err != nil && !jsontext.Value(raw).IsValid(jsontext.AllowInvalidUTF8(true)) {
		return "", 0
	}
	s.at += len(raw)
	text = string(unquoted)
	return text, quotedSize(text)
}

func (s *scanner) number() (Value, int) {
	start := s.at
	negative := s.next("-")
	first := s.at
	whole, ok := s.digits()
	if !ok || (s.text[first] == '0' && s.at > first+1) {
		return nil, 0
	}
	end := s.at
	if s.next(".") {
		_, ok = s.digits()
	}
	if ok && s.next("eE") {
		s.next("+-")
		_, ok = s.digits()
	}
	const safeDigits = 18
	switch {
	case !ok:
		return nil, 0
	case s.at > end || end-first > safeDigits:
		v, err := ParseNumber(s.text[start:s.at])
		if err != nil {
			s.overLimit = err
			return nil, 0
		}
		return v, v.Size()
	case negative:
		return -whole, (-whole).Size()
	}
	return whole, end - first
}

// next takes the next byte if it is one of one or two choices.
func (s *scanner) next(choices string) bool {
	if s.at == len(s.text) || (s.text[s.at] != choices[0] && s.text[s.at] != choices[len(choices)-1]) {
		return false
	}
	s.at++
	return true
}

func (s *scanner) digits() (n Int, found bool) {
	at := s.at
	for ; at < len(s.text) && s.text[at]-'0' <= 9; at++ {
		n = n*10 + Int(s.text[at]-'0')
	}
	found, s.at = at > s.at, at
	return n, found
}

// open takes the opening bracket of a container, unless it is nested too deeply.
func (s *scanner) open(depth int) bool {
	if depth > MaxDepth {
		s.overLimit = errTooDeep
		return false
	}
	s.at++
	return true
}

// push reads an item, or a member's value, onto the stack, and adds its size to the total.
func (s *scanner) push(depth int, total *int) bool {
	s.count++
	if s.count > maxValues {
		s.overLimit = errTooMany
		return false
	}
	v, size := s.value(depth)
	s.values = append(s.values, v)
	*total += size
	return v != nil
}

// pop moves the top of the stack, from first on, to a place of its own.
func (s *scanner) pop(first int) []Value {
	top := s.values[first:]
	values := s.slots.take(len(top), s)
	copy(values, top)
	if len(top) > largestBlock { // or the pooled stack would keep this text's values alive
		clear(top)
	}
	s.values = s.values[:first]
	return values
}

func (s *scanner) array(depth int) (Value, int) {
	if !s.open(depth) {
		return nil, 0
	}
	first, total := len(s.values), 0
	for n := 0; !s.skip(']'); n++ {
		if n > 0 && !s.skip(',') {
			return nil, 0
		}
		if !s.push(depth, &total) {
			return nil, 0
		}
	}
	array := &s.arrays.take(1, s)[0]
	array.items = s.pop(first)
	array.size = punctuation(len(array.items)) + total
	return array, array.size
}

// object reads an object. The objects of an array nearly always have the same names,
// so it compares the text with the names of the last one, and reads names only from
// the first that differs. That makes BenchmarkWorkloads/filter in ./bench about 15% faster.
func (s *scanner) object(depth int) (Value, int) {
	if !s.open(depth) {
		return nil, 0
	}
	latest := &s.latest[uint(depth)%uint(len(s.latest))]
	shape := *latest
	var expected []string
	if shape != nil {
		expected = shape.names
	}
	firstName, first, matched, total := len(s.names), len(s.values), 0, 0
	for n := 0; !s.skip('}'); n++ {
		if n > 0 && !s.skip(',') || s.peek() != '"' {
			return nil, 0
		}
		if n == matched && n < len(expected) && s.skipName(expected[n]) {
			matched++
		} else if !s.pushName() {
			return nil, 0
		}
		if !s.skip(':') || !s.push(depth, &total) {
			return nil, 0
		}
	}
	object := &s.objects.take(1, s)[0]
	object.values = s.pop(first)
	if shape != nil && matched == len(expected) && matched == len(object.values) {
		object.shape, object.size = shape, shape.size+total
		return object, object.size
	}

	s.names = slices.Insert(s.names, firstName, expected[:matched]...)
	if !s.findShape(object, s.names[firstName:], depth) {
		return nil, 0
	}
	s.names = s.names[:firstName]
	if !object.shape.escapes {
		*latest = object.shape
	}
	return object, object.size
}

// skipName takes the string that is next if it spells the name, which must need no escape.
func (s *scanner) skipName(name string) bool {
	end := s.at + 1 + len(name)
	if end >= len(s.text) || s.text[end] != '"' || s.text[s.at+1:end] != name {
		return false
	}
	s.at = end + 1
	return true
}

func (s *scanner) pushName() bool {
	name, size := s.string()
	s.names = append(s.names, name)
	return size > 0
}

// findShape finishes an object whose values are in place. It fails if a name repeats and may not.
func (s *scanner) findShape(object *Object, names []string, depth int) bool {
	recent := &s.shapes[(depth*5+len(names))%len(s.shapes)]
	if *recent == nil || !slices.Equal((*recent).names, names) {
		members := Builder{names: make([]string, 0, len(names)), values: object.values[:0]}
		for i, name := range names {
			members.Set(strings.Clone(name), object.values[i]) // a shape outlives this text
		}
		if len(members.names) < len(names) && !s.allowDuplicates {
			return false
		}
		*recent, object.values = NewShape(members.names...), members.values
	}
	(*recent).seal(object)
	return true
}
