package kubernetes

import (
	"encoding/base64"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	exactjson "k8s.io/apimachinery/pkg/util/json"

	"libretto/internal/plan"
	"libretto/internal/target"
	"libretto/internal/target/kubernetes/profile"
	"libretto/internal/tosca"
)

// hidden is a simple value that a secret went into.
type hidden struct{ value any }

// computed is a text with a dollar sign that the template does not spell out, so that it may be a user's.
type computed string

// unwritten stands for the expression of a value that is not spelled out in the template.
var unwritten = &tosca.Expr{Kind: tosca.Call}

// A converter turns the values of one node into those of a manifest.
type converter struct {
	*translator
	part   *part
	path   []string
	secret bool // it is inside a secret value
}

// put converts a value into a field. A value that is not set is left out.
func (c *converter) put(into fields, key string, v any, s *tosca.Schema, e *tosca.Expr) {
	c.path = append(c.path, key)
	converted := c.convert(v, s, e)
	c.path = c.path[:len(c.path)-1]
	if others, ok := converted.(fields); ok && key == profile.OtherFields {
		for name, other := range others {
			setDefault(into, name, other)
		}
	} else if converted != nil {
		into[key] = converted
	}
}

// convert returns a copy of v in the types of JSON. The schema may be nil, and so may the expression
// for a value that the template spells out.
func (c *converter) convert(v any, s *tosca.Schema, e *tosca.Expr) any {
	switch v := v.(type) {
	case nil:
		return nil
	case plan.Secret:
		return c.convertSecret(v, s, e)
	case tosca.Pending:
		return c.convertPending(v, s)
	case fields:
		object := make(fields, len(v))
		var room [16]string
		keys := slices.AppendSeq(room[:0], maps.Keys(v))
		slices.Sort(keys) // for the order of the gaps
		for _, key := range keys {
			c.put(object, key, v[key], schemaInside(s, key), exprInside(e, key, -1))
		}
		return object
	case []any:
		list := make([]any, 0, len(v))
		for i, entry := range v {
			c.path = append(c.path, strconv.Itoa(i))
			if converted := c.convert(entry, s.Entries(), exprInside(e, "", i)); converted != nil {
				list = append(list, converted)
			}
			c.path = c.path[:len(c.path)-1]
		}
		return list
	}
	simple := c.convertSimple(v, s)
	switch text, isText := simple.(string); {
	case c.secret:
		c.part.marked = true
		return hidden{simple}
	case isText && e != nil && e.Kind == tosca.Call && strings.Contains(text, "$"):
		c.part.marked = true
		return computed(text)
	}
	return simple
}

func (c *converter) convertSecret(secret plan.Secret, s *tosca.Schema, e *tosca.Expr) any {
	parts := secret.Parts()
	if _, whole := parts.(plan.Secret); !whole {
		return c.convert(parts, s, e)
	}
	outside := c.secret
	c.secret = true
	defer func() { c.secret = outside }()
	v, _ := secret.Reveal()
	return c.convert(v, s, e)
}

func (c *converter) convertSimple(v any, s *tosca.Schema) any {
	switch v := v.(type) {
	case string:
		return retype(v, s)
	case int64, bool:
		return v
	case float64:
		if math.IsInf(v, 0) || math.IsNaN(v) {
			c.gaps.Add(target.Unrealisable, c.part.ID, "Its %s is not a finite number.", c.where())
			return tosca.Format(v)
		}
		return v
	case []byte:
		return base64.StdEncoding.EncodeToString(v)
	case tosca.Timestamp:
		return v.Time.Format(time.RFC3339Nano)
	case tosca.Range:
		return []any{v.Min, v.Max}
	}
	return tosca.Format(v)
}

// retype gives a text the type that TOSCA has no way to declare.
func retype(text string, s *tosca.Schema) any {
	if s == nil {
		return text
	}
	for t := s.Type; t != nil && t.Parent != nil; t = t.Parent {
		switch {
		case t.ShortName() == "IntOrString":
			if number, err := strconv.ParseInt(text, 10, 32); err == nil && strconv.FormatInt(number, 10) == text {
				return number
			}
		case t.ID == profile.JSON:
			var v any
			if exactjson.Unmarshal([]byte(text), &v) == nil {
				return v
			}
		}
	}
	return text
}

func schemaInside(s *tosca.Schema, key string) *tosca.Schema {
	if s.Base() != tosca.ComplexBase {
		return s.Entries()
	}
	if def := s.Type.Properties.Get(key); def != nil {
		return &def.Schema
	}
	return nil
}

// exprInside returns the expression for a map's key or a list's index. All inside a function's result is computed.
func exprInside(e *tosca.Expr, key string, index int) *tosca.Expr {
	if e == nil || e.Kind == tosca.Constant {
		return nil
	}
	if e.Kind == tosca.MapOf {
		index = slices.Index(e.Keys, key)
	}
	if e.Kind == tosca.Call || index < 0 || index >= len(e.Args) {
		return unwritten
	}
	return e.Args[index]
}

func (c *converter) where() string { return strings.Join(c.path, ".") }

// convertPending computes what depends only on names, which a translation knows, and reports the rest.
func (c *converter) convertPending(p tosca.Pending, s *tosca.Schema) any {
	r := resolver{translator: c.translator}
	v := r.resolve(p)
	switch {
	case r.runtime != "":
		c.gaps.Add(target.Unrealisable, c.part.ID, "Its %s cannot be filled in: %s.", c.where(), r.runtime)
	case r.opaque != "":
		c.gaps.Add(target.Incomplete, c.part.ID, "Its %s is left out, as it cannot be computed: %s.", c.where(), r.opaque)
	case r.input != "":
		c.gaps.Add(target.Note, c.part.ID, "Its %s needs a value for %s.", c.where(), r.input)
		c.part.open = true
		if s.Base() >= tosca.ListBase {
			return nil
		}
		return "(" + r.input + ")"
	case r.secret:
		return c.convert(plan.Hide(v), s, unwritten)
	default:
		return c.convert(v, s, unwritten)
	}
	return nil
}

// A resolver computes a pending value, or notes why it cannot.
type resolver struct {
	*translator
	input   string // one that a trial has no value for
	runtime string // why it is known only later
	opaque  string // why it cannot be computed at all
	secret  bool
}

func (r *resolver) resolve(v any) any {
	switch v := v.(type) {
	case plan.Secret:
		r.secret = true
		revealed, _ := v.Reveal()
		return r.resolve(revealed)
	case []any:
		list := make([]any, len(v))
		for i, entry := range v {
			list[i] = r.resolve(entry)
		}
		return list
	case fields:
		object := make(fields, len(v))
		for _, key := range slices.Sorted(maps.Keys(v)) {
			object[key] = r.resolve(v[key])
		}
		return object
	case tosca.Pending:
		return r.evaluate(v)
	}
	return v
}

func (r *resolver) evaluate(p tosca.Pending) any {
	if p.Term == nil {
		r.opaque = p.Reason
		return nil
	}
	switch p.Term.Func {
	case plan.InputTerm:
		r.input = p.Term.Args[0].(plan.OpenInput).Name
		return nil
	case plan.AttributeTerm:
		if v := r.attribute(p.Term.Args[0].(plan.Attribute)); v != nil {
			return v
		}
		fallthrough
	case plan.ResultTerm:
		r.runtime = p.Reason
		return nil
	}
	args, _ := r.resolve(p.Term.Args).([]any)
	if r.input+r.runtime+r.opaque != "" {
		return nil
	}
	v, err := applyTerm(p.Term, args)
	if err != nil {
		r.opaque = "a function does not take its arguments" // its own words might quote a secret
	}
	return v
}

func applyTerm(term *tosca.Term, args []any) (any, error) {
	if term.Call == nil {
		return tosca.Dig(args[0], args[1:]...)
	}
	call := *term.Call
	call.Args = nil
	for _, arg := range args {
		call.Args = append(call.Args, tosca.Const(arg))
	}
	return tosca.Eval(&call, nil)
}

// attribute returns one that follows from an object's name, or nil.
func (t *translator) attribute(a plan.Attribute) any {
	p := t.byID[a.Node]
	if p == nil || p.main == nil || p.role == existing {
		return nil
	}
	manifest := p.main.Manifest
	switch {
	case a.Name == "name":
		return nameOf(manifest)
	case a.Name == "namespace" && namespaceOf(manifest) != "":
		return namespaceOf(manifest)
	case a.Name == "namespace" && t.service.ID == "":
		return "default"
	case a.Name == "host" && kindOf(manifest) == kindService, a.Name == "ip_address" && p.role == application:
		return hostOf(manifest) // an application's Service has the name of its Deployment
	}
	return nil
}
