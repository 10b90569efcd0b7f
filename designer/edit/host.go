package edit

import (
	"slices"

	"libretto/internal/splice"
	"libretto/internal/tosca"
)

func (e *editor) nest() error {
	n, err := e.node(e.op.Node)
	if err != nil {
		return err
	}
	e.setPosition(n.Name, e.op.At)
	if e.op.Host == "" {
		e.changeHost(n, n.Host(), nil)
		e.removeAssignments(e.assignments(n, func(r *tosca.Requirement) bool { return r.IsHosting() && r.Target != nil }))
		e.say("Take %s off its host", n.Name)
		return nil
	}
	host, err := e.node(e.op.Host)
	if err != nil {
		return err
	}
	if now := n.Host(); now != nil && now.Target == host {
		e.say("Move %s", n.Name)
		return nil
	}
	def, err := hostingRequirement(n, host)
	if err != nil {
		return err
	}
	e.changeHost(n, n.Host(), host)
	e.hostOn(n, def, host.Name)
	e.linked(n.Name, host)
	e.say("Host %s on %s", n.Name, host.Name)
	return nil
}

// hostOn makes host the only host of n.
func (e *editor) hostOn(n *tosca.Node, def *tosca.RequirementDef, host string) {
	present := e.assignments(n, (*tosca.Requirement).IsHosting)
	if i := slices.IndexFunc(present, func(a assignment) bool { return a.Name == def.Name }); i >= 0 {
		e.retarget(present[i], host)
		present = slices.Delete(present, i, i+1)
	} else {
		e.addNamed(e.nodePath(n.Name).To("requirements"), def.Name, splice.Text(host))
	}
	e.removeAssignments(present)
}

func (e *editor) addHost() error {
	n, err := e.node(e.op.Node)
	if err != nil {
		return err
	}
	if host := n.Host(); host != nil {
		return Refuse(Invalid, "%s is already hosted on %s.", n.Name, host.Target.Name)
	}
	if err := typesKnown(n); err != nil {
		return err
	}
	for _, def := range n.Type.Requirements.Values() {
		if e.op.Type == "" && def.IsHosting() {
			if typ := typeToFulfil(e.t, n.Type, def); typ != nil {
				e.op.Type = e.t.NameOf(typ)
			}
		}
	}
	if e.op.Type == "" {
		return Refuse(Invalid, "The template knows no type of node that can host %s.", n.Name)
	}
	typ, err := e.nodeType()
	if err != nil {
		return err
	}
	name, err := e.newNodeName(e.op.Name, typ)
	if err != nil {
		return err
	}
	def, err := hostingRequirement(n, newNode(name, typ))
	if err != nil {
		return err
	}
	e.hostOn(n, def, name)
	e.set(e.nodePath(name), splice.Pair("type", splice.Text(e.op.Type)))
	e.setPosition(name, e.Position(n.Name))
	e.setPosition(n.Name, nil)
	e.out.Created = []string{name}
	e.say("Add %s to host %s", name, n.Name)
	return nil
}
