package tosca

import "slices"

// Libraries of types are large, and shared by many. A fault in a part that a
// template never touches does not stop that template.

// excuseUnused turns into bent rules the errors that lie in types of an
// imported file which the template does not use.
func excuseUnused(problems []Problem, f *File, used func() usage) {
	for i, p := range problems {
		if p.Severity != Error {
			continue
		}
		if t := f.typeAt(p.Line); t != nil && !used()[usageKey{f.identity, t.Kind, t.ID}] {
			problems[i].Severity = bent
		}
	}
}

// typeAt returns the type in whose definition a line is, or nil.
func (f *File) typeAt(line int) *Type {
	if f.Root == nil || f.Root.Style != 0 {
		return nil
	}
	section, name := "", ""
	for key, value := range entries(f.Root) {
		if key.Line > line {
			break
		}
		section, name = key.Value, ""
		for key := range entries(value) {
			if key.Line <= line {
				name = key.Value
			}
		}
	}
	for kind := range kinds {
		if section == kind.Section() {
			return f.Defined[kind].Get(name)
		}
	}
	return nil
}

// A usage is the set of types on which a template's meaning depends.
type usage map[usageKey]bool

type usageKey struct {
	file uint64
	kind Kind
	id   string
}

func usageOf(t *Template) usage {
	u := usage{}
	for kind := range kinds {
		for _, own := range t.Defined[kind].Values() {
			u.add(own)
		}
	}
	u.addProperties(&t.Inputs, &t.Outputs)
	for _, n := range t.Nodes.Values() {
		u.add(n.Type)
		for _, r := range n.Requirements {
			u.add(r.Relationship.Type)
		}
		for _, a := range n.Artifacts.Values() {
			u.add(a.Type)
		}
	}
	for _, g := range slices.Concat(t.Groups.Values(), t.Policies.Values()) {
		u.add(g.Type)
	}
	if t.Substitution != nil {
		u.add(t.Substitution.Type)
	}
	return u
}

func (u usage) add(t *Type) {
	if t == nil || u[usageKey{t.File.identity, t.Kind, t.ID}] {
		return
	}
	u[usageKey{t.File.identity, t.Kind, t.ID}] = true
	u.add(t.Parent)
	u.addProperties(&t.Properties, &t.Attributes)
	u.addSchema(t.EntrySchema)
	u.addSchema(t.KeySchema)
	for _, c := range t.Capabilities.Values() {
		u.add(c.Type)
	}
	for _, i := range t.Interfaces.Values() {
		u.add(i.Type)
	}
}

func (u usage) addProperties(tables ...*Table[*Property]) {
	for _, table := range tables {
		for _, p := range table.Values() {
			u.addSchema(&p.Schema)
		}
	}
}

func (u usage) addSchema(s *Schema) {
	if s != nil {
		u.add(s.Type)
		u.addSchema(s.EntrySchema)
		u.addSchema(s.KeySchema)
	}
}
