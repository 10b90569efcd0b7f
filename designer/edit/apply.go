package edit

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"libretto/internal/splice"
	"libretto/internal/tosca"
)

// Limits on one operation.
const (
	MaxBatch = 1000 // operations in a batch
	MaxName  = 200  // characters in a name
)

// Checker checks a bundle against the library.
type Checker func(tosca.Bundle) (*tosca.Template, error)

// Outcome is what an operation does.
type Outcome struct {
	Change  Change
	Summary string
	Created []string
	Text    string
	Note    string // what else it does, that one might miss
}

// Unreadable reports whether a template's text is too broken to draw or to operate on.
func Unreadable(t *tosca.Template) bool {
	return t.Root == nil || t.Root.Kind != yaml.MappingNode || t.Dialect == 0 || !utf8.Valid(t.Source)
}

// Apply works out what op does to a state whose checked template is t. It needs check only for a batch,
// for pasted text, for a type that has yet to be imported, and for a connection to a repeated node. A refusal is a *Refusal.
func Apply(state State, t *tosca.Template, op Op, check Checker) (Outcome, error) {
	if op.Op == Batch {
		return applyBatch(state, t, op, check)
	}
	e := newEditor(state, t, op, check)
	run := e.besideText()[op.Op]
	if run == nil {
		if run = e.inText()[op.Op]; run == nil {
			return Outcome{}, Refuse(Invalid, "There is no operation %q.", op.Op)
		}
		if Unreadable(t) {
			return Outcome{}, Refuse(Broken, "The source cannot be read at the moment. Correct it, or undo the change that broke it.")
		}
		e.openText()
	}
	if op.Scope != "" && op.Scope != scopeThis && op.Scope != scopeAll {
		return Outcome{}, Refuse(Invalid, "The scope is %q or %q, not %q.", scopeThis, scopeAll, op.Scope)
	}
	if err := run(); err != nil {
		return Outcome{}, err
	}
	out, err := e.outcome()
	if err != nil || e.toRepeated == nil {
		return out, err
	}
	return thenJoinCopies(state, out, *e.toRepeated, check)
}

// thenJoinCopies extends an outcome by a second edit, which needs the model with the new connection in it.
func thenJoinCopies(start State, first Outcome, l link, check Checker) (Outcome, error) {
	state, err := start.After(first.Change)
	if err != nil {
		return Outcome{}, err
	}
	t, err := check(state.Bundle)
	if err != nil || Unreadable(t) {
		return first, err
	}
	e := newEditor(state, t, Op{}, check)
	e.openText()
	e.joinCopies(l)
	second, err := e.outcome()
	if err != nil {
		return Outcome{}, err
	}
	end, err := state.After(second.Change)
	if err != nil {
		return Outcome{}, err
	}
	first.Change = then(start, first.Change, state, second.Change, end)
	return first, nil
}

func applyBatch(start State, t *tosca.Template, batch Op, check Checker) (Outcome, error) {
	if len(batch.Ops) > MaxBatch {
		return Outcome{}, Refuse(Invalid, "A batch holds at most %d operations.", MaxBatch)
	}
	var all Outcome
	state, outdated := start, false
	for _, op := range batch.Ops {
		op.Scope = cmp.Or(op.Scope, batch.Scope)
		if op.Op == Batch {
			return Outcome{}, Refuse(Invalid, "A batch cannot hold another batch.")
		}
		var err error
		if outdated {
			if t, err = check(state.Bundle); err != nil {
				return Outcome{}, err
			}
		}
		one, err := Apply(state, t, op, check)
		if err != nil {
			return Outcome{}, err
		}
		next, err := state.After(one.Change)
		if err != nil {
			return Outcome{}, err
		}
		all.Change = then(start, all.Change, state, one.Change, next)
		all.Created = append(all.Created, one.Created...)
		all.Text += one.Text
		all.Note = cmp.Or(all.Note, one.Note)
		if all.Summary == "" && !one.Change.Empty() {
			all.Summary = one.Summary
		}
		state, outdated = next, one.Change.TouchesBundle()
	}
	return all, nil
}

// editor carries out one operation. It reads from t, which is the template before the operation, and
// writes to doc.
type editor struct {
	State
	t     *tosca.Template
	op    Op
	check Checker
	doc   *splice.Doc
	index splice.Index // of t
	out   Outcome
	// failure holds the first writes to doc that went wrong, so that each need not be tested.
	failure error
	// toRepeated is a connection that the operation has made to a repeated node.
	toRepeated *link
}

func newEditor(state State, t *tosca.Template, op Op, check Checker) *editor {
	e := &editor{State: state, t: t, op: op, check: check, index: splice.Index{}}
	e.out.Change = Change{Files: map[string]FileChange{}, Positions: map[string]Swap[*Point]{}}
	return e
}

func (e *editor) openText() {
	e.doc = splice.New(e.t.Source, e.t.Root)
	e.doc.KeyOrder = keyOrder
}

func (e *editor) outcome() (Outcome, error) {
	if e.failure != nil {
		return Outcome{}, Refuse(Invalid, "This cannot be written: %v.", e.failure)
	}
	if e.doc != nil {
		e.editFile(e.Bundle.Entry, e.doc.Edits())
	}
	return e.out, nil
}

// besideText lists the operations that work even while the entry template cannot be read.
func (e *editor) besideText() map[string]func() error {
	return map[string]func() error{
		Move: e.move, Place: e.place, Arrange: e.arrange,
		AddFile: e.addFile, WriteFile: e.writeFile, RenameFile: e.renameFile, DeleteFile: e.deleteFile, SetEntry: e.setEntry,
	}
}

func (e *editor) inText() map[string]func() error {
	return map[string]func() error{
		AddNode: e.addNode, RenameNode: e.renameNode, DeleteNode: e.deleteNodes, ChangeType: e.changeType,
		Duplicate: e.duplicate, Copy: e.copyNodes, Paste: e.paste,
		Nest: e.nest, AddHost: e.addHost, SetCount: e.setCount, SetDirectives: e.setDirectives,
		MakeOptional: e.makeOptional, MakeRepeated: e.makeRepeated,

		Connect: e.connect, Reconnect: e.reconnect, Disconnect: e.disconnect,
		SetDangling: e.setDangling, SetFilter: e.setFilter, SetRelation: e.setRelationship,

		SetProperty: e.setProperty, UnsetProperty: e.unsetProperty, PropertyToInput: e.propertyToInput,
		SetArtifact: e.setArtifact, SetOperation: e.setOperation,

		Add: e.add, Set: e.setPart, Unset: e.unsetPart, Rename: e.rename, RenameKey: e.renameKey, Delete: e.delete,
		Reorder: e.reorder, SetConstraints: e.setConstraints, AddImport: e.addImport,
	}
}

func (e *editor) say(format string, args ...any) { e.out.Summary = fmt.Sprintf(format, args...) }

func (e *editor) try(err error) {
	if e.failure == nil {
		e.failure = err
	}
}

func (e *editor) get(path splice.Path) *yaml.Node { return e.index.Get(e.t.Root, path...) }

func (e *editor) set(path splice.Path, value *yaml.Node) { e.try(e.doc.Set(path, value)) }

// setOrRemove removes what is at path if there is no value.
func (e *editor) setOrRemove(path splice.Path, value *yaml.Node) {
	if value == nil {
		e.remove(path)
	} else {
		e.set(path, value)
	}
}

func (e *editor) editFile(name string, edits []splice.Edit) {
	if len(edits) > 0 {
		e.out.Change.Files[name] = FileChange{Edits: edits}
	}
}

// The scopes of a change to a shared value.
const (
	scopeThis = "this"
	scopeAll  = "all"
)

// decideScope makes sure that the designer has chosen how far a change to a shared value goes.
func (e *editor) decideScope(path splice.Path) error {
	if e.op.Scope == "" && e.doc.Shared(path) {
		return Refuse(Shared, "This value is shared with other places through a YAML anchor. Choose whether to change it only here (scope %q) or everywhere (scope %q).", scopeThis, scopeAll)
	}
	e.doc.Everywhere = e.op.Scope == scopeAll
	return nil
}

// validName refuses what cannot be told apart from other words of a template, or cannot be seen.
func validName(name string) error {
	switch {
	case name == "":
		return Refuse(Invalid, "A name is needed.")
	case utf8.RuneCountInString(name) > MaxName:
		return Refuse(Invalid, "A name has at most %d characters.", MaxName)
	case name != strings.TrimSpace(name) || strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) }):
		return Refuse(Invalid, "A name cannot begin or end with a space, or hold invisible characters.")
	case strings.HasPrefix(name, "$") || name == "<<":
		return Refuse(Invalid, "%q cannot be a name: it would be read as a function or a merge.", name)
	}
	return nil
}

// numbering holds the last number that was tried after each stem, so that making many names is quick.
type numbering map[string]int

// free returns name or, if that is taken, its stem with the next number that is not.
func (last numbering) free(name string, taken func(string) bool) string {
	stem := name
	if cut, ok := strings.CutSuffix(strings.TrimRight(name, "0123456789"), "_"); ok {
		stem = cut
	}
	for taken(name) {
		last[stem] = max(last[stem], 1) + 1
		name = fmt.Sprintf("%s_%d", stem, last[stem])
	}
	return name
}

func freeName(name string, taken func(string) bool) string { return numbering{}.free(name, taken) }

// countOf words a list of names for a summary.
func countOf(names []string) string {
	if len(names) == 1 {
		return names[0]
	}
	return fmt.Sprintf("%d nodes", len(names))
}

// reason is the message of a refusal, or "".
func reason(err error) string {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return refusal.Message
	}
	return ""
}
