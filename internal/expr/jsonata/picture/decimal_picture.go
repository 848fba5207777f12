package picture

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lockstep-sfn/lockstep/internal/expr/jsonata/fault"
)

// symbols are the characters of a decimal format.
type symbols struct {
	point, grouping, exponent, optionalDigit, patternSeparator string
	minus, percent, perMille                                   string
	zero                                                       rune
}

const maxSymbolLength = 64

func newSymbols(option func(name string) string) (s symbols, err *fault.Error) {
	get := func(name, standard string) string {
		symbol := cmp.Or(option(name), standard)
		if len(symbol) > maxSymbolLength {
			err = fault.New("", "The %s of a decimal format is longer than the limit of %d bytes", name, maxSymbolLength)
		}
		return symbol
	}
	s = symbols{
		point: get("decimal-separator", "."), grouping: get("grouping-separator", ","),
		exponent: get("exponent-separator", "e"), optionalDigit: get("digit", "#"),
		patternSeparator: get("pattern-separator", ";"), minus: get("minus-sign", "-"),
		percent: get("percent", "%"), perMille: get("per-mille", "‰"),
	}
	s.zero, _ = utf8.DecodeRuneInString(get("zero-digit", "0"))
	return s, err
}

// standardise returns the character that r stands for in the default format: one of "0#.,e", or a space.
func (s *symbols) standardise(r rune) byte {
	if r >= s.zero && r <= s.zero+9 {
		return '0'
	}
	return " #.,e"[1+slices.Index([]string{s.optionalDigit, s.point, s.grouping, s.exponent}, string(r))]
}

// A decimalFormat is an analysed sub-picture.
type decimalFormat struct {
	prefix, suffix           string
	scale                    float64
	minWhole                 int
	minFraction, maxFraction int
	scalingDigits            int
	exponentDigits           int
	wholeSeparators          []separator
	fractionSeparators       map[int]bool // by the number of digits to their left
}

// The parts of a sub-picture, in standard characters.
type decimalParts struct {
	active, mantissa, whole, fraction, exponent string
	hasExponent                                 bool
	percents, perMilles                         int
}

func (s *symbols) parse(picture string) (decimalFormat, *fault.Error) {
	runes := []rune(picture)
	standard := make([]byte, len(runes))
	for i, r := range runes {
		standard[i] = s.standardise(r)
	}
	start, end := 0, len(runes)
	if i := strings.IndexAny(string(standard), "0#.,"); i >= 0 {
		start, end = i, strings.LastIndexAny(string(standard), "0#.,")+1
	}
	p := decimalParts{active: string(standard[start:end])}
	p.percents, p.perMilles = strings.Count(picture, s.percent), strings.Count(picture, s.perMille)
	p.mantissa, p.exponent, p.hasExponent = strings.Cut(p.active, "e")
	p.whole, p.fraction, _ = strings.Cut(p.mantissa, ".")
	if err := p.check(); err != nil {
		return decimalFormat{}, err
	}
	d := p.format(s.grouping)
	d.prefix, d.suffix = string(runes[:start]), string(runes[end:])
	return d, nil
}

func countDigits(part string) int { return strings.Count(part, "0") + strings.Count(part, "#") }

// follows reports whether second appears after first.
func follows(part, first, second string) bool {
	_, rest, _ := strings.Cut(part, first)
	return strings.Contains(rest, second)
}

// check applies the rules of section 4.7.3. Of several faults, JSONata reports the one with the highest code.
func (p *decimalParts) check() *fault.Error {
	switch {
	case strings.Trim(p.exponent, "0") != "":
		return fault.New("D3093", "The exponent part of the sub-picture must comprise only of one or more characters that are members of the 'decimal digit family'")
	case p.hasExponent && p.percents+p.perMilles > 0:
		return fault.New("D3092", "A sub-picture that contains a 'percent' or 'per-mille' character must not contain a character treated as an 'exponent-separator'")
	case follows(p.fraction, "#", "0"):
		return fault.New("D3091", "The fractional part of the sub-picture must not contain an instance of the 'optional digit character' that is followed by a member of the 'decimal digit family'")
	case follows(p.whole, "0", "#"):
		return fault.New("D3090", "The integer part of the sub-picture must not contain a member of the 'decimal digit family' that is followed by an instance of the 'optional digit character'")
	case strings.Contains(p.active, ",,"):
		return fault.New("D3089", "The sub-picture must not contain two adjacent instances of the 'grouping-separator' character")
	case !strings.Contains(p.active, ".") && strings.HasSuffix(p.whole, ","):
		return fault.New("D3088", "The sub-picture must not contain a 'grouping-separator' at the end of the integer part")
	case strings.Contains(p.active, ",.") || strings.Contains(p.active, ".,"):
		return fault.New("D3087", "The sub-picture must not contain a 'grouping-separator' character that appears adjacent to a 'decimal-separator' character")
	case strings.Contains(p.active, " "):
		return fault.New("D3086", "The sub-picture must not contain a passive character that is preceded by an active character and that is followed by another active character")
	case countDigits(p.mantissa) == 0:
		return fault.New("D3085", "The mantissa part of a sub-picture must contain at least one character that is either an 'optional digit character' or a member of the 'decimal digit family'")
	case p.percents > 0 && p.perMilles > 0:
		return fault.New("D3084", "The sub-picture must not contain both a 'percent' and a 'per-mille' character")
	case p.perMilles > 1:
		return fault.New("D3083", "The sub-picture must not contain more than one instance of the 'per-mille' character")
	case p.percents > 1:
		return fault.New("D3082", "The sub-picture must not contain more than one instance of the 'percent' character")
	case strings.Count(p.active, ".") > 1:
		return fault.New("D3081", "The sub-picture must not contain more than one instance of the 'decimal-separator' character")
	}
	return nil
}

// format follows section 4.7.4.
func (p *decimalParts) format(grouping string) decimalFormat {
	d := decimalFormat{
		scale:          1,
		minWhole:       strings.Count(p.whole, "0"),
		scalingDigits:  strings.Count(p.whole, "0"),
		minFraction:    strings.Count(p.fraction, "0"),
		maxFraction:    countDigits(p.fraction),
		exponentDigits: len(p.exponent),
	}
	if p.percents > 0 {
		d.scale = 100
	} else if p.perMilles > 0 {
		d.scale = 1000
	}
	if d.minWhole == 0 && d.maxFraction == 0 {
		if p.hasExponent {
			d.minFraction, d.maxFraction = 1, 1
		} else {
			d.minWhole = 1
		}
	}
	if p.hasExponent && d.minWhole == 0 && strings.Contains(p.whole, "#") {
		d.minWhole = 1
	}
	if d.minWhole == 0 && d.minFraction == 0 {
		d.minFraction = 1
	}
	for i, c := range slices.Backward([]byte(p.whole)) {
		if c == ',' {
			digits := len(p.whole) - 1 - i - len(d.wholeSeparators)
			d.wholeSeparators = append(d.wholeSeparators, separator{digits, grouping})
		}
	}
	for i, c := range p.fraction {
		if c == ',' {
			if d.fractionSeparators == nil {
				d.fractionSeparators = map[int]bool{}
			}
			d.fractionSeparators[i-len(d.fractionSeparators)] = true
		}
	}
	return d
}
