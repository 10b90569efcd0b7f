package plan

import (
	"slices"

	"libretto/internal/tosca"
)

// outgoing returns the relationships of one requirement, and whether more are awaited.
func (p *planner) outgoing(node *instance, requirement string) (links []*link, waits bool, err error) {
	if node.resource != nil {
		for _, l := range node.resource.Links {
			if l.Requirement != requirement {
				continue
			}
			target, err := p.fetch(l.Target)
			if err != nil {
				return nil, false, err
			}
			if target != nil { // nil when it is another team's
				links = append(links, &link{name: requirement, source: node, target: target, capability: l.Capability, index: len(links)})
			}
		}
		return links, false, nil
	}
	if node.waiting {
		return nil, true, nil
	}
	for i := range node.needs {
		if n := &node.needs[i]; n.requirement.Name == requirement {
			if err := p.fulfil(n); err != nil {
				return nil, false, err
			}
			links, waits = append(links, n.links...), waits || n.awaited
		}
	}
	return links, waits, nil
}

// incoming returns the plan's relationships that end at a capability.
func (p *planner) incoming(node *instance, capability string) ([]*link, error) {
	var links []*link
	if node.template != nil {
		if err := p.connectSources(node.scope, node.template); err != nil {
			return nil, err
		}
		for _, name := range mappedFrom(node, capability) {
			outer, err := p.incoming(node.scope.outer, name)
			if err != nil {
				return nil, err
			}
			links = append(links, outer...)
		}
	}
	for _, l := range node.incoming {
		if l.capability == capability {
			links = append(links, l)
		}
	}
	return links, nil
}

// connectSources fulfils every requirement that could end at a node template.
func (p *planner) connectSources(s *scope, target *tosca.Node) error {
	if s.sets[target].sourced {
		return nil
	}
	s.sets[target].sourced = true
	if s.sources == nil {
		s.sources = map[*tosca.Node][]*tosca.Node{}
		for _, template := range s.template.Nodes.Values() {
			for _, r := range template.Requirements {
				s.sources[r.Target] = append(s.sources[r.Target], template)
			}
			if template.Type != nil && len(p.facts(template.Type).implied) > 0 {
				s.sources[nil] = append(s.sources[nil], template)
			}
		}
	}
	templates := slices.Concat(s.sources[target], s.sources[nil])
	s.sources[nil] = nil
	for _, template := range templates {
		instances, err := p.instancesOf(s, template)
		if err != nil {
			return err
		}
		for i := range instances {
			if err := p.connectTo(&instances[i], target); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *planner) connectTo(source *instance, target *tosca.Node) error {
	if actual, err := p.actual(source); err != nil || actual != source || source.waiting {
		return err
	}
	for i := range source.needs {
		n := &source.needs[i]
		if n.progress == fresh && (n.requirement.Target == nil || n.requirement.Target == target) {
			if err := p.fulfil(n); err != nil {
				return err
			}
		}
	}
	return nil
}
