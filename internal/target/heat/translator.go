package heat

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"libretto/internal/plan"
	"libretto/internal/target"
	"libretto/internal/tosca"
)

// A role is what a node becomes.
type role uint8

const (
	software role = iota // anything else, which needs a machine to be on
	server
	volume
	container
	network
	port
	balancer
	descriptor // it describes the others, and is nothing itself
)

// roleOf goes by the nearest ancestor that it knows.
func roleOf(lineage []string) role {
	for _, id := range lineage {
		switch strings.TrimPrefix(id, "tosca.nodes.") {
		case "Compute", "Abstract.Compute", "nfv.Vdu.Compute", "nfv.VDU.Compute", "nfv.VDU":
			return server
		case "Storage.BlockStorage", "nfv.Vdu.VirtualBlockStorage":
			return volume
		case "Storage.ObjectStorage", "nfv.Vdu.VirtualObjectStorage":
			return container
		case "network.Network", "nfv.VnfVirtualLink", "nfv.NsVirtualLink":
			return network
		case "network.Port", "nfv.Cp":
			return port
		case "LoadBalancer":
			return balancer
		case "nfv.VNF":
			return descriptor
		}
	}
	return software
}

// A node is one of the plan's, with what has been worked out about it.
type node struct {
	*plan.Node
	name     string // of its main resource
	role     role
	step     *plan.Step
	out, in  []link
	parts    []*node // those inside a substituted node
	tasks    []*task
	group    *group
	machine  *machine  // for a server that the plan creates
	backends []backend // for a load balancer
	servers  []*node   // see serversOf
	finished []*resource
	visited  struct{ servers, finished bool }
}

// A link is a relationship, with the node at its other end.
type link struct {
	*plan.Relationship
	other *node
}

func (n *node) created() bool { return n.State == "" }

// linked returns the nodes of a role that links lead to, each once.
func linked(links []link, r role) []*node {
	var nodes []*node
	for _, l := range links {
		if l.other.role == r && !slices.Contains(nodes, l.other) {
			nodes = append(nodes, l.other)
		}
	}
	return nodes
}

type translator struct {
	plan  *plan.Plan
	offer Offer
	gaps  target.Gaps

	nodes  []*node
	byID   map[string]*node
	groups []*group
	// ruleSets has the security groups that policies give to ports.
	ruleSets map[*node][]any

	resources  []*resource // those that are defined
	named      map[string]*resource
	parameters map[string]*parameter // by a key that says what each is for
	taken      map[string]bool       // the names of parameters
	containers map[string]string     // see private
	computed   []string              // the outputs that only the stack knows
}

func newTranslator(p *plan.Plan, offer Offer) *translator {
	t := &translator{plan: p, offer: offer, byID: make(map[string]*node, len(p.Nodes)), named: map[string]*resource{},
		ruleSets: map[*node][]any{}, parameters: map[string]*parameter{}, taken: map[string]bool{}, containers: map[string]string{}}
	nodes := make([]node, len(p.Nodes))
	for i, planned := range p.Nodes {
		n := &nodes[i]
		*n = node{Node: planned, name: resourceName(planned.ID), role: roleOf(planned.Lineage)}
		if n.role == server && n.created() {
			n.machine = &machine{}
		}
		if parent := t.byID[n.Parent]; parent != nil {
			parent.parts = append(parent.parts, n)
		}
		t.nodes, t.byID[n.ID] = append(t.nodes, n), n
	}
	for _, r := range p.Relationships {
		source, end := t.byID[r.Source], t.byID[r.Target]
		source.out, end.in = append(source.out, link{r, end}), append(end.in, link{r, source})
	}
	for _, step := range p.Steps {
		t.byID[step.ID].step = step
	}
	return t
}

// resourceName depends on the id alone, since a resource that changes its name
// is replaced. It has no dot, which is for the names of a node's other resources.
func resourceName(id string) string {
	name := cleanName(id)
	if name == id {
		return id
	}
	return fmt.Sprintf("%s-%08x", name, crc32.ChecksumIEEE([]byte(id)))
}

func cleanName(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return !isNameRune(r) })
	name := cmp.Or(strings.Join(words, "-"), "x")
	return name[:min(len(name), 80)]
}

// unique returns name, or the first of name-2, name-3… that is free.
func unique(name string, taken func(string) bool) string {
	candidate := name
	for i := 2; taken(candidate); i++ {
		candidate = name + "-" + strconv.Itoa(i)
	}
	return candidate
}

// resource returns the one of that name, which may be referred to before it is defined.
func (t *translator) resource(name string) *resource {
	r := t.named[name]
	if r == nil {
		r = &resource{name: name}
		t.named[name] = r
	}
	return r
}

func (t *translator) main(n *node) *resource { return t.resource(n.name) }

func (t *translator) part(n *node, part string) *resource { return t.resource(n.name + "." + part) }

// another returns a new resource, whose name may have been asked for before.
func (t *translator) another(name string) *resource {
	return t.resource(unique(name, func(name string) bool { return t.named[name] != nil }))
}

// define adds a resource to the stack or, with a group, to each of its members.
func (t *translator) define(r *resource, owner *node, g *group, kind string, properties object) *resource {
	r.owner, r.group, r.kind, r.properties = owner, g, kind, properties
	t.resources = append(t.resources, r)
	return r
}

// serversOf returns the machines of the plan that a node is, is on, or consists of.
func (t *translator) serversOf(n *node) []*node {
	if n.visited.servers {
		return n.servers
	}
	n.visited.servers = true
	if n.machine != nil {
		n.servers = []*node{n}
		return n.servers
	}
	below := slices.Clone(n.parts)
	for _, l := range n.out {
		if l.Hosting && len(n.parts) == 0 {
			below = append(below, l.other)
		}
	}
	n.servers = t.serversUnder(below)
	return n.servers
}

func (t *translator) serversUnder(nodes []*node) []*node {
	if len(nodes) == 1 {
		return t.serversOf(nodes[0])
	}
	var servers []*node
	seen := map[*node]bool{}
	for _, n := range nodes {
		for _, s := range t.serversOf(n) {
			if !seen[s] {
				seen[s], servers = true, append(servers, s)
			}
		}
	}
	return servers
}

func (t *translator) note(n *node, format string, args ...any) {
	t.gap(target.Note, n, format, args...)
}

func (t *translator) gap(severity target.Severity, n *node, format string, args ...any) {
	id := ""
	if n != nil {
		id = n.ID
	}
	t.gaps.Add(severity, id, format, args...)
}

// lacking is the severity of a value that is missing. While the plan waits for
// something to exist, the value may yet come, and nothing is applied anyway.
func (t *translator) lacking() target.Severity {
	if t.plan.Waits() {
		return target.Note
	}
	return target.Incomplete
}

func (t *translator) realise(n *node) {
	if n.State == plan.Waiting {
		t.note(n, "It has to exist already, and none has been found yet.")
	}
	if !n.created() {
		return
	}
	switch n.role {
	case server:
		t.realiseServer(n)
	case volume:
		t.realiseVolume(n)
	case container:
		t.realiseContainer(n)
	case network:
		t.realiseNetwork(n)
	case port:
		t.realisePort(n)
	case balancer:
		t.realiseBalancer(n)
	case descriptor:
		t.note(n, "It only describes the service, so nothing is created for it.")
	case software:
		t.checkSoftware(n)
	}
	t.realiseTasks(n)
}

// leaveOut names the settings of a node, or of one of its capabilities, that
// have been given a value and are not among those that the translation uses.
func (t *translator) leaveOut(n *node, capability string, used ...string) {
	values, defs := n.Properties, &n.Template.Type.Properties
	if capability != "" {
		def := n.Template.Type.Capabilities.Get(capability)
		if def == nil {
			return
		}
		values, defs = n.Capabilities[capability], &def.Properties
	}
	var unused []string
	for name, v := range values {
		if slices.Contains(used, name) || isBlank(v) {
			continue
		}
		if def := defs.Get(name); def != nil {
			if preset, ok := def.Preset().Constant(); ok && tosca.Equal(preset, v) {
				continue
			}
		}
		unused = append(unused, strconv.Quote(name))
	}
	if len(unused) > 0 {
		slices.Sort(unused)
		t.note(n, "OpenStack is not told of these settings, for which Libretto knows no counterpart there: %s.", strings.Join(unused, ", "))
	}
}
