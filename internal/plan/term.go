package plan

import (
	"slices"

	"libretto/internal/tosca"
)

// The functions of the tosca.Term of a pending value, where it is not computed
// from others. Each has one argument.
const (
	InputTerm     = "input"     // an OpenInput
	AttributeTerm = "attribute" // an Attribute
	ResultTerm    = "result"    // a Result
)

// An OpenInput is an input that a trial has no value for.
type OpenInput struct {
	*tosca.Property
	Secret bool
}

// An Attribute is one that a node, or one of its capabilities, has once it runs.
type Attribute struct {
	Node, Capability, Name string
	// List is set if the attribute is defined as a list.
	List bool
}

// A Result is an output of an operation.
type Result struct {
	// Node is the one whose step has the operation, and Target is Operation.Target.
	Node, Target string
	// Operation is such as "Standard.create".
	Operation, Name string
}

func withTerm(v value, function string, arg any) value {
	if unknown, ok := v.v.(tosca.Pending); ok && unknown.Term == nil {
		unknown.Term = &tosca.Term{Func: function, Args: []any{arg}}
		v.v = unknown
	}
	return v
}

func (p *planner) isSecret(input string) bool {
	return p.req.Secret != nil && p.req.Secret([]string{input})
}

func (p *planner) openInput(def *tosca.Property) value {
	return withTerm(pending("input %q has no value yet", def.Name), InputTerm, OpenInput{def, p.isSecret(def.Name)})
}

func (p *planner) secretInputs(root *scope) Values {
	var inputs Values
	for name, def := range root.template.Inputs.All() {
		in, given := root.inputs[name]
		if !given {
			in.v, _ = def.Preset().Constant()
		}
		if in.v != nil && !in.isPending() && p.isSecret(name) {
			inputs = inputs.with(name, Hide(in.v))
		}
	}
	return inputs
}

func (p *planner) tracedAttribute(s *scope, at place, name string) (value, bool, error) {
	v, found, err := p.attribute(s, at, name)
	if at.node != nil {
		_, def := at.definition(name, attributeKind)
		v = withTerm(v, AttributeTerm, Attribute{at.node.id, at.capability, name, def != nil && def.Base() == tosca.ListBase})
	}
	return v, found, err
}

func operationOutput(at place, path *tosca.Path) any {
	v := pending("it is an output of an operation of %s", at)
	if at.owner() == nil || len(path.Rest) != 2 {
		return v.v
	}
	result := Result{Node: at.owner().id, Operation: path.Name + "." + tosca.Format(path.Rest[0].Value), Name: tosca.Format(path.Rest[1].Value)}
	if at.link != nil && at.link.target != nil {
		result.Target = at.link.target.id
	}
	return withTerm(v, ResultTerm, result).v
}

// guardTerms marks what may be secret in the terms of a value that a secret
// went into. A pending value is shown unmasked, so its term must be safe too.
func guardTerms(v any) any {
	if _, unknown := tosca.FirstPending(v); !unknown {
		return v
	}
	return mapEntries(v, func(entry any, _ int) any { return guardTerms(entry) }, guardTerm)
}

func guardTerm(p tosca.Pending) any {
	if p.Term == nil || p.Term.Call == nil && p.Term.Func != tosca.DigTerm {
		return p
	}
	term := *p.Term
	term.Args = slices.Clone(term.Args)
	if term.Func == tosca.DigTerm {
		term.Args[0] = guardArgument(term.Args[0], nil)
	} else {
		for i, e := range term.Call.Args {
			term.Args[i] = guardArgument(term.Args[i], e)
		}
	}
	return tosca.Pending{Reason: p.Reason, Term: &term}
}

// guardArgument hides all that is known of v, except what e spells out. e may be nil.
func guardArgument(v any, e *tosca.Expr) any {
	_, constant := e.Constant()
	if _, hidden := v.(Secret); hidden || constant || v == nil {
		return v
	}
	if _, unknown := tosca.FirstPending(v); !unknown {
		return Hide(v)
	}
	return mapEntries(v, func(entry any, i int) any {
		var spelled *tosca.Expr
		if e != nil && e.Kind == tosca.ListOf && i >= 0 && i < len(e.Args) {
			spelled = e.Args[i]
		}
		return guardArgument(entry, spelled)
	}, guardTerm)
}

// mapEntries copies a list or a map through a function, which gets -1 as the
// index in a map. A pending value goes through the other.
func mapEntries(v any, entry func(any, int) any, unknown func(tosca.Pending) any) any {
	switch v := v.(type) {
	case tosca.Pending:
		return unknown(v)
	case []any:
		list := make([]any, len(v))
		for i := range v {
			list[i] = entry(v[i], i)
		}
		return list
	case map[string]any:
		entries := make(map[string]any, len(v))
		for key := range v {
			entries[key] = entry(v[key], -1)
		}
		return entries
	}
	return v
}
