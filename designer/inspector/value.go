package inspector

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"libretto/catalog/form"
	"libretto/designer/edit"
	"libretto/internal/tosca"
)

// A Value edits a typed value, in any part of which a function may stand.
type Value struct {
	// Assigned is set when the template itself gives the value.
	Assigned bool
	// Plain is set where no function can stand, as in a default.
	Plain bool

	draft Draft
	def   *tosca.Property
	expr  *tosca.Expr
	state *form.State

	// set and unset address the value; a path and a value are added to them.
	set, unset edit.Op
	// write, if set, takes their place where a value can only be written whole.
	// It gets nil for none.
	write func(v any) (*edit.Op, error)
	// toInput is set where the value can be turned into an input.
	toInput bool
	// self is the node for which SELF stands here, if any.
	self *tosca.Node
	// onlyInputs is set where no node can be looked at.
	onlyInputs bool
}

func (d Draft) value(def *tosca.Property, expr *tosca.Expr) *Value {
	return &Value{Assigned: expr != nil, draft: d, def: def, expr: expr}
}

// valueAt returns the editor of the value at a place.
func (d Draft) valueAt(p place, def *tosca.Property, expr *tosca.Expr) *Value {
	v := d.value(def, expr)
	v.set, v.unset = p.op(edit.Set), p.op(edit.Unset)
	return v
}

func (v *Value) editor(id string) *Editor { return &Editor{ID: id, Value: v, apply: v.apply} }

// properties returns an editor for each property that can be assigned, and for
// each assignment that has no definition. owner addresses whose they are.
func (d Draft) properties(owner edit.Op, defs *tosca.Table[*tosca.Property], assigned *tosca.Table[*tosca.Assignment]) []*Editor {
	all := slices.Clone(defs.Values())
	for _, name := range assigned.Names() {
		if !defs.Has(name) {
			all = append(all, &tosca.Property{Name: name})
		}
	}
	var editors []*Editor
	for _, def := range all {
		if def.Value != nil {
			continue
		}
		v := d.value(def, nil)
		if a := assigned.Get(def.Name); a != nil {
			v.expr, v.Assigned = a.Value, true
		}
		owner.Property = def.Name
		v.set, v.unset, v.toInput = owner, owner, defs.Has(def.Name)
		v.set.Op, v.unset.Op = edit.SetProperty, edit.UnsetProperty
		if owner.Capability == "" && owner.Requirement == "" {
			v.self = d.Nodes.Get(owner.Node)
		}
		editors = append(editors, v.editor("property "+owner.Capability+" "+def.Name))
	}
	return editors
}

// Slot returns the value as the form model shows it.
func (v *Value) Slot() *form.Slot { return v.State().Slots()[0] }

// State returns the form that holds the value.
func (v *Value) State() *form.State {
	if v.state == nil {
		previous := object{v.def.Name: shown(v.expr, v.draft.Dialect)}
		v.state = form.Editor(v.def).Fill(form.Options{Previous: previous})
	}
	return v.state
}

// Missing reports whether the value is required, and there is none.
func (v *Value) Missing() bool { return v.def.Required && v.def.Default == nil && !v.Assigned }

// ToInput returns the operation that makes an input of a slot, or nil.
func (v *Value) ToInput(slot *form.Slot) *edit.Op {
	if !v.toInput || slot.Function != "" {
		return nil
	}
	op := v.set
	op.Op, op.Path = edit.PropertyToInput, slot.Path()[1:]
	return &op
}

// Reset returns the operation that removes the value, or nil if there is none.
func (v *Value) Reset() *edit.Op {
	if !v.Assigned {
		return nil
	}
	if v.write != nil {
		op, _ := v.write(nil)
		return op
	}
	return &v.unset
}

// The controls of the picker, which it adds to an editor's post.
const (
	ParamSlot     = "_slot"
	ParamFunction = "_function" // a Pick's Function; empty for a plain value
	ParamText     = "_text"     // text with names in braces
)

func (v *Value) apply(posted url.Values) (*edit.Op, error) {
	name, old := v.def.Name, v.State()
	before, faulty := old.Check()
	if err := v.pick(posted); err != nil {
		return nil, err
	}
	v.state = old.Form.Read(posted, nil, form.Options{Previous: object{name: shown(v.expr, v.draft.Dialect)}})
	if strings.HasPrefix(posted.Get(form.ParamAction), form.Action(form.Add, "")) {
		return nil, errUnfinished
	}
	after, err := v.state.Check()
	if err != nil {
		return nil, errUnfinished // the errors are beside the fields
	}
	value := after[name]
	if value == nil && v.emptied(before[name], posted) {
		value = ""
	}
	switch {
	case faulty == nil && same(before[name], value):
		return nil, nil
	case value == nil:
		return v.Reset(), nil
	case v.write != nil:
		return v.write(written(value))
	}
	return batch(v.changes(nil, before[name], value)...), nil
}

// pick turns what the picker added to a post into the function of its slot.
func (v *Value) pick(posted url.Values) error {
	function := posted.Get(ParamFunction)
	if posted.Has(ParamText) {
		joined, err := v.parseText(posted.Get(ParamText))
		if err != nil {
			return err
		}
		function = string(encode(joined))
	}
	if slot := posted.Get(ParamSlot); slot != "" {
		posted.Set(slot+form.PartFunction, function)
	}
	return nil
}

// emptied reports whether clearing a box means the empty text, and not that
// there is no value: where that would bring a default back, or is one itself.
func (v *Value) emptied(before any, posted url.Values) bool {
	_, wasText := before.(string)
	return wasText && !posted.Has(ParamSlot) && (v.Plain || v.def.Default != nil)
}

// changes returns the operations that set only what differs, which leaves the
// comments and the spelling of the rest alone.
func (v *Value) changes(path []any, before, after any) []edit.Op {
	if same(before, after) {
		return nil
	}
	var ops []edit.Op
	inside := func(part any) []any { return append(slices.Clip(path), part) }
	oldMap, wasMap := before.(object)
	newMap, isMap := after.(object)
	oldList, wasList := before.([]any)
	newList, isList := after.([]any)
	switch {
	case wasMap && isMap && len(newMap) > 0:
		for _, key := range slices.Sorted(maps.Keys(newMap)) {
			ops = append(ops, v.changes(inside(key), oldMap[key], newMap[key])...)
		}
		for _, key := range slices.Sorted(maps.Keys(oldMap)) {
			if newMap[key] == nil {
				ops = append(ops, below(v.unset, inside(key)))
			}
		}
	case wasList && isList && len(newList) >= len(oldList):
		for i, entry := range newList {
			ops = append(ops, v.changes(inside(i), append(oldList, nil)[min(i, len(oldList))], entry)...)
		}
	case wasList && isList && len(newList) > 0 && removedRow(oldList, newList) >= 0:
		ops = append(ops, below(v.unset, inside(removedRow(oldList, newList))))
	default:
		op := below(v.set, path)
		op.Value = encode(written(after))
		ops = append(ops, op)
	}
	return ops
}

func below(op edit.Op, path []any) edit.Op {
	op.Path = slices.Concat(op.Path, path)
	return op
}

// removedRow returns the one position without which before is after, or -1.
func removedRow(before, after []any) int {
	i := 0
	for i < len(after) && same(before[i], after[i]) {
		i++
	}
	if !same(before[i+1:], after[i:]) {
		return -1
	}
	return i
}

// same compares by spelling, so that 4 GB differs from 4000 MB.
func same(a, b any) bool { return string(encode(written(a))) == string(encode(written(b))) }
