// Package form is the one form model. A template's inputs and their data
// types become a tree of fields, which drives the HTML form, the JSON Schema
// and the checking of submitted values. It knows no database and no HTTP.
//
// New makes a Form, which is immutable and safe to share. Check takes values
// as the API gets them. Fill and Read make a State, which is the form as one
// person sees it in a browser.
package form

import (
	"fmt"
	"slices"
	"strings"

	"libretto/internal/secret"
	"libretto/internal/tosca"
)

// Limits on what a form takes.
const (
	MaxRows = 1000    // entries of one list or map
	MaxText = 1 << 20 // bytes in one text or file
)

// A Form asks for a template's inputs.
type Form struct {
	// Fields are in the order in which they are shown. An input with a fixed
	// value has none.
	Fields []*Field
	// Sections hold every field once. An advanced section comes last.
	Sections []*Section
	// Steps is set when the sections are shown one after the other.
	Steps   bool
	Presets []*Preset
	Rules   []*Rule
	// Warnings describe the hints that could not be followed.
	Warnings []string

	root *Field
}

// A Section is a titled run of fields. The title may be empty.
type Section struct {
	Title, Help string
	Advanced    bool
	Fields      []*Field
}

// Options say what a form starts from.
type Options struct {
	// Preset names a preset, whose values take the place of the defaults.
	Preset string
	// Values prefill a State, as from a link or another service. They may be
	// typed or plain. Masked secrets and unknown names are left out.
	Values map[string]any
	// Previous are the real values of a service that is being changed. A State
	// starts from them, and a secret that is left out or masked keeps its value.
	Previous map[string]any

	// Keeper, when set, lets a State carry secrets from one page to the next in
	// encrypted form. They open again only for the same Owner.
	Keeper *secret.Keeper
	Owner  string
}

// New returns the form for a template's inputs.
func New(t *tosca.Template) *Form {
	b := newBuilder()
	b.tabs = b.readTabs(t.Metadata.Get(HintTabs), t.Inputs.Names())
	f := &Form{root: b.root(t.Inputs.Values())}
	f.Sections = b.sections(t.Metadata, f.root.Fields)
	for _, section := range f.Sections {
		f.Fields = append(f.Fields, section.Fields...)
	}
	f.root.Fields = f.Fields
	f.Steps = t.Metadata.Get(HintLayout).Text() == LayoutSteps && len(f.Sections) > 1
	f.Rules = b.rules(Structured(t.Metadata.Get(HintRules)), f.root)
	f.Presets = b.presets(Structured(t.Metadata.Get(HintPresets)), f)
	f.Warnings = b.warnings
	return f
}

// Editor returns a form in which a designer assigns properties. It differs
// from a consumer's: nothing is secret, conditional or required at the top,
// defaults are shown but not filled in, and a tosca.Pending may stand anywhere
// for a function, which is carried along as it is.
func Editor(defs ...*tosca.Property) *Form {
	b := newBuilder()
	b.editor = true
	return b.form(defs)
}

// Of returns the form that asks for the given values, as New does for inputs.
func Of(defs ...*tosca.Property) *Form { return newBuilder().form(defs) }

func (b *builder) form(defs []*tosca.Property) *Form {
	root := b.root(defs)
	return &Form{Fields: root.Fields, Sections: []*Section{{Fields: root.Fields}}, root: root}
}

// Field returns the field of an input, or nil.
func (f *Form) Field(name string) *Field { return f.root.field(name) }

// Preset returns the preset of that name, or nil.
func (f *Form) Preset(name string) *Preset {
	if i := slices.IndexFunc(f.Presets, func(p *Preset) bool { return p.Name == name }); i >= 0 {
		return f.Presets[i]
	}
	return nil
}

// A path leads to a part of the values: strings are names and keys, ints are
// positions in lists.
type path []any

func (p path) to(part ...any) path { return append(slices.Clip(p), part...) }

// String names the part for the API, as in "disks.0.size".
func (p path) String() string {
	parts := make([]string, len(p))
	for i, part := range p {
		parts[i] = fmt.Sprint(part)
	}
	return strings.Join(parts, ".")
}

// key is like String, but tells "a.b" from "a" and "b".
func (p path) key() string { return fmt.Sprintf("%#v", []any(p)) }
