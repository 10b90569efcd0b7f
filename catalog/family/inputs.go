package family

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"libretto/catalog"
	"libretto/catalog/change"
	"libretto/catalog/form"
	"libretto/internal/splice"
	"libretto/internal/tosca"
)

// presence is a key for the set of members that have a part.
func (u *union) presence(id partID) string {
	key := make([]byte, len(u.members))
	for i, m := range u.members {
		if m.byID[id] != nil {
			key[i] = 1
		}
	}
	return string(key)
}

// switchFor adds the input that turns an optional node on. Nodes that always come together share one.
func (u *union) switchFor(node *part) {
	if u.switches[u.presence(node.partID)] != "" {
		return
	}
	name := u.freeName("with_" + node.name)
	u.switches[u.presence(node.partID)] = name
	for _, m := range u.members {
		u.presets[m][name] = int64(0)
		if m.hasNode(node.name) {
			u.presets[m][name] = int64(1)
		}
	}
	u.addInput(Input{name, "whether there is " + node.String(), []string{"No", "Yes"}}, encode(struct {
		Type       string         `yaml:"type"`
		Default    any            `yaml:"default"`
		Validation map[string]any `yaml:"validation,flow"`
		Metadata   map[string]any `yaml:"metadata,flow"`
	}{
		"integer", u.presets[u.base][name],
		map[string]any{"$valid_values": []any{"$value", []int{0, 1}}},
		map[string]any{form.HintChoices: map[int]string{0: "No", 1: "Yes"}},
	}))
}

// varySlots puts an input wherever the members' values for a part differ.
func (u *union) varySlots(p *part) {
	twins := u.having(p.partID)
	done := map[string]bool{}
	for _, twin := range twins {
		for _, s := range twin.slots {
			if !done[s.key()] {
				done[s.key()] = true
				u.vary(p, s, twins)
			}
		}
	}
	switch {
	case p.section == nodeSection:
		u.makeOptional(p, p.partID)
	case p.section == requirementSection && len(twins) < len(u.having(partID{section: nodeSection, name: p.name})):
		u.makeOptional(p, partID{section: nodeSection, name: p.target})
	}
}

// makeOptional ties the count of a part to the input that turns a node on, if there is one.
func (u *union) makeOptional(p *part, node partID) {
	name := u.switches[u.presence(node)]
	if name == "" {
		return
	}
	count := u.getInput(name)
	if own := splice.Get(p.body, "count"); own != nil {
		times := *own
		count = splice.Flow(splice.Pair("$product", splice.List(count, &times)))
	}
	u.write(p, count, "count")
}

func (u *union) write(p *part, value *yaml.Node, path ...string) {
	if p.section == requirementSection {
		*p.body = *longForm(p.body)
	}
	put(p.body, value, path...)
}

func (u *union) vary(p *part, s *slot, twins []*part) {
	values := map[*member]any{}
	var function *slot
	for _, twin := range twins {
		switch own := twin.slot(s.key()); {
		case own.isFunction():
			function = own
		case own != nil:
			values[twin.owner] = own.value.Value
		default:
			values[twin.owner], _ = s.def.Preset().Constant()
		}
	}
	var name string
	switch {
	case len(values) == 0 || function == nil && len(u.distinct(values)) == 1:
		return
	case function != nil: // an input that those with a constant lack; see canShare
		name, _ = function.value.Input()
	default:
		name = u.inputFor(p, s, values)
	}
	for m, value := range values {
		if value != nil {
			u.presets[m][name] = value
		}
	}
	u.write(p, u.getInput(name), s.path...)
}

// distinct returns the different values, the commonest first.
func (u *union) distinct(values map[*member]any) []any {
	var found []any
	count := map[string]int{}
	for _, m := range u.members {
		if value, ok := values[m]; ok {
			key := identity(value)
			if count[key]++; count[key] == 1 {
				found = append(found, value)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b any) int { return cmp.Compare(count[identity(b)], count[identity(a)]) })
	return found
}

func identity(value any) string {
	if quantity, ok := value.(tosca.Scalar); ok {
		return fmt.Sprint(quantity.Quantity)
	}
	return tosca.Const(value).String()
}

// inputFor returns the input for a slot. Properties of one name that agree in every member share one.
func (u *union) inputFor(p *part, s *slot, values map[*member]any) string {
	key := s.def.Name
	for _, m := range u.members {
		key += "\x00" + identity(values[m])
	}
	if u.shared[key] != "" {
		return u.shared[key]
	}
	name := u.freeName(strings.Join([]string{p.name, p.requirement, s.def.Name}, "_"))
	u.shared[key] = name
	found := u.distinct(values)
	body := u.definition(s.def, found)
	if slices.Contains(found, nil) {
		put(body, splice.Plain("false"), "required")
	} else if !form.IsSecret(s.def) {
		put(body, u.value(found[0]), "default")
	}
	u.showWith(body, p.partID)

	input := Input{Name: name, Replaces: s.def.Name + " of " + p.String()}
	if form.IsSecret(s.def) {
		u.notes = append(u.notes, "The items hold different secrets for "+name+", which are now in the presets. Remove them there if each order should bring its own.")
	} else {
		for _, value := range found {
			input.Values = append(input.Values, cmp.Or(tosca.Format(value), "nothing"))
		}
	}
	u.addInput(input, body)
	return name
}

// definition writes an input that takes what a property does.
func (u *union) definition(def *tosca.Property, values []any) *yaml.Node {
	body := splice.Map()
	if def.Type == nil { // as an operation's input may be
		if name := commonType(values); name != "" {
			put(body, splice.Text(name), "type")
		}
		return body
	}
	u.writeSchema(body, &def.Schema)
	if text := strings.TrimSpace(def.Description); text != "" {
		put(body, splice.Text(text), "description")
	}
	return body
}

func commonType(values []any) string {
	names := map[string]string{"string": "string", "int64": "integer", "float64": "float", "bool": "boolean"}
	common := ""
	for _, value := range values {
		name := names[fmt.Sprintf("%T", value)]
		if value != nil && (name == "" || common != "" && name != common) {
			return ""
		}
		common = cmp.Or(name, common)
	}
	return common
}

func (u *union) writeSchema(body *yaml.Node, s *tosca.Schema) {
	t := u.base.Template
	name := s.Type.Name
	if s.Type.File != nil {
		name = cmp.Or(t.NameOf(s.Type), name)
	}
	put(body, splice.Text(name), "type")
	if s.EntrySchema != nil && s.EntrySchema.Type != nil {
		put(body, splice.Map(), "entry_schema")
		u.writeSchema(splice.Get(body, "entry_schema"), s.EntrySchema)
	}
	var clauses []any
	for _, rule := range tosca.Rules(s.Validation...) {
		switch {
		case !rule.OnValue():
		case t.Dialect == tosca.V20:
			clauses = append(clauses, rule.Clause.Plain(tosca.V20))
		case rule.Op != "matches" && !rule.Length:
			clauses = append(clauses, map[string]any{rule.Op: tosca.Plain(rule.Operand)})
		}
	}
	switch {
	case len(clauses) == 0:
	case t.Dialect != tosca.V20:
		put(body, encode(clauses), "constraints")
	case len(clauses) == 1:
		put(body, splice.Flow(encode(clauses[0])), "validation")
	default:
		put(body, splice.Flow(splice.Pair("$and", encode(clauses))), "validation")
	}
}

// showWith hides an input while the optional node that it belongs to is off. It reports whether there is one.
func (u *union) showWith(input *yaml.Node, id partID) bool {
	name := u.switches[u.presence(id)]
	if name != "" && splice.Get(input, "metadata", form.HintWhen) == nil {
		put(input, splice.Text(name+" == 1"), "metadata", form.HintWhen)
	}
	return name != ""
}

// widen makes an input that members had already take the values of them all.
func (u *union) widen(p *part) {
	twins := slices.DeleteFunc(u.having(p.partID), func(twin *part) bool { return twin.field() == nil })
	if len(twins) == 0 {
		return
	}
	u.widenLimits(p, twins)
	defaults := map[*member]any{}
	optional := false
	for _, twin := range twins {
		defaults[twin.owner] = twin.field().Default
		optional = optional || !twin.field().Required
	}
	found := u.distinct(defaults)
	if len(found) > 1 {
		for m, value := range defaults {
			if value != nil {
				u.presets[m][p.name] = value
			}
		}
		if slices.Contains(found, nil) { // a preset cannot take a default away
			drop(p.body, "default")
		}
	}
	// A member that never had the input must not be asked for it.
	unused := slices.ContainsFunc(u.members, func(m *member) bool { return !m.hasInput(p.name) && u.presets[m][p.name] == nil })
	if unused && !u.showWith(p.body, p.partID) && slices.Contains(found, nil) {
		optional = true
	}
	if optional && splice.Get(p.body, "default") == nil {
		put(p.body, splice.Plain("false"), "required")
	}
}

func (p *part) field() *form.Field { return p.owner.Form.Field(p.name) }

func (u *union) widenLimits(p *part, twins []*part) {
	widest := twins[0]
	for _, twin := range twins[1:] {
		if !change.Covers(widest.field(), twin.field()) {
			widest = twin
		}
	}
	covered := !slices.ContainsFunc(twins, func(twin *part) bool { return !change.Covers(widest.field(), twin.field()) })
	for _, m := range u.members {
		if value := u.presets[m][p.name]; value != nil {
			_, broken := tosca.Convert(value, widest.field().Accepts(), nil)
			covered = covered && len(broken) == 0
		}
	}
	if covered && widest == p {
		return
	}
	limits := map[string]*yaml.Node{"constraints": splice.Get(widest.body, "constraints"), "validation": splice.Get(widest.body, "validation")}
	drop(p.body, "constraints", "validation")
	if hints := splice.Get(p.body, "metadata"); hints != nil {
		drop(hints, form.HintChoices)
	}
	if !covered {
		u.notes = append(u.notes, "The items limit the input "+p.name+" in ways that exclude each other, so it has no limits now. Give it new ones.")
		return
	}
	for key, value := range limits {
		if value != nil {
			put(p.body, value, key)
		}
	}
}

func (u *union) addInput(input Input, body *yaml.Node) {
	u.inputs = append(u.inputs, input)
	enter(u.topology(), inputSection, input.Name, body, false)
}

func (u *union) freeName(wanted string) string {
	wanted = cmp.Or(strings.ReplaceAll(catalog.Slugify(wanted), "-", "_"), "value")
	name := wanted
	for n := 2; splice.Get(u.topology(), inputSection, name) != nil; n++ {
		name = fmt.Sprint(wanted, "_", n)
	}
	return name
}

func (u *union) getInput(name string) *yaml.Node {
	call := &tosca.Expr{Kind: tosca.Call, Func: "get_input", Args: []*tosca.Expr{tosca.Const(name)}}
	return splice.Flow(encode(call.Plain(u.base.Template.Dialect)))
}

func (u *union) value(v any) *yaml.Node { return encode(tosca.Const(v).Plain(u.base.Template.Dialect)) }

// encode takes plain data, which always has a YAML form.
func encode(data any) *yaml.Node {
	var n yaml.Node
	_ = n.Encode(data)
	return &n
}
