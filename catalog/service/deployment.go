package service

import (
	"context"
	"maps"
	"time"

	"libretto/internal/audit"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/plan"
	"libretto/internal/store"
	"libretto/internal/target"
	"libretto/internal/tosca"
)

// A Task is a piece of work on a target.
type Task string

// The tasks.
const (
	TaskApply  Task = "apply"
	TaskRepair Task = "repair"
	TaskRemove Task = "remove"
	TaskCheck  Task = "check" // for drift
)

// A Deployment says how a service is doing on a real target. It holds no secret.
type Deployment struct {
	Task Task `json:"task,omitempty" enum:"apply,repair,remove,check" doc:"What is being done, or has failed."`
	Busy bool `json:"busy" doc:"Whether the task is still under way."`
	Progress
	Drift *Drift `json:"drift,omitempty" doc:"The result of the last check since the service was changed."`

	plan   *plan.Plan
	sealed []byte
}

// Progress is what the target last said.
type Progress struct {
	Reason string                       `json:"reason,omitempty" doc:"For a failure or a delay."`
	Nodes  map[string]target.NodeStatus `json:"nodes,omitempty" doc:"By the id of the node."`
}

// Drift is the result of comparing a target with what a service should have there.
type Drift struct {
	CheckedAt time.Time        `json:"checked_at"`
	Findings  []target.Finding `json:"findings,omitempty"`
	Problem   string           `json:"problem,omitempty" doc:"Why the check could not be made."`
}

func (s *Services) deployment(ctx context.Context, serviceID string) (*Deployment, error) {
	d := &Deployment{}
	err := s.db.QueryRow(ctx, `SELECT task, due_at IS NOT NULL, progress, drift, plan, secrets FROM deployments WHERE service_id = $1`, serviceID).
		Scan(&d.Task, &d.Busy, store.JSON(&d.Progress), store.JSON(&d.Drift), store.JSON(&d.plan), &d.sealed)
	if store.IsMissing(err) {
		return nil, nil
	}
	return d, err
}

// Plan returns the service's plan: with the attributes and outputs that its
// target has reported, once that has carried out the latest revision.
func (d *Detail) Plan() *plan.Plan {
	if d.reported() {
		return d.Deployment.plan
	}
	return d.Current.Plan
}

// Outputs returns those of Plan. Where a change has left one pending, it has the value with which the service last ran.
func (d *Detail) Outputs() plan.Values {
	if d.Deployment == nil || d.Deployment.plan == nil || d.reported() {
		return d.Plan().Outputs
	}
	outputs := maps.Clone(d.Plan().Outputs)
	for name, last := range d.Deployment.plan.Outputs {
		if _, pending := tosca.FirstPending(outputs[name]); pending {
			outputs[name] = last
		}
	}
	return outputs
}

func (d *Detail) reported() bool {
	return d.Deployment != nil && d.Deployment.plan != nil && d.Realised == d.Revision
}

// stateDuring returns the state of a service while its target works on a task.
func (s Service) stateDuring(task Task) target.State {
	switch {
	case task == TaskCheck:
		return s.State
	case task == TaskRemove:
		return target.Removing
	case s.Realised == 0:
		return target.Creating
	}
	return target.Updating
}

// assign gives the workers a task in place of the one before. It leaves the
// lease alone, so that the task starts only once a step in flight has ended.
func (s *Services) assign(ctx context.Context, tx *store.Tx, serviceID string, task Task) error {
	tx.AfterCommit(s.worker.wake.Ring)
	if task != TaskCheck {
		if err := tx.Exec(ctx, `UPDATE deployments SET progress = '{}', drift = NULL WHERE service_id = $1`, serviceID); err != nil {
			return err
		}
	}
	return tx.Exec(ctx, `UPDATE deployments SET task = $1, ticket = ticket + 1, effort = '{}', due_at = $2 WHERE service_id = $3`, task, store.Now(), serviceID)
}

// An Action is something to do about a service on a target that makes no new revision.
type Action string

// The actions.
const (
	ActionRetry  Action = "retry"
	ActionCheck  Action = "check"
	ActionRepair Action = "repair"
	// ActionAbandon counts a service as removed, whatever its target still has.
	// It is for admins, and for a target that is gone for good.
	ActionAbandon Action = "abandon"
)

// Allows reports whether the actor can take an action now.
func (d *Detail) Allows(actor auth.Actor, action Action) bool {
	if d.Deployment == nil {
		return false
	}
	switch action {
	case ActionRetry:
		return d.State == target.Faulty
	case ActionCheck, ActionRepair:
		return d.State == target.Running
	case ActionAbandon:
		return actor.Is(auth.Admin) && d.Deployment.Task == TaskRemove && d.Deployment.Reason != ""
	}
	return false
}

// Act starts an action, and returns the service as it then is.
func (s *Services) Act(ctx context.Context, actor auth.Actor, id string, action Action) (*Detail, error) {
	found, err := s.Get(ctx, actor, id)
	if err != nil {
		return nil, err
	}
	if action == ActionAbandon {
		if err := actor.Require(auth.Admin); err != nil {
			return nil, err
		}
	}
	if !found.Allows(actor, action) {
		return nil, fault.New(fault.Conflict, "That is not possible now: the state of the service is “%s”.", found.State)
	}
	task := found.Deployment.Task
	switch action {
	case ActionCheck:
		task = TaskCheck
	case ActionRepair:
		task = TaskRepair
	case ActionRetry, ActionAbandon:
	}
	if task == TaskApply || task == TaskRepair {
		if _, err := s.targets.Place(ctx, found.Target, found.Team); err != nil {
			return nil, err
		}
	}
	err = s.db.Write(ctx, func(tx *store.Tx) error {
		changed, err := tx.Change(ctx, `UPDATE services SET state = $1 WHERE id = $2 AND revision = $3 AND state = $4`,
			found.stateDuring(task), id, found.Revision, found.State)
		switch {
		case err != nil:
		case changed == 0:
			err = fault.New(fault.Conflict, "The service has changed in the meantime. Look at it again.")
		case action == ActionAbandon:
			err = s.release(ctx, tx, found.Service)
		default:
			err = s.assign(ctx, tx, id, task)
		}
		if err != nil {
			return err
		}
		return audit.Record(ctx, tx, actor, audit.Event{Action: "service." + string(action), Subject: found.Name, Link: found.Link(), Detail: found.Target})
	})
	if err != nil {
		return nil, err
	}
	return s.Get(ctx, actor, id)
}
