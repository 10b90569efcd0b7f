package service

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"libretto/internal/fault"
	"libretto/internal/store"
)

// newFleet has five services of db 1.0.0, of which the third has too many seats for 2.0.0.
func newFleet(t *testing.T) (*world, []*Detail) {
	t.Helper()
	w := newWorld(t)
	var fleet []*Detail
	for i, seats := range []int64{1, 2, 50, 3, 4} {
		fleet = append(fleet, w.order(w.bob, "db", fmt.Sprint("db ", i), values{"seats": seats}))
	}
	w.publish("db", "2.0.0", "db.yaml", "$greater_than: [$value, 0]", "$less_than: [$value, 10]", "# more inputs", "zone: {type: string}")
	return w, fleet
}

func (w *world) start(how UpgradeSettings) *Upgrade {
	w.t.Helper()
	how.Item = "db"
	u, err := w.StartUpgrade(w.t.Context(), w.admin, how, values{"zone": "a", "seats": int64(9)}, "")
	w.ok(err)
	return u
}

// work runs batches until there is nothing to do, and returns the upgrade's state and outcomes.
func (w *world) work(u *Upgrade) string {
	w.t.Helper()
	for worked := true; worked; {
		var err error
		worked, err = w.runBatches(w.t.Context())
		w.ok(err)
	}
	u, err := w.Upgrade(w.t.Context(), w.admin, u.ID)
	w.ok(err)
	results, _, err := w.Results(w.t.Context(), w.admin, u.ID, "", "")
	w.ok(err)
	words := []string{string(u.State) + ":"}
	for _, r := range results {
		words = append(words, string(r.Outcome))
	}
	return strings.Join(words, " ")
}

func (w *world) steer(u *Upgrade, command Command) *Upgrade {
	w.t.Helper()
	u, err := w.Steer(w.t.Context(), w.admin, u.ID, command)
	w.ok(err)
	return u
}

func TestBulkUpgradeStopsOnFailureAndGoesOn(t *testing.T) {
	w, fleet := newFleet(t)
	dry := w.start(UpgradeSettings{DryRun: true, BatchSize: 2})
	w.equal(w.work(dry), "finished: upgraded upgraded failed upgraded upgraded")
	w.equal(w.names(w.bob, Filter{Item: "db", Version: "2.0.0"}), "")

	u := w.steer(dry, Apply)
	w.equal(w.steer(dry, Apply).ID, u.ID)
	w.equal(w.work(u), "stopped: upgraded upgraded failed pending pending")
	w.equal(w.get(fleet[0]).Current.Inputs["seats"], 1)

	w.change(w.bob, fleet[2], Change{Kind: KindInputs, Inputs: values{"seats": int64(5)}})
	w.change(w.bob, fleet[4], Change{Kind: KindRemove})
	w.equal(w.work(w.steer(u, Retry)), "finished: upgraded upgraded upgraded upgraded skipped")
	counts, err := w.CountByVersion(t.Context(), w.admin, "db")
	w.ok(err)
	w.equal(fmt.Sprint(counts), "map[2.0.0:4]")
}

func TestBulkUpgradePausesBetweenBatches(t *testing.T) {
	w, _ := newFleet(t)
	u := w.start(UpgradeSettings{BatchSize: 2, PauseBetween: true, PassOverFails: true})
	w.equal(w.work(u), "paused: upgraded upgraded pending pending pending")
	w.equal(w.work(w.steer(u, Resume)), "paused: upgraded upgraded failed upgraded pending")
	w.equal(w.work(w.steer(u, Cancel)), "cancelled: upgraded upgraded failed upgraded pending")
	_, err := w.Steer(t.Context(), w.admin, u.ID, Resume)
	w.refused(err, fault.Conflict, "cancelled")
}

func TestBulkUpgradeResumesAfterACrash(t *testing.T) {
	w, fleet := newFleet(t)
	u := w.start(UpgradeSettings{PassOverFails: true})
	// The first service is upgraded, and the process dies before it notes that.
	w.ok(w.upgradeOne(t.Context(), u, &Result{Service: fleet[0].ID, From: "1.0.0"}, values{"zone": "a"}))
	w.restart()

	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan struct{})
	go func() { w.Run(ctx); close(ended) }()
	for running := true; running; {
		var err error
		running, err = store.Value[bool](ctx, w.db, `SELECT state = 'running' FROM upgrades`)
		w.ok(err)
	}
	stop()
	<-ended
	w.equal(w.work(u), "finished: upgraded upgraded failed upgraded upgraded")
	w.equal(w.get(fleet[0]).Revision, 2)
}

func TestOnlyAnItemsManagerUpgradesInBulk(t *testing.T) {
	w, _ := newFleet(t)
	_, err := w.StartUpgrade(t.Context(), w.abe, UpgradeSettings{Item: "db"}, nil, "")
	w.equal(fault.KindOf(err), fault.Forbidden)
	_, err = w.Upgrade(t.Context(), w.abe, w.start(UpgradeSettings{}).ID)
	w.refused(err, fault.NotFound, "no such upgrade")
	w.equal(w.names(w.abe, Filter{Item: "db"}), "")
}

func TestBulkUpgradeStopsIfItsValuesCannotBeRead(t *testing.T) {
	w, _ := newFleet(t)
	u := w.start(UpgradeSettings{})
	w.exec(`UPDATE upgrades SET inputs = $1`, []byte("sealed with a key that is lost"))
	w.equal(w.work(u), "stopped: failed pending pending pending pending")
}

func TestAnUpgradeIsNotMissingBecauseTheCatalogFails(t *testing.T) {
	w, _ := newFleet(t)
	u := w.start(UpgradeSettings{})
	w.exec(`DROP TABLE catalog_state`)
	_, err := w.Upgrade(t.Context(), w.admin, u.ID)
	w.equal(fault.IsFailure(err), true)
}
