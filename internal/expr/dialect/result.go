package dialect

import (
	"math"
	"slices"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/expr/jsonata"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// asResult converts the outcome of an evaluation with toJSON. With an error there is no value.
func asResult(v value.Value, err error) (value.Value, error) {
	if err == nil {
		v, err = toJSON(v, 0)
	}
	if err != nil {
		return nil, err
	}
	return v, nil
}

// toJSON returns a result as AWS writes it: a whole number is an integer within
// int64 and a double beyond it, and a number that is not finite is a string. What
// needs no change is shared.
func toJSON(v value.Value, depth int) (value.Value, error) {
	switch x := v.(type) {
	case nil, *value.String, value.Int, value.Bool, value.Null:
		return v, nil
	case value.Float, value.BigInt:
		return numberToJSON(v), nil
	case *value.Array:
		items, err := changedValues(x.Items(), depth+1)
		if items == nil {
			return v, err
		}
		return value.NewArray(items), nil
	case *value.Object:
		values, err := changedValues(x.Values(), depth+1)
		if values == nil {
			return v, err
		}
		return value.NewShape(x.Names()...).New(values...), nil
	}
	return nil, ErrUnsupportedResult
}

func numberToJSON(v value.Value) value.Value {
	f, _ := value.AsFloat(v)
	_, isFloat := v.(value.Float)
	switch {
	case math.IsNaN(f) || math.IsInf(f, 0):
		return value.NewString(strings.Trim(value.Text(value.Float(f)), `"`))
	case isFloat && f != math.Trunc(f):
		return v
	}
	return jsonata.Number(f)
}

// changedValues returns the values converted, or nil if none of them changes.
func changedValues(values []value.Value, depth int) (changed []value.Value, err error) {
	if depth > value.MaxDepth {
		return nil, jsonata.ErrNesting
	}
	for i, v := range values {
		converted, err := toJSON(v, depth)
		if err != nil {
			return nil, err
		}
		if converted != v {
			if changed == nil {
				changed = slices.Clone(values)
			}
			changed[i] = converted
		}
	}
	return changed, nil
}
