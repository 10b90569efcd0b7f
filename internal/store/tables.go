package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/pressly/goose/v3"
)

// A table is described from the database itself, so that no migration can be forgotten in backups.
type table struct {
	name    string
	columns []column
}

type column struct{ name, kind string }

// tablesOf returns the tables of an SQLite database, each after those to which it refers.
func tablesOf(ctx context.Context, db *DB) ([]table, error) {
	names, err := Column[string](ctx, db, `SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' AND name <> $1`, goose.DefaultTablename)
	if err != nil {
		return nil, err
	}
	var tables []table
	seen := map[string]bool{}
	var add func(names []string) error
	add = func(names []string) error {
		for _, name := range names {
			if seen[name] {
				continue
			}
			seen[name] = true
			referred, err := Column[string](ctx, db, `SELECT "table" FROM pragma_foreign_key_list($1)`, name)
			if err == nil {
				err = add(referred)
			}
			if err != nil {
				return err
			}
			columns, err := All(ctx, db, scanColumn, `SELECT name, type FROM pragma_table_info($1)`, name)
			if err != nil {
				return err
			}
			tables = append(tables, table{name: quoted(name), columns: columns})
		}
		return nil
	}
	err = add(names)
	return tables, err
}

func scanColumn(row Row) (column, error) {
	var c column
	err := row.Scan(&c.name, &c.kind)
	c.name = quoted(c.name)
	return c, err
}

func quoted(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// A source is a database, or a snapshot of one, to copy from.
type source interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// replaceRows gives the tables the rows of another database, in place of those that migrations put there.
func replaceRows(ctx context.Context, tx *Tx, tables []table, from source) error {
	for _, t := range slices.Backward(tables) {
		if err := tx.Exec(ctx, `DELETE FROM `+t.name); err != nil {
			return err
		}
	}
	for _, t := range tables {
		if err := t.copy(ctx, tx, from); err != nil {
			return fmt.Errorf("copy the table %s: %w", t.name, err)
		}
	}
	return nil
}

func (t table) copy(ctx context.Context, tx *Tx, from source) error {
	var values Args
	names, marks, places := make([]string, len(t.columns)), make([]string, len(t.columns)), make([]any, len(t.columns))
	for i, c := range t.columns {
		names[i], marks[i] = c.name, values.Add(nil)
	}
	for i := range values {
		places[i] = &values[i]
	}
	list := strings.Join(names, ", ")
	insert := `INSERT INTO ` + t.name + ` (` + list + `) VALUES (` + strings.Join(marks, ", ") + `)`
	found, err := from.QueryContext(ctx, `SELECT `+list+` FROM `+t.name)
	if err != nil {
		return err
	}
	defer found.Close()
	for found.Next() {
		if err := found.Scan(places...); err != nil {
			return err
		}
		for i, c := range t.columns {
			values[i] = c.portable(values[i])
		}
		if err := tx.Queue(ctx, insert, values...); err != nil {
			return err
		}
	}
	return found.Err()
}

// portable gives a value its column's type, which SQLite does not keep for all.
func (c column) portable(value any) any {
	switch v := value.(type) {
	case int64:
		if c.kind == "BOOLEAN" {
			return v != 0
		}
	case []byte:
		if v == nil { // empty, not NULL
			return []byte{}
		}
	}
	return value
}
