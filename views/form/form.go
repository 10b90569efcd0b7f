// Package formview shows the form model as HTML. Its forms work without
// JavaScript; static/ts/form.ts adds checks as one types.
package formview

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/a-h/templ"

	"libretto/catalog/form"
	"libretto/internal/prose"
	"libretto/internal/tosca"
)

// A Renderer shows slots.
type Renderer struct {
	// Prefix keeps ids apart where a page has several forms.
	Prefix string
	// Focus names the slot that is to get the focus.
	Focus string
	// Tools, if set, gives what is shown beside a slot's label or row.
	Tools func(*form.Slot) templ.Component
	// Function shows a slot that holds a function, in place of its control.
	Function func(*form.Slot) templ.Component
	// Terse shows names in place of labels, and help only as a tooltip.
	Terse bool
}

func (r Renderer) id(s *form.Slot, part string) string { return r.Prefix + s.Name + part }

func (r Renderer) label(s *form.Slot) templ.Component {
	if r.Terse {
		return Breakable(s.Field.Name)
	}
	return Breakable(s.Label)
}

// Breakable is a name that wraps after its underscores.
func Breakable(name string) templ.Component {
	return templ.Raw(strings.ReplaceAll(templ.EscapeString(name), "_", "_<wbr>"))
}

var htmlLink = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`<a\s[^<>]*?href=["'](https?://[^"'<>\s]+)["'][^<>]*>([^<>]+)</a>`)
})

// help is text, but for the links to web pages that the IM Dashboard's
// templates write in HTML. Only their address and their words are taken.
func help(text string) templ.Component {
	var html strings.Builder
	start := 0
	for _, at := range htmlLink().FindAllStringSubmatchIndex(text, -1) {
		fmt.Fprintf(&html, `%s<a href="%s" target="_blank" rel="noreferrer">%s</a>`,
			templ.EscapeString(text[start:at[0]]), templ.EscapeString(text[at[2]:at[3]]), templ.EscapeString(text[at[4]:at[5]]))
		start = at[1]
	}
	return templ.Raw(html.String() + templ.EscapeString(text[start:]))
}

// Title names a slot for screen readers, also where it has no label of its own.
func Title(s *form.Slot) string {
	if !s.IsRow() {
		return s.Label
	}
	rows := Title(s.Parent())
	return fmt.Sprintf("%s %d", cmp.Or(singular(rows), rows), slices.Index(s.Parent().Slots, s)+1)
}

// singular returns what one entry of "Routes" is called, or "" if the label is no plural.
func singular(label string) string {
	for _, ending := range []struct{ many, one string }{{"ies", "y"}, {"sses", "ss"}, {"xes", "x"}, {"ches", "ch"}} {
		if stem, ok := strings.CutSuffix(label, ending.many); ok {
			return stem + ending.one
		}
	}
	if stem, ok := strings.CutSuffix(label, "s"); ok && !strings.HasSuffix(stem, "s") && !strings.HasSuffix(stem, "u") {
		return stem
	}
	return ""
}

// inSentence lowers a label's first letter, unless it starts an abbreviation.
func inSentence(label string) string {
	if letters := []rune(label); len(letters) > 1 && unicode.IsLower(letters[1]) {
		return string(unicode.ToLower(letters[0])) + string(letters[1:])
	}
	return label
}

// addLabel is the text of the button that gives a slot a row, or its fields.
func addLabel(s *form.Slot) string {
	name := inSentence(Title(s))
	if s.Control == form.Group {
		return "Add " + name
	}
	return "Add " + cmp.Or(singular(name), "to "+name)
}

// control returns the attributes that tie a control to its label, help and error.
func (r Renderer) control(s *form.Slot) templ.Attributes {
	attributes := templ.Attributes{
		"id":               r.id(s, ""),
		"name":             s.Name,
		"aria-describedby": r.describers(s),
		"disabled":         s.Locked,
		"autofocus":        s.Name == r.Focus,
	}
	if s.IsRow() {
		attributes["aria-label"] = Title(s)
	}
	if s.Error != "" {
		attributes["aria-invalid"] = "true"
	}
	if s.Needed() && s.Control != form.Switch && !s.Kept() {
		attributes["aria-required"] = "true"
	}
	return attributes
}

func (r Renderer) describers(s *form.Slot) string {
	ids := []string{r.id(s, ":error")}
	if s.Help != "" && !r.Terse {
		ids = append(ids, r.id(s, ":help"))
	}
	if r.note(s) != "" {
		ids = append(ids, r.id(s, ":note"))
	}
	return strings.Join(ids, " ")
}

// note says, below a control, what it takes.
func (r Renderer) note(s *form.Slot) string {
	var notes []string
	switch {
	case r.Terse:
		return ""
	case s.Locked:
		return "Set by the chosen preset."
	case s.KeptDefault():
		notes = append(notes, "leave this empty to use the standard value")
	case s.Kept():
		notes = append(notes, "leave this empty to keep the present value")
	case s.Computed:
		notes = append(notes, "leave this empty to have it worked out")
	}
	justNotEmpty := s.MinLength != nil && *s.MinLength <= 1 && s.MaxLength == nil && !s.Nested()
	if len(s.Choices) == 0 && !justNotEmpty {
		notes = append(notes, s.Bounds(), s.Length())
	}
	var sentences []string
	for _, note := range notes {
		if note != "" {
			sentences = append(sentences, prose.Capital(note)+".")
		}
	}
	return strings.Join(sentences, " ")
}

func (r Renderer) placeholder(s *form.Slot) string {
	switch {
	case s.Kept():
		return "••••••••"
	case r.Terse && s.Default != nil:
		return tosca.Format(s.Default)
	case s.Control == form.Version && !r.Terse:
		return cmp.Or(s.Placeholder, "1.0")
	}
	return s.Placeholder
}

// inputMode picks a phone's keyboard. Those for numbers have no minus sign.
func inputMode(s *form.Slot) string {
	neverNegative := s.Control == form.Quantity
	if s.Min != nil {
		order, _ := tosca.Compare(s.Min.Value, int64(0))
		neverNegative = order >= 0
	}
	switch {
	case s.Control == form.Email || s.Control == form.URL:
		return string(s.Control)
	case s.Control == form.Number && neverNegative && s.Schema.Base() == tosca.IntegerBase:
		return "numeric"
	case (s.Control == form.Number || s.Control == form.Quantity) && neverNegative:
		return "decimal"
	}
	return "text"
}

// isLong reports whether a slot needs several lines. A box of one line would
// drop the line breaks of its text.
func isLong(s *form.Slot) bool {
	return s.Control == form.LongText || s.Control == form.File || strings.ContainsAny(s.Text, "\r\n")
}

func lines(text string) int { return max(3, min(strings.Count(text, "\n")+1, 12)) }

// isChoice reports whether a slot shows its choices. A secret's would give it away.
func isChoice(s *form.Slot, control form.Control) bool { return s.Control == control && !s.Secret }

// isSet reports whether a slot has several controls under one label.
func isSet(s *form.Slot) bool { return s.Nested() || s.Control == form.Radio || s.Function != "" }

func holdsFiles(state *form.State) bool {
	seen := map[*form.Field]bool{}
	var holds func(*form.Field) bool
	holds = func(f *form.Field) bool {
		if f == nil || seen[f] {
			return false
		}
		seen[f] = true
		return f.Control == form.File || f.Control == form.LongText && f.Secret || holds(f.Entry) || slices.ContainsFunc(f.Fields, holds)
	}
	return slices.ContainsFunc(state.Form.Fields, holds)
}

// needsAttention reports whether a folded section has something in it that must be seen.
func needsAttention(state *form.State, section *form.Section) bool {
	for _, f := range section.Fields {
		slot := state.Slot(f.Name)
		if !slot.Hidden && (f.Needed() || slot.Changed() && !slot.Locked) {
			return true
		}
		for inner := range slot.All() {
			if inner.Error != "" || inner.Name == state.Focus {
				return true
			}
		}
	}
	return len(state.Form.Sections) == 1
}

// presetSummary names the first values of a preset that has no description.
func presetSummary(f *form.Form, preset *form.Preset) string {
	var parts []string
	for _, field := range f.Fields {
		if v, ok := preset.Values[field.Name]; ok && !field.HoldsSecret() && !field.Nested() && len(parts) < 3 {
			parts = append(parts, field.Label+": "+field.Display(v))
		}
	}
	return cmp.Or(preset.Description, strings.Join(parts, " · "))
}

// mostPresetCards is the number of presets beyond which their cards scroll.
const mostPresetCards = 6
