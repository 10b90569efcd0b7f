package heat

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"libretto/internal/plan"
	"libretto/internal/tosca"
)

// at follows keys into a value of the plan. A part of a secret is secret.
func at(v any, keys ...any) any {
	if secret, ok := v.(plan.Secret); ok {
		v, _ = secret.Reveal()
		if v = at(v, keys...); v == nil {
			return nil
		}
		return plan.Hide(v)
	}
	v, _ = tosca.Dig(v, keys...) // what has no such part has no value there
	return v
}

// known returns a value that may be written into a template as it is, or nil.
func known(v any) any {
	switch v.(type) {
	case plan.Secret, tosca.Pending:
		return nil
	}
	return v
}

func text(v any) string { return tosca.Format(known(v)) }

func list(v any) []any {
	entries, _ := v.([]any)
	return entries
}

func isBlank(v any) bool {
	switch v := v.(type) {
	case []any:
		return !slices.ContainsFunc(v, func(entry any) bool { return !isBlank(entry) })
	case map[string]any:
		return len(v) == 0
	case tosca.Scalar:
		return v.Quantity == 0
	}
	return v == nil || v == "" || v == false || v == int64(0)
}

// given returns the first value that is set, and is not empty text.
func given(values ...any) any {
	for _, v := range values {
		if v != nil && v != "" {
			return v
		}
	}
	return nil
}

// Sizes in bytes.
const (
	mebibyte = 1 << 20
	gibibyte = 1 << 30
)

// units returns a size or a number as so many of a unit, rounded up. It is zero if not known.
func units(v any, unit float64) int64 {
	amount, _ := plan.Amount(known(v))
	return int64(min(math.Ceil(amount/unit), 1<<53))
}

// setting returns the HOT for a value of the plan, or nil if it has none. What
// names it, in messages and in the name of a hidden parameter.
func (t *translator) setting(n *node, what string, v any) any {
	if v == nil {
		return nil
	}
	converted, err := t.convert(v, n.name+"_"+what)
	if err != nil {
		t.gap(t.lacking(), n, "The value of %q cannot be passed on: %v.", what, err)
		return nil
	}
	return converted
}

// property is setting for one of the node's own. Empty text counts as not set.
func (t *translator) property(n *node, name string) any {
	return t.setting(n, name, given(n.Properties[name]))
}

// convert uses place to name the parameters for secrets.
func (t *translator) convert(v any, place string) (any, error) {
	switch v := v.(type) {
	case plan.Secret:
		return t.convertSecret(v, place)
	case tosca.Pending:
		return t.convertTerm(v, place)
	case tosca.Range:
		return tosca.Plain(v), nil
	case []any:
		entries := make([]any, len(v))
		for i, entry := range v {
			var err error
			if entries[i], err = t.convert(entry, place); err != nil {
				return nil, err
			}
		}
		return entries, nil
	case map[string]any:
		entries := make(object, 0, len(v))
		for _, key := range sortedKeys(v) {
			entry, err := t.convert(v[key], place+"_"+key)
			if err != nil {
				return nil, err
			}
			entries = append(entries, field{key, entry})
		}
		return data(entries), nil
	}
	return tosca.Plain(v), nil
}

func (t *translator) convertSecret(secret plan.Secret, place string) (any, error) {
	v, ok := secret.Reveal()
	if !ok {
		return nil, errors.New("it is a secret of another service")
	}
	if _, pending := tosca.FirstPending(v); !pending && v != nil {
		return t.hiddenParameter(v, place), nil
	}
	// Some of it is not known yet, so each part travels on its own.
	switch whole := v.(type) {
	case []any:
		parts := make([]any, len(whole))
		for i, entry := range whole {
			parts[i] = plan.Hide(entry)
		}
		v = parts
	case map[string]any:
		parts := make(map[string]any, len(whole))
		for key, entry := range whole {
			parts[key] = plan.Hide(entry)
		}
		v = parts
	}
	return t.convert(v, place)
}

func (t *translator) convertTerm(p tosca.Pending, place string) (any, error) {
	if p.Term == nil {
		return nil, errors.New(p.Reason)
	}
	args := p.Term.Args
	switch p.Term.Func {
	case plan.InputTerm:
		return t.inputParameter(args[0].(plan.OpenInput)), nil
	case plan.AttributeTerm:
		return t.attribute(args[0].(plan.Attribute))
	case plan.ResultTerm:
		return t.result(args[0].(plan.Result))
	case "concat":
		if !slices.ContainsFunc(args, func(arg any) bool { return list(arg) != nil }) {
			return t.join(args, "", place)
		}
	case "join":
		var separator any = ""
		if len(args) > 1 {
			separator = args[1]
		}
		return t.join(args[0], separator, place)
	}
	converted, err := t.convert(args, place)
	if err != nil {
		return nil, err
	}
	args = converted.([]any)
	switch p.Term.Func {
	case tosca.DigTerm:
		return dig(args[0], args[1:])
	case "concat":
		return call("list_concat", args...), nil
	case "union":
		return call("list_concat_unique", args...), nil
	case "token":
		if separator, ok := args[1].(string); ok && utf8.RuneCountInString(separator) == 1 {
			return call("str_split", separator, args[0], args[2]), nil
		}
	}
	return nil, fmt.Errorf("Heat cannot compute %q from a value that is not known yet", p.Term.Func) //nolint:staticcheck // it starts with a name
}

func (t *translator) join(parts, separator any, place string) (any, error) {
	converted, err := t.convert([]any{separator, parts}, place)
	if err != nil {
		return nil, err
	}
	args := converted.([]any)
	for i, part := range list(args[1]) {
		list(args[1])[i] = asText(part)
	}
	return call("list_join", asText(args[0]), args[1]), nil
}

// asText prepares a value for list_join, which refuses numbers and booleans.
func asText(v any) any {
	switch v := v.(type) {
	case nil, bool, int64, float64:
		return tosca.Format(v)
	case *parameter:
		if v.kind != "string" {
			return obj("str_replace", obj("template", "$value", "params", obj("$value", v)))
		}
	}
	return v
}

// dig follows keys into a value that Heat computes.
func dig(v any, keys []any) (any, error) {
	if len(keys) == 0 {
		return v, nil
	}
	index, isIndex := keys[0].(int64)
	switch v := v.(type) {
	case *parameter:
		return call("get_param", append([]any{nameOf{v}}, keys...)...), nil
	case attribute:
		// Catalogs that count machines ask for the first address even of a single one.
		if v.isAddress() && keys[0] == int64(0) {
			return dig(v, keys[1:])
		}
		if !slices.ContainsFunc(keys, isComputed) {
			return v.of.attribute(slices.Concat(v.path, keys)...), nil
		}
	case everyMember:
		if isIndex && len(keys) == 1 {
			return nth(v, index), nil
		}
	case []any:
		if isIndex && index >= 0 && index < int64(len(v)) {
			return dig(v[index], keys[1:])
		}
	}
	return nil, errors.New("it has no such part on OpenStack")
}

func isComputed(v any) bool {
	switch v.(type) {
	case string, int64:
		return false
	}
	return true
}

func (a attribute) isAddress() bool {
	last, _ := a.path[len(a.path)-1].(string)
	return strings.HasSuffix(last, "_address")
}

// nth is an entry of a list that may be shorter.
func nth(entries any, index int64) object {
	return obj("yaql", obj("expression", fmt.Sprintf("coalesce($.data, []).skip(%d).first(null)", index), "data", entries))
}
