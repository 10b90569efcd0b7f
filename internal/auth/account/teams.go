package account

import (
	"context"
	"slices"
	"strings"

	"libretto/internal/audit"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/store"
)

// Teams lists the shared teams by name.
func (a *Accounts) Teams(ctx context.Context, actor auth.Actor) ([]auth.Team, error) {
	if err := actor.Require(auth.Admin); err != nil {
		return nil, err
	}
	return auth.SharedTeams(ctx, a.db)
}

// TeamsFor returns the teams for which an actor can act: their own and, for an admin, every other shared team.
func (a *Accounts) TeamsFor(ctx context.Context, actor auth.Actor) ([]auth.Team, error) {
	if !actor.Is(auth.Admin) {
		return actor.Teams, nil
	}
	shared, err := auth.SharedTeams(ctx, a.db)
	return slices.Concat(actor.Teams, slices.DeleteFunc(shared, func(t auth.Team) bool { return actor.InTeam(t.ID) })), err
}

// Team returns a shared team.
func (a *Accounts) Team(ctx context.Context, actor auth.Actor, id string) (auth.Team, error) {
	if err := actor.Require(auth.Admin); err != nil {
		return auth.Team{}, err
	}
	name, err := store.Value[string](ctx, a.db, `SELECT name FROM teams WHERE id = $1 AND NOT personal`, id)
	if store.IsMissing(err) {
		return auth.Team{}, fault.New(fault.NotFound, "There is no such team.")
	}
	return auth.Team{ID: id, Name: name}, err
}

// AddTeam adds a team with no members.
func (a *Accounts) AddTeam(ctx context.Context, actor auth.Actor, name string) (auth.Team, error) {
	if err := actor.Require(auth.Admin); err != nil {
		return auth.Team{}, err
	}
	return a.saveTeam(ctx, actor, auth.Team{ID: store.NewID(), Name: name}, audit.Event{Action: "team.add"})
}

// RenameTeam gives a team another name.
func (a *Accounts) RenameTeam(ctx context.Context, actor auth.Actor, id, name string) (auth.Team, error) {
	old, err := a.Team(ctx, actor, id)
	if err != nil {
		return auth.Team{}, err
	}
	return a.saveTeam(ctx, actor, auth.Team{ID: id, Name: name}, audit.Event{Action: "team.rename", Detail: "was " + old.Name})
}

func (a *Accounts) saveTeam(ctx context.Context, actor auth.Actor, team auth.Team, event audit.Event) (auth.Team, error) {
	team.Name = strings.TrimSpace(team.Name)
	return team, a.db.Write(ctx, func(tx *store.Tx) error { return storeTeam(ctx, tx, actor, team, event) })
}

func storeTeam(ctx context.Context, tx *store.Tx, actor auth.Actor, team auth.Team, event audit.Event) error {
	if err := CheckName(team.Name); err != nil {
		return err
	}
	err := tx.Exec(ctx, `
		INSERT INTO teams (id, name, name_key, personal) VALUES ($1, $2, $3, FALSE)
		ON CONFLICT (id) DO UPDATE SET name = $2, name_key = $3`, team.ID, team.Name, nameKey(team.Name))
	if store.IsDuplicate(err) {
		return fault.InField("name", "There is already a team named %s.", team.Name)
	} else if err != nil {
		return err
	}
	event.Subject, event.Link = team.Name, TeamLink(team)
	return audit.Record(ctx, tx, actor, event)
}

// TeamLink returns the path of the page on which an admin manages the team.
func TeamLink(team auth.Team) string { return "/admin/teams/" + team.ID }

// SetMember puts a user in a team, or takes them out of it.
func (a *Accounts) SetMember(ctx context.Context, actor auth.Actor, teamID, userID string, member bool) error {
	team, err := a.Team(ctx, actor, teamID)
	if err != nil {
		return err
	}
	user, err := a.User(ctx, actor, userID)
	if err != nil {
		return err
	}
	if !member && user.ProvidedTeam(teamID) {
		return fault.New(fault.Conflict, "%s is in %s because of a group at the provider. Take them out of that instead.", user.Name, team.Name)
	}
	action, statement := "team.leave", `DELETE FROM team_members WHERE user_id = $1 AND team_id = $2`
	if member {
		action, statement = "team.join", `INSERT INTO team_members (user_id, team_id) VALUES ($1, $2) ON CONFLICT DO NOTHING`
	}
	return a.db.Write(ctx, func(tx *store.Tx) error {
		if n, err := tx.Change(ctx, statement, userID, teamID); n == 0 {
			return err
		}
		return audit.Record(ctx, tx, actor, audit.Event{Action: action, Subject: team.Name, Link: TeamLink(team), Detail: user.Name})
	})
}

// RemoveTeam removes a team that owns nothing.
func (a *Accounts) RemoveTeam(ctx context.Context, actor auth.Actor, id string) error {
	team, err := a.Team(ctx, actor, id)
	if err != nil {
		return err
	}
	return a.db.Write(ctx, func(tx *store.Tx) error {
		err := tx.Exec(ctx, `DELETE FROM teams WHERE id = $1`, id)
		if store.IsReferenced(err) {
			return fault.New(fault.Conflict, "%s cannot be removed, because services, drafts or inventory nodes belong to it.", team.Name)
		} else if err != nil {
			return err
		}
		return audit.Record(ctx, tx, actor, audit.Event{Action: "team.remove", Subject: team.Name})
	})
}

// EnsureTeam adds a team unless there is one of that name.
func (a *Accounts) EnsureTeam(ctx context.Context, actor auth.Actor, name string) error {
	if err := actor.Require(auth.Admin); err != nil {
		return err
	}
	return a.db.Write(ctx, func(tx *store.Tx) error {
		_, err := ensureTeam(ctx, tx, actor, name)
		return err
	})
}

func ensureTeam(ctx context.Context, tx *store.Tx, actor auth.Actor, name string) (id string, err error) {
	id, err = store.Value[string](ctx, tx, `SELECT id FROM teams WHERE name_key = $1`, nameKey(name))
	if store.IsMissing(err) {
		id = store.NewID()
		err = storeTeam(ctx, tx, actor, auth.Team{ID: id, Name: strings.TrimSpace(name)}, audit.Event{Action: "team.add"})
	}
	return id, err
}
