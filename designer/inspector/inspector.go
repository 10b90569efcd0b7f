// Package inspector describes the designer's side panel: which editors a part
// of a template has, and which operation each of them turns into. It changes
// nothing itself.
//
// An editor is defined once, with what it shows and what it does. To answer a
// post the panel is built again, and the editor is found by its ID.
package inspector

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/url"
	"strconv"

	"libretto/catalog/form"
	"libretto/designer/edit"
	"libretto/internal/fault"
	"libretto/internal/plan"
	"libretto/internal/tosca"
)

// A Draft is what panels are made from.
type Draft struct {
	*tosca.Template
	Bundle tosca.Bundle
	// Matches says what the inventory has for a dangling requirement or, with
	// no requirement, for a "select" node.
	Matches func(node, requirement string) (*plan.Selection, error)
	// Substitutes names the catalog items that can stand in for a node of a type.
	Substitutes func(*tosca.Type) ([]string, error)
}

// A Subject is what a panel is about. The zero Subject is the template.
type Subject struct {
	Kind edit.Kind
	Name string
	// Part narrows it to a node's requirement or operation, or a type's property.
	Part  string
	Index int // which assignment of a requirement
}

// Subjects that are not definitions, besides those of edit.Kind.
const (
	KindRequirement edit.Kind = "requirement"
	KindOperation   edit.Kind = "operation" // Part is "interface.operation"
	KindForm        edit.Kind = "form"
	KindPreset      edit.Kind = "preset"
)

// SubjectOf reads what Query wrote.
func SubjectOf(query url.Values) Subject {
	index, _ := strconv.Atoi(query.Get("index"))
	return Subject{Kind: edit.Kind(query.Get("kind")), Name: query.Get("name"), Part: query.Get("part"), Index: max(index, 0)}
}

// Query returns the subject as the query of a URL.
func (s Subject) Query() string {
	return url.Values{"kind": {string(s.Kind)}, "name": {s.Name}, "part": {s.Part}, "index": {strconv.Itoa(s.Index)}}.Encode()
}

// A Panel is the inspector's content for one subject.
type Panel struct {
	Subject         Subject
	Icon            string
	Title, Subtitle string
	Back            *Subject // the panel above
	Buttons         []Button
	Problems        []tosca.Problem
	Sections        []*Section
}

// A Section is a run of editors. One with a title can be folded.
type Section struct {
	Title, Note string
	Folded      bool
	Editors     []*Editor
	// Empty says what the section is for while it has no editors.
	Empty string
	// Adder is an editor that stays out of sight until it is asked for.
	Adder *Editor
}

// An Editor is one small form. Unless it has a Submit button, it applies as
// soon as it is changed.
type Editor struct {
	ID      string
	Title   string
	Link    *Link
	Inputs  []*Input
	Value   *Value
	Clauses *Clauses
	Buttons []Button
	Submit  string
	Note    string
	Error   string
	// Matches, if set, asks the inventory. It is left to whoever shows the editor.
	Matches func() (*plan.Selection, error)

	// apply returns nil if there is nothing to do.
	apply func(url.Values) (*edit.Op, error)
	// then, if set, names the panel to show once the operation is done.
	then func(url.Values) Subject
}

// A Link leads to another panel.
type Link struct {
	Label, Detail string
	To            Subject
}

// A Button applies an operation, leads to another panel, or both.
type Button struct {
	Label, Icon string
	Op          *edit.Op
	Then        *Subject
	Worded      bool // the label is shown, and not just the icon
}

// An Outcome is what a posted editor asks for. Without an Op the editor is to
// be shown as it now is: with an error, or unfinished.
type Outcome struct {
	Op   *edit.Op
	Then *Subject
	// Settled is set when the draft already holds what was posted.
	Settled bool
	// Problem is the editor's error, or the first beside one of its fields.
	Problem string
}

// errUnfinished is an editor's answer while it is half filled in.
var errUnfinished = errors.New("unfinished")

// Panel returns the panel for a subject. If that is gone, it is the template's.
func (d Draft) Panel(s Subject) *Panel {
	build := map[edit.Kind]func(Subject) *Panel{
		edit.KindNode:         d.nodePanel,
		KindRequirement:       d.requirementPanel,
		KindOperation:         d.operationPanel,
		edit.KindInput:        d.inputPanel,
		edit.KindOutput:       d.outputPanel,
		edit.KindGroup:        d.groupPanel,
		edit.KindPolicy:       d.groupPanel,
		edit.KindNodeType:     d.typePanel,
		edit.KindDataType:     d.typePanel,
		edit.KindSubstitution: d.substitutionPanel,
		KindForm:              d.formPanel,
		KindPreset:            d.presetPanel,
	}[s.Kind]
	if build != nil {
		if panel := build(s); panel != nil {
			panel.Subject = s
			return panel
		}
	}
	return d.templatePanel()
}

// Editor returns one editor of a subject's panel.
func (d Draft) Editor(s Subject, id string) (*Editor, error) {
	if panel := d.Panel(s); panel.Subject.Kind == s.Kind {
		for _, section := range panel.Sections {
			for _, editor := range append(section.Editors, section.Adder) {
				if editor != nil && editor.ID == id {
					return editor, nil
				}
			}
		}
	}
	return nil, fault.New(fault.NotFound, "What you were changing is no longer in the draft.")
}

// Post takes what a browser sent, and leaves the editor showing it.
func (e *Editor) Post(posted url.Values) Outcome {
	for _, input := range e.Inputs {
		input.Values = posted[input.Name]
	}
	if e.apply == nil {
		return Outcome{Settled: true}
	}
	op, err := e.apply(posted)
	if err != nil && !errors.Is(err, errUnfinished) {
		e.Error = fault.Message(err)
	}
	if err != nil || op == nil {
		return Outcome{Settled: err == nil, Problem: e.problem()}
	}
	outcome := Outcome{Op: op}
	if e.then != nil {
		outcome.Then = new(e.then(posted))
	}
	return outcome
}

func (e *Editor) problem() string {
	if e.Error == "" && e.Value != nil {
		return firstError(e.Value.Slot())
	}
	return e.Error
}

func firstError(slot *form.Slot) string {
	problem := slot.Error
	for _, inner := range slot.Slots {
		problem = cmp.Or(problem, firstError(inner))
	}
	return problem
}

// Picker returns what can stand in the slot that a post names.
func (e *Editor) Picker(posted url.Values, search string) (*Picker, error) {
	if e.Value == nil {
		return nil, invalid("This field takes no function.")
	}
	return e.Value.picker(posted, search)
}

func invalid(format string, args ...any) error { return fault.New(fault.Invalid, format, args...) }

type object = map[string]any

// encode returns a value as an operation carries it.
func encode(v any) json.RawMessage {
	data, _ := json.Marshal(tosca.Plain(v)) // plain data always has an encoding
	return data
}

// batch returns one operation for several, or nil for none.
func batch(ops ...edit.Op) *edit.Op {
	switch len(ops) {
	case 0:
		return nil
	case 1:
		return &ops[0]
	}
	return &edit.Op{Op: edit.Batch, Ops: ops}
}
