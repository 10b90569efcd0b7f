package formview_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"pgregory.net/rapid"

	"libretto/catalog/form"
	"libretto/catalog/form/formtest"
	"libretto/internal/proptest"
	"libretto/internal/tosca"
)

type object = map[string]any

// A shape is a random definition, with a way to draw values for it, of which
// some break its constraints.
type shape struct {
	definition object
	draw       func() any
}

// A maker draws definitions, and collects the data types that they need.
type maker struct {
	t     *rapid.T
	types object
}

func pick[T any](t *rapid.T, among ...T) T { return rapid.SampledFrom(among).Draw(t, "pick") }

func numbers(texts ...string) []any {
	var values []any
	for _, text := range texts {
		values = append(values, json.Number(text))
	}
	return values
}

func (m *maker) simple() shape {
	type sort struct {
		name        string
		values      []any
		constraints []object
	}
	s := pick(m.t,
		sort{"string", []any{"abc", "abc1", " a ", "007", "no", "a\nb", "\nä😀", "{{ x }}", "<b>&\"", "https://example.org:8443/a"},
			[]object{{"pattern": "[a-z]+"}, {"min_length": 3}, {"max_length": 3}, {"valid_values": []any{"abc", "007", " a "}}}},
		sort{"integer", numbers("0", "1", "-7", "64", "9007199254740993", "1.5"),
			[]object{{"greater_than": 0}, {"in_range": []any{0, 64}}, {"valid_values": []any{64, 0, 1}}, {"less_or_equal": 9007199254740992}}},
		sort{"float", numbers("0", "0.1", "-2.5", "3", "1e+21"),
			[]object{{"less_than": 3}, {"greater_or_equal": 0.1}, {"valid_values": []any{0.1, 3}}}},
		sort{"boolean", []any{true, false}, []object{{"equal": true}}},
		sort{"scalar-unit.size", []any{"4 GB", "4000 MB", "4 GiB", "0.5 TB", "0 B"},
			[]object{{"in_range": []any{"1 GB", "4 GB"}}, {"valid_values": []any{"4 GB", "0 B"}}}},
		sort{"version", []any{"1.10", "1.1", "9.6", "15.0.1", "x"}, []object{{"greater_than": "1.9"}, {"valid_values": []any{"1.10", "9.6"}}}},
		sort{"timestamp", []any{"2030-01-02T03:04:05Z", "2020-01-02", "2030-01-02T03:04:05+02:00", "soon"},
			[]object{{"greater_than": "2025-01-01T00:00:00Z"}}},
		sort{"range", []any{numbers("1", "4"), numbers("4", "1"), []any{json.Number("0"), "UNBOUNDED"}}, nil},
	)
	definition := object{"type": s.name}
	if i := rapid.IntRange(0, 2*len(s.constraints)).Draw(m.t, "constraint"); i < len(s.constraints) {
		definition["constraints"] = s.constraints[i : i+1]
	}
	return shape{definition, func() any { return pick(m.t, s.values...) }}
}

func (m *maker) shape(depth int) shape {
	kind := "simple"
	if depth > 0 {
		kind = pick(m.t, "simple", "simple", "list", "map", "complex")
	}
	if kind == "simple" {
		return m.simple()
	}
	if kind == "complex" {
		properties, draw := m.properties(depth - 1)
		name := fmt.Sprint("Type", len(m.types))
		m.types[name] = object{"properties": properties}
		return shape{object{"type": name}, func() any { return draw() }}
	}
	entry := m.shape(depth - 1)
	definition := object{"type": kind, "entry_schema": entry.definition}
	if pick(m.t, false, false, true) {
		definition["constraints"] = []object{{"max_length": 2}}
	}
	return shape{definition, func() any {
		list, entries := []any{}, object{}
		for _, key := range []string{"a.b", "10", "ä :x"}[:pick(m.t, 1, 2, 3)] {
			entries[key] = entry.draw()
			list = append(list, entries[key])
		}
		if kind == "list" {
			return list
		}
		return entries
	}}
}

func (m *maker) properties(depth int) (object, func() object) {
	definitions, shapes := object{}, map[string]shape{}
	for _, name := range []string{"first", pick(m.t, "second", "token"), "third"}[:pick(m.t, 1, 2, 3)] {
		s := m.shape(depth)
		s.definition["required"] = pick(m.t, true, false)
		if v := s.draw(); pick(m.t, true, false) && !strings.HasPrefix(s.definition["type"].(string), "Type") {
			s.definition["default"] = v
			if !tosca.Check(tosca.Single("try.yaml", []byte(m.source(object{name: s.definition}))), tosca.Options{}).Valid() {
				delete(s.definition, "default")
			}
		}
		definitions[name], shapes[name] = s.definition, s
	}
	return definitions, func() object {
		values := object{}
		for _, name := range slices.Sorted(maps.Keys(shapes)) {
			// A switch, a list or a group that is required always has a value in a browser.
			d := shapes[name].definition
			canLack := d["required"] == false || d["default"] != nil || d["type"] == "string" || d["type"] == "integer"
			if !canLack || pick(m.t, true, true, true, false) {
				values[name] = shapes[name].draw()
			}
		}
		return values
	}
}

func (m *maker) source(inputs object) string {
	return formtest.Source(formtest.JSON(m.t, inputs)) + "data_types: " + formtest.JSON(m.t, m.types)
}

// fill enters a value as a person would, with the page's buttons and controls.
func (p *page) fill(name string, f *form.Field, v any) {
	for f.Entry != nil && p.offers(form.Remove, name+".0") {
		p.press(form.Remove, name+".0")
	}
	switch f.Control {
	case form.Group:
		if p.offers(form.Add, name) {
			p.press(form.Add, name)
		}
		p.fillAll(name, f.Fields, v.(object))
	case form.List:
		for i, entry := range v.([]any) {
			p.addRow(name)
			p.fill(fmt.Sprint(name, ".", i), f.Entry, entry)
		}
	case form.Map:
		for i, key := range slices.Sorted(maps.Keys(v.(object))) {
			p.addRow(name)
			p.enter(fmt.Sprint(name, ".", i, form.PartKey), key)
			p.fill(fmt.Sprint(name, ".", i), f.Entry, v.(object)[key])
		}
	case form.Range:
		p.enter(name, fmt.Sprint(v.([]any)[0]))
		p.enter(name+form.PartExtra, strings.TrimPrefix(fmt.Sprint(v.([]any)[1]), "UNBOUNDED"))
	case form.Quantity:
		number, unit, _ := strings.Cut(v.(string), " ")
		p.enter(name, number)
		p.enter(name+form.PartExtra, unit)
	default:
		if ends, isRange := v.([]any); isRange {
			v = formtest.JSON(p.t, ends)
		}
		p.enter(name, fmt.Sprint(v))
	}
}

// addRow also asks for a row past the most that the page offers.
func (p *page) addRow(name string) {
	p.buttons = append(p.buttons, form.Action(form.Add, name))
	p.press(form.Add, name)
}

func (p *page) fillAll(name string, fields []*form.Field, values object) {
	for _, f := range fields {
		if v, given := values[f.Name]; given {
			p.fill(name+"."+f.Name, f, v)
		}
	}
}

// within reports whether all that was given is in got, which may add defaults.
func within(given, got any) bool {
	switch given := given.(type) {
	case object:
		for key, v := range given {
			if !within(v, got.(object)[key]) {
				return false
			}
		}
		return true
	case []any:
		return slices.EqualFunc(given, got.([]any), within)
	}
	return given == got
}

func compile(t formtest.T, f *form.Form) *jsonschema.Schema {
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("form.json", formtest.Values(t, formtest.JSON(t, f.JSONSchema()))); err != nil {
		t.Fatalf("%v", err)
	}
	schema, err := compiler.Compile("form.json")
	if err != nil {
		t.Fatalf("%v", err)
	}
	return schema
}

func TestFormAPIAndSchemaAgree(t *testing.T) {
	opts := sealing(t)
	verdicts := map[bool]int{}
	proptest.Check(t, func(t *rapid.T) {
		m := &maker{t: t, types: object{}}
		inputs, draw := m.properties(3)
		f := formtest.New(t, m.source(inputs))
		schema := compile(t, f)
		for range 4 {
			given := draw()
			t.Logf("%s\n%s", m.source(inputs), formtest.JSON(t, given))
			typed, err := f.Check(given, form.Options{})
			p := open(t, f, opts)
			p.fillAll("in", f.Fields, given)
			byForm, errors := p.submit()
			verdicts[err == nil]++
			if (err == nil) != (errors == nil) {
				t.Fatalf("the API says %v, and the form %v", err, errors)
			}
			if err != nil {
				continue
			}
			byAPI := formtest.JSON(t, typed)
			stored := formtest.Values(t, byAPI)
			if byAPI != byForm || !within(given, stored) {
				t.Fatalf("the API gives %s, and the form %s", byAPI, byForm)
			}
			for _, values := range []object{given, stored} {
				if err := schema.Validate(values); err != nil {
					t.Fatalf("the schema refuses: %v", err)
				}
			}
			p.accepts(byAPI)
			change := opts
			change.Previous = stored
			open(t, f, change).accepts(byAPI)
		}
	})
	if verdicts[true] < 20 || verdicts[false] < 20 {
		t.Errorf("the values are one-sided: %v", verdicts)
	}
}
