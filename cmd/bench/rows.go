package main

import (
	"context"
	"fmt"
	"time"

	"github.com/jmoiron/sqlx"
)

// rowsTimeout limits the wait for the last row, so that a lost order ends the run.
const rowsTimeout = 3 * time.Minute

// awaitCount waits until a query returns at least the number wanted.
func (t *trial) awaitCount(ctx context.Context, query string, want int) error {
	ctx, cancel := context.WithTimeout(ctx, rowsTimeout)
	defer cancel()
	began := time.Now()
	for {
		var count int
		if err := t.db.QueryRowContext(ctx, query).Scan(&count); err != nil {
			return err
		}
		if count >= want {
			return nil
		}
		// Poll often at first, for precision. Later poll less, so as not to slow a long run.
		time.Sleep(min(5*time.Millisecond+time.Since(began)/20, 100*time.Millisecond))
	}
}

// noRows returns a query that gives 1 once a table, with any WHERE clause after its name, has no rows.
func noRows(from string) string { return "SELECT NOT EXISTS (SELECT 1 FROM " + from + ")" }

// checkOrders waits until the accepted orders are recorded. It then checks that there is one row for each, that they
// are within the stock, and that the service's audit is clean.
func (t *trial) checkOrders(ctx context.Context, s service, accepted int) error {
	if err := t.awaitCount(ctx, s.soldQuery(t), accepted); err != nil {
		return err
	}
	var rows int
	if err := t.db.QueryRowContext(ctx, "SELECT COUNT(*) FROM orders").Scan(&rows); err != nil {
		return err
	}
	if rows != accepted || rows > t.stock {
		return fmt.Errorf("%d orders were accepted for %d units, and MySQL has %d", accepted, t.stock, rows)
	}
	return s.audit(ctx, t)
}

func (t *trial) installationID(ctx context.Context) (string, error) {
	var id string
	err := t.db.QueryRowContext(ctx, "SELECT id FROM installation").Scan(&id)
	return id, err
}

func (t *trial) selectIDs(ctx context.Context, query string) ([]string, error) {
	var ids []string
	err := sqlx.NewDb(t.db, "mysql").SelectContext(ctx, &ids, query)
	return ids, err
}
