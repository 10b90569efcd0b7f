package heat

import (
	"cmp"
	"fmt"
	"strings"

	"libretto/internal/plan"
	"libretto/internal/target"
	"libretto/internal/tosca"
)

// declare returns the parameter for a key, which is p the first time. Only an
// input's own parameter gets that input's name.
func (t *translator) declare(key string, p parameter) *parameter {
	if existing := t.parameters[key]; existing != nil {
		return existing
	}
	own := key == inputKey(p.name)
	p.name = unique(cleanName(p.name), func(name string) bool {
		return t.taken[name] || !own && t.plan.Template.Inputs.Has(name)
	})
	t.parameters[key], t.taken[p.name] = &p, true
	return &p
}

func inputKey(name string) string { return "input " + name }

// choice is a parameter for something that differs from cloud to cloud.
func (t *translator) choice(name, preset, description string) *parameter {
	return t.declare("choice "+name, parameter{name: name, kind: "string", preset: preset, description: description})
}

// hiddenParameter carries a secret, under the name of the input that it is, if
// there is just one.
func (t *translator) hiddenParameter(v any, place string) *parameter {
	p := parameter{name: place, kind: "json", hidden: true, secret: tosca.Plain(v), description: "A secret, given when the stack is created."}
	switch p.secret.(type) {
	case string:
		p.kind = "string"
	case int64, float64:
		p.kind = "number"
	case bool:
		p.kind = "boolean"
	}
	var inputs []string
	for name, input := range t.plan.SecretInputs {
		if value, _ := input.(plan.Secret).Reveal(); tosca.Equal(value, v) && tosca.Format(value) == tosca.Format(v) {
			inputs = append(inputs, name)
		}
	}
	if len(inputs) != 1 {
		return t.declare(fmt.Sprint("secret ", len(t.parameters)), p)
	}
	p.name = inputs[0]
	p.description = cmp.Or(strings.TrimSpace(t.plan.Template.Inputs.Get(p.name).Description), p.description)
	return t.declare(inputKey(p.name), p)
}

// inputParameter stands for an input that has no value yet.
func (t *translator) inputParameter(input plan.OpenInput) *parameter {
	p := parameter{name: input.Name, kind: "string", hidden: input.Secret, description: strings.TrimSpace(input.Description)}
	switch input.Base() {
	case tosca.IntegerBase, tosca.FloatBase:
		p.kind = "number"
	case tosca.BooleanBase:
		p.kind = "boolean"
	case tosca.ListBase, tosca.MapBase, tosca.ComplexBase, tosca.RangeBase:
		p.kind = "json"
	}
	if input.Base() == tosca.StringBase || p.kind == "number" {
		p.constraints = constraints(input.Property, p.kind == "number")
	}
	return t.ask(input, inputKey(input.Name), p)
}

func (t *translator) ask(input plan.OpenInput, key string, p parameter) *parameter {
	declared := t.declare(key, p)
	t.gaps.Put(target.Gap{Severity: target.Note, Input: input.Name,
		Message: fmt.Sprintf("%q has no value yet, so the stack asks for it as the parameter %q.", input.Name, declared.name)})
	return declared
}

// constraints returns the rules of an input that HOT has too.
func constraints(def *tosca.Property, isNumber bool) []any {
	var all []any
	for _, rule := range tosca.Rules(def.Clauses()...) {
		bound := map[string]string{"greater_or_equal": "min", "less_or_equal": "max"}[rule.Op]
		switch {
		case rule.Op == "valid_values" && rule.OnValue() && !rule.Length:
			all = append(all, obj("allowed_values", tosca.Plain(rule.Operand)))
		case bound != "" && rule.Length && !isNumber:
			all = append(all, obj("length", obj(bound, tosca.Plain(rule.Operand))))
		case bound != "" && rule.OnValue() && isNumber:
			all = append(all, obj("range", obj(bound, tosca.Plain(rule.Operand))))
		}
	}
	return all
}

// openInput returns the input that a value is, if it has no value yet.
func openInput(v any) (plan.OpenInput, bool) {
	if p, ok := v.(tosca.Pending); ok && p.Term != nil && p.Term.Func == plan.InputTerm {
		return p.Term.Args[0].(plan.OpenInput), true
	}
	return plan.OpenInput{}, false
}

// size is setting for a size, which OpenStack takes as a number of some unit.
func (t *translator) size(n *node, what string, v any, unit float64, unitName string) any {
	if input, ok := openInput(v); ok {
		name := input.Name + "_" + strings.ToLower(unitName)
		description := strings.TrimSpace(input.Description) + " In " + unitName + "."
		return t.ask(input, "size "+name, parameter{name: name, kind: "number", description: strings.TrimSpace(description)})
	}
	if secret, ok := v.(plan.Secret); ok {
		revealed, _ := secret.Reveal()
		return t.setting(n, what, plan.Hide(units(revealed, unit)))
	}
	if v == nil || known(v) != nil {
		return nonZero(units(v, unit))
	}
	name := n.name + "_" + what + "_" + strings.ToLower(unitName)
	p := t.declare("size "+name, parameter{name: name, kind: "number", description: "In " + unitName + "."})
	t.note(n, "Its %s is not known yet, so the stack asks for it as the parameter %q.", what, p.name)
	return p
}
