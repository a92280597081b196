package ledger

import (
	"bytes"
	"context"
	"errors"
	"time"

	"github.com/jmoiron/sqlx"

	"seckill/app/platform/database"
	"seckill/app/sale"
)

// ErrSuperseded means that someone else changed the sale, or took its gate, first.
var ErrSuperseded = errors.New("the sale was changed meanwhile")

// CreateSale stores a sale, or finds the one that the same request created before.
func (l *Ledger) CreateSale(ctx context.Context, s *sale.Sale, request Idempotency) (sale.ID, error) {
	var id sale.ID
	err := l.db.Transact(ctx, func(tx *sqlx.Conn) (err error) {
		id, err = saleCreatedBy(ctx, tx, request)
		if id != 0 || err != nil {
			return err
		}
		id, err = insertSale(ctx, tx, s, request)
		return err
	})
	return id, refuseUnknownShop(err)
}

func insertSale(ctx context.Context, tx *sqlx.Conn, s *sale.Sale, request Idempotency) (sale.ID, error) {
	args := []any{s.Test, s.Mode, s.Line.Seed[:], []byte(request.Key), request.Digest}
	number, err := database.InsertOne(ctx, tx, `INSERT INTO sales SET gate_kept = FALSE,
		test = ?, mode = ?, draw_seed = ?, idempotency_key = NULLIF(?, _binary''), request_digest = ?, `+
		saleAssignments, append(args, saleValues(s)...)...)
	if err != nil {
		return 0, err
	}
	id := sale.ID(number)
	return id, saveItemsAndFeedCheck(ctx, tx, id, s.Items)
}

func refuseUnknownShop(err error) error {
	if database.IsError(err, database.NoParentRow) {
		return sale.ErrUnknownShop
	}
	return err
}

// saleCreatedBy returns the sale that has the request's key, or zero.
func saleCreatedBy(ctx context.Context, tx *sqlx.Conn, request Idempotency) (sale.ID, error) {
	type row struct {
		ID     sale.ID `db:"id"`
		Digest []byte  `db:"request_digest"`
	}
	rows, err := database.Select[row](ctx, tx,
		"SELECT id, request_digest FROM sales WHERE idempotency_key = ?", []byte(request.Key))
	if len(rows) == 0 {
		return 0, err
	}
	if !bytes.Equal(rows[0].Digest, request.Digest) {
		return 0, sale.Refuse(sale.CodeKeyReused, "that Idempotency-Key was used for a different sale")
	}
	return rows[0].ID, nil
}

// An Edit returns what a sale should become, or refuses. It must be free of side effects.
type Edit func(*sale.Sale) (sale.Sale, error)

// Unchanged is the Edit that only raises the version.
func Unchanged(s *sale.Sale) (sale.Sale, error) { return s.Clone(), nil }

// UpdateSale edits a sale and raises its version. It returns ErrSuperseded unless the sale is at the given version.
// If there is a request, it stores the response in the same transaction.
func (l *Ledger) UpdateSale(
	ctx context.Context, id sale.ID, version int64, edit Edit, request *IdempotentRequest, onBusy OnBusy,
) (sale.Sale, error) {
	var next sale.Sale
	err := l.db.Transact(ctx, func(tx *sqlx.Conn) error {
		current, err := l.lockSale(ctx, tx, saleColumns, id, onBusy)
		if err != nil {
			return err
		}
		if current.TermsVersion != version {
			return ErrSuperseded
		}
		if next, err = edit(&current.Sale); err != nil {
			return err
		}
		next.TermsVersion++
		staysSettled := current.Settled && !next.EndsAt.After(current.Now)
		next.Settled = next.Deleted || staysSettled
		if err := saveEditedSale(ctx, tx, current, &next); err != nil {
			return err
		}
		if request == nil {
			return nil
		}
		return request.save(ctx, tx, &next)
	})
	return next, refuseUnknownShop(err)
}

func saveEditedSale(ctx context.Context, tx *sqlx.Conn, current *StoredSale, next *sale.Sale) error {
	// A settled sale that opens again needs a new gate. A deleted sale frees its idempotency key.
	reopens := current.Settled && !next.Settled
	args := append(saleValues(next), next.TermsVersion, next.Settled, next.Deleted, reopens, reopens, current.ID)
	_, err := database.Exec(ctx, tx, "UPDATE sales SET "+saleAssignments+`, version = ?, settled = ?, deleted = ?,
		gate_kept = gate_kept OR ?, gate_stale = gate_stale OR ?, narrowing_until = NULL,
		idempotency_key = IF(deleted, NULL, idempotency_key) WHERE id = ?`, args...)
	if err != nil {
		return err
	}
	return saveItemsAndFeedCheck(ctx, tx, current.ID, next.Items)
}

// BeginNarrowing raises the version, and notes that the gate is about to become stricter than the ledger, as before
// a cut in stock. If no UpdateSale follows within the lease, the reconciler restores the gate's terms.
func (l *Ledger) BeginNarrowing(ctx context.Context, id sale.ID, version int64, lease time.Duration) error {
	return l.updateSaleRow(ctx,
		"version = version + 1, narrowing_until = "+nowPlusMicros+" WHERE id = ? AND version = ?",
		lease.Microseconds(), id, version)
}

// updateSaleRow runs a conditional update, and returns ErrSuperseded if its condition no longer holds.
func (l *Ledger) updateSaleRow(ctx context.Context, rest string, args ...any) error {
	matched, err := database.Exec(ctx, l.db, "UPDATE sales SET "+rest, args...)
	if err == nil && matched == 0 {
		return ErrSuperseded
	}
	return err
}

// saleAssignments sets the columns that an operator can edit. Its arguments come from saleValues.
const saleAssignments = `shop_id = NULLIF(?, 0), title = ?, description = ?, image_url = ?, currency = ?,
	visible_at = ?, starts_at = ?, ends_at = ?,
	max_quantity = ?, payment_window_seconds = ?, offer_window_seconds = ?,
	required_claim = ?, max_lapses = ?, paused = ?, metadata = ?, revision = ?`

func saleValues(s *sale.Sale) []any {
	return []any{
		s.ShopID, s.Title, s.Description, s.ImageURL, s.Currency,
		s.VisibleAt, s.StartsAt, s.EndsAt,
		s.MaxQuantity, int64(s.PaymentWindow / time.Second), int64(s.OfferWindow / time.Second),
		s.RequiredClaim, s.MaxLapses, s.Paused, s.Metadata, s.Revision,
	}
}

// saveItemsAndFeedCheck stores a sale's items, and asks the feed fan-out to look at the sale again.
func saveItemsAndFeedCheck(ctx context.Context, tx *sqlx.Conn, id sale.ID, items []sale.Item) error {
	if err := saveItems(ctx, tx, id, items); err != nil {
		return err
	}
	_, err := database.Exec(ctx, tx, `INSERT INTO feed_checks (sale_id, due_at) VALUES (?, UTC_TIMESTAMP(3))
		ON DUPLICATE KEY UPDATE due_at = VALUES(due_at)`, id)
	return err
}

func saveItems(ctx context.Context, tx *sqlx.Conn, id sale.ID, items []sale.Item) error {
	var args []any
	for position, item := range items {
		args = append(args, id, item.SKU, position, item.Name, item.Price, item.Stock)
	}
	_, err := database.Exec(ctx, tx, `INSERT INTO items (sale_id, sku, position, name, price, stock)
		VALUES `+database.Tuples(len(items), 6)+`
		ON DUPLICATE KEY UPDATE name = VALUES(name), price = VALUES(price), stock = VALUES(stock)`, args...)
	return err
}
