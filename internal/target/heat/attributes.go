package heat

import (
	"fmt"
	"slices"
	"strings"

	"libretto/internal/plan"
	"libretto/internal/prose"
	"libretto/internal/tosca"
)

// attributesOutput is the stack's output that has the attributes of the nodes, by id.
const attributesOutput = "libretto.attributes"

// reported names the attributes that a stack has for a node, apart from its scripts' results.
func (n *node) reported() []string {
	switch {
	case !n.created():
	case n.role == server && n.machine.public:
		return []string{"tosca_id", "private_address", "public_address"}
	case n.role == server:
		return []string{"tosca_id", "private_address"}
	case n.role == volume && n.isNewVolume():
		return []string{"tosca_id", "volume_id"}
	case n.role == network && n.isNewNetwork():
		return []string{"tosca_id", "network_id"}
	case n.role == port, n.role == balancer:
		return []string{"tosca_id", "ip_address"}
	case n.role == container:
		return []string{"tosca_id", "url"}
	}
	return nil
}

func (t *translator) attribute(a plan.Attribute) (any, error) {
	n := t.byID[a.Node]
	var v any
	if n != nil && n.created() {
		v = t.ownAttribute(n, a)
	}
	if v == nil {
		return nil, fmt.Errorf("OpenStack does not report the %q of %s", a.Name, prose.Name(a.Node))
	}
	switch servers := t.serversOf(n); {
	case !a.List || n.resultFor(a.Name) != nil:
		return v, nil
	case len(servers) > 0 && servers[0].group != nil:
		return everyMember{v}, nil
	}
	return []any{v}, nil
}

func (t *translator) ownAttribute(n *node, a plan.Attribute) any {
	if read := n.resultFor(a.Name); read != nil && a.Capability == "" {
		return read()
	}
	isAddress := slices.Contains([]string{"ip_address", "address", "private_address", "public_address"}, a.Name)
	public := a.Name == "public_address" || a.Name != "private_address" && isPublic(n.Capabilities[a.Capability])
	host := first(t.serversOf(n))
	switch {
	case isAddress && n.role == balancer:
		if n.isPublicBalancer() && a.Name != "private_address" {
			return t.publicAddress(n)
		}
		return t.main(n).attribute("vip_address")
	case isAddress && n.role == port:
		return addressOf(t.main(n))
	case isAddress && host != nil:
		if public && host.machine.public {
			return t.publicAddress(host)
		}
		if public {
			t.note(host, "Nothing on it is public, so its private address stands in for a public one.")
		}
		return t.privateAddress(host)
	case a.Name == "state":
		return "started"
	case a.Name == "url" && n.role == container:
		return t.main(n).attribute("WebsiteURL")
	case a.Name == "networks" && n.role == server:
		return t.main(n).attribute("networks")
	case slices.Contains(n.reported(), a.Name):
		return t.main(n)
	case a.Name == "tosca_id":
		return n.ID
	}
	return nil
}

// mappedResults calls found for each output of a node's scripts that goes into one of its attributes.
func (n *node) mappedResults(found func(attribute string, k *task, output string)) {
	for _, k := range n.tasks {
		if k.op == nil || k.teardown || k.op.Target != "" {
			continue
		}
		for _, def := range k.op.Definition.Outputs.Values() {
			if m := def.Mapping; m != nil && len(m.Steps) == 0 && (m.Start == tosca.Self || m.Start == n.Name) {
				found(m.Name, k, def.Name)
			}
		}
	}
}

// resultFor returns a function that reads the last result to go into an attribute, or nil.
func (n *node) resultFor(name string) (read func() attribute) {
	n.mappedResults(func(into string, k *task, output string) {
		if into == name {
			read = func() attribute { return k.read(output) }
		}
	})
	return read
}

func (t *translator) result(r plan.Result) (any, error) {
	if n := t.byID[r.Node]; n != nil {
		for _, k := range n.tasks {
			if k.op != nil && k.op.Target == r.Target && strings.EqualFold(k.op.Name, r.Operation) {
				return k.read(r.Name), nil
			}
		}
	}
	return nil, fmt.Errorf("it comes from the step %q of %s, which has no script", r.Operation, prose.Name(r.Node))
}

func (t *translator) outputs() []output {
	var outputs []output
	for name, def := range t.plan.Template.Outputs.All() {
		o := output{name: name, description: strings.TrimSpace(def.Description)}
		v, err := t.convert(t.plan.Outputs[name], "output_"+name)
		_, pending := tosca.FirstPending(t.plan.Outputs[name])
		switch {
		case err != nil:
			t.note(nil, "The result %q stays empty: %v.", name, err)
		case holdsSecret(v):
			// Anyone in the cloud's project can read a stack's outputs.
			o.value = plan.Mask
		case pending:
			o.value, t.computed = v, append(t.computed, name)
		default:
			o.value = v
		}
		outputs = append(outputs, o)
	}
	if nodes := t.nodeAttributes(); len(nodes) > 0 {
		outputs = append(outputs, output{attributesOutput, "What each part has become.", data(nodes)})
	}
	return outputs
}

func holdsSecret(v any) (secret bool) {
	walk(v, func(reference any) {
		p, ok := reference.(*parameter)
		secret = secret || ok && p.hidden
	})
	return secret
}

func (t *translator) nodeAttributes() object {
	var nodes object
	for _, n := range t.nodes {
		names := n.reported()
		n.mappedResults(func(name string, _ *task, _ string) {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		})
		var values object
		for _, name := range names {
			def := n.Template.Type.Attributes.Get(name)
			v, _ := t.attribute(plan.Attribute{Node: n.ID, Name: name, List: def != nil && def.Base() == tosca.ListBase})
			values = values.with(name, v)
		}
		if len(values) > 0 {
			nodes = nodes.with(n.ID, data(values))
		}
	}
	return nodes
}
