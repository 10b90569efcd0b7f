package edit

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"libretto/internal/splice"
	"libretto/internal/tosca"
	"libretto/internal/tosca/csar"
)

// availableName refuses a name that a new or renamed definition cannot have.
func (e *editor) availableName(kind Kind, name string) error {
	if err := validName(name); err != nil {
		return err
	}
	typeKind, isType := kind.typeKind()
	switch {
	case e.exists(kind, name):
		return Refuse(Invalid, "The name %q is taken by another %s.", name, kind.words())
	case isType && e.t.Lookup(typeKind, name) != nil:
		return Refuse(Invalid, "The name %q is taken by an imported or built-in type.", name)
	case kind == KindNode && e.t.Groups.Has(name), kind == KindGroup && e.t.Nodes.Has(name):
		return Refuse(Invalid, "A node and a group cannot both be called %q.", name)
	case kind == KindNode && slices.Contains([]string{tosca.Self, "SOURCE", "TARGET", "HOST"}, name):
		return Refuse(Invalid, "%q has a meaning of its own in functions, so it cannot name a node.", name)
	}
	return nil
}

func (k Kind) typeKind() (tosca.Kind, bool) {
	if k == KindNodeType {
		return tosca.NodeType, true
	}
	return tosca.DataType, k == KindDataType
}

func (e *editor) add() error {
	kind, name := e.op.Kind, e.op.Name
	section := sectionOf(e.t, kind)
	if kind == KindSubstitution && e.get(section) == nil {
		return e.setPart()
	}
	if section == nil || !kind.named() {
		return Refuse(Invalid, "A definition of the kind %q cannot be added here.", kind)
	}
	if err := e.availableName(kind, name); err != nil {
		return err
	}
	value, err := e.value(section.To(name))
	if err != nil {
		return err
	}
	if kind == KindPolicy {
		e.addNamed(section, name, value)
	} else {
		e.set(section.To(name), value)
	}
	e.out.Created = []string{name}
	e.say("Add the %s %s", kind.words(), name)
	return nil
}

// part returns where the operation's kind, name and path lead.
func (e *editor) part() (splice.Path, error) {
	path, err := e.definition(e.op.Kind, e.op.Name)
	if err != nil {
		return nil, err
	}
	if path, err = e.below(path); err == nil && len(path) == 0 {
		return nil, Refuse(Invalid, "Say which part of the template is meant.")
	}
	return path, err
}

func (e *editor) sayChanged() {
	e.say("Change the %s", strings.TrimSpace(e.op.Kind.words()+" "+e.op.Name))
}

func (e *editor) setPart() error {
	path, err := e.part()
	if err != nil {
		return err
	}
	value, err := e.value(path)
	if err != nil {
		return err
	}
	e.sayChanged()
	if splice.Equal(e.get(path), value) {
		return nil
	}
	if err := e.decideScope(path); err != nil {
		return err
	}
	e.set(path, value)
	return nil
}

func (e *editor) unsetPart() error {
	if len(e.op.Path) == 0 {
		return e.delete()
	}
	path, err := e.part()
	if err != nil || e.get(path) == nil {
		return err
	}
	if err := e.decideScope(path); err != nil {
		return err
	}
	e.remove(path)
	e.sayChanged()
	return nil
}

func (e *editor) renameKey() error {
	path, err := e.part()
	if err != nil {
		return err
	}
	if e.get(path) == nil {
		return Refuse(Gone, "There is no %s. It may have been renamed or deleted.", path)
	}
	if err := e.decideScope(path.Parent()); err != nil {
		return err
	}
	e.try(e.doc.Rename(path, e.op.To))
	e.say("Change %v to %s", path[len(path)-1], e.op.To)
	return nil
}

func (e *editor) namedDefinition() (splice.Path, error) {
	if !e.op.Kind.named() {
		return nil, Refuse(Invalid, "The %s has no name.", e.op.Kind.words())
	}
	return e.definition(e.op.Kind, e.op.Name)
}

func (e *editor) rename() error {
	kind, name, to := e.op.Kind, e.op.Name, e.op.To
	path, err := e.namedDefinition()
	if err != nil || name == to {
		return err
	}
	if err := e.availableName(kind, to); err != nil {
		return err
	}
	uses := e.uses(kind, name)
	e.followRename(uses, to)
	e.doc.Everywhere = true
	e.try(e.doc.Rename(path, to))
	switch kind {
	case KindNode:
		e.setPosition(to, e.Position(name))
		e.setPosition(name, nil)
	case KindInput:
		e.renameInHints(name, to)
	}
	e.say("Rename %s to %s", name, to)
	return nil
}

func (e *editor) delete() error {
	kind, name := e.op.Kind, e.op.Name
	switch kind {
	case KindNode:
		e.op.Node = name
		return e.deleteNodes()
	case KindSubstitution:
		e.remove(sectionOf(e.t, kind))
		e.say("Delete the substitution mappings")
		return nil
	}
	path, err := e.namedDefinition()
	if err != nil {
		return err
	}
	if _, isType := kind.typeKind(); isType {
		for _, use := range e.uses(kind, name) {
			if !use.path.HasPrefix(path) {
				return Refuse(Invalid, "The %s %s is still used, on line %d.", kind.words(), name, e.get(use.path).Line)
			}
		}
	}
	if referent, ok := referents()[kind]; ok {
		e.deleteWithReferences(referent, map[string]bool{name: true}, []splice.Path{path})
	} else {
		e.remove(path)
	}
	if kind == KindInput {
		e.renameInHints(name, "")
	}
	e.say("Delete the %s %s", kind.words(), name)
	return nil
}

func (e *editor) reorder() error {
	path, err := e.namedDefinition()
	if err != nil {
		return err
	}
	depth := len(sectionOf(e.t, e.op.Kind))
	var before any
	if e.op.Before != "" {
		sibling, err := e.definition(e.op.Kind, e.op.Before)
		if err != nil {
			return err
		}
		before = sibling[depth]
	}
	e.try(e.doc.Move(path[:depth+1], before))
	e.say("Move the %s %s", e.op.Kind.words(), e.op.Name)
	return nil
}

func (e *editor) addImport() error {
	if strings.TrimSpace(e.op.Import) == "" {
		return Refuse(Invalid, "Say which profile, file or URL to import.")
	}
	e.writeImport(e.op.Import, e.op.Name)
	e.say("Import %s", e.op.Import)
	return nil
}

func (e *editor) writeImport(name, namespace string) {
	locationKey, namespaceKey := "file", "namespace_prefix"
	if e.t.Dialect == tosca.V20 {
		locationKey, namespaceKey = "profile", "namespace"
		if strings.Contains(name, "://") || csar.IsYAML(name) {
			locationKey = "url"
		}
	}
	item := splice.Pair(locationKey, splice.Text(name))
	put(item, namespaceKey, textOrNil(namespace))
	if e.t.Dialect != tosca.V20 && namespace == "" {
		item = splice.Text(name)
	}
	e.appendImport(item)
}

func (e *editor) appendImport(item *yaml.Node) {
	imports := splice.Path{"imports"}
	if !slices.ContainsFunc(splice.Items(e.doc.Find(imports)), func(n *yaml.Node) bool { return splice.Equal(item, n) }) {
		e.try(e.doc.Append(imports, splice.List(item)))
	}
}
