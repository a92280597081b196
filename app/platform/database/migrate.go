package database

import (
	"context"
	"database/sql"
	"fmt"
	"io/fs"
	"regexp"
	"time"

	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

// Migrate applies the migrations in these files that are missing, under a lock, and returns how many.
func (db *DB) Migrate(ctx context.Context, files fs.FS) (int, error) {
	migrations, err := readMigrations(files)
	if err != nil {
		return 0, err
	}
	if err := db.checkWritable(ctx); err != nil {
		return 0, err
	}
	// Migrations get their own pool, because the usual timeouts are too short for them.
	pool, err := open(db.config, nil)
	if err != nil {
		return 0, err
	}
	defer pool.Close()

	// The lease is short, so that a process that is killed here does not keep the others waiting.
	locker, err := lock.NewMySQLTableLocker(
		lock.WithTableLeaseDuration(5*time.Second),
		lock.WithTableHeartbeatInterval(time.Second),
		lock.WithTableLockTimeout(100*time.Millisecond, 6000),
		// By default goose would spend a minute trying to give back a lease that it lost while frozen.
		lock.WithTableUnlockTimeout(100*time.Millisecond, 2),
	)
	if err != nil {
		return 0, err
	}
	provider, err := goose.NewProvider(goose.DialectMySQL, pool.DB, nil,
		goose.WithGoMigrations(migrations...), goose.WithLocker(locker))
	if err != nil {
		return 0, err
	}
	applied, err := provider.Up(ctx)
	if err != nil {
		return 0, fmt.Errorf("migrate: %w", err)
	}
	return len(applied), nil
}

// readMigrations gives goose each file as a function, because goose's own SQL runner cannot ignore an error.
func readMigrations(files fs.FS) ([]*goose.Migration, error) {
	names, err := fs.Glob(files, "*.sql")
	if err != nil {
		return nil, err
	}
	var migrations []*goose.Migration
	for _, name := range names {
		version, err := goose.NumericComponent(name)
		if err != nil {
			return nil, fmt.Errorf("migration %s: %w", name, err)
		}
		statement, err := fs.ReadFile(files, name)
		if err != nil {
			return nil, err
		}
		up := &goose.GoFunc{RunDB: func(ctx context.Context, db *sql.DB) error {
			if _, err := db.ExecContext(ctx, string(statement)); err != nil && !alreadyAltered(statement, err) {
				return fmt.Errorf("%s: %w", name, err)
			}
			return nil
		}}
		migrations = append(migrations, goose.NewGoMigration(version, up, nil))
	}
	return migrations, nil
}

const (
	errDuplicateColumn  = 1060
	errDuplicateKeyName = 1061
	errNothingToDrop    = 1091
)

var alterTable = regexp.MustCompile(`(?im)^ALTER TABLE\b`)

// alreadyAltered reports whether a statement failed because it has run before, in a process that died before it
// recorded the migration. MySQL has no ADD COLUMN IF NOT EXISTS. An ALTER TABLE is atomic, so if one of its changes is
// there, they all are.
func alreadyAltered(statement []byte, err error) bool {
	return alterTable.Match(statement) && IsError(err, errDuplicateColumn, errDuplicateKeyName, errNothingToDrop)
}
