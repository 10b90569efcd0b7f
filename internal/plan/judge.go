package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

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
			sources = c.Sources
		}
	} else if t := l.target.template.Type; t != nil && t.Capabilities.Has(l.capability) {
		def := t.Capabilities.Get(l.capability)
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
		left := value{less(capacity.v, l.target.taken(slot)), capacity.secret}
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

// test evaluates filters with SELF at a candidate. A clause that is not known
// yet holds only if the candidate is trusted, or in a trial. A clause that cannot
// be computed for this candidate does not hold.
func (f *frame) test(filters []*tosca.Expr, explain, trusted bool) (holds bool, failed []Failure, err error) {
	holds = true
	for _, clause := range filters {
		var clauseHolds bool
		var clauseFailed []Failure
		if clause.Func == "and" {
			clauseHolds, clauseFailed, err = f.test(clause.Args, explain, trusted)
		} else {
			clauseHolds, clauseFailed, err = f.testClause(clause, explain, trusted)
		}
		if err != nil || !clauseHolds && !explain {
			return false, nil, err
		}
		holds, failed = holds && clauseHolds, append(failed, clauseFailed...)
	}
	return holds, failed, nil
}

func (f *frame) testClause(clause *tosca.Expr, explain, trusted bool) (bool, []Failure, error) {
	result, err := f.eval(clause)
	switch {
	case errors.Is(err, errReported):
		return false, nil, err
	case err == nil && result.v == true:
		return true, nil, nil
	case err == nil && result.isPending() && (trusted || f.req.Trial && f.candidateIsKnown(clause)):
		return true, nil, nil
	case !explain:
		return false, nil, nil
	case err != nil:
		return false, []Failure{{Clause: f.word(clause) + ", which " + err.Error()}}, nil
	}
	var had []string
	for _, v := range f.candidateValues(clause) {
		had = append(had, v.text())
	}
	return false, []Failure{{f.word(clause), strings.Join(slices.Compact(had), " and ")}}, nil
}

func (f *frame) candidateIsKnown(clause *tosca.Expr) bool {
	return f.self.node != nil && f.self.node.resource == nil || !slices.ContainsFunc(f.candidateValues(clause), value.isPending)
}

// candidateValues returns what a clause reads of the candidate.
func (f *frame) candidateValues(clause *tosca.Expr) []value {
	var values []value
	for call := range clause.Calls() {
		if f.readsCandidate(call) {
			v, _ := f.eval(call) // an error has shown in the clause itself
			values = append(values, v)
		}
	}
	return values
}

func (f *frame) readsCandidate(call *tosca.Expr) bool {
	path := call.Path
	if path == nil || path.Start != tosca.Self {
		return false
	}
	return f.self.link == nil || len(path.Steps) == 0 || path.Steps[0].Kind != tosca.StepSource
}

func (f *frame) dependsOnCandidate(e *tosca.Expr) bool {
	for call := range e.Calls() {
		if f.readsCandidate(call) {
			return true
		}
	}
	return false
}

// bind reads a clause as a comparison of something about the candidate with a
// value, which it computes. The rule has no Op if the clause has another form.
func (f *frame) bind(clause *tosca.Expr) (rule tosca.Rule, secret bool) {
	bound := *clause
	bound.Args = slices.Clone(clause.Args)
	for i, arg := range bound.Args {
		if arg.Kind == tosca.Constant || f.dependsOnCandidate(arg) {
			continue
		}
		v, err := f.eval(arg)
		if err != nil {
			return tosca.Rule{Clause: clause}, false
		}
		bound.Args[i], secret = tosca.Const(v.v), secret || v.secret
	}
	if bound.Func == "and" {
		return tosca.Rule{Clause: clause}, false
	}
	return tosca.Rules(&bound)[0], secret
}

// word puts a clause into words, such as "version must be at least 15".
func (f *frame) word(clause *tosca.Expr) string {
	if clause.Func == "or" || clause.Func == "and" {
		parts := make([]string, len(clause.Args))
		for i, arg := range clause.Args {
			parts[i] = f.word(arg)
		}
		return strings.Join(parts, " "+clause.Func+" ")
	}
	negated := clause.Func == "not" && len(clause.Args) == 1
	inner := clause
	if negated {
		inner = clause.Args[0]
	}
	rule, secret := f.bind(inner)
	if rule.Op == "" || rule.Subject.Path == nil {
		return "the value must meet " + clause.String()
	}
	if secret || rule.Operand == nil {
		rule.Operand = value{rule.Operand, secret}.text()
		if rule.Op == "valid_values" {
			rule.Op = "equal"
		}
	}
	demand := rule.Demand()
	if negated {
		demand = strings.Replace(demand, "must", "must not", 1)
	}
	return subjectName(rule.Subject) + " " + demand
}

func subjectName(call *tosca.Expr) string {
	var words []string
	for _, step := range call.Path.Steps {
		if step.Name != "" {
			words = append(words, step.Name)
		}
	}
	words = append(words, call.Path.Name)
	for _, key := range call.Path.Rest {
		words = append(words, key.String())
	}
	if call.Func == "available_allocation" {
		return "the " + strings.Join(words, ".") + " left"
	}
	return strings.Join(words, ".")
}
