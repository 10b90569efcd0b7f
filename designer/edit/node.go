package edit

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"

	"libretto/internal/splice"
	"libretto/internal/tosca"
)

func (e *editor) addNode() error {
	typ, err := e.nodeType()
	if err != nil {
		return err
	}
	name, err := e.newNodeName(e.op.Name, typ)
	if err != nil {
		return err
	}
	path := e.nodePath(name)
	body := splice.Pair("type", splice.Text(e.op.Type))
	directives, err := e.directives()
	if err != nil {
		return err
	}
	put(body, "directives", directives)
	properties, err := e.optionalValue(path.To("properties"))
	if err != nil {
		return err
	}
	put(body, "properties", properties)
	if e.op.Host != "" {
		host, err := e.node(e.op.Host)
		if err != nil {
			return err
		}
		def, err := hostingRequirement(newNode(name, typ), host)
		if err != nil {
			return err
		}
		put(body, "requirements", splice.List(splice.Pair(def.Name, splice.Text(host.Name))))
		e.linked(name, host)
	}
	e.set(path, body)
	e.setPosition(name, e.op.At)
	e.out.Created = []string{name}
	e.say("Add %s", name)
	return nil
}

// nodeType looks up the operation's type, and imports it first if need be.
func (e *editor) nodeType() (*tosca.Type, error) {
	if e.op.Type == "" {
		return nil, Refuse(Invalid, "Say which type the node is to have.")
	}
	typ := e.t.Lookup(tosca.NodeType, e.op.Type)
	if typ == nil && e.op.Import != "" {
		e.writeImport(e.op.Import, "")
		t, err := e.checkAsEntry(e.doc.Bytes())
		if err != nil {
			return nil, err
		}
		typ = t.Lookup(tosca.NodeType, e.op.Type)
	}
	if typ == nil {
		return nil, Refuse(Invalid, "The template knows no node type %q. Import the file or profile that defines it.", e.op.Type)
	}
	return typ, nil
}

// checkAsEntry checks a text as if it stood in place of the entry template.
func (e *editor) checkAsEntry(text []byte) (*tosca.Template, error) {
	bundle := e.Bundle
	bundle.Files = maps.Clone(bundle.Files)
	bundle.Files[bundle.Entry] = text
	return e.check(bundle)
}

func (e *editor) newNodeName(wanted string, typ *tosca.Type) (string, error) {
	if wanted == "" {
		return freeNodeName(e.t, typ), nil
	}
	return wanted, e.availableName(KindNode, wanted)
}

func freeNodeName(t *tosca.Template, typ *tosca.Type) string {
	return freeName(snakeCase(typ.ShortName()), func(name string) bool { return nodeNameTaken(t, name) })
}

// nodeNameTaken counts the names of types too, as a requirement may name either.
func nodeNameTaken(t *tosca.Template, name string) bool {
	return t.Nodes.Has(name) || t.Groups.Has(name) || t.Lookup(tosca.NodeType, name) != nil
}

func snakeCase(name string) string {
	var b strings.Builder
	previous := '_'
	for _, r := range name {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			r = '_'
		}
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			b.WriteByte('_')
		}
		b.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return b.String()
}

func (e *editor) renameNode() error {
	e.op.Kind, e.op.Name = KindNode, e.op.Node
	return e.rename()
}

func (e *editor) deleteNodes() error {
	names, err := e.chosen()
	if err != nil {
		return err
	}
	var paths []splice.Path
	doomed := map[string]bool{}
	for _, name := range names {
		paths = append(paths, e.nodePath(name))
		doomed[name] = true
		e.setPosition(name, nil)
	}
	var orphans []*tosca.Node
	for name, n := range e.t.Nodes.All() {
		if host := n.Host(); host != nil && doomed[host.Target.Name] {
			e.setPosition(name, nil) // it counts from the host's
			if e.followsHost(n) {
				orphans = append(orphans, n)
			}
		}
	}
	e.uncount(orphans, doomed)
	e.deleteWithReferences(tosca.ToNode, doomed, paths)
	e.say("Delete %s", countOf(names))
	return nil
}

// changeType keeps all that the node assigns: what the new type lacks shows as a problem with a fix.
func (e *editor) changeType() error {
	n, err := e.node(e.op.Node)
	if err != nil {
		return err
	}
	if _, err := e.nodeType(); err != nil {
		return err
	}
	e.set(e.nodePath(n.Name).To("type"), splice.Text(e.op.Type))
	e.say("Change the type of %s to %s", n.Name, e.op.Type)
	return nil
}

func (e *editor) directives() (*yaml.Node, error) {
	if len(e.op.Directives) == 0 {
		return nil, nil
	}
	older := map[string]string{tosca.Select: "selectable", tosca.Substitute: "substitutable"}
	list := slices.Clone(e.op.Directives)
	for i, directive := range list {
		if err := validName(directive); err != nil {
			return nil, err
		}
		if e.t.Dialect < tosca.V13 && older[directive] != "" {
			list[i] = older[directive]
		}
	}
	return words(list...), nil
}

func (e *editor) setDirectives() error {
	n, err := e.node(e.op.Node)
	if err != nil {
		return err
	}
	directives, err := e.directives()
	if err != nil {
		return err
	}
	e.setOrRemove(e.nodePath(n.Name).To("directives"), directives)
	if !slices.Contains(e.op.Directives, tosca.Select) {
		e.remove(e.nodePath(n.Name).To("node_filter"))
	}
	e.say("Change how %s is provided", n.Name)
	return nil
}

func (e *editor) setArtifact() error {
	n, err := e.node(e.op.Node)
	if err != nil {
		return err
	}
	return e.setNamedPart(e.nodePath(n.Name).To("artifacts"), "artifact")
}

func (e *editor) setOperation() error {
	n, err := e.node(e.op.Node)
	if err != nil {
		return err
	}
	if err := validName(e.op.Interface); err != nil {
		return Refuse(Invalid, "Say which interface the operation belongs to.")
	}
	path := e.nodePath(n.Name).To("interfaces", e.op.Interface)
	if e.usesOperationsKey(e.get(path)) {
		path = path.To("operations")
	}
	return e.setNamedPart(path, "operation")
}

// usesOperationsKey follows the way in which an interface is written already, else the file's version.
func (e *editor) usesOperationsKey(assigned *yaml.Node) bool {
	if splice.Get(assigned, "operations") != nil {
		return true
	}
	for key := range splice.Entries(assigned) {
		if !slices.Contains([]string{"type", "description", "inputs", "notifications"}, key) {
			return false
		}
	}
	return e.t.Dialect >= tosca.V13
}

func (e *editor) setNamedPart(section splice.Path, what string) error {
	if err := validName(e.op.Name); err != nil {
		return err
	}
	path := section.To(e.op.Name)
	value, err := e.optionalValue(path)
	if err != nil {
		return err
	}
	if err := e.decideScope(path); err != nil {
		return err
	}
	e.setOrRemove(path, value)
	e.say("Set the %s %s of %s", what, e.op.Name, e.op.Node)
	if value == nil {
		e.say("Remove the %s %s of %s", what, e.op.Name, e.op.Node)
	}
	return nil
}
