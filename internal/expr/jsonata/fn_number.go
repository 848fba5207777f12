package jsonata

import (
	"math"
	"math/big"
	"strconv"

	"github.com/lockstep-sfn/lockstep/internal/expr/jsonata/fault"
	"github.com/lockstep-sfn/lockstep/internal/expr/jsonata/picture"
	"github.com/lockstep-sfn/lockstep/internal/lazy"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

var numberPattern = lazy.Regexp(`^(?:-?[0-9]+(?:\.[0-9]+)?(?:[Ee][-+]?[0-9]+)?|(0[xX][0-9A-Fa-f]+|0[oO][0-7]+|0[bB][01]+))$`)

func fnNumber(e *evaluator, args []value.Value) value.Value {
	switch arg := args[0].(type) {
	case value.Bool:
		if arg {
			return value.Int(1)
		}
		return value.Int(0)
	case *value.String:
		e.spend(len(arg.Text()))
		if n := parseNumber(arg.Text()); n != nil {
			return n
		}
		fault.Raise("D3030", "Unable to cast value to a number: %s", e.show(arg))
	}
	return args[0]
}

func parseNumber(text string) value.Value {
	if len(text) > value.MaxNumberLength || !numberPattern().MatchString(text) {
		return nil
	}
	if i, err := strconv.ParseInt(text, 10, 64); err == nil {
		return value.Int(i)
	}
	f, err := strconv.ParseFloat(text, 64)
	if err != nil {
		prefixed, ok := new(big.Int).SetString(text, 0)
		if !ok {
			return nil
		}
		f, _ = prefixed.Float64()
	}
	if math.IsInf(f, 0) {
		return nil
	}
	return Number(f)
}

func mathFunction(compute func(float64) float64) implementation {
	return func(e *evaluator, args []value.Value) value.Value { return Number(compute(e.float(args[0]))) }
}

func fnRound(e *evaluator, args []value.Value) value.Value {
	e.spend(conversionSteps)
	return Number(picture.Round(e.float(args[0]), intOf(e.float(args[1]))))
}

func fnPower(e *evaluator, args []value.Value) value.Value {
	e.spend(conversionSteps)
	result := math.Pow(e.float(args[0]), e.float(args[1]))
	if math.IsInf(result, 0) || math.IsNaN(result) || args[1] == nil {
		fault.Raise("D3061", "The power function has resulted in a value that cannot be represented as a JSON number: base=%s, exponent=%s",
			e.show(args[0]), e.show(args[1]))
	}
	return Number(result)
}

func fnSqrt(e *evaluator, args []value.Value) value.Value {
	if e.float(args[0]) < 0 {
		fault.Raise("D3060", "The sqrt function cannot be applied to a negative number: %s", e.show(args[0]))
	}
	return Number(math.Sqrt(e.float(args[0])))
}

func fnRandom(e *evaluator, _ []value.Value) value.Value { return Number(e.host.RandomFloat()) }

func (e *evaluator) total(items []value.Value) (sum float64) {
	for _, item := range items {
		sum += e.float(item)
	}
	return sum
}

func fnSum(e *evaluator, args []value.Value) value.Value { return Number(e.total(itemsOf(args[0]))) }

func fnAverage(e *evaluator, args []value.Value) value.Value {
	items := itemsOf(args[0])
	if len(items) == 0 {
		return nil
	}
	return Number(e.total(items) / float64(len(items)))
}

// extreme returns $max for sign 1 and $min for sign -1.
func extreme(sign int) implementation {
	return func(e *evaluator, args []value.Value) (best value.Value) {
		for _, item := range itemsOf(args[0]) {
			if isNaN(item) {
				return item
			}
			if best == nil || e.compare(item, best) == sign {
				best = item
			}
		}
		return best
	}
}

func fnFormatBase(e *evaluator, args []value.Value) value.Value {
	base := 10
	if args[1] != nil {
		base = intOf(math.RoundToEven(e.float(args[1])))
	}
	if base < 2 || base > 36 {
		fault.Raise("D3100", "The radix of the formatBase function must be between 2 and 36.  It was given %s", e.show(args[1]))
	}
	if i, ok := args[0].(value.Int); ok {
		return e.text(strconv.FormatInt(int64(i), base))
	}
	f, ok := e.finite(args[0])
	if !ok {
		return e.text("NaN")
	}
	whole, _ := big.NewFloat(math.RoundToEven(f)).Int(nil)
	e.spend(whole.BitLen())
	return e.text(whole.Text(base))
}
