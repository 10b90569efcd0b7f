package inspector_test

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"libretto/catalog/form"
	"libretto/designer/edit"
	"libretto/designer/inspector"
	"libretto/internal/tosca"
)

// A session works on a draft through the inspector, as its script does.
type session struct {
	*testing.T
	state   edit.State
	draft   inspector.Draft
	subject inspector.Subject
}

func check(b tosca.Bundle) (*tosca.Template, error) { return tosca.Check(b, tosca.Options{}), nil }

func noSubstitutes(*tosca.Type) ([]string, error) { return nil, nil }

func start(t *testing.T, source string) *session {
	s := &session{T: t, state: edit.State{Bundle: tosca.Single("service.yaml", []byte(source))}}
	s.draft.Template, _ = check(s.state.Bundle)
	s.draft.Substitutes = noSubstitutes
	return s
}

func (s *session) show(kind edit.Kind, name string) {
	s.subject = inspector.Subject{Kind: kind, Name: name}
}

func (s *session) apply(op *edit.Op, then *inspector.Subject) {
	s.Helper()
	if op != nil {
		outcome, err := edit.Apply(s.state, s.draft.Template, *op, check)
		if err == nil {
			s.state, err = s.state.After(outcome.Change)
		}
		if err != nil {
			s.Fatalf("%s: %v\n%s", op.Op, err, s.draft.Source)
		}
		s.draft.Template, _ = check(s.state.Bundle)
	}
	if then != nil {
		s.subject = *then
	} else if op != nil && (op.Op == edit.Rename || op.Op == edit.RenameNode) {
		s.subject.Name = op.To
	}
}

func (s *session) editor(id string) *inspector.Editor {
	s.Helper()
	editor, err := s.draft.Editor(s.subject, id)
	if err != nil {
		s.Fatalf("no editor %q for %v\n%s", id, s.subject, s.draft.Source)
	}
	return editor
}

// untouched returns what a browser posts for an editor in which nothing was changed.
func untouched(e *inspector.Editor) url.Values {
	posted := url.Values{}
	inputs := e.Inputs
	if e.Clauses != nil {
		for _, row := range e.Clauses.Rows {
			inputs = append(inputs, row.Join, row.Subject, row.Operator, row.Operand)
		}
	}
	for _, in := range inputs {
		if in != nil {
			posted[in.Name] = in.Values
		}
	}
	if e.Value != nil {
		for _, param := range e.Value.State().Params() {
			posted.Add(param.Name, param.Value)
		}
	}
	return posted
}

// try posts an editor with some controls changed, given as names and values in turn.
func (s *session) try(id string, changes ...string) (*inspector.Editor, inspector.Outcome) {
	s.Helper()
	posted := untouched(s.editor(id))
	for change := range slices.Chunk(changes, 2) {
		posted[change[0]] = strings.Split(change[1], "|")
	}
	editor := s.editor(id)
	return editor, editor.Post(posted)
}

func (s *session) post(id string, changes ...string) {
	s.Helper()
	editor, outcome := s.try(id, changes...)
	if outcome.Op == nil {
		s.Fatalf("%s %q does nothing: %s\n%s", id, changes, editor.Error, s.draft.Source)
	}
	s.apply(outcome.Op, outcome.Then)
}

// set changes an editor of one input.
func (s *session) set(id, value string) {
	s.Helper()
	s.post(id, id, value)
}

func (s *session) press(id, label string) {
	s.Helper()
	buttons := s.draft.Panel(s.subject).Buttons
	if id != "" {
		buttons = s.editor(id).Buttons
	}
	i := slices.IndexFunc(buttons, func(b inspector.Button) bool { return b.Label == label })
	if i < 0 {
		s.Fatalf("no button %q among %v", label, buttons)
	}
	s.apply(buttons[i].Op, buttons[i].Then)
}

// picks returns the functions on offer for a slot, by their labels.
func (s *session) picks(id, slot string) map[string]string {
	s.Helper()
	posted := untouched(s.editor(id))
	posted.Set(inspector.ParamSlot, slot)
	picker, err := s.editor(id).Picker(posted, "")
	if err != nil {
		s.Fatal(err)
	}
	functions := map[string]string{}
	for _, group := range picker.Groups {
		for _, pick := range group.Picks {
			functions[pick.Label] = pick.Function
		}
	}
	return functions
}

func (s *session) pick(id, slot, label string) {
	s.Helper()
	function := s.picks(id, slot)[label]
	if function == "" {
		s.Fatalf("%s is not on offer for %s", label, slot)
	}
	s.post(id, inspector.ParamSlot, slot, inspector.ParamFunction, function)
}

func (s *session) contains(texts ...string) {
	s.Helper()
	for _, text := range texts {
		if !strings.Contains(string(s.draft.Source), text) {
			s.Fatalf("no %q in\n%s", text, s.draft.Source)
		}
	}
}

// sound checks that the draft is valid, and that every editor shows it as it is.
func (s *session) sound() {
	s.Helper()
	if err := s.draft.Err(); err != nil {
		s.Fatalf("%v\n%s", err, s.draft.Source)
	}
	if warnings := form.New(s.draft.Template).Warnings; len(warnings) > 0 {
		s.Fatalf("%q\n%s", warnings, s.draft.Source)
	}
	lookingChangesNothing(s.T, s.draft)
}

// lookingChangesNothing posts, untouched, each editor of each panel that can be reached.
func lookingChangesNothing(t *testing.T, d inspector.Draft) {
	t.Helper()
	subjects := []inspector.Subject{{}, {Kind: inspector.KindForm}}
	for _, name := range d.Nodes.Names() {
		subjects = append(subjects, inspector.Subject{Kind: edit.KindNode, Name: name})
	}
	reach := func(s *inspector.Subject) {
		if s != nil && !slices.Contains(subjects, *s) {
			subjects = append(subjects, *s)
		}
	}
	for i := 0; i < len(subjects); i++ {
		for _, section := range d.Panel(subjects[i]).Sections {
			for _, editor := range section.Editors {
				if editor.Link != nil {
					reach(&editor.Link.To)
				}
				for _, button := range editor.Buttons {
					reach(button.Then)
				}
				if outcome := editor.Post(untouched(editor)); outcome.Op != nil || editor.Error != "" {
					t.Errorf("%s: %v, %q: %s %+v", d.Name, subjects[i], editor.ID, editor.Error, outcome.Op)
				}
			}
		}
	}
}
