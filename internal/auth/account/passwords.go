package account

import (
	"context"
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

// verify returns the id of the named user if the password is theirs, and otherwise "".
func (a *Accounts) verify(ctx context.Context, name, password string) (string, error) {
	if err := a.attempts.spend(name); err != nil {
		return "", err
	}
	var id, hash string
	err := a.db.QueryRow(ctx, `SELECT id, password_hash FROM users WHERE name_key = $1 AND NOT disabled AND password_hash <> ''`,
		nameKey(name)).Scan(&id, &hash)
	if store.IsMissing(err) {
		_, err = a.hasher.hash(password) // takes as long, so that the time does not tell which names exist
		return "", err
	} else if err != nil {
		return "", err
	}
	if matches, err := a.hasher.matches(password, hash); !matches {
		return "", err
	}
	a.attempts.forgive(name)
	return id, nil
}

// SignIn starts a session and returns its secret.
func (a *Accounts) SignIn(ctx context.Context, name, password string) (session string, err error) {
	id, err := a.verify(ctx, name, password)
	if err != nil {
		return "", err
	} else if id == "" {
		return "", fault.New(fault.Invalid, "The name or the password is wrong.")
	}
	err = a.db.Write(ctx, func(tx *store.Tx) error {
		session, err = issue(ctx, tx, Session, id, "", SessionLifetime)
		return err
	})
	return session, err
}

// ChangePassword replaces the actor's password. It ends all their sessions, and returns a new one.
func (a *Accounts) ChangePassword(ctx context.Context, actor auth.Actor, current, password string) (session string, err error) {
	if err := actor.Require(auth.Consumer); err != nil {
		return "", err
	}
	if id, err := a.verify(ctx, actor.Name, current); err != nil {
		return "", err
	} else if id != actor.ID {
		return "", fault.InField("current", "This is not your current password.")
	}
	return a.setPassword(ctx, password, func(*store.Tx) (auth.Actor, error) { return actor, nil })
}

// NewPasswordLink returns the secret of a link by which the user can choose a password, once.
func (a *Accounts) NewPasswordLink(ctx context.Context, actor auth.Actor, userID string) (secret string, err error) {
	user, err := a.User(ctx, actor, userID)
	if err != nil {
		return "", err
	}
	if user.Disabled {
		return "", fault.New(fault.Conflict, "%s is disabled.", user.Name)
	}
	err = a.db.Write(ctx, func(tx *store.Tx) error {
		if err := revokeAll(ctx, tx, userID, PasswordLink); err != nil {
			return err
		}
		if secret, err = issue(ctx, tx, PasswordLink, userID, "", LinkLifetime); err != nil {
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

// UsePasswordLink sets the password of the link's user, and returns a session of theirs.
func (a *Accounts) UsePasswordLink(ctx context.Context, secret, password string) (session string, err error) {
	return a.setPassword(ctx, password, func(tx *store.Tx) (auth.Actor, error) { return linkHolder(ctx, tx, secret) })
}

func (a *Accounts) setPassword(ctx context.Context, password string, whose func(*store.Tx) (auth.Actor, error)) (session string, err error) {
	var fields fault.Fields
	checkPassword(&fields, password)
	if err := fields.Err(); err != nil {
		return "", err
	}
	hash, err := a.hasher.hash(password)
	if err != nil {
		return "", err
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
		if session, err = issue(ctx, tx, Session, actor.ID, "", SessionLifetime); err != nil {
			return err
		}
		a.attempts.forgive(actor.Name)
		return audit.Record(ctx, tx, actor, audit.Event{Action: "password.set", Subject: actor.Name, Link: User{ID: actor.ID}.Link()})
	})
	return session, err
}
