package account

import (
	"context"
	"fmt"

	"libretto/internal/audit"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/store"
)

// Access is what an admin decides about a user.
type Access struct {
	Role     auth.Role `json:"role" enum:"consumer,designer,reviewer,admin"`
	Teams    []string  `json:"teams" doc:"Ids or names of teams."`
	Disabled bool      `json:"disabled,omitempty"`
}

// SetAccess changes a user's role and teams, or disables them. It takes effect with their next request.
func (a *Accounts) SetAccess(ctx context.Context, actor auth.Actor, id string, access Access) (User, error) {
	return a.changeAccess(ctx, actor, id, func(User) Access { return access })
}

// SetDisabled disables or enables a user, and leaves their role and teams as they are.
func (a *Accounts) SetDisabled(ctx context.Context, actor auth.Actor, id string, disabled bool) (User, error) {
	return a.changeAccess(ctx, actor, id, func(user User) Access {
		return Access{Role: user.Role, Teams: user.actor().TeamIDs()[:len(user.Teams)], Disabled: disabled}
	})
}

func (a *Accounts) changeAccess(ctx context.Context, actor auth.Actor, id string, wanted func(User) Access) (changed User, err error) {
	if err := actor.Require(auth.Admin); err != nil {
		return User{}, err
	}
	err = a.db.Write(ctx, func(tx *store.Tx) error {
		user, err := readUser(ctx, tx, `u.id = $1`, id)
		if err != nil {
			return err
		}
		access := wanted(user)
		if err := checkAccess(ctx, tx, user, access); err != nil {
			return err
		}
		if err := tx.Exec(ctx, `UPDATE users SET role = $2, disabled = $3 WHERE id = $1`, id, access.Role, access.Disabled); err != nil {
			return err
		}
		// On enabling too, for a token that was being made at the moment of disabling.
		if access.Disabled || user.Disabled {
			if err := tx.Exec(ctx, `DELETE FROM credentials WHERE user_id = $1`, id); err != nil {
				return err
			}
		}
		changed, err = setTeams(ctx, tx, actor, "user.change", id, access.Teams)
		return err
	})
	return changed, err
}

func checkAccess(ctx context.Context, q store.Querier, user User, access Access) error {
	var fields fault.Fields
	checkRole(&fields, access.Role)
	switch {
	case len(fields) > 0:
		return fields.Err()
	case user.Provided() && access.Role != user.Role:
		return fault.New(fault.Conflict, "The role of %s comes from their groups at the provider. Change those instead.", user.Name)
	case user.Role != auth.Admin || user.Disabled || access.Role == auth.Admin && !access.Disabled:
		return nil
	}
	others, err := auth.OthersWithRole(ctx, q, user.actor(), auth.Admin)
	if err == nil && !others {
		err = fault.New(fault.Conflict, "%s is the only admin. Make someone else an admin first.", user.Name)
	}
	return err
}

// setTeams makes the user a member of these teams, beside their own and those from the provider, and records the access that results.
func setTeams(ctx context.Context, tx *store.Tx, actor auth.Actor, action, userID string, teams []string) (User, error) {
	if err := tx.Exec(ctx, `DELETE FROM team_members WHERE user_id = $1 AND team_id <> $1 AND NOT provided`, userID); err != nil {
		return User{}, err
	}
	for _, team := range teams {
		id, err := store.Value[string](ctx, tx, `SELECT id FROM teams WHERE NOT personal AND (id = $1 OR name_key = $2)`, team, nameKey(team))
		if store.IsMissing(err) {
			return User{}, fault.InField("teams", "There is no team %q.", team)
		} else if err != nil {
			return User{}, err
		}
		if err := tx.Exec(ctx, `INSERT INTO team_members (user_id, team_id) VALUES ($1, $2) ON CONFLICT DO NOTHING`, userID, id); err != nil {
			return User{}, err
		}
	}
	user, err := readUser(ctx, tx, `u.id = $1`, userID)
	if err != nil {
		return User{}, err
	}
	return user, recordAccess(ctx, tx, actor, action, user)
}

func recordAccess(ctx context.Context, tx *store.Tx, actor auth.Actor, action string, user User) error {
	// A provider can take the last admin's role away, which must not bring an old link back to life.
	if user.Role == auth.Admin {
		if err := revokeAll(ctx, tx, auth.SystemID, setupLink); err != nil {
			return err
		}
	}
	return audit.Record(ctx, tx, actor, audit.Event{Action: action, Subject: user.Name, Link: user.Link(), Detail: user.summary()})
}

func (u User) summary() string {
	summary := string(u.Role)
	if len(u.Teams) > 0 {
		summary = fmt.Sprintf("%s in %s", u.Role, auth.TeamNames(u.Teams))
	}
	if u.Disabled {
		summary += "; disabled"
	}
	return summary
}
