package form

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"libretto/internal/tosca"
)

type object = map[string]any

// JSONSchema describes the values that Check takes, in JSON Schema 2020-12.
// It never refuses what Check accepts. It accepts more where JSON Schema
// cannot say a thing, such as that 4 GB is less than 1 TB.
func (f *Form) JSONSchema() map[string]any {
	g := &generator{names: map[*Field]string{}, definitions: object{}}
	schema := object{"$schema": "https://json-schema.org/draft/2020-12/schema"}
	g.properties(f.root, schema)
	if len(g.definitions) > 0 {
		schema["$defs"] = g.definitions
	}
	return schema
}

// A generator writes what is nested in place, where readers look for it, until
// it meets it again. From then on it refers to a definition, which keeps a
// type that contains itself finite.
type generator struct {
	names       map[*Field]string // by the first field inside
	definitions object
}

func (g *generator) once(first *Field, schema object, write func(object)) {
	name, met := g.names[first]
	if !met {
		g.names[first] = ""
		write(schema)
		return
	}
	if name == "" {
		name = fmt.Sprintf("type%d", len(g.definitions)+1)
		definition := object{}
		g.names[first], g.definitions[name] = name, definition
		write(definition)
	}
	schema["$ref"] = "#/$defs/" + name
}

func (g *generator) field(f *Field) object {
	schema := object{}
	f.kind.describe(g, f, schema)
	if f.When != nil && (schema["type"] != nil || schema["$ref"] != nil) {
		schema = object{"anyOf": []any{schema, object{"type": "null"}}, "x-when": f.When.Source}
	}
	if f.Label != "" {
		schema["title"] = f.Label
	}
	if f.Help != "" {
		schema["description"] = f.Help
	}
	if f.Default != nil && !f.holdsSecret {
		schema["default"] = tosca.Plain(f.Default)
	}
	if f.Secret {
		schema["writeOnly"] = true
	}
	return schema
}

func (g *generator) properties(f *Field, schema object) {
	properties := object{}
	var required []any
	if f.Schema != nil {
		for name := range f.Schema.Type.Properties.All() {
			properties[name] = object{"readOnly": true}
		}
	}
	for _, inner := range f.Fields {
		properties[inner.Name] = g.field(inner)
		if inner.Needed() && inner.When == nil {
			required = append(required, inner.Name)
		}
	}
	schema["type"], schema["properties"], schema["additionalProperties"] = "object", properties, false
	if required != nil {
		schema["required"] = required
	}
}

func (group) describe(g *generator, f *Field, schema object) {
	if len(f.Fields) == 0 {
		g.properties(f, schema)
		return
	}
	g.once(f.Fields[0], schema, func(into object) { g.properties(f, into) })
}

func (g *generator) entry(f *Field) object {
	if f.Entry.Entry == nil {
		return g.field(f.Entry)
	}
	schema := object{}
	g.once(f.Entry, schema, func(into object) { f.Entry.kind.describe(g, f.Entry, into) })
	return schema
}

func (list) describe(g *generator, f *Field, schema object) {
	schema["type"], schema["items"] = "array", g.entry(f)
	describeLength(f, schema, "Items")
}

func (dictionary) describe(g *generator, f *Field, schema object) {
	schema["type"], schema["additionalProperties"] = "object", g.entry(f)
	describeLength(f, schema, "Properties")
}

func describeLength(f *Field, schema object, of string) {
	if f.MinLength != nil && *f.MinLength > 0 {
		schema["min"+of] = *f.MinLength
	}
	if f.MaxLength != nil && *f.MaxLength >= 0 {
		schema["max"+of] = *f.MaxLength
	}
}

func (simple) describe(_ *generator, f *Field, schema object) {
	switch types := jsonTypes(f); {
	case f.Schema.Base() == tosca.IntegerBase:
		schema["type"] = "integer"
	case len(types) == 1:
		schema["type"] = types[0]
	case len(types) > 1:
		schema["type"] = []any{types[0], types[1]}
	}
	// Values that can be spelled in several ways, as 4 GB can, are only examples.
	choices := "examples"
	switch f.Schema.Base() {
	case tosca.StringBase:
		choices = "enum"
		describeText(f, schema)
	case tosca.IntegerBase, tosca.FloatBase:
		choices = "enum"
		describeBound(f.Min, schema, "minimum", "exclusiveMinimum")
		describeBound(f.Max, schema, "maximum", "exclusiveMaximum")
	case tosca.BytesBase:
		schema["contentEncoding"] = "base64"
	case tosca.RangeBase:
		schema["minItems"], schema["maxItems"] = 2, 2
	case tosca.BooleanBase:
		return
	}
	if len(f.Choices) > 0 && !f.Secret {
		var values []any
		for _, choice := range f.Choices {
			values = append(values, tosca.Plain(choice.Value))
		}
		schema[choices] = values
	}
	if units := f.Units(); units != nil {
		schema["x-units"] = units
	}
}

func describeText(f *Field, schema object) {
	describeLength(f, schema, "Length")
	// JSON Schema's patterns are JavaScript's, which lack these forms of Go's
	// or read them otherwise.
	foreign := regexp.MustCompile(`\(\?[^:]|\[:|\\[AzQpPCS]|\\x\{`)
	if i := slices.IndexFunc(f.Patterns, func(p string) bool { return !foreign.MatchString(p) }); i >= 0 {
		schema["pattern"] = f.Patterns[i]
	}
	if f.Secret {
		schema["format"] = "password"
	}
}

func describeBound(b *Bound, schema object, inclusive, exclusive string) {
	switch {
	case b == nil || jsonType(b.Value) != "number" || !finite(b.Value):
	case b.Exclusive:
		schema[exclusive] = b.Value
	default:
		schema[inclusive] = b.Value
	}
}

// jsonTypes returns the JSON types that a simple field takes, or nil for all.
func jsonTypes(f *Field) []string {
	switch f.Schema.Base() {
	case tosca.AnyBase, tosca.NilBase:
		return nil
	case tosca.IntegerBase, tosca.FloatBase:
		return []string{"number"}
	case tosca.BooleanBase:
		return []string{"boolean"}
	case tosca.RangeBase:
		return []string{"array"}
	case tosca.VersionBase:
		return []string{"string", "number"}
	}
	return []string{"string"}
}

// jsonType returns the JSON type that a simple value has, or would be written as.
func jsonType(v any) string {
	switch v.(type) {
	case json.Number, int, int64, float64:
		return "number"
	case bool:
		return "boolean"
	case []any, tosca.Range:
		return "array"
	}
	return "string"
}
