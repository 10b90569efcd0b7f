package service

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"libretto/catalog/form"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/plan"
	"libretto/internal/secret"
	"libretto/internal/target"
	"libretto/internal/tosca"
)

// A Change asks for a new revision of a service.
type Change struct {
	Kind Kind
	// Revision is the one on which the change is based. If the service has moved
	// on, the change is refused, so that nobody overwrites what they have not seen.
	Revision int64

	Version string  // to upgrade to; "" for the current one
	Draft   *Source `json:"-"` // to upgrade a custom service to
	To      int64   // the revision to roll back to

	// Inputs are laid over the present ones, and a nil goes back to the default.
	// With Whole, they and Preset are all there is. A masked secret is kept.
	Inputs  plan.Values
	Preset  string
	Whole   bool
	Choices map[string][]string
	// AcceptLosses lets the change replace or delete stored data. Without it, such a change is refused.
	AcceptLosses bool
	Key          string `json:"-"`
}

// Change checks, plans and stores a change. One that comes to nothing makes no revision.
func (s *Services) Change(ctx context.Context, actor auth.Actor, id string, c Change) (*Detail, error) {
	if _, err := s.find(ctx, actor, id); err != nil {
		return nil, err
	}
	req, err := s.newRequest(actor, c.Key, []any{id, c, draftID(c.Draft)})
	if err != nil {
		return nil, err
	}
	return s.commit(ctx, actor, req, func() (*Proposal, error) {
		p, err := s.proposeAs(ctx, actor, id, c)
		if err == nil && !c.AcceptLosses {
			err = p.refuseLosses()
		}
		return p, err
	})
}

// PreviewChange returns what a change would do now, or why it would be refused.
func (s *Services) PreviewChange(ctx context.Context, actor auth.Actor, id string, c Change) (*Proposal, error) {
	p, err := s.proposeAs(ctx, actor, id, c)
	if err != nil {
		return nil, err
	}
	return p, s.rehearse(ctx, actor, p)
}

func (s *Services) proposeAs(ctx context.Context, actor auth.Actor, id string, c Change) (*Proposal, error) {
	found, err := s.Get(ctx, actor, id)
	if err != nil {
		return nil, err
	}
	switch {
	case c.Revision == 0:
		return nil, fault.InField("revision", "Give the revision that the change is based on. The service is at revision %d.", found.Revision)
	case c.Revision != found.Revision:
		return nil, fault.New(fault.Conflict, "%s has changed this service in the meantime, and it is now at revision %d. Look at it again before you go on.",
			found.Current.Actor, found.Revision)
	}
	var source *Source
	if c.Kind == KindUpgrade {
		if source, err = s.UpgradeSource(ctx, actor, found.Service, c); err != nil {
			return nil, err
		}
	}
	return s.propose(ctx, found, c, source, planning{actor: asMember(actor, found.Team)})
}

// asMember returns the actor in whose view of the catalog a team's service is
// planned. Someone from outside must not bring in what the team cannot see.
func asMember(actor auth.Actor, team auth.Team) auth.Actor {
	if actor.InTeam(team.ID) {
		return actor
	}
	return auth.Actor{ID: team.ID, Name: actor.Name, Role: auth.Consumer, Teams: []auth.Team{team}}
}

// UpgradeSource returns what an upgrade would move a service to.
func (s *Services) UpgradeSource(ctx context.Context, actor auth.Actor, of Service, c Change) (*Source, error) {
	switch {
	case !of.Custom():
		return s.Offered(ctx, actor, of.Item, c.Version)
	case c.Draft == nil:
		return nil, fault.InField("draft", "A custom service is upgraded from a draft. Name one.")
	}
	return c.Draft, actor.Require(auth.Designer)
}

func errRemoved() error {
	return fault.New(fault.Conflict, "This service has been removed. Order it again to have it back.")
}

// propose works a change out. The source is that of an upgrade, and else nil.
func (s *Services) propose(ctx context.Context, of *Detail, c Change, source *Source, how planning) (*Proposal, error) {
	if !of.Current.ShouldExist {
		return nil, errRemoved()
	}
	before, err := s.open(ctx, of)
	if removable := c.Kind == KindRemove && errors.Is(err, secret.ErrUnreadable); err != nil && !removable {
		return nil, err
	}
	wanted := *before
	p := &Proposal{Service: of.Service, kind: c.Kind, before: before, wanted: &wanted}
	p.Service.Revision++
	if p.view, err = s.inventory.ViewOf(ctx, of.Team.ID, of.ID); err != nil {
		return nil, err
	}
	// Selections always stay where they fit. Building blocks stay only for some kinds of change.
	how.keep = &plan.Plan{Selections: before.plan.Selections, Relationships: before.plan.Relationships}
	how.choices = c.Choices
	switch c.Kind {
	case KindInputs:
		p.note, how.keep = "Changed the settings", before.plan
		err = wanted.adopt(before, before.source, c)
	case KindUpgrade:
		p.note = "Updated from the draft"
		if source.Version != nil {
			p.note = fmt.Sprintf("Moved from version %s to %s", of.Version, source.Version.Number)
		}
		err = wanted.adopt(before, source, c)
	case KindRollback:
		p.note = fmt.Sprintf("Rolled back to revision %d", c.To)
		var old *desire
		if old, err = s.rollbackTarget(ctx, of.Service, c.To); err == nil {
			wanted, how.keep.Substitutions = *old, old.plan.Substitutions
		}
	case KindRefresh:
		p.note = "Brought up to date with what exists now"
	case KindRemove:
		p.note, wanted.shouldExist = "Removed", false
		wanted.plan = &plan.Plan{Nodes: []*plan.Node{}, Relationships: []*plan.Relationship{}, Steps: []*plan.Step{}}
		return p, p.hold()
	default:
		err = fault.InField("kind", "The kind of change must be inputs, upgrade, rollback, refresh or remove.")
	}
	if err != nil {
		return nil, err
	}
	return p, s.plan(ctx, p, how)
}

func (s *Services) rollbackTarget(ctx context.Context, of Service, number int64) (*desire, error) {
	if number < 1 || number >= of.Revision {
		return nil, fault.InField("to", "Choose an earlier revision to roll back to. The service is at revision %d.", of.Revision)
	}
	_, old, err := s.desireAt(ctx, of, number)
	return old, err
}

// goal returns the state in which a service ends up with this desire, if all goes well.
func (d *desire) goal(of Service) target.State {
	switch {
	case !d.shouldExist:
		return target.Removed
	case d.plan.Waits():
		return target.Waiting
	case of.OnTarget():
		return target.Running
	}
	return target.Recorded
}

// adopt takes a source, and the inputs that result from a change to those before.
func (d *desire) adopt(before *desire, source *Source, c Change) error {
	opts := before.carryTo(source)
	values := c.Inputs
	if c.Whole {
		opts.Preset = c.Preset
	} else {
		values = maps.Clone(opts.Previous)
		if c.Preset != "" && c.Preset != opts.Preset {
			opts.Preset = c.Preset
			if preset := source.Form.Preset(c.Preset); preset != nil {
				maps.Copy(values, preset.Values)
			}
		}
		maps.Copy(values, c.Inputs)
		maps.DeleteFunc(values, func(_ string, v any) bool { return v == nil })
	}
	inputs, err := source.Form.Check(values, opts)
	d.source, d.preset, d.inputs = source, opts.Preset, inputs
	return inputFaults(source, err).Err()
}

// carryTo returns what of the desired state goes along to a source's form.
func (d *desire) carryTo(source *Source) form.Options {
	opts := form.Options{Previous: map[string]any{}}
	preset := source.Form.Preset(d.preset)
	if preset != nil {
		opts.Preset = d.preset
	}
	masked := d.source.Form.Masked(d.inputs)
	for name, v := range d.inputs {
		field := source.Form.Field(name)
		if field == nil || v == nil || preset.Locks(name) {
			continue
		}
		// What was given as a secret is not handed to a version that would show it.
		if !exposes(masked[name], field.Masked(v)) {
			opts.Previous[name] = v
		}
	}
	return opts
}

// exposes reports whether a part that is masked in before is not in after.
func exposes(before, after any) bool {
	if after == form.Mask {
		return false
	}
	switch before := before.(type) {
	case []any:
		for i, entry := range before {
			if part, _ := tosca.Dig(after, int64(i)); exposes(entry, part) {
				return true
			}
		}
	case map[string]any:
		for key, entry := range before {
			if part, _ := tosca.Dig(after, key); exposes(entry, part) {
				return true
			}
		}
	case string:
		return before == form.Mask
	}
	return false
}

// FormOptions returns what the form for changing a service, or for moving it to
// another source, starts from. Previous holds real secrets: give it only to a form.
func (s *Services) FormOptions(ctx context.Context, of *Detail, to *Source) (form.Options, error) {
	d, err := s.open(ctx, of)
	if err != nil {
		return form.Options{}, err
	}
	return d.carryTo(to), nil
}
