// Package trial plans a template with its defaults, its presets, each choice
// and the edges of each range, to find values that its form would accept but
// that cannot be planned.
package trial

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"libretto/catalog/form"
	"libretto/internal/fault"
	"libretto/internal/plan"
	"libretto/internal/tosca"
)

// budget is the number of nodes that one run plans in all, so that a large template gets fewer trials.
// Checking so many inputs takes as long as planning a node, and counts as one.
const (
	budget        = 100_000
	inputsPerNode = 2
)

// A Report says how the trials went.
type Report struct {
	Tried    int       `json:"tried"`
	Skipped  int       `json:"skipped,omitempty" doc:"Trials that were left out because the template is large."`
	Failures []Failure `json:"failures,omitempty"`
}

// A Failure is an order that the form accepts and the planner does not. With
// neither Input nor Preset, it is the order that changes nothing.
type Failure struct {
	Input   string `json:"input,omitempty"`
	Value   string `json:"value,omitempty"`
	Preset  string `json:"preset,omitempty"`
	Problem string `json:"problem"`
}

// Order says which order failed, as the start of a sentence.
func (f Failure) Order() string {
	switch {
	case f.Input != "":
		return "With " + f.Input + " set to " + f.Value
	case f.Preset != "":
		return "With the preset " + f.Preset
	}
	return "With the defaults"
}

type trial struct {
	Failure // what to report, apart from the problem
	values  map[string]any
	varied  *form.Field // set where the form has yet to be asked whether it takes the values
}

// Run tries one value at a time. Required inputs without a default stay
// unknown meanwhile, so that nothing is blamed on a made-up value.
func Run(ctx context.Context, request plan.Request, f *form.Form) (Report, error) {
	var report Report
	var always []plan.Problem // of the defaults; they are not any other value's fault
	left := budget
	for i, t := range trials(f) {
		if left <= 0 {
			report.Skipped++
			continue
		}
		if t.varied != nil {
			checks, taken := t.reveal(f)
			if left -= checks * len(f.Fields) / inputsPerNode; !taken {
				continue
			}
		}
		report.Tried++
		request.Inputs = t.values
		made, err := plan.Make(ctx, request)
		left -= request.Template.Nodes.Len()
		if err == nil {
			left -= len(made.Nodes)
			continue
		}
		refusal, ok := errors.AsType[*plan.Error](err)
		if !ok {
			return report, err
		}
		problems := slices.DeleteFunc(slices.Clone(refusal.Problems), func(p plan.Problem) bool { return slices.Contains(always, p) })
		if i == 0 {
			always = problems
		}
		if len(problems) > 0 {
			t.Problem = problems[0].Message
			report.add(t.Failure)
		}
	}
	return report, nil
}

// add joins the values of one input that fail in the same way.
func (r *Report) add(f Failure) {
	if n := len(r.Failures); n > 0 && f.Input != "" && r.Failures[n-1].Input == f.Input && r.Failures[n-1].Problem == f.Problem {
		r.Failures[n-1].Value += " or " + f.Value
		return
	}
	r.Failures = append(r.Failures, f)
}

func trials(f *form.Form) []trial {
	all := []trial{{}}
	for _, preset := range f.Presets {
		all = append(all, trial{Failure: Failure{Preset: preset.Name}, values: preset.Values})
	}
	for _, field := range f.Fields {
		for _, v := range variations(field, field.Default) {
			name := strings.Join(append([]string{field.Name}, v.path...), ".")
			all = append(all, trial{Failure{Input: name, Value: v.words}, map[string]any{field.Name: tosca.Plain(v.value)}, field})
		}
	}
	return all
}

// reveal reports whether the form takes the trial's values, and how often it had to be asked. To a
// field that a condition hides it adds a value of another field that reveals it.
func (t *trial) reveal(f *form.Form) (checks int, taken bool) {
	if f.Asks(t.varied, t.values) {
		return 1, takes(f, t.values)
	}
	for _, other := range t.varied.When.Deciders() {
		for _, edge := range edges(other) {
			revealing := map[string]any{other.Name: tosca.Plain(edge)}
			maps.Copy(revealing, t.values)
			if checks++; f.Asks(t.varied, revealing) && takes(f, revealing) {
				t.values = revealing
				return checks, true
			}
		}
	}
	return checks, false
}

// takes reports whether the form finds no fault but the lack of required inputs.
func takes(f *form.Form, values map[string]any) bool {
	_, err := f.Check(values, form.Options{})
	return !slices.ContainsFunc(fault.FieldsOf(err), func(wrong fault.Field) bool {
		field := f.Field(wrong.Name)
		_, given := values[wrong.Name]
		return field == nil || given || !field.Needed()
	})
}

// A variation is a field's value with one part of it at an edge.
type variation struct {
	path  []string
	value any
	words string
}

func variations(field *form.Field, usual any) []variation {
	var all []variation
	for _, edge := range edges(field) {
		if !tosca.Equal(edge, usual) && !field.Secret {
			all = append(all, variation{value: edge, words: tosca.Format(edge)})
		}
	}
	// The walk follows the default, and so ends even if the data type contains itself.
	parts, _ := usual.(map[string]any)
	if parts == nil {
		return all
	}
	for _, inner := range field.Fields {
		for _, v := range variations(inner, parts[inner.Name]) {
			whole := maps.Clone(parts)
			whole[inner.Name] = v.value
			all = append(all, variation{append([]string{inner.Name}, v.path...), whole, v.words})
		}
	}
	return all
}
