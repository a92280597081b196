package audience

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/jmoiron/sqlx"

	"seckill/app/platform/database"
	"seckill/app/sale"
)

// The fan-out uses three tables:
//
//   - feed_checks has a row for each sale that has changed or is still to become visible. Only those
//     sales are read, so an idle pass costs the same however many sales there are.
//   - pushes has a row for each sale that is in feeds. Its column reached is the last follower who has
//     the sale, or NULL once all followers have it.
//   - feeds has a row for each follower and push.

const (
	followersPerStep  = 5000
	salesPerStep      = 1000
	fanOutStepTimeout = 3 * time.Second
)

// FanOut copies each sale that has become visible into the feeds of its shop's followers. Workers take
// turns, and push one sale at a time, in order. So a feed grows only at its top, and a reader who pages
// through it neither skips nor repeats an entry.
func (a *Audience) FanOut(ctx context.Context) error {
	for {
		stepCtx, cancel := a.env.WithTimeout(ctx, fanOutStepTimeout)
		more, err := a.fanOutStep(stepCtx)
		cancel()
		if err != nil || !more {
			return err
		}
	}
}

func (a *Audience) fanOutStep(ctx context.Context) (more bool, err error) {
	// An idle pass costs only this query, which takes no lock.
	const anyWork = `SELECT EXISTS (SELECT 1 FROM pushes WHERE reached IS NOT NULL)
		OR EXISTS (SELECT 1 FROM feed_checks WHERE due_at <= UTC_TIMESTAMP(3))`
	if err := a.db.GetContext(ctx, &more, anyWork); err != nil || !more {
		return false, err
	}
	err = a.db.Transact(ctx, func(tx *sqlx.Conn) error {
		// The one row of installation is the lock by which workers take turns.
		var id string
		if err := tx.GetContext(ctx, &id, "SELECT id FROM installation FOR UPDATE SKIP LOCKED"); err != nil {
			return err
		}
		if err := checkDueSales(ctx, tx); err != nil {
			return err
		}
		return advanceOldestPush(ctx, tx)
	})
	if errors.Is(err, sql.ErrNoRows) { // Another worker has the lock.
		return false, nil
	}
	return true, err
}

// checkDueSales brings the table pushes up to date for a batch of the sales whose checks are due.
func checkDueSales(ctx context.Context, tx *sqlx.Conn) error {
	// An edit of a sale waits for the lock on its check, so either this pass or the next sees the edit.
	const lockChecks = `SELECT sale_id FROM feed_checks WHERE due_at <= UTC_TIMESTAMP(3)
		ORDER BY due_at LIMIT ? FOR UPDATE SKIP LOCKED`
	var sales []sale.ID
	if err := tx.SelectContext(ctx, &sales, lockChecks, salesPerStep); err != nil || len(sales) == 0 {
		return err
	}
	if err := deleteStalePushes(ctx, tx, sales); err != nil {
		return err
	}
	// In this order, a sale that becomes visible between the two steps is not missed.
	if err := rescheduleChecks(ctx, tx, sales); err != nil {
		return err
	}
	return startPushes(ctx, tx, sales)
}

// deleteStalePushes takes a sale out of feeds if it has been hidden again, or moved to another shop.
// It reads first, because one DELETE with this join would lock every sale that it looked at.
func deleteStalePushes(ctx context.Context, tx *sqlx.Conn, sales []sale.ID) error {
	list, args := database.In(nil, sales)
	query := `SELECT p.id FROM sales s STRAIGHT_JOIN pushes p ON p.sale_id = s.id
		WHERE s.id IN ` + list + ` AND NOT s.settled AND NOT (s.shop_id <=> p.shop_id AND ` + saleIsVisible + ")"
	var pushIDs []int64
	if err := tx.SelectContext(ctx, &pushIDs, query, args...); err != nil {
		return err
	}
	for _, id := range pushIDs {
		if _, err := tx.ExecContext(ctx, "DELETE FROM pushes WHERE id = ?", id); err != nil {
			return err
		}
	}
	return nil
}

// rescheduleChecks deletes the sales' checks. A sale that is still hidden gets one for when it becomes visible.
func rescheduleChecks(ctx context.Context, tx *sqlx.Conn, sales []sale.ID) error {
	list, args := database.In(nil, sales)
	if _, err := tx.ExecContext(ctx, "DELETE FROM feed_checks WHERE sale_id IN "+list, args...); err != nil {
		return err
	}
	statement := `INSERT INTO feed_checks (sale_id, due_at) SELECT id, visible_at FROM sales
		WHERE id IN ` + list + " AND visible_at > UTC_TIMESTAMP(3) AND NOT deleted"
	_, err := tx.ExecContext(ctx, statement, args...)
	return err
}

// startPushes adds a push for each of the sales that should be in feeds and has none.
func startPushes(ctx context.Context, tx *sqlx.Conn, sales []sale.ID) error {
	list, args := database.In(nil, sales)
	statement := `INSERT INTO pushes (sale_id, shop_id, reached) SELECT s.id, s.shop_id, '' FROM sales s
		WHERE s.id IN ` + list + ` AND s.shop_id IS NOT NULL AND s.ends_at > UTC_TIMESTAMP(3)
			AND ` + saleIsVisible + ` AND NOT EXISTS (SELECT 1 FROM pushes p WHERE p.sale_id = s.id)
		ORDER BY s.visible_at, s.id`
	_, err := tx.ExecContext(ctx, statement, args...)
	return err
}

// advanceOldestPush copies the oldest unfinished push into the feeds of its next followersPerStep followers.
func advanceOldestPush(ctx context.Context, tx *sqlx.Conn) error {
	var push struct {
		ID      int64
		ShopID  int64 `db:"shop_id"`
		Reached string
	}
	const oldest = `SELECT id, shop_id, reached FROM pushes FORCE INDEX (by_reached)
		WHERE reached IS NOT NULL ORDER BY id LIMIT 1`
	err := tx.GetContext(ctx, &push, oldest)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	if err != nil {
		return err
	}

	const remaining = "FROM marks FORCE INDEX (PRIMARY) WHERE kind = 'follow' AND subject = ? AND shopper > ?"
	const lastOfStep = "SELECT (SELECT shopper " + remaining + " ORDER BY shopper LIMIT ?, 1)"
	var last []byte // It stays nil if this step reaches all the remaining followers.
	if err := tx.GetContext(ctx, &last, lastOfStep, push.ShopID, push.Reached, followersPerStep-1); err != nil {
		return err
	}
	const fillFeeds = "INSERT INTO feeds (shopper, push_id) SELECT shopper, ? " + remaining +
		" AND (? IS NULL OR shopper <= ?)"
	if _, err := tx.ExecContext(ctx, fillFeeds, push.ID, push.ShopID, push.Reached, last, last); err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, "UPDATE pushes SET reached = ? WHERE id = ?", last, push.ID)
	return err
}
