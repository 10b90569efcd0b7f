package account

import (
	"context"
	"time"

	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/store"
)

// NeedsSetup reports whether the installation is still without an admin.
func (a *Accounts) NeedsSetup(ctx context.Context) (bool, error) {
	exists, err := hasAdmin(ctx, a.db)
	return !exists, err
}

func hasAdmin(ctx context.Context, q store.Querier) (bool, error) {
	return auth.OthersWithRole(ctx, q, auth.System(), auth.Admin)
}

// NewSetupLink returns the secret of a link that creates the first admin, or "" if there is an admin.
// It ends earlier links, but for those of the last hour: replicas that start together each print their own.
func (a *Accounts) NewSetupLink(ctx context.Context) (secret string, err error) {
	err = a.db.Write(ctx, func(tx *store.Tx) error {
		if exists, err := hasAdmin(ctx, tx); err != nil {
			return err
		} else if exists {
			return revokeAll(ctx, tx, auth.SystemID, setupLink)
		}
		if err := tx.Exec(ctx, `DELETE FROM credentials WHERE kind = $1 AND created_at < $2`, setupLink, store.Now().Add(-time.Hour)); err != nil {
			return err
		}
		secret, err = issue(ctx, tx, setupLink, auth.SystemID, "", 0)
		return err
	})
	return secret, err
}

// CheckSetupLink returns an error unless the link can still create the first admin.
func (a *Accounts) CheckSetupLink(ctx context.Context, secret string) error {
	return checkSetupLink(ctx, a.db, secret)
}

func checkSetupLink(ctx context.Context, q store.Querier, secret string) error {
	if exists, err := hasAdmin(ctx, q); err != nil {
		return err
	} else if exists {
		return fault.New(fault.NotFound, "This link no longer works, because the admin's account exists. Sign in instead.")
	}
	_, err := store.Value[string](ctx, q, `SELECT id FROM credentials WHERE digest = $1 AND kind = $2`, digest(secret), setupLink)
	if store.IsMissing(err) {
		return fault.New(fault.NotFound, "This link is not valid. Use the one that the portal printed when it last started.")
	}
	return err
}

// SetUp creates the first admin, and starts a session of theirs.
func (a *Accounts) SetUp(ctx context.Context, secret, name, password string) (admission Admission, err error) {
	// First without a transaction, so that nobody but the link's holder has a password hashed.
	if err := a.CheckSetupLink(ctx, secret); err != nil {
		return Admission{}, err
	}
	admin := NewUser{Name: name, Role: auth.Admin, Password: password}
	hash, err := a.prepare(&admin, true)
	if err != nil {
		return Admission{}, err
	}
	err = a.db.Write(ctx, func(tx *store.Tx) error {
		if err := checkSetupLink(ctx, tx, secret); err != nil {
			return err
		}
		user, err := insertUser(ctx, tx, auth.System(), admin, hash)
		if err != nil {
			return err
		}
		admission, err = admitByPassword(ctx, tx, user.ID, hash)
		return err
	})
	return admission, err
}
