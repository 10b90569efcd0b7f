package store_test

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"libretto/internal/fault"
	"libretto/internal/store"
	"libretto/internal/store/storetest"
)

func openWithTable(t testing.TB) *store.DB {
	db := storetest.Open(t)
	err := db.Write(t.Context(), func(tx *store.Tx) error {
		return tx.Exec(t.Context(), `CREATE TABLE things (id TEXT PRIMARY KEY, at TIMESTAMP, data BYTEA, doc TEXT)`)
	})
	if err != nil {
		t.Fatal(err)
	}
	return db
}

func insert(ctx context.Context, tx *store.Tx, id string) error {
	return tx.Exec(ctx, `INSERT INTO things (id) VALUES ($1)`, id)
}

func TestContainsIgnoresCaseInEveryAlphabet(t *testing.T) {
	db, ctx := openWithTable(t), t.Context()
	if err := db.Write(ctx, func(tx *store.Tx) error {
		return insert(ctx, tx, "Ünser Été ΣΊΣΥΦΟΣ İzmir Москва 50%")
	}); err != nil {
		t.Fatal(err)
	}
	var alphabets strings.Builder
	for r := 'À'; r < 'ԯ'; r++ {
		alphabets.WriteRune(r)
	}
	for text, want := range map[string]bool{
		"ünser": true, "ÜNSER ÉTÉ": true, "σίσυφος": true, "İZMIR": true, "мОСКВА": true, "50%": true,
		"unser": false, "_": false, "5%": false, alphabets.String(): false,
	} {
		var args store.Args
		query := `SELECT EXISTS (SELECT 1 FROM things WHERE ` + args.Contains("id", text) + `)`
		if found, err := store.Value[bool](ctx, db, query, args...); err != nil || found != want {
			t.Errorf("looking for %.20q gave %v (%v)", text, found, err)
		}
	}
}

func TestValuesComeBackUnchanged(t *testing.T) {
	db, ctx, now := openWithTable(t), t.Context(), store.Now()
	err := db.Write(ctx, func(tx *store.Tx) error {
		return tx.Exec(ctx, `INSERT INTO things VALUES ($2, $1, $3, $4)`, now, "007", []byte("007"), store.JSON([]int64{1<<53 + 1}))
	})
	if err != nil {
		t.Fatal(err)
	}
	var (
		id   string
		at   time.Time
		data []byte
		doc  []int64
	)
	if err := db.QueryRow(ctx, `SELECT * FROM things WHERE at <= $1`, now).Scan(&id, &at, &data, store.JSON(&doc)); err != nil {
		t.Fatal(err)
	}
	if id != "007" || !at.Equal(now) || string(data) != "007" || doc[0] != 1<<53+1 {
		t.Errorf("got %q, %v, %q, %v", id, at, data, doc)
	}
	if _, err := store.Value[string](ctx, db, `SELECT id FROM things WHERE id = 'x'`); !store.IsMissing(err) {
		t.Errorf("a missing row gave %v", err)
	}
	if err := db.Write(ctx, func(tx *store.Tx) error { return insert(ctx, tx, "007") }); !store.IsDuplicate(err) {
		t.Errorf("a second row with one key gave %v", err)
	}
}

func TestFailuresDoNotTouchWritesThatShareTheirCommit(t *testing.T) {
	db, ctx := openWithTable(t), t.Context()
	refused := errors.New("refused")
	var wg sync.WaitGroup
	for i := range 90 {
		wg.Go(func() {
			defer func() { _ = recover() }()
			id, committed := store.NewID(), false
			err := db.Write(ctx, func(tx *store.Tx) error {
				tx.AfterCommit(func() { committed = true })
				err := insert(ctx, tx, id)
				switch i % 3 {
				case 1:
					return refused
				case 2:
					panic(refused)
				}
				return err
			})
			_, readErr := store.Value[string](ctx, db, `SELECT id FROM things WHERE id = $1`, id)
			if want := i%3 == 0; (err == nil) != want || (readErr == nil) != want || committed != want {
				t.Errorf("write %d: error %v, read back %v, after-commit ran %v", i, err, readErr, committed)
			}
		})
	}
	wg.Wait()
	if n, err := store.Value[int](ctx, db, `SELECT COUNT(*) FROM things`); n != 30 {
		t.Errorf("%d rows (%v), want 30", n, err)
	}
}

func TestBothDatabasesKeepAndOrderTextAlike(t *testing.T) {
	db, ctx := openWithTable(t), t.Context()
	noon := time.Date(2030, 1, 2, 12, 0, 0, 0, time.FixedZone("east", 3*60*60))
	err := db.Write(ctx, func(tx *store.Tx) (err error) {
		for _, name := range []string{"a", "B", "a b", "ab", "é", "z", "zero\x00", "latin\xe9"} {
			err = errors.Join(err, tx.Exec(ctx, `INSERT INTO library_hosts (host) VALUES ($1)`, name))
		}
		return errors.Join(err, tx.Exec(ctx, `INSERT INTO things (id, at) VALUES ('noon', $1)`, noon))
	})
	names, readErr := store.Column[string](ctx, db, `SELECT host FROM library_hosts ORDER BY host`)
	if got, want := strings.Join(names, ","), "B,a,a b,ab,latin\ufffd,z,zero\ufffd,é"; got != want || err != nil || readErr != nil {
		t.Errorf("got %q (%v, %v), want %q", got, err, readErr, want)
	}
	if at, err := store.Value[time.Time](ctx, db, `SELECT at FROM things`); !at.Equal(noon) {
		t.Errorf("%v came back as %v (%v)", noon, at, err)
	}
}

func TestAFailedStatementFailsItsWrite(t *testing.T) {
	db, ctx := openWithTable(t), t.Context()
	const again = `INSERT INTO things (id) VALUES ('a')`
	for name, fail := range map[string]func(*store.Tx){
		"queued":  func(tx *store.Tx) { _ = tx.Queue(ctx, again) },
		"ignored": func(tx *store.Tx) { _ = tx.Exec(ctx, again) },
	} {
		err := db.Write(ctx, func(tx *store.Tx) error {
			_ = insert(ctx, tx, "a")
			fail(tx)
			_ = insert(ctx, tx, "b")
			return nil
		})
		if n, _ := store.Value[int](ctx, db, `SELECT COUNT(*) FROM things`); !store.IsDuplicate(err) || n > 0 {
			t.Errorf("%s: %d rows are kept, after %v", name, n, err)
		}
	}
	if err := db.Write(ctx, func(tx *store.Tx) error { return tx.Exec(ctx, `SELECT nonsense`) }); !fault.Is(err, fault.Internal) {
		t.Errorf("wrong SQL gave %v", err)
	}
	err := db.Write(ctx, func(tx *store.Tx) error {
		_ = tx.Queue(ctx, again)
		_, err := store.Value[string](ctx, tx, `SELECT id FROM things`)
		return err
	})
	if err != nil {
		t.Errorf("a query does not see what was queued before it: %v", err)
	}
}

func TestANewerDatabaseIsRefused(t *testing.T) {
	at, ctx := storetest.Location(t), t.Context()
	running := storetest.OpenAt(t, at)
	err := running.Write(ctx, func(tx *store.Tx) error {
		return tx.Exec(ctx, `INSERT INTO goose_db_version (version_id, is_applied) VALUES ($1, TRUE)`, store.Schema()+1)
	})
	if err != nil {
		t.Fatal(err)
	}
	_, err = store.Open(ctx, at)
	for what, err := range map[string]error{"opening": err, "readiness": running.Ready(ctx)} {
		if !strings.Contains(fault.Message(err), "A newer Libretto") {
			t.Errorf("%s gave %v", what, err)
		}
	}
}

func TestOpenedTwiceAtFirstStart(t *testing.T) {
	at := storetest.Location(t)
	at.Dir = filepath.Join(at.Dir, "odd ?#% name")
	var wg sync.WaitGroup
	for range 3 {
		wg.Go(func() {
			db, err := store.Open(t.Context(), at)
			if err == nil {
				err = db.Close()
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
}

func BenchmarkDurableWrites(b *testing.B) {
	db, ctx := openWithTable(b), b.Context()
	b.SetParallelism(16)
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			err := db.Write(ctx, func(tx *store.Tx) (err error) {
				for range 12 {
					err = errors.Join(err, insert(ctx, tx, store.NewID()))
				}
				return err
			})
			if err != nil {
				b.Error(err)
			}
		}
	})
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "tx/s")
}

func TestClosingAmidWritesKeepsThoseThatSucceeded(t *testing.T) {
	at, ctx := storetest.Location(t), t.Context()
	witness := storetest.OpenAt(t, at)
	if err := witness.Write(ctx, func(tx *store.Tx) error { return tx.Exec(ctx, `CREATE TABLE things (id TEXT)`) }); err != nil {
		t.Fatal(err)
	}
	var succeeded atomic.Int64
	for range 5 {
		db, err := store.Open(ctx, at)
		if err != nil {
			t.Fatal(err)
		}
		var writers, begun sync.WaitGroup
		for range 8 {
			begun.Add(1)
			writers.Go(func() {
				begin := sync.OnceFunc(begun.Done)
				defer begin()
				for db.Write(ctx, func(tx *store.Tx) error { return insert(ctx, tx, "a") }) == nil {
					succeeded.Add(1)
					begin()
				}
			})
		}
		begun.Wait()
		if err := db.Close(); err != nil {
			t.Error(err)
		}
		writers.Wait()
	}
	if kept, err := store.Value[int64](ctx, witness, `SELECT COUNT(*) FROM things`); kept != succeeded.Load() || kept == 0 {
		t.Errorf("%d writes succeeded, and %d are kept (%v)", succeeded.Load(), kept, err)
	}
}
