package store

import (
	"fmt"
	"runtime"
	"testing"
	"time"
)

func TestAReaderClosesTheStatementsThatItNoLongerKeeps(t *testing.T) {
	db, err := connect(t.Context(), Location{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	ask := func(n int) {
		if got, err := Value[int](t.Context(), db, fmt.Sprint("SELECT ", n)); got != n || err != nil {
			t.Fatalf("SELECT %d gives %d (%v)", n, got, err)
		}
	}
	ask(0)
	kept, _ := db.engine.(*sqliteEngine).reading.statements.Peek("SELECT 0")
	first := kept.Stmt
	for n := range keptStatements {
		ask(n + 1)
	}
	for deadline := time.Now().Add(time.Minute); first.QueryRowContext(t.Context()).Scan(new(int)) == nil; runtime.GC() {
		if time.Now().After(deadline) {
			t.Fatal("the first statement is still open")
		}
	}
	ask(0)
}
