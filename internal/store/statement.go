package store

import (
	"errors"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// A statement is SQL with its arguments and, if it has rows, their reader.
type statement struct {
	query string
	args  []any
	each  func(Row) error
}

// newStatement gives both databases the same values. PostgreSQL would refuse
// a zero byte or one that is not UTF-8, and would drop a time's zone.
func newStatement(query string, args []any, each func(Row) error) statement {
	args = slices.Clone(args)
	for i, arg := range args {
		switch value := arg.(type) {
		case string:
			if !utf8.ValidString(value) || strings.Contains(value, "\x00") {
				args[i] = strings.ReplaceAll(strings.ToValidUTF8(value, "\ufffd"), "\x00", "\ufffd")
			}
		case time.Time:
			args[i] = value.UTC()
		case *time.Time:
			if value != nil {
				args[i] = value.UTC()
			}
		}
	}
	return statement{query: query, args: args, each: each}
}

// rows is a result of either driver.
type rows interface {
	Row
	Next() bool
	Err() error
}

// A readerError is a failure of the function that was given the rows, and so says nothing of the database.
type readerError struct{ error }

func (s statement) readRows(from rows) error {
	for from.Next() {
		if err := s.each(from); errors.Is(err, Stop) {
			return nil
		} else if err != nil {
			return readerError{err}
		}
	}
	return from.Err()
}
