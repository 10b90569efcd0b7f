package heat

import (
	"cmp"
	"slices"
	"strings"

	"libretto/internal/tosca"
)

// everyMember is the list of a value of each member of a group.
type everyMember struct{ value any }

// assemble puts each resource into its template, and leads the references
// between templates through parameters and outputs.
func (t *translator) assemble(outputs []output) *template {
	main := &template{description: strings.TrimSpace(t.plan.Template.Description), outputs: outputs}
	inside := map[*group][]*resource{}
	for _, g := range t.groups {
		if !g.isBare() {
			g.member = &template{file: g.servers[0].name + ".member.yaml", description: "One copy of " + g.servers[0].ID + "."}
			g.passed, g.exposed = map[string]*parameter{}, map[string]string{}
		}
	}
	for _, r := range t.resources {
		if r.group == nil {
			main.resources = append(main.resources, r)
		} else {
			inside[r.group] = append(inside[r.group], r)
		}
		if len(t.groups) > 0 {
			r.properties = localise(r.properties, r.group).(object)
			r.after = localiseOrder(r)
		}
	}
	for i, o := range main.outputs {
		if len(t.groups) > 0 {
			main.outputs[i].value = localise(o.value, nil)
		}
	}
	for _, g := range t.groups {
		var definition any = obj("type", inside[g][0].kind, "properties", inside[g][0].properties)
		if g.member != nil {
			g.member.resources = inside[g]
			g.member.declareParameters()
			definition = nested{g.member, data(g.values)}
		}
		g.resource.properties = g.resource.properties.with("resource", definition)
		g.resource.after = distinct(g.resource.after)
	}
	main.declareParameters()
	return main
}

// localiseOrder returns what a resource waits for in its own template. For all
// else, its whole group waits.
func localiseOrder(r *resource) []*resource {
	var own []*resource
	for _, other := range r.after {
		if other.group != nil && other.group != r.group {
			other = other.group.resource
		}
		if other.group == r.group {
			own = append(own, other)
		} else {
			r.group.resource.after = append(r.group.resource.after, other)
		}
	}
	return distinct(own)
}

// localise returns a value as it is written for the members of a group or,
// with nil, in the main template.
func localise(v any, in *group) any {
	switch v := v.(type) {
	case object:
		local := make(object, len(v))
		for i, f := range v {
			local[i] = field{f.key, localise(f.value, in)}
		}
		return local
	case []any:
		local := make([]any, len(v))
		for i, entry := range v {
			local[i] = localise(entry, in)
		}
		return local
	case nameOf:
		return nameOf{in.receive(v.parameter).(*parameter)}
	case *parameter:
		return in.receive(v)
	case everyMember:
		// A member cannot know its siblings before the group is complete.
		if r := referent(v.value); r != nil && r.group != nil && r.group != in {
			return in.receive(r.group.expose(v.value))
		}
		return []any{localise(v.value, in)}
	case *resource, attribute:
		switch home := referent(v).group; home {
		case in:
			return v
		case nil:
			return in.receive(v)
		default:
			return nth(in.receive(home.expose(v)), 0)
		}
	}
	return v
}

// label names a reference, and tells it from others.
func label(reference any) string {
	switch v := reference.(type) {
	case *parameter:
		return v.name
	case attribute:
		parts := []string{v.of.name}
		for _, key := range v.path {
			parts = append(parts, tosca.Format(key))
		}
		return strings.Join(parts, " ")
	}
	return referent(reference).name + " id"
}

// receive hands a reference of the main template to a group's members. g may be nil.
func (g *group) receive(reference any) any {
	if g == nil || g.member == nil {
		return reference
	}
	key := label(reference)
	if p := g.passed[key]; p != nil {
		return p
	}
	p := &parameter{kind: "string"}
	switch v := reference.(type) {
	case *parameter:
		p.kind, p.hidden = cmp.Or(v.kind, "string"), v.hidden
	case attribute:
		if v.isList {
			p.kind = "json"
		}
	}
	p.name = unique(cleanName(key), func(name string) bool {
		return slices.ContainsFunc(g.values, func(f field) bool { return f.key == name })
	})
	g.passed[key], g.values = p, g.values.with(p.name, reference)
	return p
}

// expose returns the list of what a reference is in each member.
func (g *group) expose(reference any) attribute {
	all := attribute{of: g.resource, isList: true}
	a, isAttribute := reference.(attribute)
	switch {
	case g.member == nil && isAttribute:
		all.path = append([]any{"outputs_list"}, a.path...)
	case g.member == nil:
		all.path = []any{"refs"}
	default:
		key := label(reference)
		if g.exposed[key] == "" {
			g.exposed[key] = unique(cleanName(key), func(name string) bool {
				return slices.ContainsFunc(g.member.outputs, func(o output) bool { return o.name == name })
			})
			g.member.outputs = append(g.member.outputs, output{name: g.exposed[key], value: reference})
		}
		all.path = []any{"outputs_list", memberOutput(g.exposed[key])}
	}
	return all
}
