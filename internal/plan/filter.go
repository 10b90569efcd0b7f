package plan

import (
	"errors"
	"slices"
	"strings"

	"libretto/internal/tosca"
)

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
		return f.wordOther(clause, inner)
	}
	if secret || rule.Operand == nil {
		rule.Operand = value{v: rule.Operand, secret: secret}.text()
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

// wordOther words a clause that is no comparison. inner is the clause itself, or what it negates.
func (f *frame) wordOther(clause, inner *tosca.Expr) string {
	verb := map[string]string{
		"has_prefix": "start with", "has_suffix": "end with", "contains": "contain", "has_entry": "include", "has_key": "have the key",
		"has_all_entries": "include all of", "has_any_entry": "include one of", "has_all_keys": "have all the keys", "has_any_key": "have one of the keys",
	}[inner.Func]
	if verb == "" || len(inner.Args) != 2 || inner.Args[0].Path == nil {
		return "the value must meet " + clause.String()
	}
	if inner != clause {
		verb = "not " + verb
	}
	operand, _ := f.eval(inner.Args[1]) // an error has shown in the clause itself
	return subjectName(inner.Args[0]) + " must " + verb + " " + operand.text()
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
