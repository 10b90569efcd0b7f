package heat

import (
	"slices"

	"libretto/internal/target"
)

// infrastructure returns the resources that a node has before its own scripts run.
func (t *translator) infrastructure(n *node) []*resource {
	switch {
	case !n.created():
	case n.role == server:
		all := []*resource{t.main(n)}
		for _, l := range n.attachments() {
			if n.mounts(l) {
				all = append(all, t.part(n, "mount."+l.other.name))
			} else {
				all = append(all, t.attachment(n, l))
			}
		}
		if n.machine.public {
			all = append(all, t.part(n, "floating_ip"))
		}
		return all
	case n.role == network && n.hasSubnet():
		return []*resource{t.part(n, "subnet")}
	case n.role == network && n.isNewNetwork(), n.role == volume && n.isNewVolume(),
		n.role == port, n.role == container, n.role == balancer:
		return []*resource{t.main(n)}
	}
	return nil
}

// finished returns the resources that are all complete once a node is up.
func (t *translator) finished(n *node) []*resource {
	if n.visited.finished {
		return n.finished
	}
	n.visited.finished = true
	if len(n.tasks) > 0 {
		n.finished = n.tasks[len(n.tasks)-1].deployments
	} else if n.finished = t.infrastructure(n); n.finished == nil {
		n.finished = t.prerequisites(n)
		// A chain of nodes without resources would pass on an ever longer list.
		if len(n.finished) > 16 {
			join := t.define(t.part(n, "ready"), n, nil, "OS::Heat::None", nil)
			join.after, n.finished = n.finished, []*resource{join}
		}
	}
	return n.finished
}

// prerequisites returns what has to be complete before a node starts.
func (t *translator) prerequisites(n *node) []*resource {
	var all []*resource
	for _, id := range n.step.After {
		all = append(all, t.finished(t.byID[id])...)
	}
	return distinct(all)
}

func distinct(resources []*resource) []*resource {
	if len(resources) < 2 {
		return resources
	}
	seen := make(map[*resource]bool, len(resources))
	return slices.DeleteFunc(resources, func(r *resource) bool {
		repeated := seen[r]
		seen[r] = true
		return repeated
	})
}

// checkOrder names a circle, which Heat would refuse. A plan without one can
// still lead to one, as all that is on a scaled machine becomes one resource.
func (t *translator) checkOrder(main *template) {
	const open, closed = 1, 2
	state := make(map[*resource]uint8, len(main.resources))
	var visit func(r *resource)
	visit = func(r *resource) {
		switch state[r] {
		case open:
			t.gap(target.Unrealisable, r.owner, "It needs something that needs it in turn, so Heat could start neither.")
		case 0:
			state[r] = open
			for _, other := range r.after {
				visit(other)
			}
			walk(r.properties, func(reference any) {
				if other := referent(reference); other != nil {
					visit(other)
				}
			})
			state[r] = closed
		}
	}
	for _, r := range main.resources {
		visit(r)
	}
}

// checkLimits warns of what Heat refuses unless its operator has raised a limit.
func (t *translator) checkLimits(main *template, document []byte) {
	const resources, bytes = 1000, 512 << 10
	if len(main.resources) > resources || len(document) > bytes {
		t.note(nil, "The stack has more than the %d resources or %d KiB that most clouds allow.", resources, bytes>>10)
	}
}
