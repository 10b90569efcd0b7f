package edit

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"gopkg.in/yaml.v3"

	"libretto/internal/splice"
	"libretto/internal/tosca"
)

func (e *editor) propertyToInput() error {
	p, err := e.property()
	if err != nil {
		return err
	}
	if p.def == nil {
		return Refuse(Invalid, "The type of %s's %s is not known, so no input can be made of it.", p.owner, e.op.Property)
	}
	if p.def.Value != nil {
		return Refuse(Invalid, "The type of %s fixes its %s.", p.owner, e.op.Property)
	}
	def, label := partDefinition(p.def, p.part[len(p.path):])
	if def == nil {
		return Refuse(Invalid, "%s of %s has no part %s.", e.op.Property, p.owner, p.part[len(p.path):])
	}
	present := e.get(p.part)
	if present == nil && p.assigned == nil && p.def.Default != nil {
		present = splice.Get(e.expression(p.def.Default), p.part[len(p.path):]...)
	}
	if present != nil && len(splice.Search(present, e.holdsCall)) > 0 {
		return Refuse(Invalid, "%s of %s comes from an input or a function already.", e.op.Property, p.owner)
	}

	name := e.op.Name
	if e.op.Node == "" {
		name = e.op.To
	}
	if name == "" {
		name = label
		if e.t.Inputs.Has(name) {
			name = freeName(snakeCase(cmp.Or(e.op.Node, e.op.Name))+"_"+label, e.t.Inputs.Has)
		}
	}
	if err := validName(name); err != nil {
		return err
	}
	if err := e.open(p); err != nil {
		return err
	}
	e.set(p.part, e.call("get_input", splice.Text(name)))
	e.doc.Everywhere = false
	if !e.t.Inputs.Has(name) {
		e.set(sectionOf(e.t, KindInput).To(name), e.parameter(def, present))
		e.out.Created = []string{name}
	}
	e.say("Turn %s of %s into the input %s", e.op.Property, p.owner, name)
	return nil
}

func (e *editor) holdsCall(_ splice.Path, n *yaml.Node) bool {
	return isCall(splice.Resolve(n), e.t.Dialect)
}

// partDefinition describes a part of a property's value, and proposes a name for it.
func partDefinition(def *tosca.Property, path splice.Path) (*tosca.Property, string) {
	name := def.Name
	for _, step := range path {
		switch def.Base() {
		case tosca.ComplexBase:
			if def = def.Type.Properties.Get(fmt.Sprint(step)); def == nil {
				return nil, ""
			}
			name = def.Name
		case tosca.ListBase, tosca.MapBase, tosca.AnyBase:
			entry := &tosca.Property{Required: true}
			if schema := def.Entries(); schema != nil {
				entry.Schema = *schema
			}
			def, name = entry, snakeCase(fmt.Sprintf("%s_%v", name, step))
		default:
			return nil, ""
		}
	}
	return def, name
}

// parameter writes the definition of an input that takes what def takes. present is its default, if any.
func (e *editor) parameter(def *tosca.Property, present *yaml.Node) *yaml.Node {
	if splice.IsNull(present) {
		present = nil
		if _, isConstant := def.Default.Constant(); isConstant {
			present = e.expression(def.Default)
		}
	}
	body := e.schema(&def.Schema)
	if present == nil && !def.Required {
		put(body, "required", splice.Plain("false"))
	}
	if present != nil {
		value := *present
		value.LineComment = ""
		put(body, "default", &value)
	}
	put(body, e.constraintsKey(), e.validation(def.Validation))
	put(body, "metadata", def.Metadata.YAML)
	return body
}

// schema writes a type with its description and the schemas of its keys and entries.
func (e *editor) schema(s *tosca.Schema) *yaml.Node {
	body := splice.Map()
	for typ := s.Type; typ != nil; typ = typ.Parent {
		if name := e.typeName(typ); name != "" {
			put(body, "type", splice.Text(name))
			break
		}
	}
	for _, inner := range []struct {
		key    string
		schema *tosca.Schema
	}{{"key_schema", s.KeySchema}, {"entry_schema", s.EntrySchema}} {
		if inner.schema != nil {
			entry := e.schema(inner.schema)
			put(entry, e.constraintsKey(), e.validation(inner.schema.Validation))
			put(body, inner.key, entry)
		}
	}
	put(body, "description", textOrNil(strings.TrimSpace(s.Description)))
	return body
}

// typeName is this file's name for a type, which may come from a file of another version, or "".
func (e *editor) typeName(typ *tosca.Type) string {
	if name := e.t.NameOf(typ); name != "" {
		return name
	}
	if same := sameType(e.t, typ.Kind, typ.ID); same != nil {
		return e.t.NameOf(same)
	}
	return ""
}

// validation writes checked clauses in the file's version. 1.x gets those that it can express.
func (e *editor) validation(clauses []*tosca.Expr) *yaml.Node {
	if e.t.Dialect == tosca.V20 {
		var all []*yaml.Node
		for _, rule := range tosca.Rules(clauses...) {
			all = append(all, e.expression(rule.Clause))
		}
		return conjunction(all)
	}
	list := splice.List()
	for _, clause := range clauses {
		if n := clause.YAML; n != nil && n.Kind == yaml.MappingNode && len(n.Content) == 2 && !strings.HasPrefix(n.Content[0].Value, "$") {
			list.Content = append(list.Content, n)
			continue
		}
		written, err := e.constraints(clausesOf(clause))
		e.try(err)
		list.Content = append(list.Content, splice.Items(written)...)
	}
	if len(list.Content) == 0 {
		return nil
	}
	return list
}

func clausesOf(validation *tosca.Expr) []Clause {
	var clauses []Clause
	for _, rule := range tosca.Rules(validation) {
		operator, operand := rule.Op, tosca.Plain(rule.Operand)
		if rule.Length {
			operator = map[string]string{"equal": "length", "greater_or_equal": "min_length", "less_or_equal": "max_length"}[operator]
		} else if operator == "matches" {
			operator, operand = "pattern", fmt.Sprintf(".*(?:%s).*", operand)
		}
		if value, err := json.Marshal(operand); err == nil && operator != "" && rule.OnValue() {
			clauses = append(clauses, Clause{Operator: operator, Value: value})
		}
	}
	return clauses
}
