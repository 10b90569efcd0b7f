package heat

import (
	"cmp"
	"slices"
	"strings"

	"libretto/internal/plan"
	"libretto/internal/target"
)

// A backend is a machine behind a load balancer, with the port that it serves on.
type backend struct {
	server   *node
	port     any // HOT
	endpoint plan.Values
}

func (n *node) isPublicBalancer() bool { return isPublic(n.Capabilities["client"]) }

func (t *translator) planBalancers() {
	for _, n := range t.nodes {
		if n.role != balancer || !n.created() {
			continue
		}
		for _, l := range n.out {
			if l.Requirement != "application" && !l.Template.Type.Is("tosca.relationships.RoutesTo") {
				continue
			}
			endpoint := l.other.Capabilities[l.Capability]
			port := given(t.setting(l.other, "port", endpointPort(l.other, endpoint)), int64(80))
			servers := t.serversOf(l.other)
			if len(servers) == 0 {
				t.gap(target.Unrealisable, n, "It cannot pass requests to %s, which is on none of this service's machines.", l.other.Name)
			}
			for _, s := range servers {
				if !slices.ContainsFunc(n.backends, func(b backend) bool { return b.server == s && same(b.port, port) }) {
					n.backends = append(n.backends, backend{s, port, endpoint})
				}
				s.machine.balanced = true
				s.machine.open(rule{protocol: transport(endpoint["protocol"]), from: port, to: port})
			}
		}
	}
}

func (t *translator) realiseBalancer(n *node) {
	t.leaveOut(n, "", "algorithm")
	t.leaveOut(n, "client", "protocol", "port", "url_path", "secure", "initiator", "network_name", "floating")
	client := n.Capabilities["client"]
	var on *node // the network of its machines, if the stack creates it
	var behind backend
	if len(n.backends) == 0 {
		t.note(n, "It has nothing to pass requests to.")
	} else if behind = n.backends[0]; len(behind.server.ports()) > 0 {
		on = behind.server.ports()[0].network()
	}
	var subnet any
	if on.hasSubnet() {
		subnet = t.part(on, "subnet")
	} else {
		subnet = t.choice("subnet", cmp.Or(t.offer.Subnet, "private-subnet"), "The subnet of load balancers, from which their machines can be reached.")
	}
	lb := t.define(t.main(n), n, nil, "OS::Octavia::LoadBalancer", obj("vip_subnet", subnet))
	if n.isPublicBalancer() {
		t.floatingAddress(n, lb.attribute("vip_port_id"), on)
	}

	// Encrypted traffic passes through as it is, since the balancer has no certificate.
	protocol, check := "TCP", obj("type", "TCP")
	switch name := strings.ToLower(text(client["protocol"])); {
	case name == "udp":
		protocol, check = "UDP", obj("type", "UDP-CONNECT")
	case name == "http" && client["secure"] != true:
		protocol = "HTTP"
		check = obj("type", "HTTP", "url_path", t.setting(n, "url_path", given(behind.endpoint["url_path"], "/")), "expected_codes", "200-399")
	}
	listener := t.define(t.part(n, "listener"), n, nil, "OS::Octavia::Listener", obj("loadbalancer", lb, "protocol", protocol,
		"protocol_port", given(t.setting(n, "port", endpointPort(n, client)), behind.port, int64(80))))
	pool := t.define(t.part(n, "pool"), n, nil, "OS::Octavia::Pool", obj("listener", listener, "protocol", protocol, "lb_algorithm", t.algorithm(n)))
	t.define(t.part(n, "monitor"), n, nil, "OS::Octavia::HealthMonitor",
		check.with("pool", pool, "delay", int64(10), "timeout", int64(5), "max_retries", int64(3)))
	for _, b := range n.backends {
		member := t.define(t.another(n.name+".member."+b.server.name), n, b.server.group, "OS::Octavia::PoolMember",
			obj("pool", pool, "address", t.privateAddress(b.server), "protocol_port", b.port))
		member.after = []*resource{t.main(b.server)}
	}
}

func (t *translator) algorithm(n *node) string {
	asked := n.Properties["algorithm"]
	switch strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(text(asked))) {
	case "leastconnections", "leastconn":
		return "LEAST_CONNECTIONS"
	case "sourceip", "iphash", "source":
		return "SOURCE_IP"
	case "roundrobin":
	default:
		if given(asked) != nil {
			t.note(n, "OpenStack does not share requests out in the way that is asked for, so they go to each machine in turn.")
		}
	}
	return "ROUND_ROBIN"
}
