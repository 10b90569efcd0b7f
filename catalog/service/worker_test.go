package service

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"libretto/catalog/inventory"
	"libretto/internal/fault"
	"libretto/internal/portaltest"
	"libretto/internal/secret"
	"libretto/internal/store"
	"libretto/internal/target"
)

func TestOnlyATeamsTargetThatFitsTakesAnOrder(t *testing.T) {
	w := newWorld(t).withCloud()
	_, err := w.Order(t.Context(), w.bob, Order{Item: "db", Name: "his", Target: "cloud"})
	w.refused(err, fault.Invalid, "bob cannot use a target called “cloud”")
	_, err = w.Order(t.Context(), w.ann, Order{Item: "db", Name: "old", Target: "cloud", Inputs: values{"version": "9.0"}})
	w.refused(err, fault.Invalid, "cloud cannot provide db 1. That is too old.")
	w.equal(w.order(w.ann, "db", "plain", nil).State, target.Recorded)

	w.publish("old", "1.0.0", "db.yaml", `"15.0"`, `"9.0"`)
	for item, want := range map[string]bool{"db": true, "old": false} {
		source, err := w.Offered(t.Context(), w.ann, item, "")
		w.ok(err)
		fits, err := w.Fits(t.Context(), w.ann, source)
		w.ok(err)
		if len(fits) != 1 || fits[0].Realisable != want {
			t.Errorf("%s fits %+v, want %v", item, fits, want)
		}
		if fits, _ := w.Fits(t.Context(), w.bob, source); len(fits) > 0 {
			t.Errorf("bob is told of %+v", fits)
		}
	}
}

func TestWhatATargetReportsFlowsIntoOutputsAndInventory(t *testing.T) {
	w := newWorld(t).withCloud()
	w.publish("db", "2.0.0", "db.yaml", "      count: {$get_input: copies}\n", "", "  Db:\n", "  Db:\n    attributes: {address: {type: string}}\n", "# more outputs",
		"address: {value: {$get_attribute: [db, address]}}\n    url: {value: {$concat: [$get_input: password, '@', $get_attribute: [db, address]]}}")
	db := w.launch("db", "main", values{"password": "hunter2hunter2"})
	w.equal(db.State, target.Creating)
	_, err := w.try(w.ann, "app", "too early", nil)
	w.refused(err, fault.Invalid, "")

	stop := w.background()
	db = w.settled(db, target.Running)
	w.equal(db.Plan().Outputs["address"], "10.0.0.7")
	w.equal(fmt.Sprint(db.Plan().Outputs["url"]), "(secret)")
	revealed, err := w.Reveal(t.Context(), w.ann, db.ID)
	w.ok(err)
	w.equal(revealed.Outputs["url"], "hunter2hunter2@10.0.0.7")
	node, err := w.inventory.View(db.Team.ID).Get(t.Context(), inventory.NodeID(db.ID, "db"))
	w.ok(err)
	w.equal(node.Attributes["address"], "10.0.0.7")
	stored, err := store.Value[string](t.Context(), w.db, `SELECT plan || progress || scope FROM deployments`)
	if w.ok(err); strings.Contains(stored, "hunter2") {
		t.Errorf("a secret is stored in the clear: %s", stored)
	}
	w.equal(w.change(w.ann, db, Change{Kind: KindRefresh}).Revision, 1)

	stop()
	_, err = w.targets.Test(t.Context(), w.admin, "cloud")
	w.ok(err)
	db = w.change(w.ann, db, Change{Kind: KindRefresh})
	w.equal(db.State, target.Updating)
	w.equal(db.Outputs()["address"], "10.0.0.7")
}

func TestClaimsLastUntilTheTargetIsDone(t *testing.T) {
	w := newWorld(t).withCloud()
	db := w.order(w.ann, "db", "main", nil)
	app := w.launch("app", "shop", values{"seats": 3})
	full := func(seats int) {
		t.Helper()
		_, err := w.try(w.ann, "app", "another", values{"seats": seats})
		w.refused(err, fault.Invalid, "")
	}
	full(1)
	stop := w.background()
	w.equal(chosen(w.settled(app, target.Running)), "main / db 1")
	stop()

	w.equal(w.change(w.ann, app, Change{Kind: KindInputs, Inputs: values{"seats": 1}}).State, target.Updating)
	full(1)
	stop = w.background()
	w.settled(app, target.Running)
	stop()
	full(3)
	w.change(w.ann, w.order(w.ann, "app", "another", values{"seats": 2}), Change{Kind: KindRemove})

	w.equal(w.change(w.ann, app, Change{Kind: KindRemove}).State, target.Removing)
	_, err := w.tryChange(w.ann, db, Change{Kind: KindRemove})
	w.refused(err, fault.Conflict, "Other services depend")
	w.refused(w.targets.Remove(t.Context(), w.admin, "cloud"), fault.Conflict, "still has services")
	w.background()
	w.settled(app, target.Removed)
	w.change(w.ann, db, Change{Kind: KindRemove})
	w.ok(w.targets.Remove(t.Context(), w.admin, "cloud"))
}

func TestWhatIsOrderedFirstRunsFirst(t *testing.T) {
	w := newWorld(t).withCloud()
	w.publish("app", "2.0.0", "app.yaml", "when_too_few: fail", "when_too_few: order, item: db")
	app := w.launch("app", "shop", nil)
	w.equal(app.State, target.Waiting)
	w.background()
	portaltest.Eventually(w.t, "it has gone on by itself", func() bool { return w.get(app).State == target.Running })
	w.equal(w.names(w.ann, Filter{Target: "cloud", State: "running"}), "Database for shop, shop")
}

func TestLossesFailureAndRollBack(t *testing.T) {
	w := newWorld(t).withCloud()
	w.background()
	db := w.settled(w.launch("db", "main", nil), target.Running)
	unlucky := Change{Kind: KindInputs, Inputs: values{"version": "13.0"}}
	_, err := w.tryChange(w.ann, db, unlucky)
	w.refused(err, fault.Conflict, "Db 1: Its disk is wiped.")

	unlucky.AcceptLosses = true
	db = w.settled(w.change(w.ann, db, unlucky), target.Faulty)
	w.equal(db.Deployment.Nodes["db[0]"].Reason, "Unlucky.")
	w.equal(db.Realised, 1)
	_, err = w.Act(t.Context(), w.ann, db.ID, ActionCheck)
	w.refused(err, fault.Conflict, "not possible now")
	applied := w.cloud.count("apply")
	w.settled(w.act(w.ann, db, ActionRetry), target.Faulty)
	w.equal(w.cloud.count("apply"), applied+1)

	db = w.settled(w.change(w.ann, db, Change{Kind: KindRollback, To: 1, AcceptLosses: true}), target.Running)
	w.equal(w.cloud.stack(db.ID), "db[0] 15.0\n")
}

func TestDrift(t *testing.T) {
	w := newWorld(t).withCloud()
	w.cloud.drifted = true
	w.background()
	db := w.settled(w.launch("db", "main", nil), target.Running)
	w.equal(len(w.settled(w.act(w.ann, db, ActionCheck), target.Running).Deployment.Drift.Findings), 1)
	w.settled(w.act(w.ann, db, ActionRepair), target.Running)
	w.equal(len(w.settled(w.act(w.ann, db, ActionCheck), target.Running).Deployment.Drift.Findings), 0)

	w.cloud.intercept(func(context.Context, string) error { return target.Unavailable("It is down.") })
	w.equal(w.settled(w.act(w.ann, db, ActionCheck), target.Running).Deployment.Drift.Problem, "It is down.")

	w.ok(w.targets.Withdraw(t.Context(), w.admin, "cloud", "red"))
	_, err := w.Act(t.Context(), w.ann, db.ID, ActionRepair)
	w.refused(err, fault.Invalid, "cannot use")
}

func TestAnOutageIsWaitedOutButARefusalIsNot(t *testing.T) {
	w := newWorld(t).withCloud()
	w.cloud.intercept(func(context.Context, string) error { return target.Unavailable("It is down.") })
	w.background()
	db := w.launch("db", "main", nil)
	portaltest.Eventually(w.t, "it has tried again", func() bool { return w.cloud.count("apply") > 3 })
	w.equal(w.get(db).Deployment.Reason, "It is down.")
	w.cloud.intercept(nil)
	w.equal(w.settled(db, target.Running).Deployment.Reason, "")

	w.cloud.intercept(func(context.Context, string) error { return &target.Error{Node: "db[0]", Message: "Not yours."} })
	db = w.settled(w.change(w.ann, db, Change{Kind: KindRemove}), target.Faulty)
	w.equal(w.cloud.count("remove"), 1)
	_, err := w.Act(t.Context(), w.ann, db.ID, ActionAbandon)
	w.refused(err, fault.Forbidden, "admin")
	w.equal(w.act(w.admin, db, ActionAbandon).State, target.Removed)
}

func TestPatienceEnds(t *testing.T) {
	w := newWorld(t).withCloud()
	w.cloud.intercept(func(context.Context, string) error { return target.Unavailable("It is down.") })
	db := w.launch("db", "main", nil)
	w.worker.pace = pace{lease: time.Minute, soonest: time.Millisecond, latest: 4 * time.Millisecond, patience: 10 * time.Millisecond}
	portaltest.Eventually(w.t, "it gives up", func() bool {
		j, err := w.worker.claim(t.Context())
		if w.ok(err); j != nil {
			w.worker.take(t.Context(), j)
		}
		return w.get(db).State == target.Faulty
	})
	w.equal(w.get(db).Deployment.Reason, "The target has not finished in time. It is down.")
}

func TestALeaseKeepsOthersOutUntilItRunsOut(t *testing.T) {
	w := newWorld(t).withCloud()
	db := w.launch("db", "main", nil)
	killed := w.worker
	j, err := killed.claim(t.Context())
	w.ok(err)
	w.restart()
	if other, err := w.worker.claim(t.Context()); other != nil || err != nil {
		t.Fatalf("a second worker got %+v, %v", other, err)
	}
	_, err = killed.extend(t.Context(), j, 0)
	w.ok(err)
	w.background()
	w.settled(db, target.Running)

	// Should the first one wake up after all, it neither applies nor notes anything.
	w.ok(killed.step(t.Context(), j))
	w.ok(killed.fail(t.Context(), j))
	w.equal(w.cloud.count("apply"), 1)
	w.settled(db, target.Running)
}

func TestRemovalOutwaitsACreationThatWasCutOff(t *testing.T) {
	w := newWorld(t).withCloud()
	w.cloud.intercept(func(ctx context.Context, _ string) error {
		<-ctx.Done()
		return ctx.Err()
	})
	stop := w.background()
	db := w.launch("db", "main", nil)
	portaltest.Eventually(w.t, "the request is sent", func() bool { return w.cloud.count("apply") == 1 })
	stop()

	// The creation arrives just after the target has said that it has nothing.
	w.cloud.intercept(func(context.Context, string) error {
		if w.cloud.count("remove") == 2 {
			w.cloud.locked(func() { w.cloud.stacks[db.ID] = "late" })
		}
		return nil
	})
	w.change(w.ann, db, Change{Kind: KindRemove})
	w.worker.doubt = time.Hour
	portaltest.Eventually(w.t, "the late stack is removed", func() bool {
		j, err := w.worker.claim(t.Context())
		if w.ok(err); j != nil {
			w.worker.take(t.Context(), j)
		}
		return w.cloud.count("remove") > 2
	})
	w.equal(w.cloud.stack(db.ID), "")
	w.background()
	w.settled(db, target.Removed)
}

func TestWorkersShareTheWorkWithinTheirBounds(t *testing.T) {
	w := newWorld(t).withCloud()
	var now, beyond atomic.Int32
	w.cloud.intercept(func(context.Context, string) error {
		if now.Add(1) > 2*maxStepsPerTarget {
			beyond.Add(1)
		}
		time.Sleep(10 * time.Millisecond)
		now.Add(-1)
		return nil
	})
	var all []*Detail
	for i := range 30 {
		all = append(all, w.launch("db", fmt.Sprint("db ", i), nil))
	}
	w.background()
	w.restart()
	w.background()
	for _, d := range all {
		w.settled(d, target.Running)
	}
	w.equal(w.cloud.count("apply"), len(all))
	w.equal(beyond.Load(), 0)
}

func TestBulkUpgradeAsksAboutLossesAndWaitsForTargets(t *testing.T) {
	w := newWorld(t).withCloud()
	w.background()
	first, second := w.settled(w.launch("db", "first", nil), target.Running), w.settled(w.launch("db", "second", nil), target.Running)
	upgrade := func(how UpgradeSettings, want string) {
		t.Helper()
		how.Item, how.BatchSize = "db", 1
		u, err := w.StartUpgrade(t.Context(), w.admin, how, nil, "")
		w.ok(err)
		portaltest.Eventually(w.t, "the upgrade ends", func() bool {
			u, err = w.Upgrade(t.Context(), w.admin, u.ID)
			return err != nil || u.State != Running
		})
		w.ok(err)
		w.equal(fmt.Sprint(u.State, " ", u.Counts), want)
	}
	w.publish("db", "2.0.0", "db.yaml", "version: {$get_input: version}", `version: "13.0"`)
	upgrade(UpgradeSettings{DryRun: true}, "finished map[failed:2]")
	upgrade(UpgradeSettings{}, "stopped map[failed:1 pending:1]")
	w.equal(w.get(first).Version, "1.0.0")
	upgrade(UpgradeSettings{AcceptLosses: true}, "stopped map[failed:1 pending:1]")
	w.equal(w.get(first).State, target.Faulty)
	w.equal(w.get(second).Version, "1.0.0")

	w.publish("db", "3.0.0", "db.yaml", "version: {$get_input: version}", `version: "16.0"`)
	upgrade(UpgradeSettings{AcceptLosses: true}, "finished map[upgraded:2]")
	w.equal(w.cloud.stack(second.ID), "db[0] 16.0\n")
}

func TestAServiceOutlivesItsKeyToBeRemoved(t *testing.T) {
	w := newWorld(t).withCloud()
	stop := w.background()
	db := w.settled(w.launch("db", "main", values{"password": "hunter2hunter2"}), target.Running)
	stop()
	var err error
	w.keeper, err = secret.New([]byte("another key"))
	w.ok(err)
	w.restart()
	w.background()
	_, err = w.tryChange(w.ann, db, Change{Kind: KindRefresh})
	w.refused(err, fault.Conflict, "no longer has the key")
	w.settled(w.change(w.ann, db, Change{Kind: KindRemove}), target.Removed)
}
