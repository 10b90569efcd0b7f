package service

import (
	"testing"

	"libretto/internal/fault"
	"libretto/internal/target"
)

func TestRenaming(t *testing.T) {
	w := newWorld(t).withCloud()
	w.background()
	db := w.settled(w.launch("db", "Åland store", nil), target.Running)
	w.refused(w.Rename(t.Context(), w.bob, db.ID, "mine"), fault.NotFound, "no such service")
	w.refused(w.Rename(t.Context(), w.ann, db.ID, " "), fault.Invalid, "Give it a name.")
	w.ok(w.Rename(t.Context(), w.abe, db.ID, " Main store "))

	w.equal(w.names(w.ann, Filter{Text: "main sto"}), "Main store")
	w.equal(w.names(w.ann, Filter{Text: "åland"}), "")
	w.equal(chosen(w.order(w.ann, "app", "shop", nil)), "Main store / db 1")
	w.equal([]any{w.get(db).Revision, w.cloud.count("apply")}, []any{1, 1})
	if w.launch("db", "Åland store", nil).ID == db.ID {
		t.Error("an order with the old name is taken for a retry")
	}
}
