package edit

import (
	"gopkg.in/yaml.v3"

	"libretto/internal/splice"
	"libretto/internal/tosca"
)

func (e *editor) setDangling() error {
	n, err := e.node(e.op.Node)
	if err != nil {
		return err
	}
	def, err := requirementDef(n, e.op.Requirement)
	if err != nil {
		return err
	}
	if e.op.Type != "" {
		if _, err := e.nodeType(); err != nil {
			return err
		}
	}
	filter, err := e.nodeFilter("TARGET")
	if err != nil {
		return err
	}
	wanted := map[string]*yaml.Node{"node": textOrNil(e.op.Type), "capability": textOrNil(e.op.Capability), "node_filter": filter}
	if e.op.Type == "" && e.op.Capability == "" {
		key, typ := "node", def.Node
		if typ == nil {
			key, typ = "capability", def.Capability
		}
		if typ != nil {
			wanted[key] = textOrNil(e.t.NameOf(typ))
		}
	}

	all := e.named(n, def.Name)
	isNew := e.op.Index < 0 || e.op.Index >= len(all)
	switch host := n.Host(); {
	case isNew && def.IsHosting() && host != nil:
		return Refuse(Invalid, "%s is already hosted on %s, and a node has one host.", n.Name, host.Target.Name)
	case isNew && int64(len(all)) >= def.Count.Max:
		return Refuse(Invalid, "The requirement %s of %s takes at most %d.", def.Name, n.Name, def.Count.Max)
	}
	body := splice.Map()
	for _, key := range []string{"node", "capability", "node_filter"} {
		put(body, key, wanted[key])
	}
	if isNew {
		e.addNamed(e.nodePath(n.Name).To("requirements"), def.Name, body)
	} else {
		e.changeHost(n, all[e.op.Index].Requirement, nil)
		path := all[e.op.Index].path
		for key, value := range splice.Entries(e.get(path)) {
			if _, replaced := wanted[key]; !replaced {
				put(body, key, value)
			}
		}
		e.set(path, body)
	}
	e.say("Take the %s of %s from the inventory", def.Name, n.Name)
	return nil
}

func (e *editor) setFilter() error {
	filter, err := e.nodeFilter()
	if err != nil {
		return err
	}
	if e.op.Kind == KindSubstitution {
		if e.t.Dialect < tosca.V13 {
			return Refuse(Invalid, "A substitution filter needs TOSCA 1.3 or 2.0, and this file is %s.", e.t.Dialect)
		}
		e.setOrRemove(sectionOf(e.t, KindSubstitution).To("substitution_filter"), filter)
		e.say("Change the substitution filter")
		return nil
	}
	n, err := e.node(e.op.Node)
	if err != nil {
		return err
	}
	e.setOrRemove(e.nodePath(n.Name).To("node_filter"), filter)
	e.say("Change the filter of %s", n.Name)
	return nil
}
