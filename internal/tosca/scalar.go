package tosca

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
)

// A Scalar is a number with a unit.
type Scalar struct {
	Number   float64 // in Unit
	Unit     string
	Quantity float64 // in Units.Canonical
	Units    *Units
}

func (s Scalar) String() string { return formatFloat(s.Number) + " " + s.Unit }

// MarshalText writes the scalar as "4 GB".
func (s Scalar) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// compare forgives the rounding that multipliers such as 0.001 bring.
func (s Scalar) compare(other Scalar) int {
	if math.Abs(s.Quantity-other.Quantity) <= 1e-15*math.Abs(s.Quantity) {
		return 0
	}
	return cmp.Compare(s.Quantity, other.Quantity)
}

// withQuantity returns another quantity in the unit of s.
func (s Scalar) withQuantity(quantity float64) Scalar {
	unit, _ := s.Units.find(s.Unit)
	if s.Units.Whole {
		quantity = math.Trunc(quantity)
		if math.Mod(quantity, unit.Multiplier) != 0 {
			unit = Unit{s.Units.Canonical, 1}
		}
	}
	return Scalar{Number: quantity / unit.Multiplier, Unit: unit.Name, Quantity: quantity, Units: s.Units}
}

// Units are the units of one scalar type.
type Units struct {
	List      []Unit // with prefixes applied, in the order of definition
	Canonical string
	Whole     bool // the number must be an integer

	anyCase        bool  // 1.x reads "gb" as "GB"
	number         *Type // the data type of the number, if one is given
	bare, prefixes []Unit
}

// A Unit is a multiple of the canonical unit.
type Unit struct {
	Name       string
	Multiplier float64
}

func (u *Units) find(name string) (Unit, bool) {
	for _, unit := range u.List {
		if unit.Name == name {
			return unit, true
		}
	}
	var found []Unit
	for _, unit := range u.List {
		if u.anyCase && strings.EqualFold(unit.Name, name) {
			found = append(found, unit)
		}
	}
	if len(found) != 1 { // "mbps" could be bits or bytes
		return Unit{}, false
	}
	return found[0], true
}

func (u *Units) names() string {
	names := make([]string, len(u.List))
	for i, unit := range u.List {
		names[i] = unit.Name
	}
	return listOf(names, "or")
}

// Parse reads a number and one of the units, with or without space between.
func (u *Units) Parse(text string) (Scalar, error) {
	digits, name := splitScalar(strings.TrimSpace(text))
	number, ok := toFloat(resolvePlain(digits))
	switch {
	case strings.HasPrefix(name, ",") || strings.Contains(digits, ","):
		return Scalar{}, errComma
	case !ok || math.IsNaN(number):
		return Scalar{}, fmt.Errorf("must be a number with a unit (%s)", u.names())
	case name == "":
		return Scalar{}, fmt.Errorf("needs a unit (%s)", u.names())
	}
	unit, ok := u.find(name)
	if !ok {
		return Scalar{}, fmt.Errorf("must have one of the units %s", u.names())
	}
	if math.IsInf(number*unit.Multiplier, 0) {
		return Scalar{}, errors.New("must be a smaller number")
	}
	if u.Whole && number != math.Trunc(number) {
		return Scalar{}, errors.New("must be a whole number of its unit")
	}
	return Scalar{Number: number, Unit: unit.Name, Quantity: number * unit.Multiplier, Units: u}, nil
}

func splitScalar(text string) (number, unit string) {
	if i := strings.IndexAny(text, " \t"); i >= 0 {
		return text[:i], strings.TrimSpace(text[i:])
	}
	end := 0
	for end < len(text) && (isDigit(text[end]) || strings.IndexByte("+-.", text[end]) >= 0 ||
		text[end]|0x20 == 'e' && end+1 < len(text) && (isDigit(text[end+1]) || text[end+1] == '-' || text[end+1] == '+')) {
		end++
	}
	return text[:end], text[end:]
}

// The scalar-unit types of the Simple Profile.
func simpleUnits() map[string]*Units {
	const ki, mi, gi, ti = 1 << 10, 1 << 20, 1 << 30, 1 << 40
	var rates []Unit
	for _, base := range []Unit{{"bps", 1}, {"Bps", 8}} {
		for _, p := range []Unit{{"", 1}, {"K", 1e3}, {"Ki", ki}, {"M", 1e6}, {"Mi", mi}, {"G", 1e9}, {"Gi", gi}, {"T", 1e12}, {"Ti", ti}} {
			rates = append(rates, Unit{p.Name + base.Name, p.Multiplier * base.Multiplier})
		}
	}
	units := func(canonical string, list ...Unit) *Units {
		return &Units{List: list, bare: list, Canonical: canonical, anyCase: true}
	}
	return map[string]*Units{
		"scalar-unit.size": units("B", []Unit{{"B", 1}, {"kB", 1e3}, {"KiB", ki}, {"MB", 1e6}, {"MiB", mi},
			{"GB", 1e9}, {"GiB", gi}, {"TB", 1e12}, {"TiB", ti}}...),
		"scalar-unit.time": units("s", []Unit{{"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1},
			{"m", 60}, {"h", 3600}, {"d", 86400}}...),
		"scalar-unit.frequency": units("Hz", []Unit{{"Hz", 1}, {"kHz", 1e3}, {"MHz", 1e6}, {"GHz", 1e9}}...),
		"scalar-unit.bitrate":   units("bps", rates...),
	}
}
