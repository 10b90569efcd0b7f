package service

import (
	"context"
	"testing"

	"libretto/catalog/targets"
	"libretto/internal/fault"
	"libretto/internal/target"
)

func TestAChangeThatTheTargetCannotMakeIsRefusedBeforehand(t *testing.T) {
	w := newWorld(t).withCloud()
	w.background()
	db := w.settled(w.launch("db", "db", nil), target.Running)
	_, err := w.tryChange(w.ann, db, Change{Kind: KindInputs, Inputs: values{"version": "11.0"}, AcceptLosses: true})
	w.refused(err, fault.Invalid, "Db 1: A disk can grow, but cannot be made smaller.")
	w.equal(w.get(db).Revision, 1)
}

func TestNewCredentialsMustLeadToTheServices(t *testing.T) {
	w := newWorld(t).withCloud()
	replace := func(credentials string) error {
		_, err := w.targets.Change(t.Context(), w.admin, targets.Settings{Name: "cloud", Credentials: []byte(credentials)})
		return err
	}
	db := w.launch("db", "db", nil)
	w.ok(replace("elsewhere")) // nothing has been started yet
	w.ok(replace("open sesame"))

	w.background()
	w.settled(db, target.Running)
	w.refused(replace("elsewhere"), fault.Invalid, "find none of the services")
	w.ok(replace("open sesame\n"))
	w.cloud.intercept(func(context.Context, string) error { return target.Refused("They have expired.") })
	w.refused(replace("elsewhere"), fault.Invalid, "find none of the services")
}
