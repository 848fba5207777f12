package picture

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lockstep-sfn/lockstep/internal/expr/jsonata/fault"
)

// ParseTime reads a time that was written by a picture, and returns nil if the text
// does not fit it. Leading components that the picture lacks are those of now.
// Matching backtracks, so it reports its work to spend as it goes.
func ParseTime(text, picture string, now func() time.Time, spend func(work int)) (*time.Time, *fault.Error) {
	markers, err := timeMarkers(picture)
	if err != nil {
		return nil, err
	}
	r := timeReader{markers: markers, spend: spend, fields: map[byte]int{}, failed: map[[2]int]bool{}}
	if !r.read(0, text) || len(r.fields) == 0 {
		return nil, nil
	}
	return r.assemble(now)
}

// A timeReader matches markers against a text. Each takes the longest piece that lets the rest match.
type timeReader struct {
	markers []marker
	spend   func(work int)
	fields  map[byte]int
	failed  map[[2]int]bool // the places already tried, so that backtracking stays polynomial
}

// A component's text is short, even in words.
const maxComponentLength = 128

func (r *timeReader) read(index int, text string) bool {
	if index == len(r.markers) {
		return text == ""
	}
	m, place := &r.markers[index], [2]int{index, len(text)}
	if n := len(m.literal); n > 0 {
		return len(text) >= n && strings.EqualFold(text[:n], m.literal) && r.read(index+1, text[n:])
	}
	if r.failed[place] {
		return false
	}
	for length := min(len(text), maxComponentLength); length > 0; length-- {
		r.spend(1 + length/4)
		if m.integer.numbering == inWords {
			r.spend(length)
		}
		if n, ok := m.parse(text[:length]); ok && r.read(index+1, text[length:]) {
			r.fields[m.component] = n
			return true
		}
	}
	r.failed[place] = true
	return false
}

func (m *marker) parse(text string) (int, bool) {
	switch {
	case m.component == 'Z' || m.component == 'z':
		return m.parseZone(text)
	case m.named || m.component == 'P':
		first, last := 1, 12
		if m.component == 'P' {
			first, last = 0, 1
		}
		for n := first; n <= last && len(text) <= len("September"); n++ {
			if strings.EqualFold(text, m.name(n)) {
				return n, true
			}
		}
		return 0, false
	case m.integer.numbering == inWords && (isWordGap(rune(text[0])) || isWordGap(rune(text[len(text)-1]))):
		return 0, false
	case m.integer.numbering == inDigits:
		var ok bool
		if text, ok = m.digitsOf(text); !ok {
			return 0, false
		}
		if m.component == 'f' {
			return milliseconds(text), true
		}
	}
	n := m.integer.parse(text)
	return int(min(n, maxField)), n <= maxField
}

const maxField = 1e8

// digitsOf returns the text without its ordinal suffix, if it is a number as the marker writes them.
func (m *marker) digitsOf(text string) (string, bool) {
	if m.integer.ordinal {
		digits := text[:max(0, len(text)-2)]
		if !slices.Contains(ordinalSuffixes[:], strings.ToLower(text[len(digits):])) {
			return "", false
		}
		text = digits
	}
	count := 0
	for _, r := range text {
		if r >= m.integer.zero && r <= m.integer.zero+9 {
			count++
		} else if !m.integer.separates(r) {
			return "", false
		}
	}
	return text, count > 0 && (m.exactWidth == 0 || count == m.exactWidth)
}

// parseZone returns an offset in minutes.
func (m *marker) parseZone(text string) (int, bool) {
	if text == "Z" && m.zulu {
		return 0, true
	}
	if m.component == 'z' {
		var ok bool
		if text, ok = strings.CutPrefix(text, "GMT"); !ok {
			return 0, false
		}
	}
	if len(text) < 2 || (text[0] != '+' && text[0] != '-') {
		return 0, false
	}
	separator := ":"
	if m.integer.separators != nil {
		separator = m.integer.separators[0].text
	}
	hourDigits, minuteDigits, separated := strings.Cut(text[1:], separator)
	if n := len(hourDigits); !separated && n > 2 {
		hourDigits, minuteDigits = hourDigits[:n-2], hourDigits[n-2:]
	} else if !separated {
		minuteDigits = "0"
	}
	hours, hoursErr := strconv.ParseUint(hourDigits, 10, 8)
	minutes, minutesErr := strconv.ParseUint(minuteDigits, 10, 8)
	offset := int(hours*60 + minutes)
	if text[0] == '-' {
		offset = -offset
	}
	return offset, hoursErr == nil && minutesErr == nil
}

func (r *timeReader) has(letters string) bool {
	return strings.ContainsFunc(letters, func(letter rune) bool {
		_, ok := r.fields[byte(letter)]
		return ok
	})
}

func (r *timeReader) assemble(now func() time.Time) (*time.Time, *fault.Error) {
	underspecified := fault.New("D3136", "The date/time picture string is missing specifiers required to parse the timestamp")
	if r.has("XxWw") && !r.has("YMDd") {
		return nil, underspecified
	}
	f, order := r.fields, "YMDHmsf"
	if r.has("d") && !r.has("MD") {
		order, f['M'], f['D'] = "YdHmsf", 1, f['d']
	}
	if r.has("h") && !r.has("H") {
		if f['h'] == 12 {
			f['h'] = 0
		}
		f['H'] = f['h'] + 12*f['P']
	}
	// Components before those given are today's, those after them are the least, and none may be skipped.
	started, ended := false, false
	for _, letter := range []byte(order) {
		switch given := r.has(string(letter)); {
		case given && ended:
			return nil, underspecified
		case given:
			started = true
		case started:
			ended, f[letter] = true, component(time.Time{}, letter)
		default:
			f[letter] = component(now(), letter)
		}
	}
	if f['Y'] < 100 {
		f['Y'] += 1900
	}
	t := time.Date(f['Y'], time.Month(f['M']), f['D'], f['H'], f['m']-f['Z']-f['z'], f['s'], f['f']*1e6, time.UTC)
	return &t, nil
}
