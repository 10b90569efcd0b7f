// Package change says in plain words how one version of a template differs
// from another, and which of the differences break existing orders.
package change

import (
	"fmt"
	"slices"

	"libretto/catalog/form"
	"libretto/internal/tosca"
)

// Level is the part of a semantic version that a change calls for.
type Level string

// The levels.
const (
	Patch Level = "patch"
	Minor Level = "minor"
	Major Level = "major" // an order that was accepted before may be refused now
)

// Kind says what became of the subject of a change.
type Kind string

// The kinds of change.
const (
	Added   Kind = "added"
	Removed Kind = "removed"
	Changed Kind = "changed"
)

// The subjects of changes.
const (
	Input  = "input"
	Preset = "preset"
	Node   = "node"
	Output = "output"
	Group  = "group"
	Policy = "policy"
	File   = "file"
	Whole  = "template"
)

// A Change reads as a sentence: Subject, Name, then Text.
type Change struct {
	Kind    Kind   `json:"kind"`
	Level   Level  `json:"level"`
	Subject string `json:"subject"`
	Name    string `json:"name,omitempty"`
	Text    string `json:"text"`
}

func (c Change) String() string {
	if c.Name == "" {
		return "the " + c.Subject + " " + c.Text
	}
	return c.Subject + " " + c.Name + " " + c.Text
}

// Changes are in the order inputs, nodes, the rest.
type Changes []Change

// Breaking returns the changes that break existing orders.
func (all Changes) Breaking() Changes {
	return slices.DeleteFunc(slices.Clone(all), func(c Change) bool { return c.Level != Major })
}

// Level returns the highest level among the changes.
func (all Changes) Level() Level {
	for _, level := range []Level{Major, Minor} {
		if slices.ContainsFunc(all, func(c Change) bool { return c.Level == level }) {
			return level
		}
	}
	return Patch
}

// A Side is a valid template with its form.
type Side struct {
	Template *tosca.Template
	Form     *form.Form
}

// Compare lists what differs between two templates. It never quotes a secret.
func Compare(before, after Side) Changes {
	c := newComparison()
	c.inputs(before, after)
	old, now := before.Template, after.Template
	c.nodes(old, now)
	c.groups(Group, &old.Groups, &now.Groups)
	c.groups(Policy, &old.Policies, &now.Policies)
	c.outputs(old, now)
	c.rest(old, now)
	return c.found
}

type comparison struct {
	found Changes
	seen  map[[2]*form.Field]bool // a data type may contain itself
}

func newComparison() *comparison { return &comparison{seen: map[[2]*form.Field]bool{}} }

// A topic collects the changes to one thing.
type topic struct {
	*comparison
	subject, name string
}

func (c *comparison) about(subject, name string) topic { return topic{c, subject, name} }

func (t topic) note(kind Kind, level Level, format string, args ...any) {
	t.found = append(t.found, Change{kind, level, t.subject, t.name, fmt.Sprintf(format, args...)})
}

func (t topic) changed(level Level, format string, args ...any) {
	t.note(Changed, level, format, args...)
}

// pairs calls visit for each name of either table; the side that lacks it gets nil.
func pairs[T any](before, after *tosca.Table[*T], visit func(name string, before, after *T)) {
	for name, item := range after.All() {
		visit(name, before.Get(name), item)
	}
	for name, item := range before.All() {
		if !after.Has(name) {
			visit(name, item, nil)
		}
	}
}

// sameValue compares constants by meaning, so that 4 GB is 4000 MB.
func sameValue(a, b *tosca.Expr) bool {
	if a == nil || b == nil {
		return a == b
	}
	if a.Kind == tosca.Constant && b.Kind == tosca.Constant {
		return tosca.Equal(a.Value, b.Value)
	}
	return a.String() == b.String()
}

// quote words a value, cutting a long one short.
func quote(e *tosca.Expr) string {
	if name, ok := e.Input(); ok {
		return "the input " + name
	}
	const longest = 80
	text := []rune(e.String())
	if len(text) > longest {
		return string(text[:longest]) + "…"
	}
	return string(text)
}
