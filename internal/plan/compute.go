package plan

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"libretto/internal/tosca"
)

// A value is a typed value that knows whether a secret went into it.
type value struct {
	v      any
	secret bool
	// parts is v with only its secret parts hidden, where they can be told from the rest.
	parts any
}

func pending(format string, args ...any) value {
	return value{v: tosca.Pending{Reason: fmt.Sprintf(format, args...)}}
}

func (v value) isPending() bool {
	_, is := tosca.FirstPending(v.v)
	return is
}

// shown returns the value as a plan holds it.
func (v value) shown() any {
	if _, unknown := v.v.(tosca.Pending); v.secret && v.v != nil && !unknown {
		return hideParts(v.v, v.parts)
	}
	return v.v
}

// text returns the value for an explanation.
func (v value) text() string {
	switch {
	case v.v == nil:
		return "not set"
	case v.secret:
		return Mask
	case v.isPending():
		return "not known yet"
	case v.v == "":
		return "empty"
	}
	return tosca.Format(v.v)
}

type valueKind uint8

const (
	propertyKind valueKind = iota
	attributeKind
	inputKind
	outputKind
	artifactKind
)

// A cellKey names a value of the graph.
type cellKey struct {
	scope *scope
	at    place
	kind  valueKind
	name  string
}

func (k cellKey) String() string {
	subject := fmt.Sprintf("%s %q", [...]string{"property", "attribute", "input", "output", "artifact"}[k.kind], k.name)
	switch {
	case k.at != place{}:
		return subject + " of " + k.at.String()
	case k.scope.outer != nil:
		return fmt.Sprintf("%s of the substitute for %q", subject, k.scope.outer.id)
	}
	return subject
}

// A cell holds a value that takes a function to compute.
type cell struct {
	progress progress
	value    value
	// checking is set once the value is known. Its own validation may then read it.
	checking bool
}

// compute returns the value of an expression, held to its definition. Either may be nil.
func (p *planner) compute(key cellKey, e *tosca.Expr, def *tosca.Property) (value, error) {
	if e == nil {
		return value{}, nil
	}
	if e.Kind == tosca.Constant && (def == nil || !p.looksAround(&def.Schema)) {
		return value{v: e.Value}, nil
	}
	c := p.cells[key]
	if c == nil {
		c = &cell{}
		p.cells[key] = c
	}
	complain := func(complaint string) error {
		return p.report(blameValue(key.scope, e, complaint, problemAt(key.origin(def), key.at.owner(), "%s %s", key, complaint)))
	}
	err := c.progress.once(func() error {
		f := &frame{planner: p, scope: key.scope, node: key.at.owner(), self: key.at, cell: c}
		if key.at.node != nil {
			f.self = place{node: key.at.node} // also in a capability, SELF is the node
		}
		var err error
		if c.value, err = f.typed(e, def); err != nil && !errors.Is(err, errReported) {
			return complain(err.Error())
		}
		if err == nil && c.value.secret && def != nil && e.Kind != tosca.Call {
			c.value.parts = f.split(e, &def.Schema, c.value.v)
		}
		if err == nil && c.value.v == nil && key.kind == propertyKind && def != nil && def.Required && def.Base() != tosca.NilBase {
			p.warn(problemAt(key.origin(def), key.at.owner(), "%s is required, and is computed from something that has no value", key))
		}
		return err
	}, func() error {
		if c.checking {
			return nil
		}
		return complain("depends on itself")
	})
	return c.value, err
}

// origin returns the best place in the source to point to for a value.
func (k cellKey) origin(def *tosca.Property) tosca.Origin {
	var entity *tosca.Entity
	switch {
	case k.at.link != nil:
		return k.at.link.need.origin()
	case k.at.node != nil:
		entity = &k.at.node.template.Entity
	case k.at.entity != nil:
		entity = k.at.entity
	case def != nil:
		return def.Origin
	default:
		return k.scope.template.Topology
	}
	origin := entity.Origin
	if a := entity.Properties.Get(k.name); a != nil && k.at.capability == "" {
		origin.Key = a.Key
	}
	return origin
}

// blameInput marks a problem as that of an input, if the expression reads just one.
func blameInput(s *scope, e *tosca.Expr, problem Problem) Problem {
	var only string
	for call := range e.Calls() {
		if call.Func != "get_input" {
			continue
		}
		name := tosca.Format(call.Args[0].Value)
		if s.outer != nil || only != "" && only != name {
			return problem
		}
		only = name
	}
	problem.Input = only
	return problem
}

// blameValue is blameInput for a complaint about the value of the expression.
func blameValue(s *scope, e *tosca.Expr, complaint string, problem Problem) Problem {
	if problem = blameInput(s, e, problem); problem.Input != "" && strings.HasPrefix(complaint, "must ") {
		problem.Demand = complaint
		if _, direct := e.Input(); !direct {
			problem.Demand = "leads to a value that " + complaint
		}
	}
	return problem
}

// whole computes a count or an index. With no expression it is one.
func (p *planner) whole(f *frame, e *tosca.Expr, at tosca.Origin, subject func() string) (int, error) {
	if e == nil {
		return 1, nil
	}
	v, err := f.eval(e)
	if errors.Is(err, errReported) {
		return 0, err
	}
	number, isWhole := v.v.(int64)
	complaint := "must be a whole number of 0 or more, but is " + v.text()
	switch {
	case err != nil:
		complaint = err.Error()
	case isWhole && number >= 0:
		return int(min(number, math.MaxInt32)), nil
	case v.isPending() && p.req.Trial:
		return 1, nil
	case v.isPending():
		complaint = "must be known when the service is planned, but depends on a value that is known only once it runs"
	}
	return 0, p.report(blameValue(f.scope, e, complaint, problemAt(at, f.node, "%s %s", subject(), complaint)))
}

// charge counts a value against MaxValueBytes. Values share their parts, so a
// small template can describe more than any machine could write out.
func (p *planner) charge(v any) error {
	const overhead = 16
	p.valueBytes += overhead
	switch v := v.(type) {
	case string:
		p.valueBytes += len(v)
	case []byte:
		p.valueBytes += len(v)
	case []any:
		for _, entry := range v {
			if err := p.charge(entry); err != nil {
				return err
			}
		}
	case map[string]any:
		for key, entry := range v {
			p.valueBytes += len(key)
			if err := p.charge(entry); err != nil {
				return err
			}
		}
	}
	if p.valueBytes > MaxValueBytes {
		return p.refuse(Problem{Message: fmt.Sprintf("the plan's values would be larger than the limit of %d MiB", MaxValueBytes>>20)})
	}
	return nil
}

// with sets a value, and makes the map if there is none.
func (v Values) with(name string, value any) Values {
	if v == nil {
		v = Values{}
	}
	v[name] = value
	return v
}
