package ledger

import (
	"context"
	"database/sql/driver"
	"fmt"

	"github.com/jmoiron/sqlx"

	"seckill/app/sale"
)

const maxTransactionTries = 5

// Transact runs work in a transaction, again if it lost a race for a key or a lock. Work must make no
// call to Redis, the broker or the network. After an error from here the commit may still have happened.
func (l *Ledger) Transact(ctx context.Context, work func(tx *sqlx.Conn) error) (err error) {
	for range maxTransactionTries {
		if err = l.transactOnce(ctx, work); !isMySQLError(err, errDeadlock, errDuplicateKey) {
			break
		}
	}
	return err
}

// transactOnce sends its own BEGIN and COMMIT, because the driver's Commit ignores deadlines.
func (l *Ledger) transactOnce(ctx context.Context, work func(tx *sqlx.Conn) error) error {
	tx, err := l.db.Connx(ctx)
	if err != nil {
		return fmt.Errorf("mysql: %w", err)
	}
	committed := false
	defer func() {
		if !committed {
			if _, err := Exec(ctx, tx, "ROLLBACK"); err != nil {
				_ = tx.Raw(func(any) error { return driver.ErrBadConn }) // keeps it out of the pool
			}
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

// withSale runs work in a transaction that holds the sale's row.
func (l *Ledger) withSale(ctx context.Context, id sale.ID, work func(tx *sqlx.Conn, s *Stored) error) error {
	return l.Transact(ctx, func(tx *sqlx.Conn) error {
		s, err := lockSale(ctx, tx, id)
		if err != nil {
			return err
		}
		return work(tx, s)
	})
}

func lockSale(ctx context.Context, tx *sqlx.Conn, id sale.ID) (*Stored, error) {
	return selectSale(ctx, tx, termColumns, id, " FOR UPDATE")
}

// lockSales waits for a lone sale's row. Of several it takes those that are free, so that no sale waits for another.
func lockSales(ctx context.Context, tx *sqlx.Conn, ids []sale.ID) ([]Stored, error) {
	locking := " FOR UPDATE"
	if len(ids) > 1 {
		locking += " SKIP LOCKED"
	}
	list, args := in(nil, ids)
	return selectSales(ctx, tx, termColumns, "sales s FORCE INDEX (PRIMARY)", "WHERE s.id IN "+list+locking, args...)
}
