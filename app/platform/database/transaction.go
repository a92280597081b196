package database

import (
	"context"
	"database/sql/driver"
	"fmt"

	"github.com/jmoiron/sqlx"
)

const maxTransactionTries = 5

// Transact runs work in a transaction, and commits if work returns nil.
//
// After a deadlock or a duplicate key it rolls back and runs work again, up to five times in all. So work must be safe
// to repeat. It holds row locks, so it must not call Redis, the broker or anything else on the network.
// If the COMMIT fails, the transaction may still have been committed.
func (db *DB) Transact(ctx context.Context, work func(tx *sqlx.Conn) error) error {
	for try := 1; ; try++ {
		err := db.transactOnce(ctx, work)
		if try == maxTransactionTries || !IsError(err, errDeadlock, DuplicateKey) {
			return err
		}
	}
}

// transactOnce sends its own BEGIN and COMMIT, because the driver's Commit ignores deadlines.
func (db *DB) transactOnce(ctx context.Context, work func(tx *sqlx.Conn) error) error {
	tx, err := db.Connx(ctx)
	if err != nil {
		return fmt.Errorf("mysql: %w", err)
	}
	committed := false
	defer func() {
		if !committed {
			rollBack(ctx, tx)
		}
		_ = tx.Close()
	}()

	if _, err := Exec(ctx, tx, "BEGIN"); err != nil {
		return err
	}
	if err := work(tx); err != nil {
		return err
	}
	_, err = Exec(ctx, tx, "COMMIT")
	committed = err == nil
	return err
}

// rollBack discards the connection if the ROLLBACK fails, so that no open transaction returns to the pool.
func rollBack(ctx context.Context, tx *sqlx.Conn) {
	if _, err := Exec(ctx, tx, "ROLLBACK"); err != nil {
		_ = tx.Raw(func(any) error { return driver.ErrBadConn })
	}
}
