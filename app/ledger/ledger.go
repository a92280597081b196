// Package ledger stores sales, orders and payments in MySQL, which is their source of truth.
//
// Every change to a sale's orders or line is one transaction of four steps:
//
//  1. Lock the sale's row, so that a sale has one writer at a time (locks.go).
//  2. Read the rows concerned into a sale.Aggregate.
//  3. Let the aggregate apply the rules, in memory.
//  4. Write back what changed, with its events and counters (unit_of_work.go).
//
// Only ExpireOrders reads before it locks. It checks the rows' versions when it writes.
//
// To follow one order, start at record.go, which stores it. Then apply.go pays, cancels or refunds it, and expire.go
// closes it at its deadline. Work that must follow a commit is stored in the same transaction: releases.go has what
// the gate must be told, and outbox.go has what the shop must be told.
package ledger

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jmoiron/sqlx"

	"seckill/app/platform/clock"
	"seckill/app/platform/database"
)

// MaxBatch is the most orders that one statement reads or writes.
const MaxBatch = 1000

// pageTimeout limits each query of a scan, since the whole scan may have no deadline.
const pageTimeout = 5 * time.Second

// nowPlusMicros is SQL for MySQL's clock plus an argument in microseconds. A negative argument gives a past time.
const nowPlusMicros = "UTC_TIMESTAMP(3) + INTERVAL ? MICROSECOND"

// A Ledger is one installation's sales, orders and payments, on one pool of connections.
type Ledger struct {
	db     *database.DB
	clock  clock.Clock
	random rand.Source

	// lastJoinHadRepeats says that the last batch of joins had a shopper who was already in line.
	lastJoinHadRepeats atomic.Bool
	// lastConflictAt is when ExpireOrders last met a version conflict, in Unix milliseconds.
	lastConflictAt atomic.Int64
	// busySales has the sales whose rows were locked at the last try. It maps a sale.ID to its progress at that try.
	busySales sync.Map
}

// New returns a ledger on a pool, which the caller closes.
func New(db *database.DB, clock clock.Clock, random rand.Source) *Ledger {
	return &Ledger{db: db, clock: clock, random: random}
}

// Ping reports whether MySQL answers.
func (l *Ledger) Ping(ctx context.Context) error { return l.db.PingContext(ctx) }

// selectValue reads the first row of a query. It returns the zero value if there is no row.
func selectValue[T any](ctx context.Context, q sqlx.QueryerContext, query string, args ...any) (T, error) {
	rows, err := database.Select[T](ctx, q, query, args...)
	if len(rows) == 0 {
		var zero T
		return zero, err
	}
	return rows[0], nil
}
