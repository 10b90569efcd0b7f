package service

import (
	"fmt"
	"sync"
	"testing"

	"libretto/catalog/inventory"
	"libretto/internal/target"
)

func TestWaitingServicesGoOnOnceAndInTurn(t *testing.T) {
	w := newWorld(t)
	w.publish("patient", "1.0.0", "app.yaml", "when_too_few: fail", "when_too_few: wait")
	first, second := w.order(w.ann, "patient", "first", nil), w.order(w.ann, "patient", "second", nil)
	stranger := w.order(w.bob, "patient", "stranger", nil)
	_, err := w.resumeAll(t.Context())
	w.ok(err)
	w.equal(fmt.Sprint(w.get(first).State, " ", w.get(first).Revision), "waiting 1")
	listed, _, err := w.inventory.List(t.Context(), w.ann, inventory.Filter{})
	w.ok(err)
	w.equal(len(listed), 0)

	w.order(w.ann, "db", "db", values{"seats": 1})
	w.equal(w.notices(first).NowMet[0], "app.database")
	var replicas sync.WaitGroup
	for range 3 {
		w.restart()
		replica := w.Services
		replicas.Go(func() {
			if _, err := replica.resumeAll(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	replicas.Wait()
	first = w.get(first)
	w.equal(fmt.Sprint(first.State, " ", first.Revision, " ", chosen(first), " ", w.notices(first).Outdated), "recorded 2 db / db 1 false")
	w.equal(w.get(second).State, target.Waiting)
	w.equal(w.get(stranger).State, target.Waiting)
}
