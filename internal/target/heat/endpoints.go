package heat

import (
	"cmp"
	"slices"
	"strings"

	"libretto/internal/plan"
	"libretto/internal/target"
	"libretto/internal/tosca"
)

// A rule lets traffic in to a machine. Its values are HOT.
type rule struct{ protocol, from, to, remote any }

const anywhere = "0.0.0.0/0"

// privateRanges are where other services and load balancers connect from.
var privateRanges = []any{"10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16"}

func (m *machine) open(r rule) {
	remotes := []any{r.remote}
	if r.remote == nil {
		remotes = privateRanges
	}
	for _, r.remote = range remotes {
		if !slices.ContainsFunc(m.rules, r.equals) {
			m.rules = append(m.rules, r)
		}
	}
}

// equals matters because Neutron refuses a rule that a group has already.
func (r rule) equals(other rule) bool {
	return same(r.protocol, other.protocol) && same(r.from, other.from) && same(r.to, other.to) && same(r.remote, other.remote)
}

func same(a, b any) bool {
	switch a.(type) {
	case nil, string, int64, *parameter:
		return a == b
	}
	return false
}

// endpoints returns the names of a node's capabilities that are endpoints.
func (n *node) endpoints() []string {
	var names []string
	for _, def := range n.Template.Type.Capabilities.Values() {
		if def.Type.Is("tosca.capabilities.Endpoint") {
			names = append(names, def.Name)
		}
	}
	return names
}

func isPublic(endpoint plan.Values) bool {
	return strings.EqualFold(text(endpoint["network_name"]), "PUBLIC") || endpoint["floating"] == true
}

// planEndpoints gives each machine the openings that it and its software ask for.
func (t *translator) planEndpoints() {
	for _, n := range t.nodes {
		if n.machine != nil && slices.ContainsFunc(n.ports(), (*node).isOnPublicNetwork) {
			n.machine.public = true
		}
	}
	for _, n := range t.nodes {
		servers := t.serversOf(n)
		if !n.created() || len(servers) == 0 {
			continue
		}
		for _, name := range n.endpoints() {
			endpoint := n.Capabilities[name]
			public := isPublic(endpoint) || n.machine != nil && slices.ContainsFunc(n.ports(), (*node).isOnPublicNetwork)
			rules := t.endpointRules(n, endpoint)
			for _, s := range servers {
				s.machine.public = s.machine.public || public
				for _, r := range rules {
					if public && r.remote == nil {
						r.remote = anywhere
					}
					s.machine.open(r)
				}
			}
			t.checkEndpoint(n, name)
		}
	}
}

func (t *translator) checkEndpoint(n *node, name string) {
	t.leaveOut(n, name, "protocol", "port", "ports", "port_name", "url_path", "secure", "initiator", "network_name", "floating", "private_ip")
	on := n.Capabilities[name]["network_name"]
	if given(on) != nil && !strings.EqualFold(text(on), "PUBLIC") && !strings.EqualFold(text(on), "PRIVATE") {
		t.note(n, "%q is open to all private networks, and not to one in particular.", name)
	}
}

// endpointPort returns the port of an endpoint, as far as anything says.
func endpointPort(n *node, endpoint plan.Values) any {
	if port := given(endpoint["port"], n.Properties["port"]); port != nil {
		return port
	}
	switch strings.ToLower(text(endpoint["protocol"])) {
	case "http":
		return int64(80)
	case "https":
		return int64(443)
	case "ssh":
		return int64(22)
	}
	return nil
}

// transport returns the protocol below the one that is named.
func transport(protocol any) string {
	name := strings.ToLower(text(protocol))
	if slices.Contains([]string{"udp", "icmp", "sctp", "igmp"}, name) {
		return name
	}
	return "tcp"
}

func (t *translator) endpointRules(n *node, endpoint plan.Values) []rule {
	var rules []rule
	add := func(protocol, port, span, remote any) {
		r := rule{protocol: transport(protocol), remote: t.setting(n, "remote_cidr", given(remote))}
		if limits, ok := span.(tosca.Range); ok {
			r.from, r.to = limits.Min, min(limits.Max, 65535)
		} else {
			r.from = t.setting(n, "port", port)
			r.to = r.from
		}
		if r.protocol == "icmp" || r.protocol == "igmp" {
			r.from, r.to = nil, nil
		} else if r.from == nil {
			return
		}
		rules = append(rules, r)
	}
	specs, isMap := endpoint["ports"].(map[string]any)
	if !isMap && endpoint["ports"] != nil {
		t.gap(target.Incomplete, n, "Its list of ports is not known yet, so they are not opened.")
	}
	if len(specs) == 0 || endpoint["port"] != nil {
		add(endpoint["protocol"], endpointPort(n, endpoint), nil, nil)
	}
	for _, name := range sortedKeys(specs) {
		spec := specs[name]
		// Catalogs write the port to open as "source" as often as "target".
		side := "target"
		if given(at(spec, "target"), at(spec, "target_range")) == nil {
			side = "source"
		}
		add(at(spec, "protocol"), at(spec, side), at(spec, side+"_range"), at(spec, "remote_cidr"))
	}
	return rules
}

// securityGroups lets the service's machines reach each other, and others only their endpoints.
func (t *translator) securityGroups(n *node) []any {
	inside := t.resource("service.inside.security_group")
	if inside.kind == "" {
		t.define(inside, nil, nil, "OS::Neutron::SecurityGroup", obj(
			"description", "Lets the machines of one service reach each other.",
			"rules", []any{obj("remote_mode", "remote_group_id"), obj("remote_mode", "remote_group_id", "ethertype", "IPv6")}))
	}
	if len(n.machine.rules) == 0 {
		return []any{inside}
	}
	own := t.part(n, "security_group")
	if own.kind == "" {
		rules := make([]any, len(n.machine.rules))
		for i, r := range n.machine.rules {
			entry := obj("protocol", r.protocol, "port_range_min", r.from, "port_range_max", r.to, "remote_ip_prefix", r.remote)
			if prefix, _ := r.remote.(string); strings.Contains(prefix, ":") {
				entry = entry.with("ethertype", "IPv6")
			}
			rules[i] = entry
		}
		t.define(own, n, nil, "OS::Neutron::SecurityGroup", obj("rules", rules))
	}
	return []any{inside, own}
}

// planRuleSet gives the ports that an ETSI SecurityGroupRule targets a security group.
func (t *translator) planRuleSet(policy *plan.Group, targets []*node) {
	if len(targets) == 0 {
		return
	}
	p, owner := policy.Properties, targets[0]
	protocol := cmp.Or(text(p["protocol"]), "tcp")
	entry := obj("direction", t.setting(owner, "direction", p["direction"]), "protocol", protocol)
	if p["ether_type"] == "ipv6" {
		entry = entry.with("ethertype", "IPv6")
	}
	if protocol == "tcp" || protocol == "udp" || protocol == "sctp" {
		// Neutron has no port 0, which is where ETSI's default range starts.
		from := p["port_range_min"]
		if from == int64(0) {
			from = int64(1)
		}
		entry = entry.with("port_range_min", t.setting(owner, "port_range_min", from), "port_range_max", t.setting(owner, "port_range_max", p["port_range_max"]))
	}
	set := t.define(t.another(resourceName(policy.Name)+".rule"), owner, nil, "OS::Neutron::SecurityGroup", obj("rules", []any{entry}))
	for _, n := range targets {
		t.ruleSets[n] = append(t.ruleSets[n], set)
	}
}
