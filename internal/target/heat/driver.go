package heat

import (
	"context"
	"slices"

	"github.com/gophercloud/gophercloud/v2/openstack/orchestration/v1/stacks"

	"libretto/internal/target"
)

// Apply implements target.Driver.
func (d *driver) Apply(ctx context.Context, s target.Service, t *target.Translation) error {
	return d.apply(ctx, s, t, false)
}

// Repair implements target.Driver.
func (d *driver) Repair(ctx context.Context, s target.Service, t *target.Translation) error {
	return d.apply(ctx, s, t, true)
}

func (d *driver) apply(ctx context.Context, s target.Service, t *target.Translation, repair bool) error {
	if i := slices.IndexFunc(t.Gaps, target.Gap.Blocks); i >= 0 {
		return &target.Error{Node: t.Gaps[i].Node, Message: t.Gaps[i].Message}
	}
	want, err := open(t)
	if err != nil {
		return err
	}
	if want.Waits {
		return target.Refused("Something that the service needs does not exist yet.")
	}
	current, err := d.find(ctx, s)
	switch {
	case err != nil:
		return err
	case current == nil:
		return d.create(ctx, s, want)
	case current.State.is("DELETE") && current.State.failed():
		return target.Refused("The stack is partly deleted, and can only be removed: %s", want.mask(current.Reason))
	case current.State.busy() && current.has(t) && (current.State.is("CREATE") || current.State.is("UPDATE")):
		return nil
	case current.State.busy():
		return target.Unavailable("The stack is busy (%s).", current.State)
	case current.State.is("SUSPEND"):
		if err := current.act(ctx, "resume"); err != nil {
			return err
		}
		return target.Unavailable("The stack was suspended, and is resuming.")
	case !repair && current.has(t) && current.phase() == target.Ready:
		return nil
	}
	return d.update(ctx, s, want, current, repair)
}

// create relies on Heat to refuse a second stack of one name, with a conflict.
func (d *driver) create(ctx context.Context, s target.Service, want *desired) error {
	heat, err := d.connect(ctx)
	if err != nil {
		return err
	}
	if err := d.checkContainersAreNew(ctx, heat, want, nil); err != nil {
		return err
	}
	body := want.request(s)
	body["stack_name"] = StackName(s.ID)
	return d.refusal(want, stacks.Create(ctx, heat, body).Err)
}

func (d *driver) update(ctx context.Context, s target.Service, want *desired, current *stack, repair bool) error {
	parts, err := current.parts(ctx)
	if err != nil {
		return err
	}
	if err := d.checkContainersAreNew(ctx, current.heat, want, parts); err != nil {
		return err
	}
	if err := current.checkContainersStay(ctx, want, parts); err != nil {
		return err
	}
	if err := current.spareData(ctx, parts); err != nil {
		return err
	}
	body := want.request(s)
	// With converge, Heat compares with what is there, and not with what it remembers.
	body["converge"] = repair
	return d.refusal(want, stacks.Update(ctx, current.heat, current.Name, current.ID, body).Err)
}

// Holds implements target.Driver.
func (d *driver) Holds(ctx context.Context, s target.Service) (bool, error) {
	current, err := d.find(ctx, s)
	return current != nil, err
}

// Remove implements target.Driver.
func (d *driver) Remove(ctx context.Context, s target.Service) (bool, error) {
	current, err := d.find(ctx, s)
	switch {
	case err != nil:
		return false, err
	case current == nil:
		return true, nil
	case current.State.is("DELETE") && current.State.busy():
		return false, nil
	}
	if err := stacks.Delete(ctx, current.heat, current.Name, current.ID).Err; err != nil && !isNotFound(err) {
		return false, explain("Heat", err)
	}
	if current.State.is("DELETE") && current.State.failed() {
		return false, target.Unavailable("Heat could not delete the stack, and is trying again: %s", current.Reason)
	}
	return false, nil
}
