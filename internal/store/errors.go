package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net"
	"syscall"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"libretto/internal/fault"
)

// IsMissing reports whether err says that QueryRow found no row.
func IsMissing(err error) bool {
	return errors.Is(err, sql.ErrNoRows)
}

// IsDuplicate reports whether err is the violation of a primary key or unique index.
func IsDuplicate(err error) bool {
	code := sqliteCode(err)
	return code == sqlite3.SQLITE_CONSTRAINT_UNIQUE || code == sqlite3.SQLITE_CONSTRAINT_PRIMARYKEY || postgresCode(err) == pgerrcode.UniqueViolation
}

// IsReferenced reports whether err is the violation of a foreign key.
func IsReferenced(err error) bool {
	return sqliteCode(err) == sqlite3.SQLITE_CONSTRAINT_FOREIGNKEY || postgresCode(err) == pgerrcode.ForeignKeyViolation
}

func sqliteCode(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code()
	}
	return 0
}

func postgresCode(err error) string {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e.Code
	}
	return ""
}

// explain gives words to the failures of a database that are no fault of the program.
func explain(err error) error {
	if theirs, ok := errors.AsType[readerError](err); ok {
		return theirs.error
	}
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	const primary = 0xff // the bits above it give the details
	lite, postgres := sqliteCode(err), postgresCode(err)
	kind := fault.Unavailable
	var message string
	switch {
	case lite == sqlite3.SQLITE_FULL || lite == sqlite3.SQLITE_IOERR_SHMSIZE || postgres == pgerrcode.DiskFull || errors.Is(err, syscall.ENOSPC):
		message = "The database's disk is full, so nothing can be saved. Tell your administrator, and try again later."
	case lite&primary == sqlite3.SQLITE_IOERR || lite&primary == sqlite3.SQLITE_READONLY || postgres == pgerrcode.ReadOnlySQLTransaction:
		message = "The database's disk cannot be used. Tell your administrator, and try again later."
	case lite&primary == sqlite3.SQLITE_BUSY || postgres == pgerrcode.LockNotAvailable || postgres == pgerrcode.QueryCanceled:
		message = "The database is too busy. Try again in a moment."
	case postgres == pgerrcode.ProgramLimitExceeded:
		kind, message = fault.TooLarge, "A name is too long for the database. Use one of less than 2,000 bytes."
	case isDisconnected(err):
		message = "The database cannot be reached. Try again in a moment; if it lasts, tell your administrator."
	default:
		return err
	}
	return fmt.Errorf("%w (%w)", fault.New(kind, "%s", message), err)
}

func isDisconnected(err error) bool {
	_, unconnected := errors.AsType[*pgconn.ConnectError](err)
	_, network := errors.AsType[net.Error](err)
	failure, answered := errors.AsType[*pgconn.PgError](err)
	// A server that ends the connection says why, as a fatal error.
	dismissed := answered && failure.SeverityUnlocalized != "ERROR"
	return unconnected || network || dismissed || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) || errors.Is(err, pgconn.ErrConnClosed)
}
