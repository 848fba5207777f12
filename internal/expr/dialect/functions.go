package dialect

import (
	"math"
	"slices"

	"github.com/lockstep-sfn/lockstep/internal/expr/intrinsic"
	"github.com/lockstep-sfn/lockstep/internal/expr/java"
	"github.com/lockstep-sfn/lockstep/internal/expr/jsonata"
	"github.com/lockstep-sfn/lockstep/internal/expr/jsonata/fault"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

func functions() map[string]*jsonata.Function {
	return map[string]*jsonata.Function{
		"partition": jsonata.NewFunction("partition", "<xn?:a>", partition),
		"range":     jsonata.NewFunction("range", "<nnn?:a>", numberRange),
		"hash":      jsonata.NewFunction("hash", "<ss?:s>", hash),
		"random":    jsonata.NewFunction("random", "<n?:n>", random),
		"uuid":      jsonata.NewFunction("uuid", "<:s>", uuid),
		"parse":     jsonata.NewFunction("parse", "<s?:j>", parse),
		"eval":      nil,
	}
}

// truncate reads a number argument as Java casts one to a long: towards zero, and saturating.
func truncate(arg value.Value) int64 {
	if i, ok := arg.(value.Int); ok {
		return int64(i)
	}
	switch f, _ := value.AsFloat(arg); {
	case math.IsNaN(f):
		return 0
	case f >= math.MaxInt64:
		return math.MaxInt64
	default:
		return int64(max(f, math.MinInt64))
	}
}

func partition(_ jsonata.Host, args []value.Value) (value.Value, *fault.Error) {
	array, isArray := args[0].(*value.Array)
	if !isArray && args[0] != nil { // JSONata's own functions would make an array of it.
		return nil, jsonata.Mismatch("partition", 1)
	}
	size := int64(math.MaxInt64)
	if args[1] != nil {
		size = truncate(args[1])
	}
	if size < 0 {
		return nil, fault.New("D3137", "Second argument must be zero or greater")
	}
	if array == nil || array.Len() == 0 || size == 0 {
		return nil, nil
	}
	var chunks []value.Value
	for chunk := range slices.Chunk(array.Items(), int(min(size, int64(array.Len())))) {
		chunks = append(chunks, value.NewArray(chunk))
	}
	return value.NewArray(chunks), nil
}

const maxRangeItems = 360_145

func numberRange(_ jsonata.Host, args []value.Value) (value.Value, *fault.Error) {
	first, last, step := truncate(args[0]), truncate(args[1]), truncate(args[2])
	if args[0] == nil || args[1] == nil || step == 0 || (step > 0 && first > last) || (step < 0 && first < last) {
		return nil, nil
	}
	distance, stride := uint64(last-first), uint64(step) // unsigned, since either may pass MaxInt64
	if step < 0 {
		distance, stride = -distance, -stride
	}
	if distance/stride >= maxRangeItems {
		return nil, jsonata.ErrMemory
	}
	items := make([]value.Value, distance/stride+1)
	for i := range items {
		items[i] = value.Int(first + int64(i)*step)
	}
	if len(items) == 1 {
		return items[0], nil
	}
	return value.NewArray(items), nil
}

func hash(_ jsonata.Host, args []value.Value) (value.Value, *fault.Error) {
	text, hasText := value.AsString(args[0])
	algorithm, hasAlgorithm := value.AsString(args[1])
	if !hasText || !hasAlgorithm {
		return nil, nil
	}
	digest, ok := intrinsic.Hash(algorithm, text)
	if !ok {
		return nil, fault.New("D3137", "Hash algorithm '%s' must be one of SHA-1, SHA-384, SHA-256, SHA-512, MD5", algorithm)
	}
	return value.NewString(digest), nil
}

func random(host jsonata.Host, args []value.Value) (value.Value, *fault.Error) {
	if args[0] == nil {
		return jsonata.Number(host.RandomFloat()), nil
	}
	return jsonata.Number(java.NewRandom(truncate(args[0])).NextDouble()), nil
}

func uuid(host jsonata.Host, _ []value.Value) (value.Value, *fault.Error) {
	return value.NewString(host.(Env).UUID()), nil
}

func parse(_ jsonata.Host, args []value.Value) (value.Value, *fault.Error) {
	text, ok := value.AsString(args[0])
	if !ok {
		return nil, nil
	}
	parsed, err := value.Parse(text)
	if err != nil {
		return nil, fault.New("D3137", "Invalid JSON")
	}
	return parsed, nil
}
