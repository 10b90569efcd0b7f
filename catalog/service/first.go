package service

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"libretto/catalog/form"
	"libretto/catalog/inventory"
	"libretto/internal/fault"
	"libretto/internal/plan"
	"libretto/internal/tosca"
)

// maxFirst is the number of services that policies may order before one service.
const maxFirst = 20

// orderFirst proposes the orders that the plan's policies ask for, one at a
// time, and plans again with the nodes of each. All are stored together.
func (s *Services) orderFirst(ctx context.Context, p *Proposal, req plan.Request, how planning) error {
	// What a selection was waiting for before has been ordered already.
	supplied := map[string]bool{}
	if how.keep != nil {
		for _, old := range how.keep.Selections {
			supplied[old.Key] = wantsOrder(old)
		}
	}
	for {
		selections := p.wanted.plan.Selections
		i := slices.IndexFunc(selections, func(sel *plan.Selection) bool { return wantsOrder(sel) && !supplied[sel.Key] })
		if i < 0 {
			return nil
		}
		lacking := selections[i]
		refuse := func(why string) error {
			return &NoPlan{Selections: selections, fault: fault.InField(ChoiceField+lacking.Key,
				"This needs “%s” to be ordered first, but that is not possible. %s", lacking.Order.Item, why)}
		}
		first, err := s.proposeFirst(ctx, p, lacking.Order, how)
		if fault.IsFailure(err) {
			return err
		} else if err != nil {
			return refuse(firstMessage(err))
		}
		p.First = append(p.First, first)
		// What is ordered on a real target offers its nodes only once it runs.
		if first.Plan().Waits() || first.Service.OnTarget() {
			supplied[lacking.Key] = true
			continue
		}
		p.view.Expect(first.holding)
		if p.wanted.plan, err = makePlan(ctx, req); err != nil {
			return err
		}
		if slices.ContainsFunc(p.wanted.plan.Selections, func(now *plan.Selection) bool {
			return now.Key == lacking.Key && len(now.Chosen) <= len(lacking.Chosen)
		}) {
			selections = p.wanted.plan.Selections
			return refuse("What it would create does not fit.")
		}
	}
}

func wantsOrder(sel *plan.Selection) bool { return sel.State == plan.Waiting && sel.Order != nil }

// firstMessage says in one plain sentence why something was refused.
func firstMessage(err error) string {
	if unplanned, ok := errors.AsType[*NoPlan](err); ok {
		return unplanned.Plain()[0].Message
	}
	if faults := fault.FieldsOf(err); len(faults) > 0 {
		return faults[0].Message
	}
	return fault.Message(err)
}

func (s *Services) proposeFirst(ctx context.Context, p *Proposal, order *plan.Order, how planning) (*Proposal, error) {
	slug, _ := p.wanted.source.slugAndNumber()
	ancestors := append(slices.Clip(how.ancestors), slug)
	switch {
	case slices.Contains(ancestors, order.Item):
		return nil, fault.New(fault.Invalid, "It would have to be ordered before itself.")
	case len(p.First)+len(ancestors) > maxFirst:
		return nil, fault.New(fault.Invalid, "At most %d services can be ordered first.", maxFirst)
	}
	source, err := s.Offered(ctx, how.actor, order.Item, "")
	if err != nil {
		return nil, err
	}
	inputs, err := inputsAsTyped(source.Form, order.Inputs)
	if err != nil {
		return nil, err
	}
	name := fmt.Sprintf("%s for %s", source.Title(), p.Service.Name)
	if len(p.First) > 0 {
		name = fmt.Sprintf("%s %d for %s", source.Title(), len(p.First)+1, p.Service.Name)
	}
	first := s.newService(fmt.Sprintf("%.*s", inventory.MaxName, name), p.Service.Team, p.Service.Target, &desire{source: source, inputs: inputs, shouldExist: true})
	first.note = fmt.Sprintf("Ordered because “%s” needs it", p.Service.Name)
	return first, s.plan(ctx, first, planning{actor: how.actor, ancestors: ancestors})
}

// inputsAsTyped checks values that are text, as they would be typed into the form.
func inputsAsTyped(f *form.Form, texts plan.Values) (map[string]any, error) {
	values := make(map[string]any, len(texts))
	for name, v := range texts {
		field := f.Field(name)
		if field == nil {
			return nil, fault.New(fault.Invalid, "It has no field “%s”.", name)
		}
		if hidden, ok := v.(plan.Secret); ok {
			if !field.Secret {
				return nil, fault.New(fault.Invalid, "It would show a secret as its %s.", field.Label)
			}
			v, _ = hidden.Reveal()
		}
		if text, ok := v.(string); ok && field.Nested() {
			v, _ = tosca.ParseData(name, []byte(text)) // what cannot be read is reported as missing
		}
		values[name], _ = tosca.Convert(v, field.Schema, nil) // Check words the violations
	}
	return f.Check(values, form.Options{})
}
