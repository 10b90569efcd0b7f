package service

import (
	"cmp"
	"context"
	"strings"

	"libretto/catalog/form"
	"libretto/catalog/inventory"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/plan"
	"libretto/internal/store"
	"libretto/internal/target"
)

// An error about an input or a choice is in a field named with one of these before it.
const (
	InputField  = "inputs."
	ChoiceField = "choices."
)

// An Order asks for a new service.
type Order struct {
	Item    string
	Version string // "" for the current one
	// Draft, from FromDraft, takes the place of Item for a custom service.
	Draft *Source `json:"-"`

	Name   string
	Team   string // an id or a name; "" for the actor's first
	Shared bool
	Target string // its name; "" for inventory only
	Preset string
	Inputs plan.Values
	// Choices has, by the key of a selection, the ids of the inventory nodes to use.
	Choices map[string][]string
	// Key makes the order safe to send again: it gives the same service.
	Key string `json:"-"`
}

// Order checks, plans and stores an order. When it returns, the service is on disk.
func (s *Services) Order(ctx context.Context, actor auth.Actor, o Order) (*Detail, error) {
	if err := actor.Require(auth.Consumer); err != nil {
		return nil, err
	}
	req, err := s.newRequest(actor, o.Key, []any{o, draftID(o.Draft)})
	if err != nil {
		return nil, err
	}
	if o.Key == "" {
		req = req.repeatable()
	}
	return s.commit(ctx, actor, req, func() (*Proposal, error) { return s.PreviewOrder(ctx, actor, o) })
}

func draftID(draft *Source) string {
	if draft == nil {
		return ""
	}
	return draft.DraftID
}

// PreviewOrder returns what an order would do now, and changes nothing.
func (s *Services) PreviewOrder(ctx context.Context, actor auth.Actor, o Order) (*Proposal, error) {
	if err := actor.Require(auth.Consumer); err != nil {
		return nil, err
	}
	source, err := s.sourceFor(ctx, actor, o)
	if err != nil {
		return nil, err
	}
	team, teamErr := actor.Team(o.Team)
	inputs, inputsErr := source.Form.Check(o.Inputs, form.Options{Preset: o.Preset})
	faults := append(fault.FieldsOf(inventory.CheckName(o.Name)), fault.FieldsOf(teamErr)...)
	if err := append(faults, inputFaults(source, inputsErr)...).Err(); err != nil {
		return nil, err
	}
	p := s.newService(strings.TrimSpace(o.Name), team, cmp.Or(o.Target, target.InventoryOnly), &desire{source: source, preset: o.Preset, inputs: inputs, shouldExist: true})
	p.Service.Shared = o.Shared
	if err := s.plan(ctx, p, planning{actor: actor, choices: o.Choices}); err != nil {
		return nil, err
	}
	return p, nil
}

func (s *Services) sourceFor(ctx context.Context, actor auth.Actor, o Order) (*Source, error) {
	if o.Draft != nil {
		return o.Draft, actor.Require(auth.Designer)
	}
	if o.Item == "" {
		return nil, fault.InField("item", "Name the catalog item to order.")
	}
	source, err := s.Offered(ctx, actor, o.Item, o.Version)
	if fault.Is(err, fault.NotFound) || fault.Is(err, fault.Conflict) {
		return nil, fault.InField("item", "%s", fault.Message(err))
	}
	return source, err
}

func (s *Services) newService(name string, team auth.Team, on string, wanted *desire) *Proposal {
	return &Proposal{
		Service: Service{ID: store.NewID(), Name: name, Team: team, Target: on, Revision: 1},
		kind:    KindOrder, note: "Ordered", wanted: wanted, view: s.inventory.View(team.ID),
	}
}

// inputFaults returns the faults that a form found, named as fields of a request.
func inputFaults(source *Source, err error) fault.Fields {
	var faults fault.Fields
	for _, f := range fault.FieldsOf(err) {
		if f.Name != "preset" || source.Form.Field(f.Name) != nil {
			f.Name = InputField + f.Name
		}
		faults = append(faults, f)
	}
	return faults
}
