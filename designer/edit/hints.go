package edit

import (
	"regexp"
	"sync"

	"gopkg.in/yaml.v3"

	"libretto/catalog/form"
	"libretto/internal/splice"
)

// hintTabs is the IM Dashboard's list of inputs by tab.
const hintTabs = "tabs"

// conditionWords finds the names in a form's condition, and skips its quoted texts and lists.
var conditionWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"[^"]*"|'[^']*'|\[[^\]]*\]|[^\s=!<>\[\](),]+`)
})

// inputRename follows an input's new name, or with none its deletion, through the hints of the form.
type inputRename struct {
	from, to string
	doc      *splice.Doc
	try      func(error)
	doomed   []splice.Path
}

func (e *editor) renameInHints(from, to string) {
	r := &inputRename{from: from, to: to, doc: e.doc, try: e.try}
	for name, input := range e.t.Inputs.All() {
		if when := splice.Get(input.YAML, "metadata", form.HintWhen); when != nil && name != from {
			path := sectionOf(e.t, KindInput).To(name, "metadata", form.HintWhen)
			r.condition(path, when, path)
		}
	}
	for _, key := range []string{form.HintPresets, form.HintRules, hintTabs} {
		path := splice.Path{"metadata", key}
		hint := e.get(path)
		if hint == nil {
			continue
		}
		if hint.Kind != yaml.ScalarNode {
			r.hint(key, path, hint)
			continue
		}
		// TOSCA 1.x holds a hint as text with YAML in it.
		if doc, err := splice.Parse([]byte(hint.Value)); err == nil {
			inner := &inputRename{from: from, to: to, doc: doc, try: e.try}
			inner.hint(key, nil, doc.Find(nil))
			e.try(doc.Delete(inner.doomed...))
			if len(doc.Edits()) > 0 {
				e.set(path, splice.Text(string(doc.Bytes())))
			}
		}
	}
	e.remove(r.doomed...)
}

func (r *inputRename) hint(key string, path splice.Path, hint *yaml.Node) {
	switch key {
	case form.HintPresets:
		for name, preset := range splice.Entries(hint) {
			r.key(path.To(name, "values"), splice.Get(preset, "values"), path.To(name, "values", r.from))
			for i, locked := range splice.Items(splice.Get(preset, "locked")) {
				r.condition(path.To(name, "locked", i), locked, path.To(name, "locked", i))
			}
		}
	case form.HintRules:
		for i, rule := range splice.Items(hint) {
			r.condition(path.To(i), rule, path.To(i))
			for _, part := range []string{"check", "when", "field"} {
				r.condition(path.To(i, part), splice.Get(rule, part), path.To(i))
			}
		}
	case hintTabs:
		for title, tab := range splice.Entries(hint) {
			for i, entry := range splice.Items(tab) {
				at := path.To(title, i)
				r.condition(at, entry, at)
				for name, options := range splice.Entries(entry) {
					r.condition(at.To(name, "enabled_by"), splice.Get(options, "enabled_by"), at.To(name, "enabled_by"))
				}
				r.key(at, entry, at)
			}
		}
	}
}

// condition mends the text at path if it mentions the input. On a deletion, what is at whole goes.
func (r *inputRename) condition(path splice.Path, n *yaml.Node, whole splice.Path) {
	if n == nil || n.Kind != yaml.ScalarNode {
		return
	}
	text := conditionWords().ReplaceAllStringFunc(n.Value, func(word string) string {
		if word == r.from {
			return r.to
		}
		return word
	})
	switch {
	case text == n.Value:
	case r.to == "":
		r.doomed = append(r.doomed, whole)
	default:
		r.try(r.doc.Set(path, splice.Text(text)))
	}
}

// key mends the mapping at path if the input is one of its keys. On a deletion, what is at whole goes.
func (r *inputRename) key(path splice.Path, n *yaml.Node, whole splice.Path) {
	switch {
	case splice.Get(n, r.from) == nil || r.doc.Find(path.To(r.from)) == nil:
	case r.to == "":
		r.doomed = append(r.doomed, whole)
	default:
		r.try(r.doc.Rename(path.To(r.from), r.to))
	}
}
