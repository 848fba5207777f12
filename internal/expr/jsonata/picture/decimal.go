package picture

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/expr/jsonata/fault"
)

// Round rounds f to a number of decimal places, which may be negative. It rounds
// the shortest decimal that stands for f, and a half goes to the even digit.
func Round(f float64, places int) float64 {
	if places == 0 {
		return math.RoundToEven(f)
	}
	shifted := shift(f, places)
	if math.IsInf(shifted, 0) {
		return f
	}
	return shift(math.RoundToEven(shifted), -places)
}

// shift multiplies by a power of ten without an error of binary rounding.
func shift(f float64, places int) float64 {
	if math.IsInf(f, 0) || math.IsNaN(f) {
		return f
	}
	digits, exponent := scientific(f)
	shifted, _ := strconv.ParseFloat(digits+"e"+strconv.Itoa(exponent+places), 64) // too large gives the infinity
	return shifted
}

func scientific(f float64) (digits string, exponent int) {
	digits, power, _ := strings.Cut(strconv.FormatFloat(f, 'e', -1, 64), "e")
	exponent, _ = strconv.Atoi(power)
	return digits, exponent
}

// FormatNumber writes f by a picture such as "#,##0.00". The option function returns
// a property of the decimal format, such as "decimal-separator", or "" for its default.
func FormatNumber(f float64, picture string, option func(name string) string) (string, *fault.Error) {
	symbols, err := newSymbols(option)
	if err != nil {
		return "", err
	}
	pictures := strings.Split(picture, symbols.patternSeparator)
	if len(pictures) > 2 {
		return "", fault.New("D3080", "The picture string must only contain a maximum of two sub-pictures")
	}
	var formats [2]decimalFormat
	for i, sub := range pictures {
		if formats[i], err = symbols.parse(sub); err != nil {
			return "", err
		}
	}
	format := formats[0]
	if f < 0 && len(pictures) == 2 {
		format = formats[1]
	} else if f < 0 {
		format.prefix = symbols.minus + format.prefix
	}
	f = math.Abs(f) * format.scale
	switch {
	case math.IsNaN(f):
		return cmp.Or(option("NaN"), "NaN"), nil
	case math.IsInf(f, 0):
		return format.prefix + cmp.Or(option("infinity"), "Infinity") + format.suffix, nil
	}
	return format.prefix + format.digits(f, &symbols) + format.suffix, nil
}

func (d *decimalFormat) digits(f float64, s *symbols) string {
	exponent := 0
	if d.exponentDigits > 0 && f != 0 {
		mantissa, power := scientific(f)
		exponent = power + 1 - min(d.scalingDigits, 300)
		if mantissa == "1" && exponent > 0 { // JSONata writes 1000 as 10.0e2
			exponent--
		}
		f = shift(f, -exponent)
	}
	whole, fraction, _ := strings.Cut(strconv.FormatFloat(Round(f, d.maxFraction), 'f', -1, 64), ".")
	whole = padLeft(strings.TrimLeft(whole, "0"), d.minWhole)
	fraction += strings.Repeat("0", max(0, d.minFraction-len(fraction)))

	var text strings.Builder
	text.WriteString(groupDigits(whole, s.zero, d.wholeSeparators))
	if fraction != "" {
		text.WriteString(s.point)
	}
	for i, digit := range fraction {
		if d.fractionSeparators[i] {
			text.WriteString(s.grouping)
		}
		text.WriteRune(s.zero + digit - '0')
	}
	if d.exponentDigits > 0 {
		text.WriteString(s.exponent)
		if exponent < 0 {
			text.WriteString(s.minus)
		}
		text.WriteString(groupDigits(padLeft(strconv.Itoa(max(exponent, -exponent)), d.exponentDigits), s.zero, nil))
	}
	return text.String()
}
