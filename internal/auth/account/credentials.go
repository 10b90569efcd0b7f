package account

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"time"

	"libretto/internal/audit"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/store"
)

// Kind says what a credential is good for. One kind is never accepted as another.
type Kind string

// The kinds of credential.
const (
	Session      Kind = "session"
	APIToken     Kind = "token"
	PasswordLink Kind = "password" // lets a user choose a password, once
	setupLink    Kind = "setup"    // creates the first admin
)

// How long credentials last.
const (
	sessionLifetime  = 14 * 24 * time.Hour
	linkLifetime     = 7 * 24 * time.Hour
	DefaultTokenDays = 90
	maxTokenDays     = 3650
)

// tokenPrefix lets people and secret scanners recognise an API token.
const tokenPrefix = "libretto_"

// Token describes an API token. Its secret is shown once, and is not kept.
type Token struct {
	ID        string     `json:"id"`
	Label     string     `json:"label"`
	CreatedAt time.Time  `json:"created_at"`
	ExpiresAt *time.Time `json:"expires_at,omitempty"`
}

// Expired reports whether the token's time is over.
func (t Token) Expired() bool { return t.ExpiresAt != nil && !t.ExpiresAt.After(store.Now()) }

// digest needs no salt and no slow hash, because every secret is 130 random bits.
func digest(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// issue stores a new credential and returns its secret. With no lifetime it lasts until it is revoked.
func issue(ctx context.Context, tx *store.Tx, kind Kind, userID, label string, lifetime time.Duration) (string, error) {
	now, secret := store.Now(), rand.Text()
	if kind == APIToken {
		secret = tokenPrefix + secret
	}
	var expires *time.Time
	if lifetime != 0 {
		expires = new(now.Add(lifetime))
	}
	return secret, tx.Exec(ctx, `
		INSERT INTO credentials (digest, id, kind, user_id, label, created_at, expires_at) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		digest(secret), store.NewID(), kind, userID, label, now, expires)
}

func revokeAll(ctx context.Context, tx *store.Tx, userID string, kind Kind) error {
	return tx.Exec(ctx, `DELETE FROM credentials WHERE user_id = $1 AND kind = $2`, userID, kind)
}

// Authenticate returns the holder of a credential: nobody if it is unknown, has expired, or its user is disabled or has lapsed.
func (a *Accounts) Authenticate(ctx context.Context, kind Kind, secret string) (auth.Actor, error) {
	return holder(ctx, a.db, kind, secret)
}

func holder(ctx context.Context, q store.Querier, kind Kind, secret string) (auth.Actor, error) {
	users, err := readUsers(ctx, q, `NOT u.disabled AND u.id = (
		SELECT user_id FROM credentials WHERE digest = $1 AND kind = $2 AND (expires_at IS NULL OR expires_at > $3))`,
		digest(secret), kind, store.Now())
	if err != nil || len(users) == 0 || users[0].Lapsed() {
		return auth.Actor{}, err
	}
	actor := users[0].actor()
	if kind == APIToken {
		actor.Credential = digest(secret)
	}
	return actor, nil
}

// SignOut ends a session.
func (a *Accounts) SignOut(ctx context.Context, session string) error {
	return a.db.Write(ctx, func(tx *store.Tx) error {
		return tx.Exec(ctx, `DELETE FROM credentials WHERE digest = $1 AND kind = $2`, digest(session), Session)
	})
}

// Sweep removes what has expired. Tokens stay listed for a week, so that their owners see why a script has stopped.
func (a *Accounts) Sweep(ctx context.Context) error {
	return a.db.Write(ctx, func(tx *store.Tx) error {
		now := store.Now()
		err := tx.Exec(ctx, `DELETE FROM credentials WHERE expires_at < $1 AND (kind <> $2 OR expires_at < $3)`, now, APIToken, now.AddDate(0, 0, -7))
		if err != nil {
			return err
		}
		return dropOldAttempts(ctx, tx, now)
	})
}

// Managed returns the user, if the actor is that user or an admin.
func (a *Accounts) Managed(ctx context.Context, actor auth.Actor, userID string) (User, error) {
	if actor.SignedIn() && actor.ID == userID {
		return readUser(ctx, a.db, `u.id = $1`, userID)
	}
	return a.User(ctx, actor, userID)
}

// AddToken makes an API token that acts as the user, and returns its secret. With 0 days it does not expire.
// One that is made with a token expires no later than that.
func (a *Accounts) AddToken(ctx context.Context, actor auth.Actor, userID, label string, days int) (string, error) {
	user, err := a.Managed(ctx, actor, userID)
	label = cmp.Or(strings.TrimSpace(label), "Unnamed")
	switch {
	case err != nil:
		return "", err
	case user.Disabled:
		return "", fault.New(fault.Conflict, "%s is disabled.", user.Name)
	case user.Lapsed():
		return "", fault.New(fault.Conflict, "%s has to sign in through the provider first.", user.Name)
	case CheckName(label) != nil:
		return "", fault.InField("label", "A label is one line of at most %d characters.", maxNameLength)
	case days < 0 || days > maxTokenDays:
		return "", fault.InField("days", "A token expires within %d days, or not at all.", maxTokenDays)
	}
	var secret string
	err = a.db.Write(ctx, func(tx *store.Tx) error {
		if secret, err = issue(ctx, tx, APIToken, userID, label, time.Duration(days)*24*time.Hour); err != nil {
			return err
		}
		if err := endWithMaker(ctx, tx, secret, actor); err != nil {
			return err
		}
		return audit.Record(ctx, tx, actor, audit.Event{Action: "token.add", Subject: user.Name, Link: user.Link(), Detail: label})
	})
	return secret, err
}

// endWithMaker keeps a token from outlasting its time by making another.
func endWithMaker(ctx context.Context, tx *store.Tx, secret string, maker auth.Actor) error {
	if maker.Credential == "" {
		return nil
	}
	end, err := store.Value[*time.Time](ctx, tx, `SELECT expires_at FROM credentials WHERE digest = $1`, maker.Credential)
	if store.IsMissing(err) {
		return fault.New(fault.Unauthenticated, "This token has been revoked.")
	} else if err != nil || end == nil {
		return err
	}
	return tx.Exec(ctx, `UPDATE credentials SET expires_at = $1 WHERE digest = $2 AND (expires_at IS NULL OR expires_at > $1)`, *end, digest(secret))
}

// Tokens lists a user's API tokens, newest first.
func (a *Accounts) Tokens(ctx context.Context, actor auth.Actor, userID string) ([]Token, error) {
	if _, err := a.Managed(ctx, actor, userID); err != nil {
		return nil, err
	}
	return store.All(ctx, a.db, func(row store.Row) (Token, error) {
		var t Token
		err := row.Scan(&t.ID, &t.Label, &t.CreatedAt, &t.ExpiresAt)
		return t, err
	}, `SELECT id, label, created_at, expires_at FROM credentials WHERE user_id = $1 AND kind = $2 ORDER BY id DESC`, userID, APIToken)
}

// RevokeToken ends one of a user's API tokens.
func (a *Accounts) RevokeToken(ctx context.Context, actor auth.Actor, userID, tokenID string) error {
	user, err := a.Managed(ctx, actor, userID)
	if err != nil {
		return err
	}
	return a.db.Write(ctx, func(tx *store.Tx) error {
		label, err := store.Value[string](ctx, tx,
			`DELETE FROM credentials WHERE id = $1 AND user_id = $2 AND kind = $3 RETURNING label`, tokenID, userID, APIToken)
		if store.IsMissing(err) {
			return fault.New(fault.NotFound, "There is no such token.")
		} else if err != nil {
			return err
		}
		return audit.Record(ctx, tx, actor, audit.Event{Action: "token.revoke", Subject: user.Name, Link: user.Link(), Detail: label})
	})
}
