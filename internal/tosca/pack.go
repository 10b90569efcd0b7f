package tosca

import (
	"encoding/json"
	"fmt"
	"sync"
)

// Packed holds a value whose JSON keeps its types, so that it can be stored
// and read again without a schema. Text, integers, booleans and lists are
// written as they are; all else is a map that names the type.
type Packed struct{ Value any }

// MarshalJSON implements json.Marshaler.
func (p Packed) MarshalJSON() ([]byte, error) { return json.Marshal(Pack(p.Value)) }

// UnmarshalJSON implements json.Unmarshaler.
func (p *Packed) UnmarshalJSON(data []byte) (err error) {
	p.Value, err = Unpack(data)
	return err
}

// tagged is the packed form of the values that JSON has no type for.
type tagged[Entry any] struct {
	Base  string           `json:"is"`
	Text  string           `json:"text,omitempty"`
	Units *packedUnits     `json:"units,omitempty"`
	Map   map[string]Entry `json:"map,omitempty"`
}

type packedUnits struct {
	Canonical string `json:"of"`
	List      []Unit `json:"list,omitempty"` // left out for a type of the Simple Profile
	Whole     bool   `json:"whole,omitempty"`
}

// Pack returns data that json.Marshal writes in the form of Packed.
func Pack(v any) any {
	tag := func(base string) tagged[any] { return tagged[any]{Base: base, Text: Format(v)} }
	switch v := v.(type) {
	case float64:
		return tag("float")
	case []byte:
		return tag("bytes")
	case Version:
		return tag("version")
	case Timestamp:
		return tag("timestamp")
	case Range:
		return tag("range")
	case Pending:
		return tagged[any]{Base: "pending", Text: v.Reason}
	case Scalar:
		scalar := tag("scalar")
		scalar.Units = &packedUnits{Canonical: v.Units.Canonical, Whole: v.Units.Whole}
		if !v.Units.anyCase {
			scalar.Units.List = v.Units.List
		}
		return scalar
	case []any:
		list := make([]any, len(v))
		for i, entry := range v {
			list[i] = Pack(entry)
		}
		return list
	case map[string]any:
		entries := make(map[string]any, len(v))
		for key, entry := range v {
			entries[key] = Pack(entry)
		}
		return tagged[any]{Base: "map", Map: entries}
	}
	return v
}

// Unpack reads the JSON of a Packed.
func Unpack(data []byte) (any, error) {
	if len(data) == 0 {
		return nil, nil
	}
	switch data[0] {
	case '{':
		var t tagged[Packed]
		if err := json.Unmarshal(data, &t); err != nil {
			return nil, err
		}
		return untag(t)
	case '[':
		var packed []Packed
		err := json.Unmarshal(data, &packed)
		list := make([]any, len(packed))
		for i, entry := range packed {
			list[i] = entry.Value
		}
		return list, err
	case '"', 't', 'f', 'n':
		var v any
		err := json.Unmarshal(data, &v)
		return v, err
	}
	var number int64
	err := json.Unmarshal(data, &number)
	return number, err
}

func untag(t tagged[Packed]) (any, error) {
	switch t.Base {
	case "float":
		return parseSimple(t.Text, FloatBase, nil)
	case "bytes":
		return parseSimple(t.Text, BytesBase, nil)
	case "version":
		return ParseVersion(t.Text)
	case "timestamp":
		return ParseTimestamp(t.Text)
	case "pending":
		return Pending{Reason: t.Text}, nil
	case "range":
		r := Range{Max: Unbounded}
		if read, err := fmt.Sscanf(t.Text, "[%d, %d]", &r.Min, &r.Max); read == 0 {
			return nil, err
		}
		return r, nil
	case "scalar":
		if units := t.Units.unpack(); units != nil {
			return units.Parse(t.Text)
		}
	case "map":
		entries := make(map[string]any, len(t.Map))
		for key, entry := range t.Map {
			entries[key] = entry.Value
		}
		return entries, nil
	}
	return nil, fmt.Errorf("cannot read a stored value of type %q", t.Base)
}

var simpleUnitsByCanonical = sync.OnceValue(func() map[string]*Units {
	byCanonical := map[string]*Units{}
	for _, units := range simpleUnits() {
		byCanonical[units.Canonical] = units
	}
	return byCanonical
})

func (p *packedUnits) unpack() *Units {
	switch {
	case p == nil:
		return nil
	case p.List == nil:
		return simpleUnitsByCanonical()[p.Canonical]
	}
	return &Units{List: p.List, Canonical: p.Canonical, Whole: p.Whole}
}
