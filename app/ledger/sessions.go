package ledger

import (
	"context"
	"errors"
	"time"

	"github.com/jmoiron/sqlx"

	"seckill/app/platform/database"
	"seckill/app/sale"
)

// A Session is a checkout that is open at a provider. An order has at most one.
type Session struct {
	Number    int64         `db:"number"`
	OrderID   sale.OrderID  `db:"order_id"`
	Provider  sale.Provider `db:"provider"`
	ID        string        `db:"id"`
	URL       string        `db:"url"`
	ExpiresAt time.Time     `db:"lapses_at"`
	// CloseAt is the end of its lease, once it is claimed.
	CloseAt time.Time `db:"close_at"`
	// Now is MySQL's time when the session was read.
	Now time.Time `db:"now"`
}

func (l *Ledger) selectSessions(ctx context.Context, rest string, args ...any) ([]Session, error) {
	return database.Select[Session](ctx, l.db, `
		SELECT number, order_id, provider, id, url, lapses_at, close_at, UTC_TIMESTAMP(3) AS now
		FROM sessions `+rest, args...)
}

// NeededUntil returns the time after which the order cannot use the session. It is zero unless the order is unpaid.
func (s *Session) NeededUntil(order *sale.Order) time.Time {
	due := order.ExpiresAt.Add(sale.CheckoutGrace)
	switch {
	case order.Status != sale.Unpaid:
		return time.Time{}
	case s.ExpiresAt.Before(due):
		return s.ExpiresAt
	default:
		return due
	}
}

// Session reads an order's session, or returns nil.
func (l *Ledger) Session(ctx context.Context, orderID sale.OrderID) (*Session, error) {
	sessions, err := l.selectSessions(ctx, "WHERE order_id = ?", orderID)
	if len(sessions) == 0 {
		return nil, err
	}
	return &sessions[0], nil
}

// SaveSession stores a session for an order, and returns it. If the order already has one, it returns that instead.
func (l *Ledger) SaveSession(ctx context.Context, order *sale.Order, s *Session) (*Session, error) {
	_, err := database.Exec(ctx, l.db,
		"INSERT INTO sessions (order_id, provider, id, url, lapses_at, close_at) VALUES (?, ?, ?, ?, ?, ?)",
		order.ID, s.Provider, s.ID, s.URL, s.ExpiresAt, s.NeededUntil(order))
	if !database.IsError(err, database.DuplicateKey) {
		return s, err
	}
	existing, err := l.Session(ctx, order.ID)
	if existing == nil && err == nil {
		return nil, errors.New("the order's session has just been closed")
	}
	return existing, err
}

// CloseSessionSoon makes an order's session due for closing now.
func (l *Ledger) CloseSessionSoon(ctx context.Context, orderID sale.OrderID) error {
	return closeSessionsSoon(ctx, l.db, []sale.OrderID{orderID})
}

func closeSessionsSoon(ctx context.Context, db sqlx.ExecerContext, orderIDs []sale.OrderID) error {
	if len(orderIDs) == 0 {
		return nil
	}
	list, args := database.In(nil, orderIDs)
	_, err := database.Exec(ctx, db, `UPDATE sessions FORCE INDEX (by_order)
		SET close_at = LEAST(close_at, UTC_TIMESTAMP(3)) WHERE order_id IN `+list, args...)
	return err
}

// ClaimSessions takes sessions that are due for closing.
func (l *Ledger) ClaimSessions(ctx context.Context, c Claim) ([]Session, error) {
	numbers, err := l.claim(ctx, closeSessionJob.forWorker(c.By), c)
	if len(numbers) == 0 {
		return nil, err
	}
	list, args := database.In(nil, numbers)
	return l.selectSessions(ctx, "WHERE number IN "+list, args...)
}

// KeepSessionOpen leaves a session open until a time, unless its order has closed since it was claimed.
func (l *Ledger) KeepSessionOpen(ctx context.Context, s *Session, until time.Time) error {
	return closeSessionJob.updateIf(ctx, l.db, []int64{s.Number}, "close_at = ?", "close_at = ?", until, s.CloseAt)
}

// PostponeSession schedules the next try at closing a session.
func (l *Ledger) PostponeSession(ctx context.Context, s *Session) error {
	return closeSessionJob.update(ctx, l.db, []int64{s.Number}, closeSessionJob.retrySQL())
}

// DeleteSession deletes a session that can no longer be paid.
func (l *Ledger) DeleteSession(ctx context.Context, s *Session) error {
	_, err := database.Exec(ctx, l.db, "DELETE FROM sessions WHERE number = ?", s.Number)
	return err
}
