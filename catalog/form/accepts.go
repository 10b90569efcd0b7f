package form

import (
	"slices"

	"libretto/internal/tosca"
)

// Accepts returns the field's schema with the constraints that hints add to it.
func (f *Field) Accepts() *tosca.Schema {
	var s tosca.Schema
	if f.Schema != nil {
		s = *f.Schema
	}
	s.Validation = slices.Concat(s.Validation, f.hinted)
	return &s
}

// Asks reports whether an input's field is shown, given the values of the others.
func (f *Form) Asks(field *Field, values map[string]any) bool {
	return newScope(f.root, values).applies(field)
}
