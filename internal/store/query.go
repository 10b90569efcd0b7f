package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Row is one row of a result.
type Row interface {
	Scan(dest ...any) error
}

// Querier reads: a *DB sees what is committed, a *Tx its own changes too.
type Querier interface {
	// Each calls fn for every row of the result, until fn fails. It holds a connection, so fn must not query.
	Each(ctx context.Context, fn func(Row) error, query string, args ...any) error
	// QueryRow runs the query when its Row is scanned. See IsMissing.
	QueryRow(ctx context.Context, query string, args ...any) Row
}

// Stop, returned by the function given to Each, ends the rows early without an error.
// PostgreSQL sends the rest all the same, so it is no substitute for a LIMIT.
var Stop = errors.New("stop reading rows") //nolint:staticcheck // a signal like fs.SkipAll, not a failure

// Each implements Querier.
func (db *DB) Each(ctx context.Context, fn func(Row) error, query string, args ...any) error {
	return explain(db.engine.read(ctx, newStatement(query, args, fn)))
}

// QueryRow implements Querier.
func (db *DB) QueryRow(ctx context.Context, query string, args ...any) Row {
	return firstRow(ctx, db, query, args)
}

type rowFunc func(dest ...any) error

func (f rowFunc) Scan(dest ...any) error { return f(dest...) }

func firstRow(ctx context.Context, q Querier, query string, args []any) Row {
	return rowFunc(func(dest ...any) error {
		result := sql.ErrNoRows
		err := q.Each(ctx, func(row Row) error {
			result = row.Scan(dest...)
			return Stop
		}, query, args...)
		if err != nil {
			return err
		}
		return result
	})
}

// All returns what scan makes of each row.
func All[T any](ctx context.Context, q Querier, scan func(Row) (T, error), query string, args ...any) ([]T, error) {
	all := []T{}
	err := q.Each(ctx, func(row Row) error {
		item, err := scan(row)
		all = append(all, item)
		return err
	}, query, args...)
	if err != nil {
		return nil, err
	}
	return all, nil
}

// Page cuts the rows of a query with a LIMIT of size+1 down to a page. If
// another follows, next is the key of the last row, from which that one goes on.
func Page[T any](rows []T, size int, key func(T) string) (page []T, next string) {
	if len(rows) <= size {
		return rows, ""
	}
	return rows[:size], key(rows[size-1])
}

// Column returns the values of a query with one column.
func Column[T any](ctx context.Context, q Querier, query string, args ...any) ([]T, error) {
	return All(ctx, q, scanValue[T], query, args...)
}

// Value returns the result of a query with one column and one row.
func Value[T any](ctx context.Context, q Querier, query string, args ...any) (T, error) {
	return scanValue[T](q.QueryRow(ctx, query, args...))
}

func scanValue[T any](row Row) (T, error) {
	var value T
	err := row.Scan(&value)
	return value, err
}

// Args collects the arguments of a query that is put together from parts.
type Args []any

// Add appends an argument and returns its placeholder.
func (a *Args) Add(value any) string {
	*a = append(*a, value)
	return "$" + strconv.Itoa(len(*a))
}

// In appends the values and returns a parenthesised list for IN, which matches nothing if there are none.
func (a *Args) In(values []string) string {
	if len(values) == 0 {
		return "(NULL)"
	}
	marks := make([]string, len(values))
	for i, value := range values {
		marks[i] = a.Add(value)
	}
	return "(" + strings.Join(marks, ", ") + ")"
}

// Contains returns the condition that a text expression holds the text, whatever the case.
// LOWER knows only ASCII in SQLite, and in PostgreSQL depends on the locale, so the text's other letters are lowered by name.
func (a *Args) Contains(expression, text string) string {
	const most = 100 // more than an alphabet has, and less than the databases nest
	small := func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }
	named := map[rune]bool{}
	for _, r := range text {
		for form := r; !named[form] && len(named) < most; form = unicode.SimpleFold(form) {
			named[form] = true
			if r > unicode.MaxASCII && form != small(r) {
				expression = `REPLACE(` + expression + `, ` + a.Add(string(form)) + `, ` + a.Add(string(small(r))) + `)`
			}
		}
	}
	return `LOWER(` + expression + `) LIKE ` + a.Add("%"+Like(strings.Map(small, text))+"%") + ` ESCAPE '\'`
}

// Like escapes text for use inside a pattern of LIKE … ESCAPE '\'.
func Like(text string) string {
	return strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`).Replace(text)
}

// JSON adapts a Go value to a TEXT column: pass JSON(v) as an argument, and scan into JSON(&v).
// Numbers that are read into an interface value become json.Number, so that none is rounded.
func JSON(value any) JSONValue { return JSONValue{value} }

// JSONValue is a value that is stored as JSON text.
type JSONValue struct{ value any }

// Value implements driver.Valuer.
func (j JSONValue) Value() (driver.Value, error) {
	text, err := json.Marshal(j.value)
	return string(text), err
}

// Scan implements sql.Scanner. NULL leaves the value as it is.
func (j JSONValue) Scan(src any) error {
	switch text := src.(type) {
	case nil:
		return nil
	case string:
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		return decoder.Decode(j.value)
	default:
		return fmt.Errorf("cannot read %T as JSON text", src)
	}
}
