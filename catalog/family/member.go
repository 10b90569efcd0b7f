package family

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"libretto/catalog"
	"libretto/internal/splice"
	"libretto/internal/tosca"
)

// The sections of a topology that a merge treats in ways of their own.
const (
	nodeSection        = "node_templates"
	inputSection       = "inputs"
	outputSection      = "outputs"
	requirementSection = "requirements"
)

// A member is a template taken apart for comparison, with its nodes under the
// names that they have in the rest of the family.
type member struct {
	*catalog.Release
	names    map[string]string // of the nodes that are renamed
	root     *yaml.Node        // a copy, with no aliases, that a merge may change
	topology string            // the key of root under which it is
	parts    []*part
	byID     map[partID]*part
}

// A partID names the same thing in every member.
type partID struct {
	section, name string
	// For a requirement, name is its node's.
	requirement, target string
	repeat              int
}

func (id partID) String() string {
	if id.section == requirementSection {
		return fmt.Sprintf("the requirement %s of %s", id.requirement, id.name)
	}
	word := strings.NewReplacer("_templates", "", "policies", "policy", "repositories", "repository", "_", " ").Replace(id.section)
	return strings.TrimSpace("the " + strings.TrimSuffix(word, "s") + " " + id.name)
}

// A part is a node, a requirement, an input, a type or the like.
type part struct {
	partID
	owner *member
	body  *yaml.Node // inside the owner's root
	slots []*slot
	// frame is all of the part that an input cannot vary: the scalars outside its slots, by path.
	frame map[string]string
}

// A slot is a place in a part where a value may differ between members.
type slot struct {
	path  []string // from the part's body
	def   *tosca.Property
	value *tosca.Expr
	yaml  *yaml.Node
}

func (s *slot) key() string { return strings.Join(s.path, "\x00") }

func (s *slot) isFunction() bool { return s != nil && s.value.Kind != tosca.Constant }

func (p *part) slot(key string) *slot {
	if i := slices.IndexFunc(p.slots, func(s *slot) bool { return s.key() == key }); i >= 0 {
		return p.slots[i]
	}
	return nil
}

func (m *member) hasNode(name string) bool {
	return m.byID[partID{section: nodeSection, name: name}] != nil
}

func (m *member) hasInput(name string) bool { return m.Template.Inputs.Has(name) }

func (m *member) name(node string) string {
	if renamed, ok := m.names[node]; ok {
		return renamed
	}
	return node
}

// align pairs the nodes that only t has with those of the same type that only model has.
func align(t, model *tosca.Template) map[string]string {
	names := map[string]string{}
	unmatched := slices.DeleteFunc(slices.Clone(model.Nodes.Values()), func(n *tosca.Node) bool { return t.Nodes.Has(n.Name) })
	for _, n := range t.Nodes.Values() {
		i := slices.IndexFunc(unmatched, func(other *tosca.Node) bool { return other.Type.ID == n.Type.ID })
		if i >= 0 && !model.Nodes.Has(n.Name) {
			names[n.Name] = unmatched[i].Name
			unmatched = slices.Delete(unmatched, i, i+1)
		}
	}
	return names
}

// takeApart reads a release, naming its nodes as model does.
func takeApart(r *catalog.Release, model *tosca.Template) (*member, error) {
	t := r.Template
	m := &member{Release: r, names: align(t, model), topology: t.Topology.Key.Value, byID: map[partID]*part{}}
	renamed := map[*yaml.Node]string{}
	for old, name := range m.names {
		renamed[t.Nodes.Get(old).Key] = name
	}
	for _, ref := range t.References {
		if name, ok := m.names[ref.Name]; ok && ref.To == tosca.ToNode {
			renamed[ref.YAML] = name
		}
	}
	var err error
	if m.root, err = splice.Copy(substituted(t.Root, renamed, map[*yaml.Node]*yaml.Node{})); err != nil {
		return nil, err
	}
	for section, entries := range splice.Entries(m.root) {
		if strings.HasSuffix(section, "_types") || section == "repositories" || section == "functions" {
			for name, body := range splice.Entries(entries) {
				m.add(partID{section: section, name: name}, body)
			}
		}
	}
	m.addTopology(splice.Get(m.root, m.topology))
	return m, nil
}

// substituted returns a tree in which some scalars have other text.
func substituted(n *yaml.Node, text map[*yaml.Node]string, done map[*yaml.Node]*yaml.Node) *yaml.Node {
	if len(text) == 0 || n == nil {
		return n
	}
	if known := done[n]; known != nil {
		return known
	}
	twin := *n
	done[n] = &twin
	if value, ok := text[n]; ok {
		twin.Value = value
	}
	twin.Alias, twin.Content = substituted(n.Alias, text, done), slices.Clone(n.Content)
	for i, child := range n.Content {
		twin.Content[i] = substituted(child, text, done)
	}
	return &twin
}

func (m *member) addTopology(topology *yaml.Node) {
	t := m.Template
	for _, n := range t.Nodes.Values() {
		body := splice.Get(topology, nodeSection, m.name(n.Name))
		m.add(partID{section: nodeSection, name: m.name(n.Name)}, body, nodeSlots(n, body)...)
		m.addRequirements(n, body)
	}
	for name, body := range named(splice.Get(topology, "relationship_templates")) {
		m.add(partID{section: "relationship_templates", name: name}, body, entitySlots(t.Relationships.Get(name), body)...)
	}
	for name, body := range named(splice.Get(topology, "groups")) {
		m.add(partID{section: "groups", name: name}, body, entitySlots(&t.Groups.Get(name).Entity, body)...)
	}
	for name, body := range named(splice.Get(topology, "policies")) {
		m.add(partID{section: "policies", name: name}, body, entitySlots(&t.Policies.Get(name).Entity, body)...)
	}
	for _, section := range []string{inputSection, outputSection, "workflows"} {
		for name, body := range named(splice.Get(topology, section)) {
			m.add(partID{section: section, name: name}, body)
		}
	}
	if body := splice.Get(topology, "substitution_mappings"); body != nil {
		m.add(partID{section: "substitution_mappings"}, body)
	}
}

func (m *member) addRequirements(n *tosca.Node, node *yaml.Node) {
	written := map[string][]*yaml.Node{}
	for name, body := range named(splice.Get(node, requirementSection)) {
		written[name] = append(written[name], body)
	}
	for _, r := range n.Requirements {
		if len(written[r.Name]) == 0 {
			continue
		}
		body := written[r.Name][0]
		written[r.Name] = written[r.Name][1:]
		id := partID{section: requirementSection, name: m.name(n.Name), requirement: r.Name}
		if r.Target != nil {
			id.target = m.name(r.Target.Name)
		}
		for m.byID[id] != nil {
			id.repeat++
		}
		slots := entitySlots(r.Relationship, body, "relationship")
		m.add(id, body, appendSlot(slots, body, countDef(), r.Count, "count")...)
	}
}

func (m *member) add(id partID, body *yaml.Node, slots ...*slot) {
	p := &part{partID: id, owner: m, body: body, slots: slots, frame: map[string]string{}}
	skip := []string{"description", "metadata", requirementSection}
	if id.section == inputSection {
		skip = append(skip, "default", "required", "constraints", "validation")
	} else if strings.HasSuffix(id.section, "_types") {
		skip = skip[:2]
	}
	for _, s := range slots {
		skip = append(skip, s.key())
	}
	if id.section == requirementSection {
		body = longForm(body)
	}
	flatten(p.frame, "", body, skip)
	if id.section == nodeSection { // "Compute" is "tosca.nodes.Compute"
		if t := m.Template.Lookup(tosca.NodeType, p.frame["\x00type"]); t != nil && t.BuiltIn() {
			p.frame["\x00type"] = t.ID
		}
	}
	m.parts, m.byID[id] = append(m.parts, p), p
}

// frameDifference names the first place outside the slots where two parts differ, or returns "".
func (p *part) frameDifference(twin *part) string {
	if maps.Equal(p.frame, twin.frame) {
		return ""
	}
	paths := slices.AppendSeq(slices.Collect(maps.Keys(p.frame)), maps.Keys(twin.frame))
	slices.Sort(paths)
	i := slices.IndexFunc(paths, func(path string) bool { return p.frame[path] != twin.frame[path] })
	if i < 0 || paths[i] == "" {
		return p.String()
	}
	return strings.ReplaceAll(paths[i][1:], "\x00", ".") + " of " + p.String()
}

// longForm returns a requirement that only names its target as a map.
func longForm(requirement *yaml.Node) *yaml.Node {
	if requirement.Kind == yaml.MappingNode {
		return requirement
	}
	target := *requirement
	return splice.Pair("node", &target)
}

// flatten lists the scalars below n by their paths, so that neither style, nor
// the order of keys, nor a map that has been emptied makes a difference.
func flatten(lines map[string]string, at string, n *yaml.Node, skip []string) {
	if slices.Contains(skip, strings.TrimPrefix(at, "\x00")) {
		return
	}
	for key, value := range splice.Entries(n) {
		flatten(lines, at+"\x00"+key, value, skip)
	}
	for i, item := range splice.Items(n) {
		flatten(lines, fmt.Sprint(at, "\x00", i), item, skip)
	}
	if !splice.IsNull(n) && n.Kind == yaml.ScalarNode {
		lines[at] = n.Value
	}
}

// named yields the entries of a map, or of a list of maps with one key each.
func named(n *yaml.Node) func(yield func(string, *yaml.Node) bool) {
	return func(yield func(string, *yaml.Node) bool) {
		for _, holder := range append([]*yaml.Node{n}, splice.Items(n)...) {
			for name, body := range splice.Entries(holder) {
				if !yield(name, body) {
					return
				}
			}
		}
	}
}
