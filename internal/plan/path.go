package plan

import (
	"errors"
	"fmt"
	"slices"

	"libretto/internal/tosca"
)

// A place is where a path can be: at a node, at one of its capabilities, at a
// relationship, or at a group, a policy or an unused relationship template.
type place struct {
	node       *instance
	capability string
	link       *link
	entity     *tosca.Entity
}

func (at place) String() string {
	switch {
	case at.link != nil:
		return fmt.Sprintf("requirement %q of %q", at.link.name, at.link.source.id)
	case at.entity != nil:
		return fmt.Sprintf("%q", at.entity.Name)
	case at.node == nil:
		return "the service"
	case at.capability != "":
		return fmt.Sprintf("capability %q of %q", at.capability, at.node.candidate().Name)
	}
	return fmt.Sprintf("%q", at.node.candidate().Name)
}

// name is String for consumers, to whom a capability or a relationship is just a part of its node.
func (at place) name() string {
	if owner := at.owner(); owner != nil {
		return owner.candidate().Name
	}
	return at.entity.Name
}

// owner returns the node whose template describes the place, or nil.
func (at place) owner() *instance {
	if at.link != nil {
		return at.link.source
	}
	return at.node
}

func (at place) scopeOr(s *scope) *scope {
	if owner := at.owner(); owner != nil {
		return owner.scope
	}
	return s
}

// A route is where a path has led so far. With no places it has met an optional
// requirement that is not fulfilled, or a count of zero.
type route struct {
	places  []place
	many    bool // the path has had an ALL, so that its result is a list
	blocked any  // a tosca.Pending, if the way on is not known yet
}

func (f *frame) follow(path *tosca.Path) (route, error) {
	var r route
	steps := path.Steps
	var first tosca.Step
	if len(steps) > 0 && steps[0].Kind == tosca.StepInstance {
		first, steps = steps[0], steps[1:]
	}
	if err := f.start(&r, path.Start, first); err != nil {
		return r, err
	}
	for _, step := range steps {
		from := r.places
		r.places = nil
		for _, at := range from {
			if err := f.step(&r, at, step, path); err != nil {
				return r, err
			}
			if len(r.places) > MaxRelationships {
				return r, fmt.Errorf("has a path that leads to more than the limit of %d places", MaxRelationships)
			}
		}
	}
	return r, nil
}

func (f *frame) start(r *route, name string, step tosca.Step) error {
	t := f.scope.template
	switch {
	case name == tosca.Self && f.self != place{}:
		r.places = []place{f.self}
	case t.Nodes.Has(name):
		instances, err := f.instancesOf(f.scope, t.Nodes.Get(name))
		if err != nil {
			return err
		}
		return f.pick(r, step, len(instances), func(i int) (place, error) {
			inst, err := f.actual(&instances[i])
			return place{node: inst}, err
		})
	case t.Relationships.Has(name):
		at, err := f.relationshipNamed(t.Relationships.Get(name))
		r.places = []place{at}
		return err
	case t.Groups.Has(name):
		r.places = []place{{entity: &t.Groups.Get(name).Entity}}
	case t.Policies.Has(name):
		r.places = []place{{entity: &t.Policies.Get(name).Entity}}
	default:
		return fmt.Errorf("%s means nothing here", name)
	}
	return nil
}

// pick adds those of n places that a step's index names.
func (f *frame) pick(r *route, step tosca.Step, n int, nth func(int) (place, error)) error {
	from, to := 0, min(1, n)
	switch {
	case step.All:
		to, r.many = n, true
	case step.Index != nil:
		v, err := tosca.Eval(step.Index, f)
		if err != nil {
			return err
		}
		if unknown, ok := v.(tosca.Pending); ok {
			r.blocked = unknown
			return nil
		}
		index, ok := v.(int64)
		if !ok || index < 0 {
			return errors.New("an index must be a whole number of 0 or more")
		}
		if index >= int64(n) {
			return nil
		}
		from, to = int(index), int(index)+1
	}
	for i := from; i < to; i++ {
		at, err := nth(i)
		if err != nil {
			return err
		}
		r.places = append(r.places, at)
	}
	return nil
}

func (f *frame) step(r *route, at place, step tosca.Step, path *tosca.Path) error {
	if at.entity != nil {
		return fmt.Errorf("%s has no ends to go to", at)
	}
	node := at.owner()
	if at.link != nil && (step.Kind == tosca.StepTarget || step.Kind == tosca.StepCapability) {
		if node = at.link.target; node == nil {
			return fmt.Errorf("the target of %s is not chosen yet", at)
		}
	}
	var links []*link
	var waits bool
	var err error
	switch step.Kind {
	case tosca.StepSource, tosca.StepTarget, tosca.StepInstance:
		r.places = append(r.places, place{node: node})
		return nil
	case tosca.StepCapability:
		if name := capabilityFor(at, node, step); name != "" {
			r.places = append(r.places, place{node: node, capability: name})
		}
		return nil
	case tosca.StepHost:
		return f.stepToHost(r, node, path)
	case tosca.StepRequirement:
		links, waits, err = f.outgoing(node, step.Name)
	case tosca.StepIncoming:
		links, err = f.incoming(node, at.capability)
	}
	if err != nil {
		return err
	}
	if waits {
		r.blocked = pending("the %s of %q is not found yet", step.Name, node.id).v
	}
	return f.pick(r, step, len(links), func(i int) (place, error) { return place{link: links[i]}, nil })
}

func capabilityFor(at place, node *instance, step tosca.Step) string {
	switch {
	case step.Type != nil:
		names := node.capabilitiesFor(Query{CapabilityType: step.Type.ID})
		if at.link != nil && slices.Contains(names, at.link.capability) {
			return at.link.capability
		}
		if len(names) > 0 {
			return names[0]
		}
	case step.Name == "" && at.link != nil:
		return at.link.capability
	}
	return step.Name
}

// stepToHost goes down the hosting chain to the first node that has the path's name.
func (f *frame) stepToHost(r *route, node *instance, path *tosca.Path) error {
	var chain []*instance
	for {
		host, waits, err := f.hostOf(node)
		if err != nil {
			return err
		}
		if host == nil || slices.Contains(chain, host) {
			if waits || len(chain) == 0 {
				r.blocked = pending("%q has no host yet", node.id).v
			} else {
				r.places = append(r.places, place{node: node})
			}
			return nil
		}
		if host.defines(path.Name) {
			r.places = append(r.places, place{node: host})
			return nil
		}
		node, chain = host, append(chain, host)
	}
}

func (f *frame) hostOf(node *instance) (host *instance, waits bool, err error) {
	var name string
	if node.resource != nil {
		if i := slices.IndexFunc(node.resource.Links, func(l Link) bool { return l.Hosting }); i >= 0 {
			name = node.resource.Links[i].Requirement
		}
	} else if i := slices.IndexFunc(node.needs, func(n need) bool { return n.requirement.IsHosting() }); i >= 0 {
		name = node.needs[i].requirement.Name
	}
	links, waits, err := f.outgoing(node, name)
	if len(links) == 0 {
		return nil, waits, err
	}
	return links[0].target, false, err
}

// defines reports whether a node has a property, an attribute, a capability or an artifact of that name.
func (inst *instance) defines(name string) bool {
	if r := inst.resource; r != nil {
		return r.Properties[name] != nil || r.Attributes[name] != nil || inst.hasCapability(name)
	}
	t := inst.template.Type
	return t != nil && (t.Properties.Has(name) || t.Attributes.Has(name) || t.Capabilities.Has(name) || inst.template.Artifacts.Has(name))
}

// relationshipNamed returns the first relationship that is made from a relationship template.
func (f *frame) relationshipNamed(entity *tosca.Entity) (place, error) {
	for _, template := range f.scope.template.Nodes.Values() {
		i := slices.IndexFunc(template.Requirements, func(r *tosca.Requirement) bool { return r.Relationship == entity })
		if i < 0 {
			continue
		}
		instances, err := f.instancesOf(f.scope, template)
		if err != nil {
			return place{}, err
		}
		if len(instances) == 0 {
			continue
		}
		n := &instances[0].needs[i]
		if err := f.fulfil(n); err != nil {
			return place{}, err
		}
		if len(n.links) > 0 {
			return place{link: n.links[0]}, nil
		}
	}
	return place{entity: entity}, nil
}
