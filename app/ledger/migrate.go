package ledger

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"

	schema "seckill/sql"
)

// Migrate brings the schema up to date under a lock, and returns how many migrations it applied.
func (l *Ledger) Migrate(ctx context.Context) (int, error) {
	if err := l.Ping(ctx); err != nil {
		return 0, err
	}
	// Its own pool, without the short timeouts that suit the sale's row.
	db, err := open(l.config, nil)
	if err != nil {
		return 0, err
	}
	defer db.Close()

	// A short lease, so that a process killed here does not keep the others waiting.
	locker, err := lock.NewMySQLTableLocker(
		lock.WithTableLeaseDuration(5*time.Second),
		lock.WithTableHeartbeatInterval(time.Second),
		lock.WithTableLockTimeout(100*time.Millisecond, 6000),
		// By default it would spend a minute trying to give back a lease that it lost while frozen.
		lock.WithTableUnlockTimeout(100*time.Millisecond, 2),
	)
	if err != nil {
		return 0, err
	}
	provider, err := goose.NewProvider(goose.DialectMySQL, db.DB, schema.Migrations, goose.WithLocker(locker))
	if err != nil {
		return 0, err
	}
	applied, err := provider.Up(ctx)
	if err != nil {
		return 0, fmt.Errorf("migrate: %w", err)
	}
	return len(applied), nil
}

// Installation returns this database's random id, and makes it on first use.
func (l *Ledger) Installation(ctx context.Context) (string, error) {
	_, err := Exec(ctx, l.db, "INSERT INTO installation VALUES (1, ?)", strings.ToLower(rand.Text()[:10]))
	if err != nil && !isMySQLError(err, errDuplicateKey) {
		return "", err
	}
	var id string
	err = l.db.GetContext(ctx, &id, "SELECT id FROM installation")
	return id, err
}
