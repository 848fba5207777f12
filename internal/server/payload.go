package server

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/lockstep-sfn/lockstep/internal/expr/java"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// payload is a JSON value with the text that it came as, if it did.
type payload struct {
	value value.Value
	text  string
}

// textOf gives the text of v. AWS keeps the spacing of a payload that passes through untouched.
func textOf(v value.Value, originals ...payload) string {
	if v == nil {
		return ""
	}
	for _, original := range originals {
		if original.value == v && original.text != "" {
			return original.text
		}
	}
	return value.Text(v)
}

func parseInput(text *string) (payload, error) {
	if text == nil {
		return payload{value.EmptyObject, "{}"}, nil
	}
	v, err := value.Parse(*text)
	if err != nil {
		why := "Invalid execution input."
		if strings.TrimSpace(*text) != "" {
			why, _ = java.SyntaxError(*text, err)
		}
		return payload{}, refuse("InvalidExecutionInput", "Invalid State Machine Execution Input: '%s'", why)
	}
	return payload{v, *text}, nil
}

// part returns v with its own stretch of the payload's text, which is empty if v is not inside the payload.
func (p payload) part(v value.Value) payload {
	decoder := jsontext.NewDecoder(strings.NewReader(p.text))
	var search func(at value.Value) string
	search = func(at value.Value) string {
		var inner []value.Value
		switch at := at.(type) {
		case *value.Array:
			inner = at.Items()
		case *value.Object:
			inner = at.Values()
		}
		if at == v || len(inner) == 0 {
			if text, _ := decoder.ReadValue(); at == v {
				return string(text)
			}
			return ""
		}
		_, _ = decoder.ReadToken() // a repeated name derails this, which the last check catches
		for _, item := range inner {
			if at.Kind() == value.KindObject {
				_, _ = decoder.ReadToken()
			}
			if text := search(item); text != "" {
				return text
			}
		}
		_, _ = decoder.ReadToken()
		return ""
	}
	text := search(p.value)
	if again, _ := value.Parse(text); !value.Equal(again, v) {
		text = ""
	}
	return payload{v, text}
}
