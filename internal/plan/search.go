package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"libretto/internal/tosca"
)

// A search finds the targets of one need, or the node that a "select" node stands for.
type search struct {
	*planner
	source *instance
	need   *need // nil for a "select" node
	named  bool  // the candidates are instances of a template that the need names

	nodeType, capabilityType *tosca.Type
	query                    Query
	filters                  []*tosca.Expr
	policy                   policy

	selection *Selection
	taken     map[*instance]bool // also by the requirement's other assignments
	found     int
	explains  bool   // it records matches and near misses
	listAll   bool   // it asks the inventory even when it need not
	how       string // the reason for the choice
	note      string // a reason for finding too few
}

// Beyond this many selections, those that succeed are recorded without their
// alternatives, which would cost two queries each and repeat each other.
const maxExplained = 100

func (p *planner) newSearch(source *instance, nodeType *tosca.Type, selection *Selection) *search {
	s := &search{planner: p, source: source, nodeType: nodeType, selection: selection,
		taken: map[*instance]bool{}, explains: !p.req.Terse && len(p.plan.Selections) < maxExplained}
	if nodeType != nil {
		s.query.NodeType, selection.Wants = nodeType.ID, nodeType.ShortName()
	}
	return s
}

func (p *planner) nodeSearch(inst *instance) *search {
	s := p.newSearch(inst, inst.template.Type, &Selection{Key: inst.id, Node: inst.id, Count: 1})
	if inst.template.Filter != nil {
		s.filters = []*tosca.Expr{inst.template.Filter}
	}
	// Instances of one "select" node stand for different nodes.
	set := inst.scope.sets[inst.template]
	if set.selected == nil {
		set.selected = s.taken
	}
	s.taken = set.selected
	return s
}

func (p *planner) needSearch(n *need) *search {
	r := n.requirement
	s := p.newSearch(n.source, r.NodeType, &Selection{Key: n.source.id + "." + r.Name, Node: n.source.id,
		Requirement: r.Name, Wants: "part", Count: n.count, Optional: r.Optional})
	s.need, s.filters, s.capabilityType, s.found = n, r.Filters, r.CapabilityType, len(n.links)
	s.query.CapabilityName = r.CapabilityName
	if r.CapabilityType != nil {
		s.query.CapabilityType = r.CapabilityType.ID
		if r.NodeType == nil || r.NodeType.ShortName() == "Root" {
			s.selection.Wants = r.CapabilityType.ShortName()
		}
	}
	ordinal := 0
	for i := range n.source.needs {
		other := &n.source.needs[i]
		if other.requirement.Name != r.Name {
			continue
		}
		if ordinal++; other == n && ordinal > 1 {
			s.selection.Key += "#" + strconv.Itoa(ordinal)
		}
		if n.round() == fixedRound {
			continue // it has no choice, and may repeat a target
		}
		if other.progress == fresh && other.round() == fixedRound {
			_ = p.fulfil(other) // it reports its own problems
		}
		for _, l := range other.links {
			s.taken[l.target] = true
		}
	}
	return s
}

func (s *search) satisfied() bool { return s.found >= s.selection.Count }

func (s *search) origin() tosca.Origin {
	if s.need != nil {
		return s.need.origin()
	}
	return s.source.template.Origin
}

// reach returns where to look, in order.
func (s *search) reach() []string {
	if s.need == nil {
		return []string{"external"}
	}
	given := slices.DeleteFunc(slices.Clone(s.need.requirement.Directives), func(d string) bool { return d != "internal" && d != "external" })
	if len(given) > 0 {
		return given
	}
	return []string{"internal", "external"}
}

// run takes what the consumer chose, then what the service had, then the best of the rest.
func (s *search) run() error {
	if err := s.readPolicy(); err != nil {
		return err
	}
	reach := s.reach()
	external := s.req.Inventory != nil && slices.Contains(reach, "external")
	if err := s.takeChosen(external); err != nil {
		return err
	}
	if external {
		if err := s.takeKeptResources(); err != nil {
			return err
		}
	}
	for _, where := range reach {
		var err error
		switch {
		case where == "internal":
			err = s.takeLocal()
		case external && (!s.satisfied() || s.listAll || s.explains && len(s.selection.Matches) > 0):
			err = s.takeFromInventory()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *search) takeChosen(external bool) error {
	ids := s.req.Choices[s.selection.Key]
	refuse := func(format string, args ...any) error {
		problem := problemAt(s.origin(), s.source, format, args...)
		problem.Selection = s.selection.Key
		return s.report(problem)
	}
	if len(ids) > s.selection.Count {
		return refuse("%s takes %d, and %d were chosen", s.subject(), s.selection.Count, len(ids))
	}
	for _, id := range ids {
		inst, err := s.fetch(id)
		if err != nil {
			return err
		}
		if !external || inst == nil || !s.query.HasType(inst.resource) {
			return refuse("what was chosen for %s is not available", s.subject())
		}
		if s.taken[inst] {
			return refuse("%s is chosen twice for %s", inst.resource.Name, s.subject())
		}
		verdict, err := s.judge(inst, true)
		if err != nil {
			return err
		}
		if !verdict.fits {
			return refuse("%s does not fit as %s: %s", inst.resource.Name, s.subject(), listFailures(verdict.failed))
		}
		if err := s.take(inst, verdict); err != nil {
			return err
		}
		s.how = "it was chosen in the order"
	}
	return nil
}

// noteUnusedChoices only warns: a form may send a choice that other inputs have made needless.
func (p *planner) noteUnusedChoices() {
	unused := maps.Clone(p.req.Choices)
	for _, s := range p.plan.Selections {
		delete(unused, s.Key)
	}
	for _, key := range slices.Sorted(maps.Keys(unused)) {
		p.warn(Problem{Selection: key, Message: fmt.Sprintf("there is nothing to choose for %q, so that choice is not used", key)})
	}
}

func (s *search) takeKeptResources() error {
	for _, id := range s.kept.resources[s.selection.Key] {
		inst, err := s.fetch(id)
		if err != nil {
			return err
		}
		if inst != nil && s.query.HasType(inst.resource) {
			if err := s.keep(inst); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *search) keep(inst *instance) error {
	if s.satisfied() {
		return nil
	}
	took, err := s.try(inst)
	if took {
		s.how = cmp.Or(s.how, "the service uses it already, and it still fits")
	}
	return err
}

// try takes a candidate if it fits.
func (s *search) try(candidate *instance) (bool, error) {
	inst, err := s.actual(candidate)
	if err != nil || s.taken[inst] {
		return false, err
	}
	explain := s.explains && inst.resource == nil || s.named
	explain = explain && len(s.selection.Misses) < MaxMatches
	verdict, err := s.judge(inst, explain)
	if err != nil {
		return false, err
	}
	if verdict.fits {
		return true, s.take(inst, verdict)
	}
	if explain {
		s.miss(inst, verdict.failed)
	}
	return false, nil
}

func (s *search) miss(inst *instance, failed []Failure) {
	known := slices.ContainsFunc(s.selection.Misses, func(m Miss) bool { return m.Node == inst.id })
	if len(failed) > 0 && !known {
		s.selection.Misses = append(s.selection.Misses, Miss{inst.candidate(), failed})
	}
}

func (s *search) take(inst *instance, v verdict) error {
	inst = s.use(inst)
	s.taken[inst] = true
	s.found++
	if !s.named {
		s.selection.Chosen = append(s.selection.Chosen, inst.candidate())
		if inst.resource != nil {
			s.selection.Matches = append(s.selection.Matches, inst.candidate())
		}
	}
	if s.need == nil {
		s.source.alias = inst
		return nil
	}
	return s.join(v.link, v.shares)
}

// earlier is what a service's earlier plan chose.
type earlier struct {
	resources   map[string][]string    // by Selection.Key
	targets     map[[2]string][]string // by source and requirement
	substitutes map[string]Source      // by node
}

func remember(p *Plan) *earlier {
	if p == nil {
		return &earlier{}
	}
	e := &earlier{map[string][]string{}, map[[2]string][]string{}, map[string]Source{}}
	for _, s := range p.Selections {
		for _, c := range s.Chosen {
			if c.Resource != "" {
				e.resources[s.Key] = append(e.resources[s.Key], c.Resource)
			}
		}
	}
	for _, r := range p.Relationships {
		key := [2]string{r.Source, r.Requirement}
		e.targets[key] = append(e.targets[key], cmp.Or(r.Via, r.Target))
	}
	for _, s := range p.Substitutions {
		e.substitutes[s.Node] = s.Chosen
	}
	return e
}
