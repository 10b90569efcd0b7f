package form

import "libretto/internal/tosca"

// Of returns the form that asks for the given values, as New does for inputs.
func Of(defs ...*tosca.Property) *Form {
	root := newBuilder().root(defs)
	return &Form{Fields: root.Fields, Sections: []*Section{{Fields: root.Fields}}, root: root}
}

// Refill returns the form as it was first shown, with the given values over that.
func (s *State) Refill(values map[string]any) *State {
	opts := s.opts
	opts.Values = values
	return s.Form.Fill(opts)
}
