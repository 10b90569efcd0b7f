package service

import (
	"fmt"
	"testing"

	"libretto/catalog"
	"libretto/internal/fault"
	"libretto/internal/target"
)

func TestPreviewShowsWhatAChangeDoes(t *testing.T) {
	w := newWorld(t)
	d := w.order(w.ann, "db", "db", values{"copies": int64(2)})
	p, err := w.PreviewChange(t.Context(), w.ann, d.ID, Change{Kind: KindInputs, Revision: 1, Inputs: values{"copies": int64(3), "version": "16.0"}})
	w.ok(err)
	diff := p.Difference()
	w.equal(fmt.Sprint(diff.Inputs, diff.Added[0].ID, len(diff.Changed), len(diff.Removed)), "[{Version 15.0 16.0} {Copies 2 3}]db[2]2 0")
	w.equal(w.get(d).Revision, 1)

	w.equal(w.change(w.ann, d, Change{Kind: KindInputs, Inputs: values{"copies": int64(2)}}).Revision, 1)
}

func TestTwoPeopleCannotOverwriteEachOther(t *testing.T) {
	w := newWorld(t)
	d := w.order(w.ann, "db", "db", nil)
	won := 0
	for _, err := range atOnce(8, func(i int) error {
		_, err := w.Change(t.Context(), w.ann, d.ID, Change{Kind: KindInputs, Revision: 1, Inputs: values{"seats": int64(10 + i)}})
		return err
	}) {
		if err == nil {
			won++
		} else {
			w.refused(err, fault.Conflict, "in the meantime")
		}
	}
	w.equal(fmt.Sprint(won, w.get(d).Revision), "1 2")

	for _, err := range atOnce(4, func(int) error {
		_, err := w.Change(t.Context(), w.ann, d.ID, Change{Kind: KindInputs, Revision: 2, Inputs: values{"seats": int64(99)}, Key: "again"})
		return err
	}) {
		w.ok(err)
	}
	w.equal(w.get(d).Revision, 3)
}

func TestUpgradeAndRollBack(t *testing.T) {
	w := newWorld(t)
	d := w.order(w.ann, "db", "db", values{"seats": int64(8)})
	w.publish("db", "2.0.0", "db.yaml", "# more inputs", "zone: {type: string}", "    note:", "    remark:")
	w.ok(w.catalog.Mark(t.Context(), w.admin, "db", "1.0.0", catalog.Retire, "Too old."))
	w.equal(fmt.Sprintf("%+v", w.notices(d)), "{Newer:2.0.0 Standing:retired Reason:Too old. NowMet:[] Outdated:false Unfit:}")
	w.change(w.ann, d, Change{Kind: KindInputs, Inputs: values{"seats": int64(9)}})

	_, err := w.tryChange(w.ann, d, Change{Kind: KindUpgrade})
	w.equal(fmt.Sprint(fault.FieldsOf(err)), "[{inputs.zone Zone is required.}]")
	d = w.change(w.ann, d, Change{Kind: KindUpgrade, Inputs: values{"zone": "no"}})
	w.equal(fmt.Sprint(d.Version, " ", d.Current.Inputs), "2.0.0 map[backed_up:true copies:1 remark:usual seats:9 version:15.0 zone:no]")

	d = w.change(w.ann, d, Change{Kind: KindRollback, To: 1})
	w.equal(fmt.Sprint(d.Version, " ", d.Current.Inputs["seats"]), "1.0.0 8")
	history, err := w.History(t.Context(), w.ann, d.ID, 0)
	w.ok(err)
	kinds := ""
	for _, e := range history {
		kinds += " " + string(e.Kind)
	}
	w.equal(kinds, " rollback upgrade inputs order")
}

func TestDependantsHoldAServiceInPlace(t *testing.T) {
	w := newWorld(t)
	db := w.order(w.ann, "db", "db", nil)
	app := w.order(w.ann, "app", "app", values{"seats": int64(2)})

	for words, c := range map[string]Change{
		"cannot be removed": {Kind: KindRemove},
		"depend on":         {Kind: KindInputs, Inputs: values{"copies": int64(0)}},
		"give some back":    {Kind: KindInputs, Inputs: values{"seats": int64(1)}},
	} {
		c.Revision = 1
		_, err := w.PreviewChange(t.Context(), w.ann, db.ID, c)
		w.refused(err, fault.Conflict, words)
		_, err = w.tryChange(w.ann, db, c)
		w.refused(err, fault.Conflict, words)
	}
	w.change(w.ann, db, Change{Kind: KindInputs, Inputs: values{"version": "9.6", "seats": int64(2)}})
	if w.notices(app).Unfit == "" {
		t.Error("the application is not told that its database no longer fits")
	}

	w.equal(w.change(w.ann, app, Change{Kind: KindRemove}).State, target.Removed)
	w.order(w.ann, "app", "next", values{"seats": int64(2), "oldest": "9.0"})
	_, err := w.tryChange(w.ann, app, Change{Kind: KindRefresh})
	w.refused(err, fault.Conflict, "has been removed")
}

func TestRemovedNodesAreNotSelected(t *testing.T) {
	w := newWorld(t)
	db := w.order(w.ann, "db", "db", nil)
	w.change(w.ann, w.order(w.ann, "app", "app", nil), Change{Kind: KindRemove})
	w.change(w.ann, db, Change{Kind: KindRemove})
	_, err := w.try(w.ann, "app", "late", nil)
	w.refused(err, fault.Invalid, "there is none")
}

func TestServicesNeverDependOnEachOther(t *testing.T) {
	w := newWorld(t)
	w.publish("pair", "1.0.0", "db.yaml", "# more of db", "requirements: [standby: {optional: true}]")
	first, second := w.order(w.ann, "pair", "first", nil), w.order(w.ann, "pair", "second", nil)
	w.equal(chosen(second), "first / db 1")
	w.equal(len(w.notices(first).NowMet), 0)
	w.equal(chosen(w.change(w.ann, first, Change{Kind: KindRefresh})), "")
}

func TestLists(t *testing.T) {
	w := newWorld(t)
	for _, name := range []string{"Web shop", "web-mail 100%", "Ärger", "gone"} {
		if d := w.order(w.ann, "db", name, nil); name == "gone" {
			w.change(w.ann, d, Change{Kind: KindRemove})
		}
	}
	w.order(w.ann, "app", "shop front", nil)
	w.order(w.bob, "db", "web of bob", nil)
	for want, f := range map[string]Filter{
		"shop front, Ärger, web-mail 100%, Web shop": {},
		"web-mail 100%, Web shop":                    {Text: "WE"},
		"Web shop":                                   {Text: "sho web"},
		"web-mail 100%":                              {Text: "%"},
		"Ärger":                                      {Text: "är", Item: "db", Version: "1.0.0"},
		"shop front":                                 {Item: "app"},
		"gone":                                       {State: "removed"},
		"":                                           {Team: w.bob.ID},
	} {
		w.equal(w.names(w.ann, f), want)
	}
	w.equal(w.names(w.admin, Filter{Team: w.bob.ID}), "web of bob")
	items, err := w.Items(t.Context(), w.bob)
	w.ok(err)
	w.equal(fmt.Sprint(items), "[db]")

	page, next, err := w.list(t.Context(), w.ann, Filter{}, 3)
	w.ok(err)
	w.equal(fmt.Sprint(len(page), " ", w.names(w.ann, Filter{Before: next})), "3 Web shop")
}
