package inspector

import (
	"libretto/designer/edit"
	"libretto/internal/tosca"
)

// A place is a definition, or a part of one, with the YAML that is there.
type place struct {
	kind edit.Kind
	name string
	path []any
	yaml tosca.Metadata
}

func placeOf(kind edit.Kind, name string, origin tosca.Origin) place {
	body := origin.YAML
	if body != nil && body.Alias != nil {
		body = body.Alias
	}
	return place{kind: kind, name: name, yaml: tosca.Metadata{YAML: body}}
}

func (d Draft) wholeFile() place {
	return place{kind: edit.KindTemplate, yaml: tosca.Metadata{YAML: d.Root}}
}

// at returns the place under some keys.
func (p place) at(keys ...string) place {
	for _, key := range keys {
		p.path, p.yaml = append(p.path[:len(p.path):len(p.path)], key), p.yaml.Get(key)
	}
	return p
}

// entry returns the place of a list's entry, which may be one past its end.
func (p place) entry(i int) place {
	entries := append(p.yaml.List(), tosca.Metadata{})
	p.path, p.yaml = append(p.path[:len(p.path):len(p.path)], i), entries[min(i, len(entries)-1)]
	return p
}

func (p place) op(name string) edit.Op {
	return edit.Op{Op: name, Kind: p.kind, Name: p.name, Path: p.path}
}

func (p place) set(v any) *edit.Op {
	op := p.op(edit.Set)
	op.Value = encode(v)
	return &op
}

// unset returns nil if there is nothing to remove.
func (p place) unset() *edit.Op {
	if !p.yaml.Present() {
		return nil
	}
	return new(p.op(edit.Unset))
}

// setText removes the key for an empty text.
func (p place) setText(text string) (*edit.Op, error) {
	if text == "" {
		return p.unset(), nil
	}
	return p.set(text), nil
}
