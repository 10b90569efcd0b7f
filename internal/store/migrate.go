package store

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"io/fs"
	"testing/fstest"

	"github.com/pressly/goose/v3"

	"libretto/internal/fault"
)

//go:embed migrations/*.sql
var migrations embed.FS

const selectSchema = `SELECT COALESCE(MAX(version_id), 0) FROM ` + goose.DefaultTablename

// Schema returns the number of the last migration that this program has.
func Schema() int64 {
	files, _ := migrations.ReadDir("migrations") // they are embedded, and sorted by their numbers
	last, _ := goose.NumericComponent(files[len(files)-1].Name())
	return last
}

// Ready returns an error unless the database answers, and no newer program has migrated it.
func (db *DB) Ready(ctx context.Context) error {
	schema, err := Value[int64](ctx, db, selectSchema)
	if err != nil {
		return err
	}
	return refuseNewer(schema)
}

func refuseNewer(schema int64) error {
	if schema <= Schema() {
		return nil
	}
	return fault.New(fault.Unavailable, "A newer Libretto has written this database: its schema is %d, and this program's is %d. Run the newer program, or restore an older backup.", schema, Schema())
}

// migrate holds a lock, because replicas start together, and a script may add a user at the same moment.
func (db *DB) migrate(ctx context.Context, to int64) error {
	return db.Alone(ctx, "schema", func() (err error) {
		pool, dialect, err := db.engine.plain()
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, pool.Close()) }()
		files, err := migrationsFor(dialect)
		if err != nil {
			return err
		}
		provider, err := goose.NewProvider(dialect, pool, files)
		if err != nil {
			return err
		}
		schema, err := provider.GetDBVersion(ctx)
		if err != nil {
			return err
		}
		if schema >= to {
			return refuseNewer(schema)
		}
		_, err = provider.UpTo(ctx, to)
		return err
	})
}

// migrationsFor has PostgreSQL order text by its bytes, whatever the database's
// locale. Paging by id and searching by prefix rest on that order.
func migrationsFor(dialect goose.Dialect) (fs.FS, error) {
	entries, err := migrations.ReadDir("migrations")
	if err != nil {
		return nil, err
	}
	files := fstest.MapFS{}
	for _, entry := range entries {
		text, err := migrations.ReadFile("migrations/" + entry.Name())
		if err != nil {
			return nil, err
		}
		if dialect == goose.DialectPostgres {
			text = bytes.ReplaceAll(text, []byte(" TEXT"), []byte(` TEXT COLLATE "C"`))
		}
		files[entry.Name()] = &fstest.MapFile{Data: text}
	}
	return files, nil
}
