package family

import (
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"libretto/catalog"
	"libretto/catalog/form"
	"libretto/internal/splice"
	"libretto/internal/tosca"
)

// A union grows the first member's template until it covers all the members.
type union struct {
	members []*member
	base    *member
	name    string
	parts   []*part // for each id, the first that any member has
	byID    map[partID]*part

	presets  map[*member]map[string]any
	switches map[string]string // by who has a node: the input that turns it on
	shared   map[string]string // by a property and its values: the input that holds them
	inputs   []Input
	notes    []string
}

func newUnion(members []*member) *union {
	u := &union{
		members: members, base: members[0], byID: map[partID]*part{},
		presets: map[*member]map[string]any{}, switches: map[string]string{}, shared: map[string]string{},
	}
	var items []*catalog.Item
	for _, m := range members {
		items, u.presets[m] = append(items, m.Item), map[string]any{}
	}
	u.name = commonName(items)
	return u
}

func (u *union) topology() *yaml.Node { return splice.Get(u.base.root, u.base.topology) }

func (u *union) build() (tosca.Bundle, error) {
	for _, m := range u.members {
		u.graft(m)
	}
	for _, p := range u.parts {
		if p.section == nodeSection && len(u.having(p.partID)) < len(u.members) {
			u.switchFor(p)
		}
	}
	for _, p := range u.parts {
		u.varySlots(p)
	}
	for _, p := range u.parts {
		if p.section == inputSection {
			u.widen(p)
		}
	}
	if err := u.describe(); err != nil {
		return tosca.Bundle{}, err
	}
	return u.bundle()
}

// having returns the part with an id of each member that has one.
func (u *union) having(id partID) []*part {
	var parts []*part
	for _, m := range u.members {
		if p := m.byID[id]; p != nil {
			parts = append(parts, p)
		}
	}
	return parts
}

// graft adds the parts and imports of m that the union lacks.
func (u *union) graft(m *member) {
	for _, p := range m.parts {
		if u.byID[p.partID] != nil {
			continue
		}
		u.parts, u.byID[p.partID] = append(u.parts, p), p
		switch {
		case m == u.base:
		case p.section == requirementSection:
			// A node comes with its own requirements.
			if node := u.byID[partID{section: nodeSection, name: p.name}]; node.owner != m {
				enter(node.body, requirementSection, p.requirement, p.body, true)
			}
		case splice.Get(m.root, p.section, p.name) == p.body:
			enter(u.base.root, p.section, p.name, p.body, false)
		default:
			enter(u.topology(), p.section, p.name, p.body, false)
		}
	}
	for _, wanted := range splice.Items(splice.Get(m.root, "imports")) {
		imports := splice.Items(splice.Get(u.base.root, "imports"))
		if !slices.ContainsFunc(imports, func(known *yaml.Node) bool { return splice.Equal(known, wanted) }) {
			put(u.base.root, splice.List(append(imports, wanted)...), "imports")
		}
	}
}

// describe gives the template its name and its presets.
func (u *union) describe() error {
	var presets []*form.Preset
	for _, m := range u.members {
		presets = append(presets, &form.Preset{Name: m.Item.Slug, Label: m.Item.Name, Values: u.presets[m]})
	}
	if slices.ContainsFunc(u.members, func(m *member) bool { return len(m.Form.Presets) > 0 }) {
		u.notes = append(u.notes, "The presets that the items have of their own are not carried over.")
	}
	slices.SortStableFunc(presets, func(a, b *form.Preset) int { return strings.Compare(a.Label, b.Label) })
	hint, err := form.PresetsHint(presets, u.base.Template.Dialect)
	if err != nil {
		return err
	}
	put(u.base.root, splice.Text(u.name), "metadata", "display_name")
	put(u.base.root, hint, "metadata", form.HintPresets)
	drop(splice.Get(u.base.root, "metadata"), "template_name", "template_version")
	return nil
}

// bundle writes the changes into the base's text, which keeps its comments and its style.
func (u *union) bundle() (tosca.Bundle, error) {
	source := u.base.Bundle
	doc := splice.New(source.Files[source.Entry], u.base.Template.Root)
	if err := doc.Set(splice.Path{}, u.base.root); err != nil {
		return tosca.Bundle{}, err
	}
	files := map[string][]byte{}
	for _, m := range u.members {
		for _, path := range m.files() {
			files[path] = m.Bundle.Files[path]
		}
	}
	maps.Copy(files, source.Files)
	files[source.Entry] = doc.Bytes()
	return tosca.Bundle{Entry: source.Entry, Files: files}, nil
}
