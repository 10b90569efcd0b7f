package inspector

import (
	"encoding/json"
	"slices"

	"libretto/designer/edit"
	"libretto/internal/tosca"
)

const aboutSubstitution = "Once published, this template can stand in for a node of the chosen type in other templates."

func (d Draft) substitution() *Section {
	section := &Section{Title: "Substitution", Folded: d.Substitution == nil}
	to := Subject{Kind: edit.KindSubstitution}
	if d.Substitution != nil {
		section.Editors = []*Editor{link("Stands in for", shortName(d.Substitution.Type), to)}
	} else {
		section.Editors = []*Editor{link("Offer it as a building block", "", to)}
	}
	return section
}

func (d Draft) substitutionPanel(Subject) *Panel {
	p, sub := place{kind: edit.KindSubstitution}, d.Substitution
	panel := &Panel{Icon: "replace", Title: "Substitution", Subtitle: "Building block", Back: toTemplate}
	present := ""
	if sub != nil {
		p, present = placeOf(edit.KindSubstitution, "", sub.Origin), d.nameOf(sub.Type)
	}
	nodeType := single(selectInput("type", "Stands in for", present, none("Nothing", d.typeOptions(tosca.NodeType, nil))), func(to string) (*edit.Op, error) {
		if to == "" {
			return placeOf(edit.KindTopology, "", d.Topology).at("substitution_mappings").unset(), nil
		}
		return p.at("node_type").set(to), nil
	})
	nodeType.Note = aboutSubstitution
	panel.Sections = []*Section{{Editors: []*Editor{nodeType}}}
	if sub == nil || sub.Type == nil {
		return panel
	}
	if d.Dialect >= tosca.V13 {
		filter := d.filter(clausesOf(sub.Filter), sub.Type, nil, func(all []edit.Clause) *edit.Op {
			return &edit.Op{Op: edit.SetFilter, Kind: edit.KindSubstitution, Filter: all}
		})
		panel.Sections = append(panel.Sections, &Section{Title: "Only for nodes where", Editors: []*Editor{filter}})
	}
	for _, section := range []*Section{
		{Title: "Properties", Note: "become inputs", Editors: d.valueMappings(p, "properties", &sub.Type.Properties, sub.Properties, &d.Inputs)},
		{Title: "Attributes", Note: "come from outputs", Editors: d.valueMappings(p, "attributes", &sub.Type.Attributes, sub.Attributes, &d.Outputs)},
		{Title: "Capabilities", Note: "are those of a node", Editors: d.capabilityMappings(p.at("capabilities"), sub)},
		{Title: "Requirements", Note: "pass to a node", Editors: d.requirementMappings(p.at("requirements"), sub)},
	} {
		if len(section.Editors) > 0 {
			panel.Sections = append(panel.Sections, section)
		}
	}
	return panel
}

// mapping chooses what one thing is mapped to. A choice's value is the JSON to write.
func mapping(id, name string, present any, choices []Option, write func(json.RawMessage) *edit.Op, remove *edit.Op) *Editor {
	value := ""
	if present != nil {
		value = string(encode(present))
	}
	return single(selectInput(id+" "+name, name, value, none("Not mapped", choices)), func(to string) (*edit.Op, error) {
		if to == "" {
			return remove, nil
		}
		if !json.Valid([]byte(to)) {
			return nil, invalid("Choose one of the entries on offer.")
		}
		return write(json.RawMessage(to)), nil
	})
}

func (p place) mapping(id, name string, present any, choices []Option) *Editor {
	return mapping(id, name, present, choices, func(to json.RawMessage) *edit.Op { return p.at(name).set(to) }, p.at(name).unset())
}

func (d Draft) valueMappings(p place, key string, defs *tosca.Table[*tosca.Property], mapped []*tosca.ValueMapping, parameters *tosca.Table[*tosca.Property]) []*Editor {
	spelled := func(parameter string) any {
		if d.Dialect == tosca.V20 {
			return parameter
		}
		return []any{parameter}
	}
	var editors []*Editor
	for name, def := range defs.All() {
		var present any
		if i := slices.IndexFunc(mapped, func(m *tosca.ValueMapping) bool { return m.Key != nil && m.Key.Value == name }); i >= 0 {
			if present = spelled(mapped[i].Parameter); mapped[i].Parameter == "" {
				present = p.at(key, name).yaml.Data()
			}
		}
		var choices []Option
		for parameter, other := range parameters.All() {
			if fits(&def.Schema, &other.Schema) {
				choices = append(choices, Option{string(encode(spelled(parameter))), parameter})
			}
		}
		editors = append(editors, p.at(key).mapping(key, name, present, choices))
	}
	return editors
}

func pair(n *tosca.Node, name string) Option {
	return Option{string(encode([]any{n.Name, name})), n.Name + " · " + name}
}

func (d Draft) capabilityMappings(p place, sub *tosca.Substitution) []*Editor {
	var editors []*Editor
	for name, def := range sub.Type.Capabilities.All() {
		var choices []Option
		for _, n := range d.typedNodes() {
			for inner, capability := range n.Type.Capabilities.All() {
				if capability.Type.DerivesFrom(def.Type) {
					choices = append(choices, pair(n, inner))
				}
			}
		}
		editors = append(editors, p.mapping("capability", name, p.at(name).yaml.Data(), choices))
	}
	return editors
}

func (d Draft) requirementMappings(p place, sub *tosca.Substitution) []*Editor {
	var editors []*Editor
	for name, def := range sub.Type.Requirements.All() {
		var choices []Option
		for _, n := range d.typedNodes() {
			for inner, requirement := range n.Type.Requirements.All() {
				if def.Capability.DerivesFrom(requirement.Capability) {
					choices = append(choices, pair(n, inner))
				}
			}
		}
		entries := p.yaml.List()
		if len(entries) == 0 && (d.Dialect < tosca.V20 || len(p.yaml.Keys()) > 0) {
			editors = append(editors, p.mapping("requirement", name, p.at(name).yaml.Data(), choices))
			continue
		}
		// In 2.0 the mappings are a list.
		i := slices.IndexFunc(entries, func(entry tosca.Metadata) bool { return entry.Get(name).Present() })
		if i < 0 {
			i = len(entries)
		}
		entry := p.entry(i)
		write := func(to json.RawMessage) *edit.Op {
			if len(entries) == 0 {
				return p.set([]any{object{name: to}})
			}
			return entry.set(object{name: to})
		}
		editors = append(editors, mapping("requirement", name, entry.at(name).yaml.Data(), choices, write, entry.unset()))
	}
	return editors
}

func (d Draft) typedNodes() []*tosca.Node {
	return slices.DeleteFunc(slices.Clone(d.Nodes.Values()), func(n *tosca.Node) bool { return n.Type == nil })
}
