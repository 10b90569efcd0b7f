package store_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"libretto/internal/store"
	"libretto/internal/store/storetest"
)

// inTwoProcesses runs fn many times at once, on two openings of one database.
func inTwoProcesses(t *testing.T, setUp string, fn func(*store.DB) error) *store.DB {
	t.Helper()
	at := storetest.Location(t)
	both := []*store.DB{storetest.OpenAt(t, at), storetest.OpenAt(t, at)}
	for _, statement := range strings.Split(setUp, ";") {
		if err := both[0].Write(t.Context(), func(tx *store.Tx) error { return tx.Exec(t.Context(), statement) }); err != nil {
			t.Fatal(err)
		}
	}
	var all sync.WaitGroup
	for i := range 20 {
		all.Go(func() {
			if err := fn(both[i%2]); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	return both[0]
}

const counter = `CREATE TABLE counter (n BIGINT); INSERT INTO counter VALUES (0)`

func TestWritesOfAllProcessesTakeTurns(t *testing.T) {
	ctx := t.Context()
	db := inTwoProcesses(t, counter, func(db *store.DB) error {
		return db.Write(ctx, func(tx *store.Tx) error {
			n, _ := store.Value[int](ctx, tx, `SELECT n FROM counter`)
			time.Sleep(time.Millisecond)
			return tx.Exec(ctx, `UPDATE counter SET n = $1`, n+1)
		})
	})
	if n, err := store.Value[int](ctx, db, `SELECT n FROM counter`); n != 20 {
		t.Errorf("20 increments gave %d (%v)", n, err)
	}
}

func TestAloneKeepsOthersOut(t *testing.T) {
	var inside atomic.Int32
	inTwoProcesses(t, counter, func(db *store.DB) error {
		return db.Alone(t.Context(), "test", func() error {
			defer inside.Add(-1)
			if inside.Add(1) > 1 {
				t.Error("two are inside")
			}
			time.Sleep(time.Millisecond)
			return nil
		})
	})
}

func TestEachRowIsLeasedOnce(t *testing.T) {
	var leased atomic.Int32
	const jobs = `CREATE TABLE jobs (id BIGINT PRIMARY KEY, taken BOOLEAN);
		WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 50) INSERT INTO jobs SELECT i, FALSE FROM n`
	inTwoProcesses(t, jobs, func(db *store.DB) error {
		for {
			const free = `SELECT id FROM jobs WHERE NOT taken ORDER BY id LIMIT 1` + store.SkipLocked
			if err := db.Lease(t.Context(), `UPDATE jobs SET taken = TRUE WHERE id = (`+free+`) RETURNING id`).Scan(new(int)); store.IsMissing(err) {
				return nil
			} else if err != nil {
				return err
			}
			leased.Add(1)
		}
	})
	if leased.Load() != 50 {
		t.Errorf("50 rows were leased %d times", leased.Load())
	}
}

func TestNewsReachesOtherReplicasAlsoAfterAnOutage(t *testing.T) {
	server := storetest.StartPostgres(t)
	at := store.Location{URL: server.NewURL()}
	teller, hearer, stranger := storetest.OpenAt(t, at), storetest.OpenAt(t, at), storetest.OpenAt(t, store.Location{URL: server.NewURL()})
	for name, db := range map[string]*store.DB{"the teller": teller, "another installation": stranger} {
		db.Hear("topic", func(string) { t.Errorf("%s has heard it", name) })
	}
	var last atomic.Value
	hearer.Hear("topic", func(message string) { last.Store(message) })
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for round := range 2 {
		message := fmt.Sprint("round ", round, " ", strings.Repeat("é", store.MaxNews/2-4))
		for ; last.Load() != message; time.Sleep(20 * time.Millisecond) {
			if teller.Tell("topic", message); ctx.Err() != nil {
				t.Fatalf("nothing is heard in round %d", round)
			}
		}
		server.Crash()
		server.Start()
	}
}
