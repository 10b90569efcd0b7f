package endurance

import (
	"math/rand/v2"
	"syscall"
	"testing"
	"time"

	"libretto/internal/portaltest"
	"libretto/internal/store"
	"libretto/internal/store/storetest"
)

// usual has more buyers than seats for them.
var usual = mix{drafts: 2, editorsEach: 3, publishers: 1, buyers: 4, seats: 8, pause: 3 * time.Millisecond}

func onSQLite(t *testing.T) store.Location { return store.Location{Dir: t.TempDir()} }

func onPostgres(t *testing.T) store.Location {
	return store.Location{Dir: t.TempDir(), URL: storetest.StartPostgres(t).URL}
}

func TestAHundredKillsLoseNothing(t *testing.T) {
	for name, place := range map[string]func(*testing.T) store.Location{"SQLite": onSQLite, "PostgreSQL": onPostgres} {
		t.Run(name, func(t *testing.T) {
			portal := portaltest.StartAt(t, place(t), "--log-level=warn")
			c := newCrowd(t, usual, portal)
			c.start()
			moments := rand.New(rand.NewPCG(1, 2))
			for range 100 {
				c.awaitProgress()
				time.Sleep(time.Duration(moments.IntN(20_000)) * time.Microsecond)
				portal.Restart()
			}
			c.finish()
			c.audit(portal)
			c.auditTables(portal.Location())
		})
	}
}

func TestReplicasConvergeWhileOneIsKilled(t *testing.T) {
	first := portaltest.StartAt(t, onPostgres(t), "--log-level=warn")
	second := first.Replica()
	c := newCrowd(t, usual, first, second)
	c.start()
	for round := range 10 {
		for range 3 {
			c.awaitProgress()
		}
		victim := []*portaltest.Portal{first, second}[round%2]
		victim.Kill()
		c.awaitProgress()
		victim.Restart()
	}
	portaltest.Eventually(t, "an order has found no seat", func() bool { return c.refusals.Load() > 0 })
	first.Kill()
	c.finish()
	c.audit(second)
	c.auditTables(second.Location())
}

// A replica that hangs in the middle of a write has the lock that all others need.
func TestAFrozenReplicaLetsGo(t *testing.T) {
	frozen := portaltest.StartAt(t, onPostgres(t), "--log-level=warn")
	other, db := frozen.Replica(), storetest.OpenAt(t, frozen.Location())
	c := newCrowd(t, usual, frozen)
	c.start()
	c.awaitProgress()
	signal := func(s syscall.Signal) {
		if err := syscall.Kill(frozen.PID(), s); err != nil {
			t.Fatal(err)
		}
	}
	portaltest.Eventually(t, "it is frozen in a transaction", func() bool {
		signal(syscall.SIGCONT)
		time.Sleep(rand.N(10 * time.Millisecond))
		signal(syscall.SIGSTOP)
		time.Sleep(20 * time.Millisecond)
		stuck, _ := store.Value[bool](t.Context(), db, `SELECT EXISTS (SELECT 1 FROM pg_stat_activity WHERE state = 'idle in transaction')`)
		return stuck
	})
	c.admin.On(other).Create("/api/v1/teams", object{"name": "Meanwhile"})
	signal(syscall.SIGCONT)
	c.awaitProgress()
	c.finish()
	c.audit(frozen)
	c.auditTables(frozen.Location())
}
