package document

import (
	"fmt"
	"math/big"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/lazy"
	"github.com/lockstep-sfn/lockstep/internal/value"
	"go.yaml.in/yaml/v4"
)

func unsupportedTag(n *yaml.Node) error { return fmt.Errorf("the YAML tag %s is not supported", n.Tag) }

// scalar reads a scalar from its text, so that a date or a long number stays as it was written.
func scalar(n *yaml.Node, yaml11 bool) (value.Value, error) {
	if n.Style == 0 {
		return plain(n.Value, yaml11)
	}
	if n.Style&yaml.TaggedStyle == 0 || n.Tag == "!!str" || n.Tag == "!!timestamp" {
		return value.NewString(n.Value), nil
	}
	kinds := map[string]value.Kind{"!!null": value.KindNull, "!!bool": value.KindBool, "!!int": value.KindNumber, "!!float": value.KindNumber}
	kind, ok := kinds[n.Tag]
	if !ok {
		return nil, unsupportedTag(n)
	}
	v, err := plain(n.Value, true)
	if err != nil || v.Kind() != kind {
		return nil, fmt.Errorf("%q is not a valid %s", n.Value, n.Tag)
	}
	if n.Tag == "!!float" {
		f, _ := value.AsFloat(v)
		return value.Float(f), nil
	}
	return v, nil
}

func plain(text string, yaml11 bool) (value.Value, error) {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return value.Null{}, nil
	case "true", "True", "TRUE", "false", "False", "FALSE":
		return value.Bool(len(text) == len("true")), nil
	case "yes", "Yes", "YES", "on", "On", "ON":
		if yaml11 {
			return value.Bool(true), nil
		}
	case "no", "No", "NO", "off", "Off", "OFF":
		if yaml11 {
			return value.Bool(false), nil
		}
	}
	if strings.ContainsRune("0123456789+-.", rune(text[0])) {
		digits := text
		if yaml11 {
			digits = strings.ReplaceAll(text, "_", "")
		}
		if v, err := number(digits); err != nil {
			return nil, fmt.Errorf("%w; quote it if it is text", err)
		} else if v != nil {
			return v, nil
		}
	}
	return value.NewString(text), nil
}

// Digits with a leading zero, such as an account id, do not match: nobody means them as octal.
var numberPattern = lazy.Regexp(`^[-+]?(?:(0x[0-9a-fA-F]+|0o[0-7]+)|(\.inf|\.Inf|\.INF|\.nan|\.NaN|\.NAN)|(?:(?:0|[1-9]\d*)(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?)$`)

// number returns nil for text that is not a number.
func number(text string) (value.Value, error) {
	match := numberPattern().FindStringSubmatch(text)
	switch {
	case match == nil:
		return nil, nil
	case match[2] != "":
		return nil, fmt.Errorf("JSON has no number like %s", text)
	case match[1] != "" && len(text) <= value.MaxNumberLength:
		i, _ := new(big.Int).SetString(text, 0)
		text = i.String()
	}
	return value.ParseNumber(strings.TrimPrefix(text, "+"))
}
