package service

import (
	"context"

	"libretto/catalog/inventory"
	"libretto/internal/auth"
	"libretto/internal/plan"
	"libretto/internal/store"
	"libretto/internal/target"
	"libretto/internal/tosca"
)

// replan makes a stored plan again, with the same choices, for what only a new plan can give.
func (s *Services) replan(ctx context.Context, d *desire, req plan.Request) (*plan.Plan, error) {
	req.Template, req.Inputs, req.Secret, req.Keep = d.source.Template, d.inputs, d.source.Form.HoldsSecret, d.plan
	var err error
	if req.Substitutes, err = s.substitutes(ctx, req.Template, planning{actor: auth.System(), keep: d.plan, keptOnly: true}); err != nil {
		return nil, err
	}
	return makePlan(ctx, req)
}

// realise returns the ending of a revision that runs: what the target reports
// goes into the service's outputs, and with its nodes into the inventory.
func (s *Services) realise(ctx context.Context, of Service, wanted *parcel, status *target.Status) (ending, error) {
	_, d, err := s.desireAt(ctx, of, of.Revision)
	if err != nil {
		return nil, err
	}
	live, err := s.replan(ctx, d, plan.Request{Inventory: plan.NewScan(wanted.Resources), Reported: status.Attributes})
	if err != nil {
		return nil, err
	}
	live.Selections, live.Substitutions = d.plan.Selections, d.plan.Substitutions
	live.Outputs = withOutputs(live.Outputs, status.Outputs)
	sealed, err := s.seal(live.Secrets(), of.ID)
	if err != nil {
		return nil, err
	}
	holding, err := s.inventory.HoldFor(of.Team.ID, of.holder(), live)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, tx *store.Tx) error {
		if err := conclude(ctx, tx, of, target.Running); err != nil {
			return err
		}
		if err := tx.Exec(ctx, `UPDATE deployments SET task = '', plan = $1, secrets = $2 WHERE service_id = $3`, store.JSON(live), sealed, of.ID); err != nil {
			return err
		}
		if err := tx.Exec(ctx, `DELETE FROM translations WHERE service_id = $1 AND revision < $2`, of.ID, of.Revision); err != nil {
			return err
		}
		return holding.Settle(ctx, tx)
	}, nil
}

// withOutputs lays the outputs that a target has computed over a plan's. A secret stays one.
func withOutputs(planned plan.Values, reported map[string]any) plan.Values {
	outputs := plan.Values{}
	for name, v := range planned {
		outputs[name] = v
		computed, given := reported[name]
		hidden, secret := v.(plan.Secret)
		value, _ := hidden.Reveal()
		if _, pending := tosca.FirstPending(value); given && secret && pending {
			outputs[name] = plan.Hide(computed)
		} else if given && !secret {
			outputs[name] = computed
		}
	}
	return outputs
}

// release ends a service of which its target has nothing left.
func (s *Services) release(ctx context.Context, tx *store.Tx, of Service) error {
	if err := conclude(ctx, tx, of, target.Removed); err != nil {
		return err
	}
	if err := tx.Exec(ctx, `DELETE FROM deployments WHERE service_id = $1`, of.ID); err != nil {
		return err
	}
	nothing, err := s.inventory.HoldFor(of.Team.ID, of.holder(), &plan.Plan{})
	if err != nil {
		return err
	}
	return nothing.Settle(ctx, tx)
}

func conclude(ctx context.Context, tx *store.Tx, of Service, state target.State) error {
	changed, err := tx.Change(ctx, `UPDATE services SET state = $1, realised = revision, updated_at = $2 WHERE id = $3 AND revision = $4 AND shared = $5 AND name = $6`,
		state, store.Now(), of.ID, of.Revision, of.Shared, of.Name)
	if err != nil {
		return err
	} else if changed == 0 {
		return inventory.ErrChanged
	}
	return of.announceState(ctx, tx, state)
}

// outputsInTheClear returns a service's outputs, with the values of the secret ones at hand.
func (s *Services) outputsInTheClear(of *Detail, d *desire) (plan.Values, error) {
	if !of.reported() {
		return d.plan.Outputs, nil
	}
	var hidden plan.Values
	if err := s.unseal(of.Deployment.sealed, of.ID, &hidden); err != nil {
		return nil, err
	}
	of.Plan().Unseal(hidden)
	return of.Plan().Outputs, nil
}
