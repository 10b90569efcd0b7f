package edit

import (
	"cmp"
	"slices"
	"strings"

	"libretto/internal/tosca"
)

// Targets says for each node of a template why it cannot fulfil a requirement of the given node,
// or "" if it can. Without a requirement, any will do. The reasons are those of Connect.
func Targets(t *tosca.Template, node, requirement string) map[string]string {
	source := t.Nodes.Get(node)
	return verdicts(t, func(target *tosca.Node) error {
		if source == nil {
			return gone(KindNode, node)
		}
		_, err := requirementFor(source, requirement, target)
		return err
	})
}

// Hosts says for each node of a template why it cannot host the given node, or "" if it can.
// The reasons are those of Nest.
func Hosts(t *tosca.Template, node string) map[string]string {
	if n := t.Nodes.Get(node); n != nil {
		return hostsOf(t, n)
	}
	return verdicts(t, func(*tosca.Node) error { return gone(KindNode, node) })
}

// HostsForNew is Hosts for a new node of a type that t need not have imported yet. The name words the reasons.
func HostsForNew(t *tosca.Template, name string, typ *tosca.Type) map[string]string {
	return hostsOf(t, newNode(name, typ))
}

// newNode stands for a node that is yet to be written.
func newNode(name string, typ *tosca.Type) *tosca.Node {
	return &tosca.Node{Entity: tosca.Entity{Name: name, Type: typ}}
}

func hostsOf(t *tosca.Template, source *tosca.Node) map[string]string {
	return verdicts(t, func(host *tosca.Node) error {
		_, err := hostingRequirement(source, host)
		return err
	})
}

func verdicts(t *tosca.Template, judge func(*tosca.Node) error) map[string]string {
	all := make(map[string]string, t.Nodes.Len())
	for name, n := range t.Nodes.All() {
		all[name] = reason(judge(n))
	}
	return all
}

func typesKnown(nodes ...*tosca.Node) error {
	for _, n := range nodes {
		if n.Type == nil {
			return Refuse(Invalid, "The type of %s is not known, so it cannot be connected yet.", n.Name)
		}
	}
	return nil
}

// fits says why target cannot fulfil a requirement of source, whatever else source is connected to.
func fits(source *tosca.Node, def *tosca.RequirementDef, target *tosca.Node) error {
	if source == target {
		return Refuse(Invalid, "%s cannot fulfil its own requirement.", source.Name)
	}
	if err := typesKnown(source, target); err != nil {
		return err
	}
	if def.IsHosting() && isHostedOn(target, source) {
		return Refuse(Invalid, "%s is hosted on %s, so it cannot host it: that would be a cycle.", target.Name, source.Name)
	}
	if _, err := tosca.Match(source.Type, def, target.Type); err != nil {
		return Refuse(Invalid, "%s cannot be the %s of %s: %s.", target.Name, def.Name, source.Name, strings.TrimSuffix(err.Error(), "."))
	}
	return nil
}

func isHostedOn(n, ancestor *tosca.Node) bool {
	seen := map[*tosca.Node]bool{}
	for host := n.Host(); host != nil && !seen[host.Target]; host = host.Target.Host() {
		if host.Target == ancestor {
			return true
		}
		seen[host.Target] = true
	}
	return false
}

// hasRoom says why source cannot have target as one more target of a requirement.
func hasRoom(source *tosca.Node, def *tosca.RequirementDef, target *tosca.Node) error {
	if host := source.Host(); host != nil && def.IsHosting() {
		return Refuse(Invalid, "%s is already hosted on %s, and a node has one host. Move it into %s instead.", source.Name, host.Target.Name, target.Name)
	}
	var taken []string
	for _, r := range source.Requirements {
		if r.Name != def.Name || r.Target == nil {
			continue
		}
		if r.Target == target {
			return Refuse(Invalid, "%s is already the %s of %s.", target.Name, def.Name, source.Name)
		}
		taken = append(taken, r.Target.Name)
	}
	if int64(len(taken)) >= def.Count.Max {
		return Refuse(Invalid, "The requirement %s of %s takes at most %d, and has %s.", def.Name, source.Name, def.Count.Max, cmp.Or(strings.Join(taken, ", "), "none"))
	}
	return nil
}

func requirementDef(n *tosca.Node, name string) (*tosca.RequirementDef, error) {
	if err := typesKnown(n); err != nil {
		return nil, err
	}
	if def := n.Type.Requirements.Get(name); def != nil {
		return def, nil
	}
	return nil, Refuse(Invalid, "%s has no requirement %q.", n.Name, name)
}

// requirementFor finds the requirement, the named one or else the best, that source can add for target.
func requirementFor(source *tosca.Node, name string, target *tosca.Node) (*tosca.RequirementDef, error) {
	if err := typesKnown(source); err != nil {
		return nil, err
	}
	defs := slices.Clone(source.Type.Requirements.Values())
	if name != "" {
		def, err := requirementDef(source, name)
		if err != nil {
			return nil, err
		}
		defs = []*tosca.RequirementDef{def}
	}
	// The catch-all "dependency" fits everything, so it comes last.
	slices.SortStableFunc(defs, func(a, b *tosca.RequirementDef) int { return generality(a) - generality(b) })
	refusal := Refuse(Invalid, "%s has no requirements.", source.Name)
	for _, def := range defs {
		if refusal = cmp.Or(fits(source, def, target), hasRoom(source, def, target)); refusal == nil {
			return def, nil
		}
	}
	return nil, refusal
}

func generality(def *tosca.RequirementDef) int {
	switch {
	case def.Name == "reference": // the Kubernetes profile's, which is no use until it names a field
		return 3
	case def.Name == "dependency":
		return 2
	case def.IsHosting():
		return 1
	}
	return 0
}

// hostingRequirement finds the requirement through which host can become the one host of source.
func hostingRequirement(source, host *tosca.Node) (*tosca.RequirementDef, error) {
	if err := typesKnown(source); err != nil {
		return nil, err
	}
	refusal := Refuse(Invalid, "%s does not run on another node, so it cannot be put inside %s.", source.Name, host.Name)
	for _, def := range source.Type.Requirements.Values() {
		if !def.IsHosting() {
			continue
		}
		if refusal = fits(source, def, host); refusal == nil {
			return def, nil
		}
	}
	return nil, refusal
}

// typeToFulfil proposes the type of a new node for a requirement, or nil.
func typeToFulfil(t *tosca.Template, source *tosca.Type, def *tosca.RequirementDef) *tosca.Type {
	candidates := []*tosca.Type{def.Node}
	if def.Node == nil || def.Node.Parent == nil {
		candidates = nil
		for _, named := range t.Types(tosca.NodeType) {
			candidates = append(candidates, named.Type)
		}
	}
	var best *tosca.Type
	for _, typ := range candidates {
		if _, err := tosca.Match(source, def, typ); err != nil || t.NameOf(typ) == "" {
			continue
		}
		if typ.ID == "tosca.nodes.Compute" {
			return typ
		}
		if best == nil {
			best = typ
		}
	}
	// The abstract machine stands for any machine.
	if best != nil && best.ID == "tosca.nodes.Abstract.Compute" {
		return cmp.Or(sameType(t, tosca.NodeType, "tosca.nodes.Compute"), best)
	}
	return best
}

// sameType finds the type with an ID among those that t can name.
func sameType(t *tosca.Template, kind tosca.Kind, id string) *tosca.Type {
	for _, named := range t.Types(kind) {
		if named.Type.ID == id {
			return named.Type
		}
	}
	return nil
}
