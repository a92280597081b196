package ledger

import (
	"context"
	"time"

	"github.com/jmoiron/sqlx"

	"seckill/app/platform/database"
	"seckill/app/sale"
)

// The state of a sale's gate is kept in the sale's row, because Redis may lose it. Most of the updates here are
// conditional, and return ErrSuperseded if another process got there first.

// BeginRebuild starts a new epoch, if the sale is still in the epoch that the caller saw and nobody holds the lease.
// It also raises the version, which cancels any narrowing that the old gate had accepted.
func (l *Ledger) BeginRebuild(ctx context.Context, seen *StoredSale, epoch int64, lease time.Duration) error {
	return l.updateSaleRow(ctx, `gate_epoch = ?, rebuilding_until = `+nowPlusMicros+`,
			version = version + 1, narrowing_until = NULL, gate_stale = TRUE, gate_kept = TRUE
		WHERE id = ? AND gate_epoch = ? AND NOT settled
			AND (rebuilding_until IS NULL OR rebuilding_until <= UTC_TIMESTAMP(3))`,
		epoch, lease.Microseconds(), seen.ID, seen.Epoch)
}

// SetRebuildLease sets the time that is left of an epoch's lease. Zero gives the lease up.
func (l *Ledger) SetRebuildLease(ctx context.Context, id sale.ID, epoch int64, lease time.Duration) error {
	return l.updateSaleRow(ctx, "rebuilding_until = "+nowPlusMicros+" WHERE id = ? AND gate_epoch = ?",
		lease.Microseconds(), id, epoch)
}

// MarkLoading notes that an epoch starts to read the orders. That read may miss an order of an earlier epoch which is
// recorded later, so recording such an order makes the gate stale.
func (l *Ledger) MarkLoading(ctx context.Context, id sale.ID, epoch int64) error {
	return l.updateSaleRow(ctx, "gate_loaded_epoch = gate_epoch, gate_stale = FALSE WHERE id = ? AND gate_epoch = ?",
		id, epoch)
}

// markGateStale asks for a rebuild of a locked sale's gate, and reopens the sale if it was settled.
func markGateStale(ctx context.Context, tx *sqlx.Conn, s *StoredSale) error {
	s.Settled = false
	s.GateKept = true
	_, err := database.Exec(ctx, tx,
		"UPDATE sales SET gate_stale = TRUE, gate_kept = TRUE, settled = FALSE WHERE id = ?", s.ID)
	return err
}

// Settle marks a sale as over. It does nothing if the sale has changed since the caller saw it, or if it still has
// an unpaid order, a pending release or a pending payment.
func (l *Ledger) Settle(ctx context.Context, seen *StoredSale, onBusy OnBusy) error {
	return l.withLockedSale(ctx, seen.ID, onBusy, func(tx *sqlx.Conn, s *StoredSale) error {
		if s.TermsVersion != seen.TermsVersion || s.Stale || s.Rebuilding() || s.AwaitsDraw() {
			return nil
		}
		_, err := database.Exec(ctx, tx, `UPDATE sales SET settled = TRUE, version = version + 1 WHERE id = ?
			AND NOT EXISTS (SELECT 1 FROM orders FORCE INDEX (by_due_at) WHERE sale_id = ? AND due_at IS NOT NULL)
			AND NOT EXISTS (SELECT 1 FROM releases WHERE sale_id = ?)
			AND NOT EXISTS (SELECT 1 FROM payments p STRAIGHT_JOIN orders o ON o.sale_id = ? AND o.id = p.order_id
				WHERE p.status = 'pending')`,
			s.ID, s.ID, s.ID, s.ID)
		return err
	})
}

// MarkGateDropped notes that the Redis keys of a sale that needs no gate are deleted, so that the loops skip the sale.
// It raises the epoch, which stops any rebuild that has outlived its lease. The next load counts as the first.
func (l *Ledger) MarkGateDropped(ctx context.Context, seen *StoredSale, onBusy OnBusy) error {
	return l.withLockedSale(ctx, seen.ID, onBusy, func(tx *sqlx.Conn, s *StoredSale) error {
		if s.TermsVersion != seen.TermsVersion || s.NeedsGate(s.Now) {
			return ErrSuperseded
		}
		_, err := database.Exec(ctx, tx, `UPDATE sales SET gate_kept = FALSE, gate_epoch = gate_epoch + 1,
			gate_loaded_epoch = IF(settled, gate_loaded_epoch, 0) WHERE id = ?`, s.ID)
		return err
	})
}
