package picture

import (
	"hash/maphash"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/lockstep-sfn/lockstep/internal/expr/jsonata/fault"
)

// A marker is a part of a picture for times: literal text, or a component such as [Y0001].
type marker struct {
	literal    string
	component  byte
	named      bool
	letterCase letterCase // of a name
	integer    integerFormat
	maxWidth   int  // 0 if there is none
	yearDigits int  // the digits of a year that are shown; 0 for all
	zulu       bool // a zone of UTC is written Z
	exactWidth int  // the digits to parse when another number follows directly
}

type timePicture struct {
	text    string
	markers []marker
}

// Pictures are nearly always literals, so a few recent ones are kept, each in the place of its hash.
var (
	recentPictures [32]atomic.Pointer[timePicture]
	pictureSeed    = maphash.MakeSeed()
)

// timeMarkers returns the markers of a picture, which the caller must not change.
func timeMarkers(picture string) ([]marker, *fault.Error) {
	place := &recentPictures[maphash.String(pictureSeed, picture)%uint64(len(recentPictures))]
	if recent := place.Load(); recent != nil && recent.text == picture {
		return recent.markers, nil
	}
	picture = strings.Clone(picture) // it may be a small part of a large payload
	markers, err := parseTimePicture(picture)
	if err == nil {
		place.Store(&timePicture{picture, markers})
	}
	return markers, err
}

func parseTimePicture(picture string) ([]marker, *fault.Error) {
	var texts []string // literals and markers in turn
	var literal strings.Builder
	for picture != "" {
		switch {
		case strings.HasPrefix(picture, "[["), strings.HasPrefix(picture, "]]"):
			literal.WriteByte(picture[0])
			picture = picture[2:]
		case picture[0] == '[':
			inside, rest, closed := strings.Cut(picture[1:], "]")
			if !closed {
				return nil, fault.New("D3135", "No matching closing bracket ']' in date/time picture string")
			}
			texts, picture = append(texts, literal.String(), strings.Join(strings.Fields(inside), "")), rest
			literal.Reset()
		default:
			literal.WriteByte(picture[0])
			picture = picture[1:]
		}
	}
	markers := make([]marker, 0, len(texts)+1)
	for i, text := range append(texts, literal.String()) {
		if i%2 == 0 {
			if text != "" {
				markers = append(markers, marker{literal: text})
			}
			continue
		}
		m, err := parseMarker(text)
		if err != nil {
			return nil, err
		}
		if n := len(markers); n > 0 && !m.named {
			markers[n-1].exactWidth = markers[n-1].integer.mandatory
		}
		markers = append(markers, m)
	}
	return markers, nil
}

func defaultPresentation(component byte) string {
	switch component {
	case 'Y', 'M', 'D', 'd', 'W', 'w', 'X', 'x', 'H', 'h', 'f':
		return "1"
	case 'm', 's':
		return "01"
	case 'F', 'P', 'C', 'E':
		return "n"
	case 'Z', 'z':
		return "01:01"
	}
	return ""
}

func parseMarker(text string) (m marker, err *fault.Error) {
	if text == "" || defaultPresentation(text[0]) == "" {
		return m, fault.New("D3132", "Unknown component specifier %s in date/time picture string", fault.Quote(text[:min(1, len(text))]))
	}
	m.component = text[0]
	presentation, minWidth := text[1:], 0
	if i := strings.LastIndexByte(presentation, ','); i >= 0 {
		least, most, _ := strings.Cut(presentation[i+1:], "-")
		presentation, minWidth, m.maxWidth = presentation[:i], width(least), width(most)
	}
	if minWidth > maxMarkerWidth {
		return m, fault.New("", "A width in a date/time picture string is beyond the limit of %d", maxMarkerWidth)
	}
	modifier := ""
	if n := len(presentation); n > 1 && strings.Contains("atco", presentation[n-1:]) {
		presentation, modifier = presentation[:n-1], presentation[n-1:]
	}
	if presentation == "" {
		presentation = defaultPresentation(m.component)
	}
	m.zulu = modifier == "t"
	m.named = presentation[0] == 'n' || presentation[0] == 'N'
	if m.named {
		if strings.HasPrefix(presentation, "Nn") {
			m.letterCase = titleCase
		} else if presentation[0] == 'N' {
			m.letterCase = upperCase
		}
		if !strings.ContainsRune("MxFPCE", rune(m.component)) {
			return m, fault.New("D3133", "The 'name' modifier can only be applied to months and days in the date/time picture string, not %s", fault.Quote(text[:1]))
		}
		return m, nil
	}
	if m.integer, err = parseIntegerFormat(presentation + ";" + modifier); err != nil {
		return m, err
	}
	if m.integer.numbering == inDigits {
		m.integer.mandatory = max(m.integer.mandatory, minWidth)
	}
	if digits := m.integer.mandatory + m.integer.optional; m.component == 'Y' && m.maxWidth > 0 {
		m.yearDigits, m.integer.mandatory = m.maxWidth, min(m.maxWidth, maxMarkerWidth)
	} else if m.component == 'Y' && digits >= 2 {
		m.yearDigits = digits
	}
	return m, nil
}

const maxMarkerWidth = 100

// width reads one end of a width modifier, where * is none.
func width(text string) int {
	n, _ := strconv.Atoi(text)
	return max(n, 0)
}

// name returns the name of a month, of a day from Monday as 1, or of a half of the day from 0.
func (m *marker) name(n int) string {
	var name string
	switch m.component {
	case 'M', 'x':
		name = time.Month(n).String()
	case 'F':
		name = time.Weekday(n % 7).String()
	case 'P':
		return m.letterCase.apply([]string{"am", "pm"}[n])
	default:
		return "ISO"
	}
	if m.maxWidth > 0 {
		name = name[:min(len(name), m.maxWidth)]
	}
	return m.letterCase.apply(name)
}
