package plan

import (
	"errors"
	"fmt"
	"slices"

	"libretto/internal/tosca"
)

// A verdict says whether a candidate fits a search.
type verdict struct {
	fits   bool
	link   *link // the relationship that it would have; nil for a "select" node
	shares []Allocation
	failed []Failure // only if an explanation was asked for
}

// judge tests a candidate of the right type, through each capability that could serve.
func (s *search) judge(inst *instance, explain bool) (verdict, error) {
	if err := s.proceed(); err != nil {
		return verdict{}, err
	}
	if s.candidateCount++; s.candidateCount > MaxCandidates {
		return verdict{}, s.refuse(problemAt(s.origin(), s.source, "the plan would have to look at more than the limit of %d candidates", MaxCandidates))
	}
	if s.need == nil {
		var v verdict
		f := &frame{planner: s.planner, scope: s.source.scope, node: s.source, self: place{node: inst}}
		var err error
		v.fits, v.failed, err = f.test(s.filters, explain, s.named)
		return v, err
	}
	var nearest verdict
	for _, capability := range s.capabilitiesOf(inst) {
		v, err := s.judgeLink(s.need.next(inst, capability), explain)
		if v.fits || err != nil {
			return v, err
		}
		if nearest.failed == nil || len(v.failed) < len(nearest.failed) {
			nearest = v
		}
	}
	return nearest, nil
}

func (s *search) capabilitiesOf(inst *instance) []string {
	r := s.need.requirement
	if r.Target != nil {
		return []string{capabilityName(r)}
	}
	if s.query.CapabilityType == "" && s.query.CapabilityName == "" {
		return []string{""}
	}
	return inst.capabilitiesFor(s.query)
}

func (inst *instance) capabilitiesFor(q Query) []string {
	var names []string
	if inst.resource != nil {
		for _, c := range inst.resource.Capabilities {
			if q.targets(c) {
				names = append(names, c.Name)
			}
		}
	} else if inst.template.Type != nil {
		for name, def := range inst.template.Type.Capabilities.All() {
			if q.targetsDef(def) {
				names = append(names, name)
			}
		}
	}
	return names
}

func (s *search) judgeLink(l *link, explain bool) (verdict, error) {
	v := verdict{link: l}
	if l.target.waiting {
		v.fits = true // it is judged when it is found
		return v, nil
	}
	if refusal := s.refusal(l); refusal != "" {
		v.failed = []Failure{{Clause: refusal}}
		return v, nil
	}
	f := s.frameOf(l)
	var err error
	if v.fits, v.failed, err = f.test(s.filters, explain, s.named); err != nil || !v.fits && !explain {
		return v, err
	}
	for name, a := range s.need.requirement.Allocation.All() {
		if err := s.allocate(&v, f, name, a); err != nil {
			return verdict{}, err
		}
	}
	return v, nil
}

// refusal says why a capability does not accept the relationship, if it does not.
func (s *search) refusal(l *link) string {
	var sources []string
	if r := l.target.resource; r != nil {
		if c := r.capability(l.capability); c != nil {
			if c.Internal {
				return l.capability + " serves only its own service"
			}
			sources = c.Sources
		}
	} else if t := l.target.template.Type; t != nil && t.Capabilities.Has(l.capability) {
		def := t.Capabilities.Get(l.capability)
		if !s.named && l.source.scope == l.target.scope && onlyFrom(l.target.template, l.capability, "external") {
			return l.capability + " serves only other services"
		}
		sources = validSources(def)
		if most := def.Count.Max; most > 0 && int64(len(l.target.incoming)) >= most && most <= l.target.arrivals(l.capability) {
			return fmt.Sprintf("%s takes no more than %d", l.capability, most)
		}
	}
	if s.named || len(sources) == 0 || slices.ContainsFunc(sources, l.source.template.Type.Is) {
		return ""
	}
	return fmt.Sprintf("%s does not serve a %s", l.capability, l.source.template.Type.ShortName())
}

func (inst *instance) arrivals(capability string) int64 {
	var n int64
	for _, l := range inst.incoming {
		if l.capability == capability {
			n++
		}
	}
	return n
}

// allocate adds to a verdict the share that the relationship would take, or why it cannot.
func (s *search) allocate(v *verdict, f *frame, name string, a *tosca.Assignment) error {
	l := v.link
	slot, capacity, err := s.capacity(l.target, l.capability, name)
	if err != nil {
		return err
	}
	asked, amount, err := s.askedOf(f, name, a, capacity.v)
	if err != nil || asked.v == nil || asked.isPending() {
		return err
	}
	total, known := Amount(capacity.v)
	if !known || !Fits(l.target.taken(slot)+amount, total) {
		left := value{v: less(capacity.v, l.target.taken(slot)), secret: capacity.secret}
		v.fits = false
		v.failed = append(v.failed, Failure{fmt.Sprintf("the %s left must be at least %s", name, asked.text()), left.text()})
		return nil
	}
	v.shares = append(v.shares, Allocation{Source: l.source.id, Requirement: l.name, Target: l.target.id,
		Resource: l.target.candidate().Resource, Slot: slot, Amount: amount, Capacity: total, Text: asked.text()})
	return nil
}

// askedOf computes an allocation. Where the requirement's types do not say
// what its units are, those of the capacity do.
func (s *search) askedOf(f *frame, name string, a *tosca.Assignment, capacity any) (value, float64, error) {
	asked, err := f.eval(a.Value)
	if errors.Is(err, errReported) {
		return asked, 0, err
	}
	text, isText := asked.v.(string)
	if scalar, ok := capacity.(tosca.Scalar); ok && isText {
		if parsed, err := scalar.Units.Parse(text); err == nil {
			asked.v = parsed
		}
	}
	amount, ok := Amount(asked.v)
	complaint := "must be an amount of 0 or more, but is " + asked.text()
	switch {
	case err != nil:
		complaint = err.Error()
	case ok && amount >= 0, asked.v == nil, asked.isPending() && s.req.Trial, isText && capacity == nil:
		return asked, amount, nil
	}
	return asked, 0, s.report(blameInput(f.scope, a.Value,
		problemAt(s.origin(), s.source, "the allocation of %q by %s %s", name, s.subject(), complaint)))
}
