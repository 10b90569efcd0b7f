package service

import (
	"libretto/catalog/form"
	"libretto/internal/plan"
	"libretto/internal/tosca"
)

// A Difference says what going from one desired state to another does. It shows no secret.
type Difference struct {
	// Service has the changes to the whole: its version, its preset, whether it exists or waits.
	Service []plan.ValueChange `json:"service,omitempty"`
	Inputs  []plan.ValueChange `json:"inputs,omitempty" doc:"By their labels."`
	plan.Changes
}

// None reports whether the two states come to the same.
func (d Difference) None() bool { return len(d.Service)+len(d.Inputs) == 0 && d.Changes.None() }

func differ(of Service, from, to *desire) Difference {
	if from == nil {
		return Difference{Changes: plan.Diff(nil, to.plan)}
	}
	d := Difference{Changes: plan.Diff(from.plan, to.plan)}
	note := func(name, before, after string) {
		if before != after {
			d.Service = append(d.Service, plan.ValueChange{Name: name, From: before, To: after})
		}
	}
	note("State", string(from.goal(of)), string(to.goal(of)))
	if !to.shouldExist {
		return d
	}
	if from.source.Item != nil {
		note("Version", from.source.Version.Number, to.source.Version.Number)
	} else if !from.source.sameFiles(to.source) {
		note("Design", "as it was", "as the draft has it")
	}
	note("Preset", from.preset, to.preset)

	for _, field := range to.source.Form.Fields {
		d.Inputs = appendInput(d.Inputs, from.source.Form.Field(field.Name), field, from.inputs[field.Name], to.inputs[field.Name])
	}
	for _, field := range from.source.Form.Fields {
		if to.source.Form.Field(field.Name) == nil {
			d.Inputs = appendInput(d.Inputs, field, field, from.inputs[field.Name], nil)
		}
	}
	return d
}

// appendInput notes a change in an input. The old field is nil for a new input.
func appendInput(changes []plan.ValueChange, old, field *form.Field, before, after any) []plan.ValueChange {
	if tosca.Format(before) == tosca.Format(after) && (before == nil) == (after == nil) {
		return changes
	}
	change := plan.ValueChange{Name: field.Label}
	if before != nil {
		if !old.HoldsSecret() {
			old = field // which may have become a secret
		}
		change.From = old.Display(before)
	}
	if after != nil {
		change.To = field.Display(after)
	}
	return append(changes, change)
}
