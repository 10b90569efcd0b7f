package tosca

import (
	"errors"
	"fmt"
	"math"
	"math/big"
)

// An operator is an arithmetic operation on two numbers.
type operator struct {
	whole func(z, x, y *big.Int) *big.Int // nil when integers give a float
	float func(x, y float64) float64
	// scales is set when a scalar meets a plain number, not another scalar.
	scales  bool
	divides bool
}

var (
	add       = operator{whole: (*big.Int).Add, float: func(x, y float64) float64 { return x + y }}
	subtract  = operator{whole: (*big.Int).Sub, float: func(x, y float64) float64 { return x - y }}
	multiply  = operator{whole: (*big.Int).Mul, float: func(x, y float64) float64 { return x * y }, scales: true}
	divide    = operator{float: func(x, y float64) float64 { return x / y }, scales: true, divides: true}
	remainder = operator{whole: (*big.Int).Rem, float: math.Mod, scales: true, divides: true}
)

var errOverflow = errors.New("gives a number too large for an integer")

// Subtract returns a minus b, of two numbers or two scalars of one kind.
func Subtract(a, b any) (any, error) { return subtract.apply(a, b) }

func fold(op operator) func(args []any) (any, error) {
	return func(args []any) (result any, err error) {
		result = args[0]
		for _, arg := range args[1:] {
			if result, err = op.apply(result, arg); err != nil {
				return nil, err
			}
		}
		return result, nil
	}
}

func (op operator) apply(a, b any) (any, error) {
	if !op.scales {
		a, b = like(a, b), like(b, a)
	}
	x, xOK := toFloat(a)
	y, yOK := toFloat(b)
	if op.divides && yOK && y == 0 {
		return nil, errors.New("divides by zero")
	}
	if scalar, ok := a.(Scalar); ok {
		other, isScalar := b.(Scalar)
		switch {
		case op.scales && yOK:
			return scalar.withQuantity(op.float(scalar.Quantity, y)), nil
		case !op.scales && isScalar && scalar.Units.Canonical == other.Units.Canonical:
			return scalar.withQuantity(op.float(scalar.Quantity, other.Quantity)), nil
		}
	}
	if !xOK || !yOK {
		return nil, fmt.Errorf("cannot compute with %s and %s", describe(a), describe(b))
	}
	i, iOK := a.(int64)
	j, jOK := b.(int64)
	if !iOK || !jOK || op.whole == nil {
		return op.float(x, y), nil
	}
	result := op.whole(new(big.Int), big.NewInt(i), big.NewInt(j))
	if !result.IsInt64() {
		return nil, errOverflow
	}
	return result.Int64(), nil
}

// roundHalfDown rounds 3.5 to 3, as the specification asks.
func roundHalfDown(f float64) float64 { return math.Ceil(f - 0.5) }

func roundWith(round func(float64) float64) func(args []any) (any, error) {
	return func(args []any) (any, error) {
		switch v := args[0].(type) {
		case int64:
			return v, nil
		case float64:
			if !(math.Abs(v) < 1<<63) {
				return nil, errOverflow
			}
			return int64(round(v)), nil
		}
		return nil, fmt.Errorf("needs a number, not %s", describe(args[0]))
	}
}
