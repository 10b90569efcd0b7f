package account

import (
	"cmp"
	"context"
	"time"
	"unicode/utf8"

	"libretto/internal/audit"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/store"
)

// MinPasswordLength is the least number of characters in a password.
const MinPasswordLength = 8

func checkPassword(fields *fault.Fields, password string) {
	if utf8.RuneCountInString(password) < MinPasswordLength {
		fields.Add("password", "Use at least %d characters.", MinPasswordLength)
	}
}

// Admission is what a browser keeps after signing in.
type Admission struct {
	Session  string
	Lifetime time.Duration
	// Mark, if there is one, outlasts the session. See Client.
	Mark string
}

// admitByPassword starts a session for a user who has shown or chosen the password with this hash.
func admitByPassword(ctx context.Context, tx *store.Tx, userID, hash string) (Admission, error) {
	session, err := issue(ctx, tx, Session, userID, "", sessionLifetime)
	return Admission{Session: session, Lifetime: sessionLifetime, Mark: markOf(hash)}, err
}

// passwordOf returns two empty strings if nobody can sign in with the name and a password.
func passwordOf(ctx context.Context, q store.Querier, name string) (userID, hash string, err error) {
	if CheckName(name) != nil {
		return "", "", nil
	}
	err = q.QueryRow(ctx, `SELECT id, password_hash FROM users WHERE name_key = $1 AND NOT disabled`, nameKey(name)).Scan(&userID, &hash)
	if store.IsMissing(err) {
		return "", "", nil
	}
	return userID, hash, err
}

// verify reports whether the password has the hash, and counts it against the limits if not.
func (a *Accounts) verify(ctx context.Context, password, hash string, limits []limit) (bool, error) {
	// Before the turn, so that those who are refused do not queue with the others.
	if err := a.checkLimits(ctx, limits); err != nil {
		return false, err
	}
	defer a.hasher.takeTurn()()
	// And during it, so that guesses which are sent together do not all pass.
	if err := a.checkLimits(ctx, limits); err != nil {
		return false, err
	}
	if right, err := matches(password, hash); right || err != nil {
		return right, err
	}
	return false, a.countAttempt(context.WithoutCancel(ctx), limits)
}

// SignIn starts a session.
func (a *Accounts) SignIn(ctx context.Context, from Client, name, password string) (admission Admission, err error) {
	id, hash, err := passwordOf(ctx, a.db, name)
	if err != nil {
		return Admission{}, err
	}
	limits, wrong := from.limits(name, hash), fault.New(fault.Invalid, "The name or the password is wrong.")
	if right, err := a.verify(ctx, password, hash, limits); !right {
		return Admission{}, cmp.Or(err, wrong)
	}
	err = a.db.Write(ctx, func(tx *store.Tx) error {
		// The password may have been replaced, or the user disabled, while it was checked.
		if _, current, err := passwordOf(ctx, tx, name); err != nil || current != hash {
			return cmp.Or(err, wrong)
		}
		if err := limits[0].forgive(ctx, tx); err != nil {
			return err
		}
		admission, err = admitByPassword(ctx, tx, id, hash)
		return err
	})
	return admission, err
}

// ChangePassword replaces the actor's password. It ends all their sessions, and starts a new one.
func (a *Accounts) ChangePassword(ctx context.Context, actor auth.Actor, current, password string) (Admission, error) {
	if err := actor.Require(auth.Consumer); err != nil {
		return Admission{}, err
	}
	_, hash, err := passwordOf(ctx, a.db, actor.Name)
	if err != nil {
		return Admission{}, err
	}
	if right, err := a.verify(ctx, current, hash, []limit{limitFrom(actor.Name, ownSession)}); !right {
		return Admission{}, cmp.Or(err, fault.InField("current", "This is not your current password."))
	}
	return a.setPassword(ctx, password, func(*store.Tx) (auth.Actor, error) { return actor, nil })
}

// NewPasswordLink returns the secret of a link by which the user can choose a password, once.
func (a *Accounts) NewPasswordLink(ctx context.Context, actor auth.Actor, userID string) (secret string, err error) {
	user, err := a.User(ctx, actor, userID)
	if err != nil {
		return "", err
	}
	switch {
	case user.Disabled:
		return "", fault.New(fault.Conflict, "%s is disabled.", user.Name)
	case user.Provided():
		return "", fault.New(fault.Conflict, "%s uses single sign-on, and has no password here.", user.Name)
	}
	err = a.db.Write(ctx, func(tx *store.Tx) error {
		if err := revokeAll(ctx, tx, userID, PasswordLink); err != nil {
			return err
		}
		if secret, err = issue(ctx, tx, PasswordLink, userID, "", linkLifetime); err != nil {
			return err
		}
		return audit.Record(ctx, tx, actor, audit.Event{Action: "password.link", Subject: user.Name, Link: user.Link()})
	})
	return secret, err
}

// LinkHolder returns the user for whom a password link was made.
func (a *Accounts) LinkHolder(ctx context.Context, secret string) (auth.Actor, error) {
	return linkHolder(ctx, a.db, secret)
}

func linkHolder(ctx context.Context, q store.Querier, secret string) (auth.Actor, error) {
	actor, err := holder(ctx, q, PasswordLink, secret)
	if err == nil && !actor.SignedIn() {
		err = fault.New(fault.NotFound, "This link has been used or has expired. Ask an administrator for a new one.")
	}
	return actor, err
}

// UsePasswordLink sets the password of the link's user, and starts a session of theirs.
func (a *Accounts) UsePasswordLink(ctx context.Context, secret, password string) (Admission, error) {
	return a.setPassword(ctx, password, func(tx *store.Tx) (auth.Actor, error) { return linkHolder(ctx, tx, secret) })
}

func (a *Accounts) setPassword(ctx context.Context, password string, whose func(*store.Tx) (auth.Actor, error)) (admission Admission, err error) {
	var fields fault.Fields
	checkPassword(&fields, password)
	if err := fields.Err(); err != nil {
		return Admission{}, err
	}
	hash, err := a.hasher.hash(password)
	if err != nil {
		return Admission{}, err
	}
	err = a.db.Write(ctx, func(tx *store.Tx) error {
		actor, err := whose(tx)
		if err != nil {
			return err
		}
		if err := tx.Exec(ctx, `UPDATE users SET password_hash = $2 WHERE id = $1`, actor.ID, hash); err != nil {
			return err
		}
		if err := tx.Exec(ctx, `DELETE FROM credentials WHERE user_id = $1 AND kind <> $2`, actor.ID, APIToken); err != nil {
			return err
		}
		if admission, err = admitByPassword(ctx, tx, actor.ID, hash); err != nil {
			return err
		}
		if err := forgiveName(ctx, tx, actor.Name); err != nil {
			return err
		}
		return audit.Record(ctx, tx, actor, audit.Event{Action: "password.set", Subject: actor.Name, Link: User{ID: actor.ID}.Link()})
	})
	return admission, err
}
