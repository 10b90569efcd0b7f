package plan

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"libretto/internal/tosca"
)

// Values are typed TOSCA values by name. One that is not known until run time
// is, or holds, a tosca.Pending. One that was computed from a secret is a Secret.
// After JSON, scalars, versions and timestamps are text.
type Values map[string]any

// A Secret stands in for a value that was computed from a secret. Printing it
// or writing it as JSON never shows that value.
type Secret struct {
	// A pointer, so that not even %#v prints it. It is nil once sealed.
	value *any
	parts *any
}

// Mask is the text that is shown in place of a secret.
const Mask = "(secret)"

// Hide marks a value as secret.
func Hide(v any) Secret { return Secret{value: &v} }

func hideParts(v, parts any) Secret {
	if parts == nil {
		return Hide(v)
	}
	return Secret{value: &v, parts: &parts}
}

// Parts returns a list or a map that the template spells out, with a Secret only in place of each
// function that reads a secret. Of any other value, and after JSON, it returns s.
func (s Secret) Parts() any {
	if s.parts == nil {
		return s
	}
	return *s.parts
}

// Reveal returns the value, unless it was left behind by JSON.
func (s Secret) Reveal() (any, bool) {
	if s.value == nil {
		return nil, false
	}
	return *s.value, true
}

func (Secret) String() string { return Mask }

// MarshalJSON writes a marker, and nothing of the value.
func (Secret) MarshalJSON() ([]byte, error) { return []byte(`{"$secret":true}`), nil }

// MarshalJSON writes an object even for no values, and writes infinities,
// which JSON lacks, as text.
func (v Values) MarshalJSON() ([]byte, error) {
	// By hand, since a large plan has many thousands of small maps, which
	// encoding/json would copy and sort through reflection.
	names := slices.AppendSeq(make([]string, 0, 16), maps.Keys(v))
	slices.Sort(names)
	data := append(make([]byte, 0, 2+32*len(v)), '{')
	for i, name := range names {
		if i > 0 {
			data = append(data, ',')
		}
		var err error
		if data, err = appendJSON(data, name); err != nil {
			return nil, err
		}
		if data, err = appendJSON(append(data, ':'), tosca.Plain(v[name])); err != nil {
			return nil, err
		}
	}
	return append(data, '}'), nil
}

func appendJSON(data []byte, v any) ([]byte, error) {
	switch v := v.(type) {
	case int64:
		return strconv.AppendInt(data, v, 10), nil
	case bool:
		return strconv.AppendBool(data, v), nil
	case string:
		if !strings.ContainsFunc(v, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
			return append(append(append(data, '"'), v...), '"'), nil
		}
	}
	encoded, err := json.Marshal(v)
	return append(data, encoded...), err
}

// UnmarshalJSON keeps integers exact, and restores what is pending or secret.
func (v *Values) UnmarshalJSON(data []byte) error {
	var raw map[string]any
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&raw); err != nil {
		return err
	}
	for name, value := range raw {
		raw[name] = restore(value)
	}
	*v = raw
	return nil
}

func restore(v any) any {
	switch v := v.(type) {
	case json.Number:
		if whole, err := v.Int64(); err == nil {
			return whole
		}
		number, _ := v.Float64() // the decoder has checked its form
		return number
	case []any:
		for i, entry := range v {
			v[i] = restore(entry)
		}
	case map[string]any:
		if reason, ok := v["pending"].(string); ok && len(v) == 1 {
			return tosca.Pending{Reason: reason}
		}
		if v["$secret"] == true && len(v) == 1 {
			return Secret{}
		}
		for key, entry := range v {
			v[key] = restore(entry)
		}
	}
	return v
}

// Secrets returns the values of the plan's secrets, each under a name for its
// place, to be encrypted and stored beside the plan's JSON.
func (p *Plan) Secrets() Values {
	secrets := Values{}
	p.eachSecret(func(values Values, name, place string) {
		if v, ok := values[name].(Secret).Reveal(); ok {
			secrets[place] = v
		}
	})
	return secrets
}

// Unseal gives a plan that was read from JSON the values that Secrets returned.
// They stay masked, but Reveal and Diff can see them.
func (p *Plan) Unseal(secrets Values) {
	p.eachSecret(func(values Values, name, place string) {
		if v, ok := secrets[place]; ok {
			values[name] = Hide(v)
		}
	})
}

// Reveal replaces each Secret whose value is known by that value.
func (p *Plan) Reveal() {
	p.eachSecret(func(values Values, name, _ string) {
		if v, ok := values[name].(Secret).Reveal(); ok {
			values[name] = v
		}
	})
}

func (p *Plan) eachSecret(found func(values Values, name, place string)) {
	visit := func(values Values, kind string, owner int, part string) {
		for name, v := range values {
			if _, ok := v.(Secret); ok {
				found(values, name, fmt.Sprintf("%s/%d/%s/%s", kind, owner, part, name))
			}
		}
	}
	steps := func(kind string, steps []*Step) {
		for i, step := range steps {
			for j, op := range step.Operations {
				visit(op.Inputs, kind, i, strconv.Itoa(j))
			}
		}
	}
	visit(p.Outputs, "outputs", 0, "")
	for i, n := range p.Nodes {
		visit(n.Properties, "nodes", i, "properties")
		visit(n.Attributes, "nodes", i, "attributes")
		visit(n.Artifacts, "nodes", i, "artifacts")
		for name, values := range n.Capabilities {
			visit(values, "capabilities", i, name)
		}
	}
	for i, r := range p.Relationships {
		visit(r.Properties, "relationships", i, "")
	}
	steps("steps", p.Steps)
	for _, w := range p.Workflows {
		steps("workflows/"+w.Name, w.Steps)
	}
	for i, g := range p.Groups {
		visit(g.Properties, "groups", i, "")
	}
	for i, g := range p.Policies {
		visit(g.Properties, "policies", i, "")
	}
	for i, s := range p.Selections {
		if s.Order != nil {
			visit(s.Order.Inputs, "orders", i, "")
		}
	}
}
