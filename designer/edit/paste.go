package edit

import (
	"math"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"libretto/internal/splice"
	"libretto/internal/tosca"
)

func (e *editor) duplicate() error {
	names, err := e.chosen()
	if err != nil {
		return err
	}
	renamed := e.insertNodes(e.t, names)
	e.placeCopies(e.t, renamed, e.Positions)
	for name, p := range e.op.Positions {
		if renamed[name] != "" {
			e.setPosition(renamed[name], &p)
		}
	}
	e.say("Duplicate %s", countOf(names))
	return nil
}

func (e *editor) paste() error {
	source, err := e.checkAsEntry([]byte(e.op.Text))
	if err != nil {
		return err
	}
	if Unreadable(source) || source.Nodes.Len() == 0 {
		return Refuse(Invalid, "The pasted text is not a TOSCA template with nodes in it.")
	}
	if e.op.Host != "" {
		if _, err := e.node(e.op.Host); err != nil {
			return err
		}
	}
	if err := e.bringDefinitions(source); err != nil {
		return err
	}
	renamed := e.insertNodes(source, source.Nodes.Names())
	positions := map[string]Point{}
	for name, pair := range splice.Entries(splice.Get(source.Root, "metadata", positionsKey)) {
		var xy [2]float64
		if pair.Decode(&xy) == nil && !math.IsNaN(xy[0]+xy[1]) {
			positions[name] = Point{X: xy[0], Y: xy[1]}
		}
	}
	e.placeCopies(source, renamed, positions)
	e.say("Paste %s", countOf(e.out.Created))
	return nil
}

// sameGrammar reports whether text of source means the same in the draft.
func (e *editor) sameGrammar(source *tosca.Template) bool {
	return (source.Dialect == tosca.V20) == (e.t.Dialect == tosca.V20)
}

// bringDefinitions adds what pasted nodes need and the draft lacks: imports, types and inputs.
func (e *editor) bringDefinitions(source *tosca.Template) error {
	nodes := splice.Get(source.Root, sectionOf(source, KindNode)...)
	needsImports := false
	known := map[string]bool{}
	for _, named := range e.t.Types(tosca.NodeType) {
		known[named.Type.ID] = true
	}
	for _, n := range source.Nodes.Values() {
		if n.Type != nil && known[n.Type.ID] {
			continue
		}
		if !e.sameGrammar(source) {
			return Refuse(Invalid, "%s comes from a %s file, and has a type that this %s draft does not know.", n.Name, source.Dialect, e.t.Dialect)
		}
		needsImports = true
	}
	if needsImports {
		e.addMissing(splice.Path{"repositories"}, splice.Get(source.Root, "repositories"))
		for _, item := range splice.Items(splice.Get(source.Root, "imports")) {
			e.appendImport(item)
		}
	}
	if e.sameGrammar(source) {
		for section, types := range splice.Entries(ownTypes(source, splice.Get(source.Root, topologyOf(source)...))) {
			e.addMissing(splice.Path{section}, types)
		}
	}
	inputs := splice.Map()
	for name, body := range splice.Entries(usedBy(source, nodes, KindInput)) {
		if input := source.Inputs.Get(name); input != nil && !e.sameGrammar(source) {
			body = e.parameter(input, nil)
		}
		put(inputs, name, body)
	}
	e.addMissing(sectionOf(e.t, KindInput), inputs)
	e.addMissing(sectionOf(e.t, KindRelationship), usedBy(source, nodes, KindRelationship))
	return nil
}

func (e *editor) addMissing(section splice.Path, entries *yaml.Node) {
	missing := splice.Map()
	for name, body := range splice.Entries(entries) {
		if e.get(section.To(name)) == nil {
			put(missing, name, body)
		}
	}
	e.try(e.doc.Append(section, missing))
}

// insertNodes adds copies of nodes of source, which refer to each other as the originals do.
// It returns their names by those of the originals.
func (e *editor) insertNodes(source *tosca.Template, names []string) map[string]string {
	renamed, taken, numbers := map[string]string{}, map[string]bool{}, numbering{}
	for _, name := range names {
		renamed[name] = numbers.free(name, func(other string) bool {
			return taken[other] || e.t.Nodes.Has(other) || e.t.Groups.Has(other) || other != name && source.Nodes.Has(other)
		})
		taken[renamed[name]] = true
		e.out.Created = append(e.out.Created, renamed[name])
	}
	exchange := map[*yaml.Node]*yaml.Node{}
	for _, r := range source.References {
		if r.To == tosca.ToNode && renamed[r.Name] != "" {
			exchange[r.YAML] = splice.Text(renamed[r.Name])
		}
	}
	copies := splice.Map()
	for _, name := range names {
		original := source.Nodes.Get(name)
		if source != e.t {
			e.translate(source, original, exchange, renamed)
		}
		body, err := splice.CopyWith(original.YAML, exchange)
		if err != nil {
			e.try(err)
			break
		}
		if source != e.t {
			e.reattach(original, body, taken)
		}
		put(copies, renamed[name], body)
	}
	e.try(e.doc.Append(sectionOf(e.t, KindNode), copies))
	return renamed
}

// translate notes how the type and the values of a pasted node are spelt in the draft.
func (e *editor) translate(source *tosca.Template, n *tosca.Node, exchange map[*yaml.Node]*yaml.Node, renamed map[string]string) {
	if written := splice.Get(n.YAML, "type"); written != nil && n.Type != nil && e.t.Lookup(tosca.NodeType, written.Value) == nil {
		exchange[written] = textOrNil(e.typeName(n.Type))
	}
	if e.sameGrammar(source) {
		return
	}
	values := []*tosca.Expr{n.Count}
	tables := []*tosca.Table[*tosca.Assignment]{&n.Properties, &n.Attributes}
	for _, c := range n.Capabilities.Values() {
		tables = append(tables, &c.Properties)
	}
	for _, r := range n.Requirements {
		tables = append(tables, &r.Relationship.Properties)
	}
	for _, table := range tables {
		for _, a := range table.Values() {
			values = append(values, a.Value)
		}
	}
	for _, iface := range n.Interfaces.Values() {
		inputs := slices.Clone(iface.Inputs.Values())
		for _, operation := range iface.Operations.Values() {
			inputs = append(inputs, operation.Inputs.Values()...)
		}
		for _, input := range inputs {
			values = append(values, input.Value)
		}
	}
	for _, value := range values {
		if value == nil || value.YAML == nil || value.Kind == tosca.Constant && !strings.Contains(value.String(), "$") {
			continue
		}
		written := e.expression(value)
		splice.Search(written, func(_ splice.Path, part *yaml.Node) bool {
			if isCall(part, e.t.Dialect) && strings.Contains(part.Content[0].Value, "get_") && !strings.HasSuffix(part.Content[0].Value, "get_input") {
				if args := splice.Items(part.Content[1]); len(args) > 0 && renamed[args[0].Value] != "" {
					*args[0] = *splice.Text(renamed[args[0].Value])
				}
			}
			return false
		})
		exchange[value.YAML] = written
	}
}

// reattach drops the requirements of a pasted body on nodes that are not here, and puts it on the
// operation's host if it can run there.
func (e *editor) reattach(original *tosca.Node, body *yaml.Node, pasted map[string]bool) {
	var host *tosca.RequirementDef
	if n := e.t.Nodes.Get(e.op.Host); n != nil && original.Host() == nil && original.Type != nil {
		if typ := e.t.Lookup(tosca.NodeType, e.typeName(original.Type)); typ != nil {
			host, _ = hostingRequirement(newNode(original.Name, typ), n)
		}
	}
	kept := splice.List()
	for _, item := range splice.Items(splice.Get(body, "requirements")) {
		for name, value := range splice.Entries(item) {
			target := value
			if value.Kind == yaml.MappingNode {
				target = splice.Get(value, "node")
			}
			isHere := target == nil || target.Kind != yaml.ScalarNode || pasted[target.Value] || nodeNameTaken(e.t, target.Value) ||
				original.File.Lookup(tosca.NodeType, target.Value) != nil
			if isHere && (host == nil || host.Name != name) {
				kept.Content = append(kept.Content, splice.Pair(name, value))
			}
		}
	}
	if host != nil {
		kept.Content = append(kept.Content, splice.Pair(host.Name, splice.Text(e.op.Host)))
	}
	i := slices.IndexFunc(body.Content, func(n *yaml.Node) bool { return n == splice.Get(body, "requirements") })
	switch {
	case body.Kind != yaml.MappingNode || i >= 0 && body.Content[i].Kind != yaml.SequenceNode:
	case i < 0 && len(kept.Content) > 0:
		put(body, "requirements", kept)
	case i >= 0 && len(kept.Content) == 0:
		body.Content = slices.Delete(body.Content, i-1, i+1)
	case i >= 0:
		body.Content[i] = kept
	}
}

// placeCopies puts the copies beside their originals or, as a group, with their top left at the
// operation's point. Those inside a copied host keep their place in it.
func (e *editor) placeCopies(source *tosca.Template, renamed map[string]string, positions map[string]Point) {
	isInner := func(name string) bool {
		host := source.Nodes.Get(name).Host()
		return host != nil && renamed[host.Target.Name] != ""
	}
	corner := Point{X: math.Inf(1), Y: math.Inf(1)}
	for name := range renamed {
		if p, ok := positions[name]; ok && !isInner(name) {
			corner = Point{X: min(corner.X, p.X), Y: min(corner.Y, p.Y)}
		}
	}
	for name, copyName := range renamed {
		p, placed := positions[name]
		switch {
		case !placed && len(renamed) == 1:
			e.setPosition(copyName, e.op.At)
		case !placed:
			e.setPosition(copyName, nil)
		case isInner(name):
			e.setPosition(copyName, &p)
		case e.op.At != nil:
			e.setPosition(copyName, &Point{X: e.op.At.X + p.X - corner.X, Y: e.op.At.Y + p.Y - corner.Y})
		default:
			e.setPosition(copyName, &Point{X: p.X + pasteOffset, Y: p.Y + pasteOffset})
		}
	}
}
