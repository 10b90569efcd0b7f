package service

import (
	"cmp"
	"context"
	"slices"
	"time"

	"libretto/catalog/form"
	"libretto/internal/audit"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/store"
	"libretto/internal/target"
	"libretto/internal/tosca"
)

// The sizes of a batch.
const (
	DefaultBatch = 50
	MaxBatch     = 1000
)

// UpgradeSettings say which services a bulk upgrade moves, and how.
type UpgradeSettings struct {
	Item          string `json:"item"`
	Version       string `json:"version,omitempty" doc:"The version to move to. By default, the current one."`
	From          string `json:"from,omitempty" doc:"Only the services of this version. By default, those of every lower one."`
	DryRun        bool   `json:"dry_run,omitempty" doc:"Try each service, and change none."`
	BatchSize     int    `json:"batch_size,omitempty" doc:"50 by default, and at most 1,000."`
	PauseBetween  bool   `json:"pause_between,omitempty" doc:"Wait to be resumed after each batch."`
	PassOverFails bool   `json:"continue_on_failure,omitempty" doc:"By default, the first failure stops the upgrade."`
	AcceptLosses  bool   `json:"accept_losses,omitempty" doc:"Also upgrade the services that lose stored data by it. By default, they fail."`
}

// UpgradeState says where a bulk upgrade is.
type UpgradeState string

// The states of a bulk upgrade.
const (
	Running   UpgradeState = "running"
	Paused    UpgradeState = "paused"
	Stopped   UpgradeState = "stopped" // by a failure
	Finished  UpgradeState = "finished"
	Cancelled UpgradeState = "cancelled"
)

// An Outcome is how one service fared in a bulk upgrade.
type Outcome string

// The outcomes. In a dry run they say what would happen.
const (
	Pending  Outcome = "pending"
	Applying Outcome = "applying" // its target is at work
	Upgraded Outcome = "upgraded"
	Failed   Outcome = "failed"
	Skipped  Outcome = "skipped" // it was removed or moved by its team meanwhile
)

// An Upgrade moves many services of an item to one version.
type Upgrade struct {
	ID string `json:"id"`
	UpgradeSettings
	State     UpgradeState    `json:"state" enum:"running,paused,stopped,finished,cancelled"`
	Actor     string          `json:"actor"`
	CreatedAt time.Time       `json:"created_at"`
	Total     int             `json:"total"`
	Counts    map[Outcome]int `json:"counts" doc:"By outcome: pending, applying, upgraded, failed, skipped."`

	actorID string
	inputs  []byte
}

// Link returns the path of the upgrade's page.
func (u *Upgrade) Link() string { return "/upgrades/" + u.ID }

const selectUpgrades = `
	SELECT u.id, u.item, u.version, u.from_version, u.dry_run, u.batch_size, u.pause_between, NOT u.stop_on_failure, u.accept_losses,
		u.state, a.id, a.name, u.created_at, u.inputs
	FROM upgrades u JOIN users a ON a.id = u.actor_id`

func scanUpgrade(row store.Row) (*Upgrade, error) {
	u := &Upgrade{}
	return u, row.Scan(&u.ID, &u.Item, &u.Version, &u.From, &u.DryRun, &u.BatchSize, &u.PauseBetween, &u.PassOverFails, &u.AcceptLosses,
		&u.State, &u.actorID, &u.Actor, &u.CreatedAt, &u.inputs)
}

// StartUpgrade stores a bulk upgrade, which Run then carries out. The inputs go
// to the services that have no value for them, and never replace one.
func (s *Services) StartUpgrade(ctx context.Context, actor auth.Actor, how UpgradeSettings, inputs map[string]any, key string) (*Upgrade, error) {
	req, err := s.newRequest(actor, key, []any{how, tosca.Plain(inputs)})
	if err != nil {
		return nil, err
	}
	from, err := s.settle(ctx, actor, &how, inputs)
	if err != nil {
		return nil, err
	}
	id := store.NewID()
	sealed, err := s.seal(tosca.Plain(inputs), id)
	if err != nil {
		return nil, err
	}
	err = s.db.Write(ctx, func(tx *store.Tx) error {
		var fingerprint string
		err := tx.QueryRow(ctx, `SELECT id, fingerprint FROM upgrades WHERE request_key = $1`, req.storedKey()).Scan(&id, &fingerprint)
		switch {
		case store.IsMissing(err):
			return insertUpgrade(ctx, tx, actor, &Upgrade{ID: id, UpgradeSettings: how, inputs: sealed}, req, from)
		case err == nil && fingerprint != req.fingerprint:
			return errKeyReused()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	s.wake.Ring()
	return s.Upgrade(ctx, actor, id)
}

// settle checks and completes the settings, and returns the versions to move from.
func (s *Services) settle(ctx context.Context, actor auth.Actor, how *UpgradeSettings, inputs map[string]any) ([]string, error) {
	item, err := s.catalog.Managed(ctx, actor, how.Item)
	if err != nil {
		return nil, err
	}
	source, err := s.Offered(ctx, actor, how.Item, how.Version)
	if err != nil {
		return nil, err
	}
	how.Version, how.BatchSize = source.Version.Number, cmp.Or(how.BatchSize, DefaultBatch)
	var faults fault.Fields
	if how.BatchSize < 1 || how.BatchSize > MaxBatch {
		faults.Add("batch_size", "A batch has between 1 and %d services.", MaxBatch)
	}
	var from []string
	for _, v := range item.Versions() {
		if v.Number == how.From && v.Number != how.Version || how.From == "" && source.Version.NewerThan(v) {
			from = append(from, v.Number)
		}
	}
	if len(from) == 0 {
		faults.Add("from", "There is no such version to move from.")
	}
	// What is missing here, each service may have already.
	_, err = source.Form.Check(inputs, form.Options{})
	for _, f := range fault.FieldsOf(err) {
		if _, given := inputs[f.Name]; given {
			faults.Add(InputField+f.Name, "%s", f.Message)
		}
	}
	return from, faults.Err()
}

func insertUpgrade(ctx context.Context, tx *store.Tx, actor auth.Actor, u *Upgrade, req request, from []string) error {
	err := tx.Exec(ctx, `
		INSERT INTO upgrades (id, item, from_version, version, dry_run, batch_size, pause_between, stop_on_failure,
			inputs, state, actor_id, request_key, fingerprint, created_at, accept_losses)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)`,
		u.ID, u.Item, u.From, u.Version, u.DryRun, u.BatchSize, u.PauseBetween, !u.PassOverFails,
		u.inputs, Running, actor.ID, req.storedKey(), req.fingerprint, store.Now(), u.AcceptLosses)
	if err != nil {
		return err
	}
	args := store.Args{u.ID, Pending, u.Item, target.Removed}
	query := `
		INSERT INTO upgrade_services (upgrade_id, service_id, from_version, outcome, detail)
		SELECT $1, id, version, $2, '' FROM services WHERE item = $3 AND state <> $4 AND version IN ` + args.In(from)
	count, err := tx.Change(ctx, query, args...)
	switch {
	case err != nil:
		return err
	case count == 0:
		return fault.InField("from", "No service is on a version to move from.")
	case u.DryRun:
		return nil
	}
	return audit.Record(ctx, tx, actor, audit.Event{Action: "upgrade.start", Subject: u.Item + " " + u.Version, Link: u.Link()})
}

// Upgrade returns a bulk upgrade with its progress, to whoever manages its item.
func (s *Services) Upgrade(ctx context.Context, actor auth.Actor, id string) (*Upgrade, error) {
	if err := actor.Require(auth.Designer); err != nil {
		return nil, err
	}
	u, err := scanUpgrade(s.db.QueryRow(ctx, selectUpgrades+` WHERE u.id = $1`, id))
	visible := false
	if err == nil {
		visible, err = s.manages(ctx, actor, u.Item)
	}
	if err != nil && !store.IsMissing(err) {
		return nil, err
	} else if !visible {
		return nil, fault.New(fault.NotFound, "There is no such upgrade.")
	}
	return u, s.count(ctx, u)
}

func (s *Services) count(ctx context.Context, u *Upgrade) error {
	u.Counts = map[Outcome]int{}
	return s.db.Each(ctx, func(row store.Row) error {
		var outcome Outcome
		var count int
		err := row.Scan(&outcome, &count)
		u.Counts[outcome], u.Total = count, u.Total+count
		return err
	}, `SELECT outcome, COUNT(*) FROM upgrade_services WHERE upgrade_id = $1 GROUP BY outcome`, u.ID)
}

// Upgrades returns the last ten bulk upgrades of an item, newest first.
func (s *Services) Upgrades(ctx context.Context, actor auth.Actor, item string) ([]*Upgrade, error) {
	if _, err := s.catalog.Managed(ctx, actor, item); err != nil {
		return nil, err
	}
	all, err := store.All(ctx, s.db, scanUpgrade, selectUpgrades+` WHERE u.item = $1 ORDER BY u.id DESC LIMIT 10`, item)
	for _, u := range all {
		if err := s.count(ctx, u); err != nil {
			return nil, err
		}
	}
	return all, err
}

// A Result is how one service fared. It says nothing of the service's values.
type Result struct {
	Service string    `json:"service"`
	Name    string    `json:"name"`
	Team    auth.Team `json:"team"`
	From    string    `json:"from"`
	Outcome Outcome   `json:"outcome" enum:"pending,applying,upgraded,failed,skipped"`
	Detail  string    `json:"detail,omitempty"`
}

// Results returns a page of an upgrade's services, in the order in which it takes them,
// and what to pass as after for the next page. An outcome of "" stands for all.
func (s *Services) Results(ctx context.Context, actor auth.Actor, id string, outcome Outcome, after string) ([]Result, string, error) {
	if _, err := s.Upgrade(ctx, actor, id); err != nil {
		return nil, "", err
	}
	args := store.Args{id, after, pageSize + 1}
	query := `
		SELECT s.id, s.name, t.id, t.name, t.personal, u.from_version, u.outcome, u.detail
		FROM upgrade_services u JOIN services s ON s.id = u.service_id JOIN teams t ON t.id = s.team_id
		WHERE u.upgrade_id = $1 AND u.service_id > $2`
	if outcome != "" {
		query += ` AND u.outcome = ` + args.Add(outcome)
	}
	page, err := store.All(ctx, s.db, func(row store.Row) (Result, error) {
		var r Result
		err := row.Scan(&r.Service, &r.Name, &r.Team.ID, &r.Team.Name, &r.Team.Personal, &r.From, &r.Outcome, &r.Detail)
		return r, err
	}, query+` ORDER BY u.service_id LIMIT $3`, args...)
	page, next := store.Page(page, pageSize, func(r Result) string { return r.Service })
	return page, next, err
}

// A Command steers a bulk upgrade.
type Command string

// The commands.
const (
	Pause  Command = "pause"
	Resume Command = "resume" // go on with the pending services
	Retry  Command = "retry"  // try the failed ones again, and go on
	Cancel Command = "cancel"
	Apply  Command = "apply" // start for real what a dry run has tried
)

// Commands returns what can be done with the upgrade now.
func (u *Upgrade) Commands() []Command {
	var commands []Command
	offer := func(c Command, when bool) {
		if when {
			commands = append(commands, c)
		}
	}
	halted := u.State == Paused || u.State == Stopped
	offer(Pause, u.State == Running)
	offer(Resume, halted)
	offer(Retry, (halted || u.State == Finished) && u.Counts[Failed] > 0)
	offer(Cancel, halted || u.State == Running)
	offer(Apply, u.DryRun && u.State == Finished)
	return commands
}

// Steer carries out a command, and returns the upgrade: for Apply, the new one.
func (s *Services) Steer(ctx context.Context, actor auth.Actor, id string, command Command) (*Upgrade, error) {
	u, err := s.Upgrade(ctx, actor, id)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(u.Commands(), command) {
		return nil, fault.New(fault.Conflict, "The upgrade is %s, so that is not possible now.", u.State)
	}
	state := map[Command]UpgradeState{Pause: Paused, Resume: Running, Retry: Running, Cancel: Cancelled}[command]
	if command == Apply {
		var inputs map[string]any
		if err := s.unseal(u.inputs, u.ID, &inputs); err != nil {
			return nil, err
		}
		u.DryRun = false
		return s.StartUpgrade(ctx, actor, u.UpgradeSettings, inputs, "apply "+u.ID)
	}
	err = s.db.Write(ctx, func(tx *store.Tx) error {
		if changed, err := tx.Change(ctx, `UPDATE upgrades SET state = $1 WHERE id = $2 AND state = $3`, state, id, u.State); err != nil || changed == 0 {
			return err
		}
		if command == Retry {
			if err := tx.Exec(ctx, `UPDATE upgrade_services SET outcome = $1, detail = '' WHERE upgrade_id = $2 AND outcome = $3`, Pending, id, Failed); err != nil {
				return err
			}
		}
		return audit.Record(ctx, tx, actor, audit.Event{Action: "upgrade." + string(command), Subject: u.Item + " " + u.Version, Link: u.Link()})
	})
	if err != nil {
		return nil, err
	}
	s.wake.Ring()
	return s.Upgrade(ctx, actor, id)
}
