package ledger

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jmoiron/sqlx"

	"seckill/app/platform/database"
	"seckill/app/sale"
)

// ErrBusy means that another transaction has held a sale's row for a long time, and that the caller chose not to wait.
var ErrBusy = errors.New("the sale's row is locked")

// OnBusy says what a transaction does when another holds its sale's row.
type OnBusy int

const (
	// Wait waits for the row, up to MySQL's lock wait timeout.
	Wait OnBusy = iota
	// SkipBusy fails with ErrBusy if the row is not free soon. It is for work that serves many sales in turn,
	// so that one sale's lock does not hold up the others.
	SkipBusy
)

// How long SkipBusy waits for a row.
const (
	// firstLockWait is several times as long as one of our own transactions usually holds a row.
	firstLockWait = 250 * time.Millisecond
	// contendedLockWait is for a row that passes from one transaction to the next. It is shorter than the time for
	// which a rebuild waits for queued orders.
	contendedLockWait = time.Second
)

// withLockedSale runs work in a transaction that holds the sale's row.
func (l *Ledger) withLockedSale(
	ctx context.Context, id sale.ID, onBusy OnBusy, work func(tx *sqlx.Conn, s *StoredSale) error,
) error {
	return l.db.Transact(ctx, func(tx *sqlx.Conn) error {
		s, err := l.lockSale(ctx, tx, saleCoreColumns, id, onBusy)
		if err != nil {
			return err
		}
		return work(tx, s)
	})
}

// lockSales locks and reads sales. For a single sale it follows onBusy. Of several sales it returns only those that
// are free, so that no sale's orders wait for another sale.
func (l *Ledger) lockSales(ctx context.Context, tx *sqlx.Conn, ids []sale.ID, onBusy OnBusy) ([]StoredSale, error) {
	if len(ids) == 1 {
		s, err := l.lockSale(ctx, tx, saleCoreColumns, ids[0], onBusy)
		if err != nil {
			return nil, err
		}
		return []StoredSale{*s}, nil
	}
	list, args := database.In(nil, ids)
	free, err := selectSales(ctx, tx, saleCoreColumns, "sales s FORCE INDEX (PRIMARY)",
		"WHERE s.id IN "+list+" FOR UPDATE SKIP LOCKED", args...)
	for i := range free {
		l.busySales.Delete(free[i].ID)
	}
	return free, err
}

// lockSale locks a sale's row and its items, and reads the given columns.
func (l *Ledger) lockSale(
	ctx context.Context, tx *sqlx.Conn, columns string, id sale.ID, onBusy OnBusy,
) (*StoredSale, error) {
	if onBusy == Wait {
		return selectSale(ctx, tx, columns, id, " FOR UPDATE")
	}
	if progress, wasBusy := l.busySales.Load(id); wasBusy {
		return l.lockBusySale(ctx, tx, columns, id, progress.(int64))
	}
	s, err := lockSaleWithin(ctx, tx, columns, id, firstLockWait)
	if errors.Is(err, ErrBusy) {
		l.busySales.Store(id, unknownProgress)
	}
	return s, err
}

// lockSaleWithin gives up by cancelling the query, which closes the connection. MySQL's own timeout does not suit:
// it is in whole seconds, and it applies to the whole session.
func lockSaleWithin(
	ctx context.Context, tx *sqlx.Conn, columns string, id sale.ID, wait time.Duration,
) (*StoredSale, error) {
	waitCtx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	s, err := selectSale(waitCtx, tx, columns, id, " FOR UPDATE")
	if err != nil && waitCtx.Err() != nil && ctx.Err() == nil {
		return nil, fmt.Errorf("%s: %w", id, ErrBusy)
	}
	return s, err
}

// lockBusySale locks a sale that was busy at the last try. If the sale has not changed since, one transaction is
// stuck on it, and waiting is useless. If it has changed, writers are taking turns. The row may then never be free,
// so this writer must queue for it too.
func (l *Ledger) lockBusySale(
	ctx context.Context, tx *sqlx.Conn, columns string, id sale.ID, lastProgress int64,
) (*StoredSale, error) {
	s, err := selectSale(ctx, tx, columns, id, " FOR UPDATE NOWAIT")
	stillBusy := database.IsError(err, database.LockNotAvailable, database.LockWaitTimeout)
	if !stillBusy {
		l.busySales.Delete(id)
		return s, err
	}

	unlocked, err := selectSale(ctx, tx, saleCoreColumns, id, "")
	if err != nil {
		return nil, err
	}
	progress := progressOf(unlocked)
	l.busySales.Store(id, progress)
	if lastProgress == unknownProgress || lastProgress == progress {
		return nil, fmt.Errorf("%s: %w", id, ErrBusy)
	}
	return lockSaleWithin(ctx, tx, columns, id, contendedLockWait)
}

const unknownProgress int64 = -1

// progressOf returns a number that changes with nearly every transaction on a sale.
func progressOf(s *StoredSale) int64 {
	progress := s.TermsVersion + s.Line.Version + s.Activity()
	for _, item := range s.Items {
		progress += item.Sold
	}
	return progress
}
