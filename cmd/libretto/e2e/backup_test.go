package e2e

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"libretto/internal/portaltest"
	"libretto/internal/store"
	"libretto/internal/store/storetest"
)

// restore starts a portal on a backup, in PostgreSQL if there is a URL.
func restore(t *testing.T, backup, key, url string) *portaltest.Portal {
	t.Helper()
	at := store.Location{Dir: t.TempDir(), URL: url}
	if r := portaltest.Run(t, "restore", backup, "--data", at.Dir, "--database", url); r.Status != 0 || !strings.Contains(r.Stdout, "copy the key there") {
		t.Fatalf("%+v", r)
	}
	return portaltest.StartAt(t, at, "--key-file", key)
}

func TestABackupMovesToPostgresAndBack(t *testing.T) {
	t.Parallel()
	server := storetest.StartPostgres(t)
	original := portaltest.StartAt(t, store.Location{Dir: t.TempDir()})
	stored, key := furnish(t, original), filepath.Join(original.Dir, "secret.key")
	backUp := func(portal *portaltest.Portal) string {
		file := filepath.Join(t.TempDir(), "backup.db")
		if output := portal.Run("backup", file); !strings.Contains(output, "The encryption key is not in it") {
			t.Errorf("backup says: %s", output)
		}
		if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("the backup is %v (%v)", info, err)
		}
		return file
	}
	original.Restart() // which drops the link that would have made an admin, as the other portal's start will
	first := backUp(original)
	moved := restore(t, first, key, server.NewURL())
	second := backUp(moved)
	if before, after := rowsOf(t, first), rowsOf(t, second); before != after {
		t.Errorf("the rows differ after a stay in PostgreSQL:\n%.3000s", udiff.Unified("before", "after", before, after))
	}
	stored.wantWhole(t, moved)
	stored.wantWhole(t, restore(t, second, key, ""))

	content, _ := os.ReadFile(first)
	empty := t.TempDir()
	for _, c := range []struct {
		says string
		args []string
	}{
		{"never overwritten", []string{"backup", first, "--data", original.Dir}},
		{"never overwritten", []string{"restore", first, "--data", original.Dir}},
		{"never overwritten", []string{"restore", first, "--database", moved.Database}},
		{"no installation", []string{"backup", filepath.Join(empty, "new"), "--data", empty}},
		{"no installation", []string{"backup", filepath.Join(empty, "new"), "--database", server.NewURL()}},
		{"no installation", []string{"user", "list", "--data", empty}},
		{"no installation", []string{"token", "add", "ada", "--data", empty}},
		{"no installation", []string{"key", "forget", "--data", empty}},
		{"cut short", []string{"restore", fileWith(t, "file", string(content[:len(content)/2])), "--data", empty}},
		{"cut short", []string{"restore", fileWith(t, "file", string(content[:len(content)-10])), "--data", empty}},
		{"with --database", []string{"user", "list", "--data", "postgres://127.0.0.1:1/libretto"}},
		{"%40", []string{"user", "list", "--database", "postgres://ada:p@127.0.0.1:1/word@127.0.0.1:1/libretto"}},
		{"not a backup", []string{"restore", fileWith(t, "file", ""), "--data", empty}},
		{"not a backup", []string{"restore", fileWith(t, "file", furnishedTypes), "--data", empty}},
		{"latest changes", []string{"restore", filepath.Join(original.Dir, "libretto.db"), "--data", empty}},
		{"not lost", []string{"key", "forget", "--data", original.Dir}},
	} {
		if r := portaltest.Run(t, c.args...); r.Status == 0 || !strings.Contains(r.Stderr, c.says) {
			t.Errorf("%v: %+v", c.args, r)
		}
	}
	if left, _ := os.ReadDir(empty); len(left) > 0 {
		t.Errorf("what failed has left %v", left)
	}
}

// rowsOf returns every row of a backup, a line each, in order.
func rowsOf(t *testing.T, backup string) string {
	t.Helper()
	at := store.Location{Dir: t.TempDir()}
	if err := store.Restore(t.Context(), backup, at); err != nil {
		t.Fatal(err)
	}
	db := storetest.OpenAt(t, at)
	queries, err := store.Column[string](t.Context(), db, `
		SELECT 'SELECT ''' || t.name || ' '' || ' || GROUP_CONCAT('QUOTE("' || c.name || '")', ' || '', '' || ') || ' FROM ' || t.name || ' ORDER BY 1'
		FROM sqlite_schema t, pragma_table_info(t.name) c
		WHERE t.type = 'table' AND t.name NOT IN ('goose_db_version', 'sqlite_sequence') AND (t.name, c.name) <> ('users', 'created_at')
		GROUP BY t.name`)
	var lines []string
	for _, query := range queries {
		rows, failure := store.Column[string](t.Context(), db, query)
		lines, err = append(lines, rows...), errors.Join(err, failure)
	}
	if err != nil || len(lines) == 0 {
		t.Fatalf("%d rows: %v", len(lines), err)
	}
	return strings.Join(lines, "\n")
}
