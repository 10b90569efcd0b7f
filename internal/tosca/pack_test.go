package tosca

import (
	"encoding/json"
	"math"
	"reflect"
	"testing"
)

func TestPackedValuesKeepTheirTypes(t *testing.T) {
	must := func(v any, err error) any {
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
	mass := &Units{Canonical: "g", List: []Unit{{"g", 1}, {"kg", 1000}}}
	values := []any{
		nil, true, "", "1.10", int64(math.MaxInt64), 2.0, 1e-30, math.Inf(1), []byte{0, 255},
		Range{1, 5}, Range{0, Unbounded}, Pending{Reason: "later"},
		must(ParseVersion("1.10")), must(ParseTimestamp("2024-04-14")),
		must(simpleUnits()["scalar-unit.size"].Parse("4 GiB")), must(mass.Parse("1.5 kg")),
		[]any{}, map[string]any{}, map[string]any{"is": "float", "list": []any{1.0, int64(1)}},
	}
	for _, want := range values {
		text, err := json.Marshal(Packed{want})
		if err != nil {
			t.Fatal(err)
		}
		var got Packed
		if err := json.Unmarshal(text, &got); err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		if !reflect.DeepEqual(got.Value, want) {
			t.Errorf("%s came back as %#v, not %#v", text, got.Value, want)
		}
	}
}
