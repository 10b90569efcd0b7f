package plan

import (
	"cmp"
	"slices"

	"libretto/internal/tosca"
)

// A typeKey identifies the candidates that a search starts from.
type typeKey struct {
	template                                 *tosca.Node
	nodeType, capabilityType, capabilityName string
}

func (q Query) key() typeKey {
	return typeKey{nodeType: q.NodeType, capabilityType: q.CapabilityType, capabilityName: q.CapabilityName}
}

// A pool holds the nodes of a scope that have the types that a search asks for.
type pool struct {
	instances []*instance
	byID      map[string]*instance // built when first needed
	// cursor is where the last allocation ended.
	cursor int
}

func (pl *pool) add(instances []instance) {
	for i := range instances {
		pl.instances = append(pl.instances, &instances[i])
	}
}

func (pl *pool) get(id string) *instance {
	if pl.byID == nil {
		pl.byID = make(map[string]*instance, len(pl.instances))
		for _, inst := range pl.instances {
			pl.byID[inst.id] = inst
		}
	}
	return pl.byID[id]
}

func (s *scope) remember(key typeKey, pl *pool) *pool {
	if s.pools == nil {
		s.pools = map[typeKey]*pool{}
	}
	s.pools[key] = pl
	return pl
}

func (s *scope) namedPool(template *tosca.Node, instances []instance) *pool {
	key := typeKey{template: template}
	if pl := s.pools[key]; pl != nil {
		return pl
	}
	pl := &pool{}
	pl.add(instances)
	return s.remember(key, pl)
}

// takeLocal looks among the nodes of the source's own template.
func (s *search) takeLocal() error {
	if s.satisfied() {
		return nil
	}
	scope := s.source.scope
	pl := scope.pools[s.query.key()]
	if pl == nil {
		pl = &pool{}
		for _, template := range scope.template.Nodes.Values() {
			if !s.query.hasTemplateType(template.Type) {
				continue
			}
			instances, err := s.instancesOf(scope, template)
			if err != nil {
				return err
			}
			pl.add(instances)
		}
		scope.remember(s.query.key(), pl)
	}
	found := s.found
	err := s.takeFromPool(pl)
	if s.found > found {
		s.how = cmp.Or(s.how, "it is part of the same service")
	}
	return err
}

func (q Query) hasTemplateType(t *tosca.Type) bool {
	if t == nil || q.NodeType != "" && !t.Is(q.NodeType) {
		return false
	}
	return q.CapabilityType == "" && q.CapabilityName == "" || slices.ContainsFunc(t.Capabilities.Values(), q.targetsDef)
}

func (q Query) targetsDef(def *tosca.CapabilityDef) bool {
	return (q.CapabilityName == "" || q.CapabilityName == def.Name) && (q.CapabilityType == "" || def.Type.Is(q.CapabilityType))
}

// takeFromPool goes round the pool. Sources start at different points, which
// spreads them evenly, and so finds a pairing wherever equal capacities allow one.
func (s *search) takeFromPool(pl *pool) error {
	for _, id := range s.kept.targets[[2]string{s.source.id, s.selection.Requirement}] {
		if inst := pl.get(id); inst != nil {
			if err := s.keep(inst); err != nil {
				return err
			}
		}
	}
	candidates := pl.instances
	allocates := s.need.requirement.Allocation.Len() > 0
	start := s.source.index * s.selection.Count
	switch {
	case len(s.query.Prefer) > 0:
		start, allocates, candidates = 0, false, slices.Clone(candidates)
		if err := s.rank(candidates); err != nil {
			return err
		}
	case allocates:
		start = pl.cursor
	}
	for again := true; again; {
		again = false
		for i := 0; i < len(candidates) && !s.satisfied(); i++ {
			at := (start + i) % len(candidates)
			if candidates[at] == s.source && (!s.named || len(candidates) > 1) {
				continue
			}
			took, err := s.try(candidates[at])
			if err != nil {
				return err
			}
			if took && allocates {
				pl.cursor = at + 1
			}
			again = again || took && s.variesByIndex()
		}
	}
	return nil
}

// variesByIndex reports whether each relationship of the need asks for something else.
func (s *search) variesByIndex() bool {
	if s.need == nil {
		return false
	}
	uses := func(e *tosca.Expr) bool {
		for call := range e.Calls() {
			if call.Func == "relationship_index" {
				return true
			}
		}
		return false
	}
	return slices.ContainsFunc(s.filters, uses) ||
		slices.ContainsFunc(s.need.requirement.Allocation.Values(), func(a *tosca.Assignment) bool { return uses(a.Value) })
}

func (s *search) takeFromInventory() error {
	var spare []*instance
	for {
		matches, err := s.bestMatches()
		if err != nil {
			return err
		}
		found, varies := s.found, s.variesByIndex()
		for len(matches) > 0 && !s.satisfied() && (s.found == found || !varies) {
			if _, err := s.try(matches[0]); err != nil {
				return err
			}
			matches = matches[1:]
		}
		spare = matches
		if s.found > found {
			s.how = cmp.Or(s.how, s.whyBest(len(spare) > 0))
		}
		if s.satisfied() || s.found == found || !varies {
			break
		}
	}
	for _, inst := range spare {
		if s.explains && len(s.selection.Matches) < s.maxMatches {
			s.selection.Matches = append(s.selection.Matches, inst.candidate())
		} else {
			s.selection.More = true
		}
	}
	if s.explains || !s.satisfied() && !s.req.Terse {
		return s.findMisses()
	}
	return nil
}

func (s *search) whyBest(others bool) string {
	switch {
	case !others && s.found == 1:
		return "it is the only one that fits"
	case !others:
		return "they are the only ones that fit"
	case len(s.query.Prefer) > 0:
		return "of those that fit, it has " + s.query.Prefer[0].describe()
	}
	return "it is the first of those that fit"
}

// bestMatches returns the first resources that fit and are not taken, best
// first: as many as are needed or listed, and one more.
func (s *search) bestMatches() ([]*instance, error) {
	q, err := s.indexQuery()
	if err != nil {
		return nil, err
	}
	enough := s.selection.Count - s.found + 1
	if s.explains {
		enough = max(enough, s.maxMatches+1)
	}
	// The inventory does not know what this plan has allocated, so those
	// resources are ranked here, and do not count towards enough.
	byLoad := slices.ContainsFunc(q.Prefer, Preference.byLoad)
	var matches []*instance
	consider := func(inst *instance) error {
		if s.taken[inst] || !q.HasType(inst.resource) {
			return nil
		}
		verdict, err := s.judge(inst, false)
		if verdict.fits {
			matches = append(matches, s.hold(inst))
		}
		return err
	}
	for r, err := range s.req.Inventory.Find(s.ctx, q) {
		if err != nil {
			return nil, s.abort(err)
		}
		if inst := s.wrap(r); !byLoad || inst.allocated == nil {
			if err := consider(inst); err != nil {
				return nil, err
			}
		}
		if len(matches) == enough {
			break
		}
	}
	if !byLoad {
		return matches, nil
	}
	for _, inst := range s.used {
		if inst.allocated != nil {
			if err := consider(inst); err != nil {
				return nil, err
			}
		}
	}
	slices.SortFunc(matches, func(a, b *instance) int { return cmp.Compare(a.id, b.id) })
	return matches, s.rank(matches)
}

// sampleSize is how many resources of the right type are looked at for near misses.
const sampleSize = 50

func (s *search) findMisses() error {
	key := s.query.key()
	sample, known := s.samples[key]
	if !known {
		q := Query{NodeType: key.nodeType, CapabilityType: key.capabilityType, CapabilityName: key.capabilityName}
		for r, err := range s.req.Inventory.Find(s.ctx, q) {
			if err != nil {
				return s.abort(err)
			}
			if q.HasType(r) {
				sample = append(sample, r)
			}
			if len(sample) == sampleSize {
				break
			}
		}
		s.samples[key] = sample
	}
	for _, r := range sample {
		if inst := s.wrap(r); !s.taken[inst] {
			verdict, err := s.judge(inst, true)
			if err != nil {
				return err
			}
			s.miss(inst, verdict.failed)
		}
	}
	return nil
}
