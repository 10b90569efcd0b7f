package profile

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"libretto/internal/prose"
	"libretto/internal/tosca"
)

// leadingFields are those that people set most. They come before the others, which are in the order of the alphabet.
const leadingFields = "name image replicas schedule type template jobTemplate spec containers port containerPort targetPort " +
	"ports command args env value resources minReplicas maxReplicas stringData data rules"

// properties returns the definitions of an object's fields. The data types that they need are named after owner.
func (g *generator) properties(s *schema, owner string, omit ...string) *yaml.Node {
	leading := strings.Fields(leadingFields)
	rank := func(name string) int {
		if i := slices.Index(leading, name); i >= 0 {
			return i
		}
		if g.required(s, name) {
			return len(leading)
		}
		return len(leading) + 1
	}
	names := slices.SortedFunc(maps.Keys(s.Properties), func(a, b string) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b))
	})
	properties := block()
	for _, name := range names {
		if !slices.Contains(omit, name) && name != "" {
			set(properties, name, g.property(s, name, owner))
		}
	}
	if s.Open || s.Additional != nil {
		set(properties, OtherFields, flow("type", "map", "required", false, "description", "Fields that the schema does not list."))
	}
	return properties
}

// required reports whether a template must give a field. One that the server has a default for it need not.
func (g *generator) required(s *schema, name string) bool {
	if required, overridden := g.overrides[schemaField{s, name}]; overridden {
		return required
	}
	return slices.Contains(s.Required, name) && serverDefault(s.Properties[name]) == ""
}

// serverDefault returns a simple default as text. The built-in kinds list Go's zero values, which are none.
func serverDefault(s *schema) string {
	if s == nil || s.Default == 0.0 || s.Default == false {
		return ""
	}
	switch s.Default.(type) {
	case string, float64, bool:
		return tosca.Format(whole(s.Default))
	}
	return ""
}

func (g *generator) property(s *schema, name, owner string) *yaml.Node {
	field := s.Properties[name]
	def := g.definition(field, owner+title(name))
	if !g.required(s, name) {
		set(def, "required", false)
	}
	if description := g.describe(field); description != "" {
		set(def, "description", description)
	}
	// A default is left to the server, so that the field stays free for others to manage.
	hints := flow()
	if text := serverDefault(field); text != "" {
		set(hints, "placeholder", text)
	}
	if namesSecret(name, field) {
		set(hints, "secret", false)
	}
	if len(hints.Content) > 0 {
		set(def, "metadata", hints)
	}
	return def
}

// namesSecret reports whether a field that sounds like a secret only refers to one, as secretName does.
func namesSecret(name string, field *schema) bool {
	lower := strings.ToLower(name)
	if field == nil || field.Type == "boolean" || !strings.Contains(lower, "secret") && !strings.Contains(lower, "token") {
		return false
	}
	return field.Type != "string" || strings.HasSuffix(lower, "name") || strings.HasSuffix(lower, "file")
}

func title(name string) string {
	var text strings.Builder
	for _, word := range strings.FieldsFunc(name, func(r rune) bool { return r > 'z' || strings.ContainsRune(" .:/_-$", r) }) {
		text.WriteString(prose.Capital(word))
	}
	return text.String()
}

// definition returns the type, entry_schema and validation for a schema. A data type that it has to make gets
// the given name. outer has the lists and maps that the schema is an entry of, as one may hold itself.
func (g *generator) definition(field *schema, name string, outer ...*schema) *yaml.Node {
	s, ref := g.resolve(field)
	if ref != "" {
		name = ref
		if g.builtIn {
			name = "k8s." + ref[strings.LastIndexByte(ref, '.')+1:]
		}
	}
	typ := g.typeOf(s, ref, name)
	def := flow("type", typ)
	entries := s.Additional
	if typ == "list" {
		entries, name = s.Items, name+"Item"
	}
	if (typ == "list" || typ == "map") && entries != nil && !slices.Contains(outer, s) {
		// Entries that may be anything need no schema, and can then be written as YAML.
		switch entry := g.definition(entries, name, append(outer, s)...); {
		case entry.Content[1].Value == JSON:
		case len(entry.Content) == 2:
			set(def, "entry_schema", entry.Content[1])
		default:
			set(def, "entry_schema", entry)
		}
	}
	switch clauses := clausesOf(s, typ); len(clauses) {
	case 0:
	case 1:
		set(def, "validation", clauses[0])
	default:
		set(def, "validation", flow("$and", list(clauses...)))
	}
	return def
}

func (g *generator) typeOf(s *schema, ref, name string) string {
	switch {
	case strings.HasSuffix(ref, ".meta.v1.ObjectMeta"):
		return "k8s.Metadata"
	// A CRD marks a quantity only by its pattern, which lists the binary suffixes.
	case strings.HasSuffix(ref, ".resource.Quantity"), s.IntOrString && strings.Contains(s.Pattern, "[KMGTPE]i"):
		return "k8s.Quantity"
	case s.IntOrString || s.Format == "int-or-string":
		return IntOrString
	case len(s.Properties) > 0:
		return g.dataType(s, name)
	}
	switch s.Type {
	case "string":
		return cmp.Or(map[string]string{"byte": "bytes", "date-time": "timestamp"}[s.Format], "string")
	case "integer", "boolean":
		return s.Type
	case "number":
		return "float"
	case "array":
		return "list"
	case "object":
		return "map"
	}
	return JSON
}

func (g *generator) dataType(s *schema, wanted string) string {
	if name, made := g.names[s]; made {
		return name
	}
	name := wanted
	for i := 2; g.dataTypes[name] != nil; i++ {
		name = wanted + strconv.Itoa(i)
	}
	t := block()
	g.names[s], g.dataTypes[name] = name, t // before its fields, which may lead back to it
	if description := g.describe(s); description != "" {
		set(t, "description", description)
	}
	var omit []string
	if len(s.Kinds) > 0 && s.Properties["spec"] != nil { // an object inside another, as a StatefulSet's claims are
		omit = []string{"apiVersion", "kind", "status"}
	}
	set(t, "properties", g.properties(s, name, omit...))
	return name
}

// clausesOf returns the restrictions of a schema that TOSCA can check. The server checks the rest.
func clausesOf(s *schema, typ string) []any {
	var clauses []any
	add := func(operator string, subject, operand any) {
		clauses = append(clauses, flow(operator, list(subject, operand)))
	}
	length := func(least, most *int64) {
		if least != nil && *least > 0 {
			add("$greater_or_equal", flow("$length", list("$value")), *least)
		}
		if most != nil {
			add("$less_or_equal", flow("$length", list("$value")), *most)
		}
	}
	bound := func(limit *float64, exclusive bool, strict, loose string) {
		switch {
		case limit == nil, typ == "integer" && (math.Abs(*limit) > 1<<53 || *limit != math.Trunc(*limit)):
		case exclusive:
			add(strict, "$value", number(*limit, typ))
		default:
			add(loose, "$value", number(*limit, typ))
		}
	}
	if choices := choicesOf(s, typ); len(choices) > 0 {
		add("$valid_values", "$value", list(choices...))
		return clauses
	}
	switch typ {
	case "string":
		length(s.MinLength, s.MaxLength)
		if _, err := regexp.Compile(s.Pattern); s.Pattern != "" && err == nil {
			add("$matches", "$value", literal(s.Pattern))
		}
	case "integer", "float":
		bound(s.Minimum, s.ExclusiveMinimum, "$greater_than", "$greater_or_equal")
		bound(s.Maximum, s.ExclusiveMaximum, "$less_than", "$less_or_equal")
	case "list":
		length(s.MinItems, s.MaxItems)
	case "map":
		length(s.MinProperties, s.MaxProperties)
	}
	return clauses
}

func choicesOf(s *schema, typ string) []any {
	var choices []any
	for _, v := range s.Enum {
		amount, isNumber := v.(float64)
		switch {
		case v == nil:
		case typ == "string" || typ == IntOrString:
			choices = append(choices, literal(tosca.Format(whole(v))))
		case isNumber && (typ == "integer" || typ == "float"):
			choices = append(choices, number(amount, typ))
		}
	}
	return choices
}

// literal keeps TOSCA from reading a text as a function.
func literal(text string) string {
	if strings.HasPrefix(text, "$") {
		return "$" + text
	}
	return text
}

func number(v float64, typ string) any {
	if typ == "integer" {
		return int64(v)
	}
	return v
}

// whole turns a number that JSON read as a float back into an integer, if it is one.
func whole(v any) any {
	if f, ok := v.(float64); ok && f == math.Trunc(f) {
		return int64(f)
	}
	return v
}
