package picture

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/lockstep-sfn/lockstep/internal/expr/jsonata/fault"
)

// A numbering is a way to write integers.
type numbering uint8

const (
	inDigits numbering = iota
	inLetters
	inRoman
	inWords
)

type letterCase uint8

const (
	lowerCase letterCase = iota
	upperCase
	titleCase
)

// apply changes a text that is in title case.
func (c letterCase) apply(text string) string {
	switch c {
	case lowerCase:
		return strings.ToLower(text)
	case upperCase:
		return strings.ToUpper(text)
	}
	return text
}

// An integerFormat is an analysed picture for integers.
type integerFormat struct {
	numbering  numbering
	letterCase letterCase
	ordinal    bool

	zero       rune
	mandatory  int
	optional   int
	separators []separator // from the right
}

// A separator stands to the left of so many digits.
type separator struct {
	position int
	text     string
}

func parseIntegerFormat(picture string) (integerFormat, *fault.Error) {
	var f integerFormat
	if i := strings.LastIndexByte(picture, ';'); i >= 0 {
		picture, f.ordinal = picture[:i], strings.HasPrefix(picture[i+1:], "o")
	}
	switch picture {
	case "a", "A":
		f.numbering = inLetters
	case "i", "I":
		f.numbering = inRoman
	case "w", "W", "Ww":
		f.numbering = inWords
	default:
		err := f.parseDigits(picture)
		return f, err
	}
	if picture == "Ww" {
		f.letterCase = titleCase
	} else if picture[0] < 'a' {
		f.letterCase = upperCase
	}
	return f, nil
}

func (f *integerFormat) parseDigits(picture string) *fault.Error {
	for _, r := range slices.Backward([]rune(picture)) {
		switch {
		case unicode.IsDigit(r):
			if f.mandatory > 0 && zeroOf(r) != f.zero {
				return fault.New("D3131", "In a decimal digit pattern, all digits must be from the same decimal group")
			}
			f.zero = zeroOf(r)
			f.mandatory++
		case r == '#':
			f.optional++
		default:
			f.separators = append(f.separators, separator{f.mandatory + f.optional, string(r)})
		}
	}
	if f.mandatory == 0 {
		return fault.New("D3130", "Formatting or parsing an integer as a sequence starting with %s is not supported by this implementation", fault.Quote(picture))
	}
	return nil
}

// zeroOf returns the zero of a digit's family. Families are runs of ten, and may adjoin.
func zeroOf(digit rune) rune {
	first := digit
	for unicode.IsDigit(first - 1) {
		first--
	}
	return digit - (digit-first)%10
}

// FormatInteger writes a whole number by a picture such as "#,##0", "w" or "I".
func FormatInteger(n float64, picture string) (string, *fault.Error) {
	f, err := parseIntegerFormat(picture)
	if err != nil {
		return "", err
	}
	return f.format(n)
}

func (f *integerFormat) format(n float64) (string, *fault.Error) {
	if n < 0 {
		text, err := f.format(-n)
		return "-" + text, err
	}
	switch f.numbering {
	case inLetters:
		if n > maxExact {
			return "", errTooLarge()
		}
		return f.letterCase.apply(toLetters(int64(n))), nil
	case inRoman:
		if n > 1000*MaxLength {
			return "", errTooLarge()
		}
		return f.letterCase.apply(toRoman(int(n))), nil
	case inWords:
		return f.letterCase.apply(toWords(n, f.ordinal)), nil
	}
	digits := wholeDigits(n)
	text := groupDigits(padLeft(digits, f.mandatory), f.zero, f.separators)
	if f.ordinal {
		text += ordinalSuffix(digits)
	}
	return text, nil
}

// maxExact is the last of the integers that a double holds without gaps.
const maxExact = 1 << 53

func errTooLarge() *fault.Error {
	return fault.New("", "The number is too large to write in letters or Roman numerals")
}

func wholeDigits(n float64) string {
	if n <= maxExact {
		return strconv.FormatInt(int64(n), 10)
	}
	return strconv.FormatFloat(n, 'f', -1, 64)
}

func padLeft(digits string, width int) string {
	if len(digits) >= width {
		return digits
	}
	return strings.Repeat("0", width-len(digits)) + digits
}

// groupDigits writes ASCII digits in the family of zero, with separators. If they
// are all alike and evenly spaced, they repeat to the left.
func groupDigits(digits string, zero rune, separators []separator) string {
	if zero == '0' && separators == nil {
		return digits
	}
	interval := 0
	if len(separators) > 0 {
		interval = separators[0].position
	}
	for i, s := range separators {
		if s != (separator{interval * (i + 1), separators[0].text}) {
			interval = 0
		}
	}
	var text strings.Builder
	next := len(separators) - 1
	for i, digit := range digits {
		remaining := len(digits) - i
		if interval > 0 && i > 0 && remaining%interval == 0 {
			text.WriteString(separators[0].text)
		}
		for ; interval == 0 && next >= 0 && separators[next].position >= remaining; next-- {
			if i > 0 {
				text.WriteString(separators[next].text)
			}
		}
		text.WriteRune(zero + digit - '0')
	}
	return text.String()
}

func ordinalSuffix(digits string) string {
	digits = padLeft(digits, 2)
	if last := digits[len(digits)-1]; last <= '3' && digits[len(digits)-2] != '1' {
		return ordinalSuffixes[last-'0']
	}
	return ordinalSuffixes[0]
}

var ordinalSuffixes = [...]string{"th", "st", "nd", "rd"}

// ParseInteger reads a number that was written by a picture. Other text gives NaN.
func ParseInteger(text, picture string) (float64, *fault.Error) {
	f, err := parseIntegerFormat(picture)
	if err != nil {
		return 0, err
	}
	return f.parse(text), nil
}

func (f *integerFormat) parse(text string) float64 {
	switch f.numbering {
	case inLetters:
		return fromLetters(strings.ToUpper(text))
	case inRoman:
		return fromRoman(strings.ToUpper(text))
	case inWords:
		return fromWords(text)
	}
	text = strings.TrimSpace(text)
	sign, digits := 1.0, []byte{}
	if strings.HasPrefix(text, "-") {
		sign = -1
	}
	for i, r := range text { // like JavaScript's parseInt, it stops at the first character that does not belong
		if r >= f.zero && r <= f.zero+9 {
			digits = append(digits, byte('0'+r-f.zero))
		} else if isSign := i == 0 && (r == '-' || r == '+'); !isSign && !f.separates(r) {
			break
		}
	}
	if len(digits) == 0 {
		return math.NaN()
	}
	n, _ := strconv.ParseFloat(string(digits), 64) // too many digits give the infinity
	return sign * n
}

func (f *integerFormat) separates(r rune) bool {
	return slices.ContainsFunc(f.separators, func(s separator) bool { return s.text == string(r) })
}
