package form

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"libretto/internal/tosca"
)

// The hints in the metadata of an input, or of a data type's property.
const (
	HintLabel       = "label"
	HintHelp        = "help"
	HintPlaceholder = "placeholder"
	HintSection     = "section"
	HintAdvanced    = "advanced"
	HintOrder       = "order"
	HintChoices     = "choices"
	HintControl     = "control"
	HintSecret      = "secret"
	HintWhen        = "when"
)

// The hints in the metadata of a template.
const (
	HintSections = "sections"
	HintLayout   = "layout"
	HintRules    = "rules"
	HintPresets  = "presets"
	HintTabs     = "tabs" // the IM Dashboard's
)

// LayoutSteps is the layout that shows one section at a time.
const LayoutSteps = "steps"

// password is the control by which a hint can ask for a secret.
const password = "password"

// Structured reads a hint that is a list or a map. TOSCA 1.x wants metadata to
// be text, so the hint may also be text that holds the YAML.
func Structured(hint tosca.Metadata) tosca.Metadata {
	text := hint.Text()
	if text == "" {
		return hint
	}
	// ParseData refuses the aliases that would explode later on.
	var document yaml.Node
	if _, err := tosca.ParseData("metadata", []byte(text)); err != nil || yaml.Unmarshal([]byte(text), &document) != nil || len(document.Content) == 0 {
		return hint
	}
	return tosca.Metadata{YAML: document.Content[0]}
}

// flag reads a hint that is true or false, and reports whether it is either.
func flag(hint tosca.Metadata) (value, given bool) {
	switch strings.ToLower(hint.Text()) {
	case "true", "yes", "on":
		return true, true
	case "false", "no", "off":
		return false, true
	}
	return false, false
}

// byOrder puts fields with an order before those without.
func byOrder(a, b *Field) int {
	order := func(f *Field) float64 {
		if n, err := strconv.ParseFloat(f.hints.Get(HintOrder).Text(), 64); err == nil {
			return n
		}
		return math.Inf(1)
	}
	return cmp.Compare(order(a), order(b))
}

func (b *builder) sections(metadata tosca.Metadata, fields []*Field) []*Section {
	all := []*Section{{}}
	titled := func(title string) *Section {
		i := slices.IndexFunc(all, func(s *Section) bool { return s.Title == title })
		if i < 0 {
			i, all = len(all), append(all, &Section{Title: title})
		}
		return all[i]
	}
	declared := Structured(metadata.Get(HintSections))
	for _, title := range declared.List() {
		titled(title.Text())
	}
	for _, title := range declared.Keys() {
		titled(title).Help = strings.TrimSpace(declared.Get(title).Text())
	}
	for _, title := range b.tabs.titles {
		titled(title)
	}

	fields = slices.Clone(fields)
	slices.SortStableFunc(fields, func(x, y *Field) int {
		return cmp.Or(byOrder(x, y), cmp.Compare(b.tabs.places[x.Name].position, b.tabs.places[y.Name].position))
	})
	advanced := &Section{Title: "Advanced", Advanced: true}
	for _, f := range fields {
		title := cmp.Or(f.hints.Get(HintSection).Text(), b.tabs.places[f.Name].title)
		section := advanced
		if tucked, given := flag(f.hints.Get(HintAdvanced)); !tucked && (given || title != "" || len(b.tabs.places) == 0) {
			section = titled(title)
		}
		section.Fields = append(section.Fields, f)
	}
	return slices.DeleteFunc(append(all, advanced), func(s *Section) bool { return len(s.Fields) == 0 })
}

// tabs are the IM Dashboard's way to arrange inputs.
type tabs struct {
	titles []string
	places map[string]place
}

type place struct {
	title    string
	position int
	hints    tosca.Metadata
}

func (t *tabs) hintsOf(input string) tosca.Metadata {
	if t == nil {
		return tosca.Metadata{}
	}
	return t.places[input].hints
}

// readTabs gives each input its tab. A tab that names an input comes before
// one that matches it, and the later of two that match is taken, since authors
// go from "wn_.*" to "wn_gpu_.*". A tab that matches everything takes the rest.
func (b *builder) readTabs(hint tosca.Metadata, inputs []string) *tabs {
	hint = Structured(hint)
	t := &tabs{titles: hint.Keys(), places: map[string]place{}}
	for _, title := range t.titles {
		expression := hint.Get(title).Text()
		if expression == "" {
			continue
		}
		pattern, err := regexp.Compile("^(?:" + expression + ")")
		if err != nil {
			b.warn("The pattern of the tab %q cannot be read: %v.", title, err)
			continue
		}
		for _, name := range inputs {
			if _, placed := t.places[name]; pattern.MatchString(name) && (!placed || !pattern.MatchString("")) {
				t.places[name] = place{title: title}
			}
		}
	}
	for _, title := range t.titles {
		for position, entry := range hint.Get(title).List() {
			for _, name := range append(entry.Keys(), entry.Text()) {
				if slices.Contains(inputs, name) {
					t.places[name] = place{title: title, position: position, hints: entry.Get(name)}
				}
			}
		}
	}
	return t
}
