package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	sqlite3 "modernc.org/sqlite/lib"

	"libretto/internal/wholefile"
)

// Installed returns an error for a folder with no database, in which Open would make one.
func (at Location) Installed() error {
	if _, err := os.Stat(at.file()); at.URL == "" && errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no installation in %s; name its folder with --data, or its database with --database", at.Dir)
	}
	return nil
}

// Backup writes the database at a location to a new file, as it is at one
// moment, while others go on using it. From either kind of database the file is
// one of SQLite. Nothing is migrated, so a newer program can back up before it upgrades.
func Backup(ctx context.Context, at Location, path string) (err error) {
	if err := at.Installed(); err != nil {
		return err
	}
	db, err := connect(ctx, at)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	pool, _, err := db.engine.plain()
	if err != nil {
		return err
	}
	defer pool.Close()
	return wholefile.Create(path, func(scratch string) error {
		if at.URL != "" {
			return copyToFile(ctx, pool, scratch)
		}
		_, err := pool.ExecContext(ctx, `VACUUM INTO $1`, scratch)
		return err
	})
}

func copyToFile(ctx context.Context, postgres *sql.DB, path string) (err error) {
	snapshot, err := postgres.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
	if err != nil {
		return err
	}
	defer func() { _ = snapshot.Rollback() }()
	var schema int64
	if err := snapshot.QueryRowContext(ctx, selectSchema).Scan(&schema); err != nil {
		return fmt.Errorf("the database holds no installation: %w", err)
	}
	if err := refuseNewer(schema); err != nil {
		return err
	}
	file, err := connectSQLite(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if err := file.migrate(ctx, schema); err != nil {
		return err
	}
	tables, err := tablesOf(ctx, file)
	if err != nil {
		return err
	}
	return file.Write(ctx, func(tx *Tx) error { return replaceRows(ctx, tx, tables, snapshot) })
}

// Restore makes an installation at a location out of a backup, which Open then
// migrates if it is older. The location must have none yet. It gets all of the backup or nothing.
func Restore(ctx context.Context, path string, at Location) error {
	if at.URL != "" {
		return restoreToPostgres(ctx, path, at)
	}
	if _, err := os.Stat(at.file()); err == nil {
		return fmt.Errorf("%s has an installation, which is never overwritten; move %s away, or name another folder with --data", at.Dir, sqliteFile)
	}
	if err := os.MkdirAll(at.Dir, 0o700); err != nil {
		return err
	}
	// SQLite would lay the journal of a database that was moved away over the new one.
	for _, suffix := range []string{"-wal", "-shm"} {
		if _, err := os.Stat(at.file() + suffix); err == nil {
			return fmt.Errorf("%s belongs to the database that was there; stop the portal, and move it away too", at.file()+suffix)
		}
	}
	return wholefile.Create(at.file(), func(scratch string) error {
		return withCopy(ctx, path, scratch, func(*DB, int64) error { return nil })
	})
}

func restoreToPostgres(ctx context.Context, path string, at Location) error {
	folder, err := os.MkdirTemp("", "libretto-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	return withCopy(ctx, path, filepath.Join(folder, sqliteFile), func(backup *DB, schema int64) (err error) {
		db, err := connect(ctx, at)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, db.Close()) }()
		if err := db.migrate(ctx, schema); err != nil {
			return err
		}
		return db.Write(ctx, func(tx *Tx) error {
			// A portal's first start and every command that adds anything leave a line in that log.
			taken, err := Value[bool](ctx, tx, `SELECT EXISTS (SELECT 1 FROM audit_log) OR (`+selectSchema+`) > $1`, schema)
			if err != nil {
				return err
			} else if taken {
				return fmt.Errorf("%s has an installation, which is never overwritten; restore into an empty database, before a portal starts on it", db)
			}
			return copyFromFile(ctx, tx, backup)
		})
	})
}

func copyFromFile(ctx context.Context, tx *Tx, file *DB) error {
	tables, err := tablesOf(ctx, file)
	if err != nil {
		return err
	}
	source, _, err := file.engine.plain()
	if err != nil {
		return err
	}
	defer source.Close()
	if err := replaceRows(ctx, tx, tables, source); err != nil {
		return err
	}
	// Until it has figures, PostgreSQL plans as if the tables were empty.
	for _, t := range tables {
		if err := tx.Exec(ctx, `ANALYZE `+t.name); err != nil {
			return err
		}
	}
	return nil
}

// withCopy checks and opens a copy of a backup, which itself stays as it is.
func withCopy(ctx context.Context, path, scratch string, fn func(db *DB, schema int64) error) (err error) {
	if _, err := os.Stat(path + "-wal"); err == nil {
		return fmt.Errorf("%s is a database whose latest changes are in another file; make a backup of it with “libretto backup”", path)
	}
	size, err := copyFile(path, scratch)
	if err != nil {
		return err
	}
	db, err := connectSQLite(scratch)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	verdict, err := Value[string](ctx, db, `PRAGMA quick_check(1)`)
	whole := verdict == "ok"
	if whole {
		// SQLite fills up a last page that is cut short with zeros, which its check may not notice.
		if whole, err = Value[bool](ctx, db, `SELECT page_count * page_size <= $1 FROM pragma_page_count, pragma_page_size`, size); err != nil {
			return err
		}
	}
	if sqliteCode(err) == sqlite3.SQLITE_CORRUPT || err == nil && !whole {
		return fmt.Errorf("%s is damaged or cut short; copy it again, or take another backup", path)
	}
	const ours = `SELECT (` + selectSchema + `) FROM users WHERE id = 'system'`
	schema, err := Value[int64](ctx, db, ours)
	if err != nil {
		return fmt.Errorf("%s is not a backup of Libretto; if it is compressed, unpack it first", path)
	}
	if err := refuseNewer(schema); err != nil {
		return err
	}
	return fn(db, schema)
}

func copyFile(from, to string) (size int64, err error) {
	source, err := os.Open(from)
	if err != nil {
		return 0, err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return 0, err
	}
	size, err = io.Copy(target, source)
	return size, errors.Join(err, target.Close())
}
