package replay

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/lockstep-sfn/lockstep/internal/value"
)

// Could a field have given a recorded value? No search can find the random numbers behind a
// value such as the hash of a UUID. So the field is evaluated many times instead, and the recorded
// value is compared with those samples. It must have whatever they all share. Where they vary, it
// must have the same kinds of character, or lie within their range.
//
// For example, if the samples are "order-17", "order-4" and "order-98", then "order-50" fits,
// but "invoice-50" and "order-500" do not.

// fitter compares a recorded value with samples.
type fitter struct {
	// thorough says that there are enough samples to include every word of a short list.
	thorough bool
}

// fit returns base with each part replaced by want's, where the samples could have given that.
func (f fitter) fit(want, base value.Value, samples []value.Value) value.Value {
	if want == nil || base == nil {
		return base
	}
	if value.Equal(want, base) || slices.ContainsFunc(samples, func(v value.Value) bool { return value.Equal(want, v) }) {
		return want
	}
	switch want := want.(type) {
	case *value.Object:
		if base, ok := base.(*value.Object); ok {
			fitted := value.NewBuilder(base.Len())
			for name, member := range base.All() {
				fitted.Set(name, f.fit(want.Get(name), member, collect(samples, func(v value.Value) (value.Value, bool) {
					v = value.Field(v, name)
					return v, v != nil
				})))
			}
			return fitted.Object()
		}
	case *value.Array:
		return f.fitArray(want, base, samples)
	case *value.String:
		if f.fitsText(want.Text(), collect(samples, value.AsString)) {
			return want
		}
	default:
		if n, ok := value.AsFloat(want); ok && f.fitsNumber(n, collect(samples, value.AsFloat)) {
			return want
		}
	}
	return base
}

func (f fitter) fitArray(want *value.Array, base value.Value, samples []value.Value) value.Value {
	asLong := func(v value.Value) ([]value.Value, bool) {
		if array, ok := v.(*value.Array); ok && array.Len() == want.Len() {
			return array.Items(), true
		}
		return nil, false
	}
	alike := collect(append(slices.Clip(samples), base), asLong)
	if len(alike) == 0 {
		return base
	}
	items := slices.Clone(alike[len(alike)-1])
	for i := range items {
		items[i] = f.fit(want.Items()[i], items[i], column(alike, i))
	}
	return value.NewArray(items)
}

func (f fitter) fitsNumber(want float64, samples []float64) bool {
	if areExhaustive(samples) {
		return slices.Contains(samples, want)
	}
	if !isWhole(want) && !slices.ContainsFunc(samples, func(n float64) bool { return !isWhole(n) }) {
		return false
	}
	least, most := slices.Min(samples), slices.Max(samples)
	// The first two samples used the lowest and the highest random numbers. If they are not the
	// extremes, the field does not simply rise or fall with those, and its range may be wider than was seen.
	if f.thorough && (min(samples[0], samples[1]) > least || max(samples[0], samples[1]) < most) {
		least, most = least-(most-least), most+(most-least)
	}
	return least <= want && want <= most
}

func isWhole(n float64) bool { return n == float64(int64(n)) }

// fitsText compares word by word, unless the punctuation itself is random, as in base64.
func (f fitter) fitsText(want string, samples []string) bool {
	if areExhaustive(samples) {
		return false
	}
	shape, words := splitWords(want)
	var shapes []string
	var alike [][]string
	for _, sample := range samples {
		s, w := splitWords(sample)
		shapes = append(shapes, s)
		if s == shape {
			alike = append(alike, w)
		}
	}
	const mostShapes = 4 // a sign, or a fraction, may come and go
	if distinct(shapes) > mostShapes || len(alike) > 0 && len(alike) < len(samples)/mostShapes {
		want, _, ok := trimShared(want, samples)
		return ok && want != "" && hasSharedPunctuation(shape, shapes)
	}
	for i, word := range words {
		if !f.fitsWord(word, column(alike, i)) {
			return false
		}
	}
	return len(alike) > 0
}

// hasSharedPunctuation reports whether a shape has each punctuation mark that all the samples have.
func hasSharedPunctuation(shape string, samples []string) bool {
	for _, mark := range samples[0] {
		lacks := func(s string) bool { return !strings.ContainsRune(s, mark) }
		if lacks(shape) && !slices.ContainsFunc(samples, lacks) {
			return false
		}
	}
	return true
}

// splitWords returns the runs of letters and digits, and the text with a NUL for each.
func splitWords(text string) (shape string, words []string) {
	var b strings.Builder
	for text != "" {
		end := strings.IndexFunc(text, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		if end < 0 {
			end = len(text)
		}
		if end == 0 {
			b.WriteByte(text[0])
			text = text[1:]
			continue
		}
		b.WriteByte(0)
		words, text = append(words, text[:end]), text[end:]
	}
	return b.String(), words
}

// fitsWord reports whether want has the start and the end that the samples share, and between
// them a number in their range, or else text of their length and their kinds of character.
func (f fitter) fitsWord(want string, samples []string) bool {
	if slices.Contains(samples, want) {
		return true
	}
	if areExhaustive(samples) {
		return false
	}
	want, samples, ok := trimShared(want, samples)
	if !ok {
		return false
	}
	if numbers := collect(samples, digits); len(numbers) == len(samples) {
		n, ok := digits(want)
		return ok && f.fitsNumber(n, numbers)
	}
	// Samples that repeat may be words from a short list, which a few samples cannot show in full.
	const chanceRepeats = 2
	if !f.thorough && distinct(samples) < len(samples)-chanceRepeats {
		return false
	}
	var classes uint
	shortest, longest := len(samples[0]), 0
	for _, sample := range samples {
		classes, shortest, longest = classes|classesOf(sample), min(shortest, len(sample)), max(longest, len(sample))
	}
	return classesOf(want)&^classes == 0 && shortest <= len(want) && len(want) <= longest
}

func digits(word string) (float64, bool) {
	n, err := strconv.ParseFloat(word, 64)
	return n, err == nil && strings.Trim(word, "0123456789") == ""
}

// classesOf returns a bit for each of these ranges that a word uses: 0-9, A-F, G-Z, a-f and g-z.
func classesOf(word string) (classes uint) {
	for _, r := range word {
		class, _ := slices.BinarySearch([]rune("9FZfz"), r)
		classes |= 1 << class
	}
	return classes
}

// trimShared removes the start and the end that all the samples have, which want must have too.
func trimShared(want string, samples []string) (string, []string, bool) {
	prefix := samples[0]
	for _, sample := range samples {
		n := 0
		for n < min(len(prefix), len(sample)) && prefix[n] == sample[n] {
			n++
		}
		prefix = prefix[:n]
	}
	suffix := samples[0][len(prefix):]
	for _, sample := range samples {
		n := 0
		for n < min(len(suffix), len(sample)-len(prefix)) && suffix[len(suffix)-1-n] == sample[len(sample)-1-n] {
			n++
		}
		suffix = suffix[len(suffix)-n:]
	}
	trim := func(text string) (string, bool) {
		text, starts := strings.CutPrefix(text, prefix)
		text, ends := strings.CutSuffix(text, suffix)
		return text, starts && ends
	}
	want, ok := trim(want)
	return want, collect(samples, trim), ok
}

// areExhaustive reports whether the samples repeat so often that they must include every possible value.
// That is so, too, if there are none or they are all equal.
func areExhaustive[T comparable](samples []T) bool {
	const repeats = 16
	return distinct(samples) <= max(1, len(samples)/repeats)
}

func distinct[T comparable](samples []T) int {
	seen := map[T]bool{}
	for _, sample := range samples {
		seen[sample] = true
	}
	return len(seen)
}

// collect converts the items that can be converted.
func collect[From, To any](items []From, convert func(From) (To, bool)) []To {
	converted := make([]To, 0, len(items))
	for _, item := range items {
		if to, ok := convert(item); ok {
			converted = append(converted, to)
		}
	}
	return converted
}

func column[T any](rows [][]T, i int) []T {
	return collect(rows, func(row []T) (T, bool) { return row[i], true })
}
