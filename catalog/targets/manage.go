package targets

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"time"
	"unicode/utf8"

	"libretto/internal/audit"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/store"
	"libretto/internal/target"
)

// The limits of a target's settings.
const (
	MaxName        = 40
	MaxDescription = 200
	maxCredentials = 256 << 10
)

const testTimeout = time.Minute

// Settings are what an admin says of a target. Its name and kind are for life.
type Settings struct {
	Name, Kind, Description string
	// Credentials are a clouds.yaml or a kubeconfig. In a change, none means that they stay.
	Credentials []byte
}

// Add stores a target and tests it. One that fails the test is kept, with the reason.
func (ts *Targets) Add(ctx context.Context, actor auth.Actor, s Settings) (*Detail, error) {
	if err := actor.Require(auth.Admin); err != nil {
		return nil, err
	}
	kind, err := ts.Kind(s.Kind)
	if err != nil {
		return nil, fault.InField("kind", "%s", fault.Message(err))
	}
	t := &Target{Name: strings.TrimSpace(s.Name), KindName: s.Kind, Kind: kind}
	faults := ts.adopt(t, s)
	if !isName(t.Name) {
		faults.Add("name", "Use up to %d small letters, digits and hyphens, such as prod-eu.", MaxName)
	} else if t.Name == target.InventoryOnly || t.Name == "new" {
		faults.Add("name", "This name is reserved. Choose another.")
	}
	if err := faults.Err(); err != nil {
		return nil, err
	}
	err = ts.db.Write(ctx, func(tx *store.Tx) error {
		err := tx.Exec(ctx, `INSERT INTO targets (name, kind, description, credentials, problem, tested_at) VALUES ($1, $2, $3, $4, $5, $6)`,
			t.Name, t.KindName, t.Description, t.sealed, "It has not been tested yet.", store.Now())
		if store.IsDuplicate(err) {
			return fault.InField("name", "There is a target with this name already.")
		} else if err != nil {
			return err
		}
		return record(ctx, tx, actor, t, "add", kind.Title())
	})
	if err != nil {
		return nil, err
	}
	return ts.Test(ctx, actor, t.Name)
}

func isName(name string) bool {
	return name != "" && len(name) <= MaxName && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
}

// adopt gives a target the description and the credentials of the settings, and returns their faults.
func (ts *Targets) adopt(t *Target, s Settings) (faults fault.Fields) {
	if t.Description = strings.TrimSpace(s.Description); utf8.RuneCountInString(t.Description) > MaxDescription {
		faults.Add("description", "Use at most %d characters.", MaxDescription)
	}
	switch given := len(bytes.TrimSpace(s.Credentials)) > 0; {
	case !given && t.sealed == nil:
		faults.Add("credentials", "Give the credentials with which Libretto signs in.")
	case len(s.Credentials) > maxCredentials:
		faults.Add("credentials", "Credentials can have at most %d KiB.", maxCredentials>>10)
	case given:
		if _, err := t.Kind.Open(s.Credentials); err != nil {
			faults.Add("credentials", "%s", fault.Message(err))
		}
		t.sealed = ts.keeper.Seal(s.Credentials, sealOwner(t.Name))
	}
	return faults
}

// Change sets a target's description, and replaces its credentials if there are
// new ones that pass the test and lead to its services.
func (ts *Targets) Change(ctx context.Context, actor auth.Actor, s Settings) (*Detail, error) {
	found, err := ts.Get(ctx, actor, s.Name)
	if err != nil {
		return nil, err
	}
	t, before, detail := found.Target, *found.Target, ""
	if err := ts.adopt(t, s).Err(); err != nil {
		return nil, err
	}
	replaced := !bytes.Equal(t.sealed, before.sealed)
	if replaced {
		if err := ts.try(ctx, t); err != nil {
			return nil, err
		}
		if t.Problem != "" {
			return nil, fault.InField("credentials", "The old credentials are kept, as these failed the test. %s", t.Problem)
		}
		if err := ts.refuseMove(ctx, &before, t); err != nil {
			return nil, err
		}
		detail = "new credentials"
	}
	return found, ts.db.Write(ctx, func(tx *store.Tx) error {
		if replaced {
			if err := tx.Exec(ctx, `UPDATE targets SET credentials = $1 WHERE name = $2`, t.sealed, t.Name); err != nil {
				return err
			}
			if err := saveTest(ctx, tx, t); err != nil {
				return err
			}
		}
		if err := tx.Exec(ctx, `UPDATE targets SET description = $1 WHERE name = $2`, t.Description, t.Name); err != nil {
			return err
		}
		return record(ctx, tx, actor, t, "change", detail)
	})
}

// Test signs in to a target, and notes what it offers now or why that failed.
func (ts *Targets) Test(ctx context.Context, actor auth.Actor, name string) (*Detail, error) {
	found, err := ts.Get(ctx, actor, name)
	if err != nil {
		return nil, err
	}
	if err := ts.try(ctx, found.Target); err != nil {
		return nil, err
	}
	return found, ts.db.Write(ctx, func(tx *store.Tx) error { return saveTest(ctx, tx, found.Target) })
}

// try puts the result of a test into t. Its error is the portal's, not the target's.
func (ts *Targets) try(ctx context.Context, t *Target) error {
	driver, err := ts.Driver(t)
	if err != nil {
		return err
	}
	// A test makes and deletes things, so it ends properly even if its caller has gone.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), testTimeout)
	defer cancel()
	connection, err := driver.Test(ctx)
	t.TestedAt = store.Now()
	switch failure, worded := errors.AsType[*target.Error](err); {
	case err == nil:
		t.Connection, t.Problem = connection, ""
	case ctx.Err() != nil:
		t.Problem = "The target did not answer within a minute."
	case worded:
		t.Problem = failure.Message
	default:
		return err
	}
	return nil
}

// saveTest does nothing if the credentials that were tested have been replaced meanwhile.
func saveTest(ctx context.Context, tx *store.Tx, t *Target) error {
	return tx.Exec(ctx, `UPDATE targets SET connection = $1, problem = $2, tested_at = $3 WHERE name = $4 AND credentials = $5`,
		store.JSON(t.Connection), t.Problem, t.TestedAt, t.Name, t.sealed)
}

// Remove forgets a target that has no services.
func (ts *Targets) Remove(ctx context.Context, actor auth.Actor, name string) error {
	found, err := ts.Get(ctx, actor, name)
	if err != nil {
		return err
	}
	return ts.db.Write(ctx, func(tx *store.Tx) error {
		err := tx.Exec(ctx, `DELETE FROM targets WHERE name = $1`, name)
		if store.IsReferenced(err) {
			return fault.New(fault.Conflict, "%s still has services. Remove them first.", name)
		} else if err != nil {
			return err
		}
		return record(ctx, tx, actor, found.Target, "remove", "")
	})
}

func record(ctx context.Context, tx *store.Tx, actor auth.Actor, t *Target, action, detail string) error {
	return audit.Record(ctx, tx, actor, audit.Event{Action: "target." + action, Subject: t.Name, Link: t.Link(), Detail: detail})
}
