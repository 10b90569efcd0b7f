package account

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"libretto/internal/audit"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/store"
)

// A provider is heard only at sign-in, so what it said then must not hold for long.
const (
	providedSessionLifetime = 12 * time.Hour
	// AdmissionDays is how long after their last sign-in the tokens of a provider's user work.
	AdmissionDays = 30
)

// Identity is what a provider of single sign-on has vouched for.
type Identity struct {
	Issuer, Subject string
	Names           []string  // what the person may be called, the best first
	Role            auth.Role // "" if their groups give them none
	Teams           []string  // by name
	Groups          []string  // as the provider sent them
}

// SignInAs starts a session for the person with an identity. It adds their account
// if need be, and gives it the role and teams that the identity has now.
func (a *Accounts) SignInAs(ctx context.Context, who Identity) (admission Admission, err error) {
	err = a.db.Write(ctx, func(tx *store.Tx) error {
		user, err := readUser(ctx, tx, `u.issuer = $1 AND u.subject = $2`, who.Issuer, who.Subject)
		known := err == nil
		switch {
		case !known && !fault.Is(err, fault.NotFound):
			return err
		case user.Disabled:
			return fault.New(fault.Forbidden, "Your account here is disabled. Ask an administrator of Libretto.")
		case who.Role == "" && known:
			return turnAway(ctx, tx, user)
		case who.Role == "":
			return nil
		}
		if user, err = admit(ctx, tx, user, who); err != nil {
			return err
		}
		admission.Lifetime = providedSessionLifetime
		admission.Session, err = issue(ctx, tx, Session, user.ID, "", admission.Lifetime)
		return err
	})
	if err == nil && who.Role == "" {
		err = who.refusal()
	}
	return admission, err
}

// refusal names the groups, since the usual cause is that they are not written as the operator expects.
func (who Identity) refusal() error {
	const shown = 20
	groups := "no groups"
	if len(who.Groups) > 0 {
		groups = "these groups: " + strings.Join(who.Groups[:min(len(who.Groups), shown)], ", ")
	}
	if len(who.Groups) > shown {
		groups += " and more"
	}
	return fault.New(fault.Forbidden, "You are in no group that may use Libretto. Ask an administrator for access, and say that the provider reported %s.", groups)
}

// admit brings a user, or adds one if it is the zero User, in line with their identity.
func admit(ctx context.Context, tx *store.Tx, before User, who Identity) (User, error) {
	name, err := freeName(ctx, tx, before.ID, who.Names)
	if err != nil {
		return User{}, err
	}
	id, action := before.ID, "user.change"
	if id == "" {
		id, action = store.NewID(), "user.add"
		if err := createUser(ctx, tx, id, NewUser{Name: name, Role: who.Role}, ""); err != nil {
			return User{}, err
		}
	}
	err = tx.Exec(ctx, `UPDATE users SET name = $2, name_key = $3, role = $4, issuer = $5, subject = $6, admitted_until = $7 WHERE id = $1`,
		id, name, nameKey(name), who.Role, who.Issuer, who.Subject, store.Now().AddDate(0, 0, AdmissionDays))
	if err != nil {
		return User{}, err
	}
	if before.ID != "" && before.Name != name {
		if err := tx.Exec(ctx, `UPDATE teams SET name = $2 WHERE id = $1`, id, name); err != nil {
			return User{}, err
		}
		event := audit.Event{Action: "user.rename", Subject: name, Link: before.Link(), Detail: "was " + before.Name}
		if err := audit.Record(ctx, tx, auth.System(), event); err != nil {
			return User{}, err
		}
	}
	if err := provideTeams(ctx, tx, id, who.Teams); err != nil {
		return User{}, err
	}
	after, err := readUser(ctx, tx, `u.id = $1`, id)
	if err != nil || after.summary() == before.summary() {
		return after, err
	}
	return after, recordAccess(ctx, tx, auth.System(), action, after)
}

// turnAway takes from a user all that the provider gave. Their tokens are only
// stopped, so that a passing mistake at the provider does not cost every script a new one.
func turnAway(ctx context.Context, tx *store.Tx, user User) error {
	if user.Lapsed() && user.Role == auth.Consumer && len(user.ProvidedTeams) == 0 {
		return nil
	}
	if err := tx.Exec(ctx, `UPDATE users SET role = $2, admitted_until = $3 WHERE id = $1`, user.ID, auth.Consumer, time.Unix(0, 0).UTC()); err != nil {
		return err
	}
	if err := revokeAll(ctx, tx, user.ID, Session); err != nil {
		return err
	}
	if err := provideTeams(ctx, tx, user.ID, nil); err != nil {
		return err
	}
	return audit.Record(ctx, tx, auth.System(), audit.Event{Action: "user.change", Subject: user.Name, Link: user.Link(), Detail: "in no group that has a role"})
}

// provideTeams replaces the memberships that come from the provider, and adds the teams that are missing.
func provideTeams(ctx context.Context, tx *store.Tx, userID string, names []string) error {
	if err := tx.Exec(ctx, `DELETE FROM team_members WHERE user_id = $1 AND provided`, userID); err != nil {
		return err
	}
	for _, name := range names {
		id, err := ensureTeam(ctx, tx, auth.System(), name)
		if err != nil {
			return err
		}
		err = tx.Exec(ctx, `
			INSERT INTO team_members (user_id, team_id, provided) VALUES ($1, $2, TRUE)
			ON CONFLICT (user_id, team_id) DO UPDATE SET provided = TRUE`, userID, id)
		if err != nil {
			return err
		}
	}
	return nil
}

// freeName returns the first of the names that no other user has, or else the first with a number.
func freeName(ctx context.Context, q store.Querier, userID string, wanted []string) (string, error) {
	names := slices.DeleteFunc(slices.Clone(wanted), func(name string) bool { return CheckName(name) != nil })
	if len(names) == 0 {
		names = []string{"user"}
	}
	for i := 0; ; i++ {
		var name string
		if i < len(names) {
			name = strings.TrimSpace(names[i])
		} else {
			stem, number := []rune(strings.TrimSpace(names[0])), " "+strconv.Itoa(i-len(names)+2)
			name = string(stem[:min(len(stem), maxNameLength-len(number))]) + number
		}
		taken, err := store.Value[bool](ctx, q, `SELECT EXISTS (SELECT 1 FROM users WHERE name_key = $1 AND id <> $2)`, nameKey(name), userID)
		if err != nil || !taken && nameKey(name) != nameKey(auth.System().Name) {
			return name, err
		}
	}
}

// Provided reports whether the user signs in through a provider.
func (u User) Provided() bool { return u.Issuer != "" }

// Lapsed reports whether the user has no access until the provider vouches for them again.
func (u User) Lapsed() bool { return u.admittedUntil != nil && u.admittedUntil.Before(store.Now()) }

// ProvidedTeam reports whether the user is in the team because of a group at the provider.
func (u User) ProvidedTeam(teamID string) bool { return slices.Contains(u.ProvidedTeams, teamID) }
