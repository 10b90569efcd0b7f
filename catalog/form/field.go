package form

import (
	"slices"

	"libretto/internal/tosca"
)

// A Control is the way in which a field is shown.
type Control string

// The controls.
const (
	Text     Control = "text"
	LongText Control = "textarea"
	Email    Control = "email"
	URL      Control = "url"
	File     Control = "file" // a file's contents
	Number   Control = "number"
	Switch   Control = "switch"
	Select   Control = "select"
	Radio    Control = "radio"
	Quantity Control = "quantity"
	Version  Control = "version"
	DateTime Control = "datetime"
	Range    Control = "range"
	List     Control = "list"
	Map      Control = "map"
	Group    Control = "group" // the fields of a data type
)

// A Field asks for one value. A data type that contains itself leads back to
// the same fields, so a walk must remember where it has been.
type Field struct {
	Name        string // empty for the entries of a list or a map
	Label       string
	Help        string
	Placeholder string
	Control     Control
	Schema      *tosca.Schema // nil when any value will do

	// Required is set when there must be a value, given or by default.
	Required bool
	// Default is typed, and nil when there is none. It may hold secrets: pass
	// it through Masked before it is shown.
	Default any
	// Computed is set when the default is a function, which the plan works out.
	Computed bool
	// Secret is set for a secret, and for all that is inside one.
	Secret bool
	// When, if set, must hold for the field to be shown and submitted.
	When *Condition

	// What the constraints say, as far as a control can show it. Check holds
	// values to all of them, whatever their form.
	Choices              []Choice
	Min, Max             *Bound
	MinLength, MaxLength *int64
	Patterns             []string // unanchored regular expressions

	Fields []*Field // of a Group
	Entry  *Field   // of a List or a Map, and of a Range that is a list

	kind   kind
	byName map[string]*Field // Fields
	// hinted holds the constraints that hints add to Schema's.
	hinted      []*tosca.Expr
	holdsSecret bool
	editor      bool
	hints       tosca.Metadata
}

// A Choice is one of the values that a field allows.
type Choice struct {
	Value any
	Label string
}

// A Bound is one end of the values that a field allows.
type Bound struct {
	Value     any
	Exclusive bool
}

// A kind is the behaviour of one sort of field.
type kind interface {
	// show puts a value into a slot. The value may be nil, or of the wrong type.
	show(s *Slot, v any)
	// read replaces what a slot shows with what the browser posted for it.
	read(s *Slot, p *post)
	// entered returns what a slot holds, unchecked, or nil for nothing.
	entered(s *Slot) any
	// accept checks what only a form demands of a value, and returns it with
	// its simple parts typed.
	accept(c *checker, f *Field, at path, v any) any
	// describe adds the type and its limits to a JSON Schema.
	describe(g *generator, f *Field, schema object)
}

// Needed reports whether the person has to give a value.
func (f *Field) Needed() bool { return f.Required && f.Default == nil && !f.Computed }

// HoldsSecret reports whether the field is a secret or has one inside it.
func (f *Field) HoldsSecret() bool { return f.holdsSecret }

// Nested reports whether the field is made of other fields.
func (f *Field) Nested() bool { return f.Control == Group || f.Control == List || f.Control == Map }

// Units returns the names of a quantity's units.
func (f *Field) Units() []string {
	if f.Schema.Base() != tosca.ScalarBase || f.Schema.Type.Units == nil {
		return nil
	}
	var names []string
	for _, unit := range f.Schema.Type.Units.List {
		names = append(names, unit.Name)
	}
	return names
}

func (f *Field) field(name string) *Field { return f.byName[name] }

// inside returns the field of one part of f's value, or nil.
func (f *Field) inside(part any) *Field {
	if name, ok := part.(string); ok && f.Control == Group {
		return f.field(name)
	}
	return f.Entry
}

// takesText reports whether the empty text is a value of the field's type.
func (f *Field) takesText() bool {
	base := f.Schema.Base()
	return base == tosca.StringBase || base == tosca.AnyBase
}

// typed returns v with the field's type, and whether it fits the field's schema.
func (f *Field) typed(v any) (any, bool) {
	v, violations := tosca.Convert(v, f.Schema, nil)
	return v, len(violations) == 0
}

// choice returns the position of the choice that equals v, or -1.
func (f *Field) choice(v any) int {
	return slices.IndexFunc(f.Choices, func(c Choice) bool { return tosca.Equal(c.Value, v) })
}
