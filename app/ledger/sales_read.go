package ledger

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/jmoiron/sqlx"

	"seckill/app/platform/database"
	"seckill/app/sale"
)

// StoredSale is a sale with what the ledger knows of its gate.
type StoredSale struct {
	sale.Sale
	// Now is MySQL's time when the sale was read. That clock decides deadlines and leases.
	Now time.Time

	// GateKept says that Redis has, or may have, keys for the sale.
	GateKept bool
	// Epoch rises with each rebuild of the gate.
	Epoch int64
	// LoadedEpoch is the last epoch that began to read the orders.
	LoadedEpoch int64
	// Stale says that the gate's counts may be wrong, so that it must be rebuilt.
	Stale bool
	// RebuildingUntil is the end of a rebuilder's lease.
	RebuildingUntil time.Time
	// NarrowingUntil is set during an edit that has made the gate stricter, but is not yet in the ledger.
	NarrowingUntil time.Time
}

// HasGate reports whether the sale's gate is in use, so that it must be told of each change.
func (s *StoredSale) HasGate() bool { return s.GateKept && !s.Settled }

// Rebuilding reports whether someone holds the lease on the gate.
func (s *StoredSale) Rebuilding() bool { return s.Now.Before(s.RebuildingUntil) }

// Narrowing reports whether such an edit is in progress, and its lease has not ended.
func (s *StoredSale) Narrowing() bool { return s.Now.Before(s.NarrowingUntil) }

// saleCoreColumns leave out the long texts, which only pages show and which would slow every transaction.
// The query has a row for each item, so the sale's other texts are sent only with the first.
const saleCoreColumns = `s.id, COALESCE(s.shop_id, 0) AS shop_id, s.currency, s.visible_at, s.starts_at, s.ends_at,
	s.max_quantity, s.payment_window_seconds, s.offer_window_seconds, s.mode, s.required_claim, s.max_lapses,
	s.line_length, s.line_version, s.draw_seed, s.drawn, s.draw_length, s.draw_version,
	s.paused, s.test, s.extended_until, s.revision, s.version, s.settled, s.deleted,
	s.gate_kept, s.gate_stale, s.gate_epoch, s.gate_loaded_epoch, s.rebuilding_until, s.narrowing_until,
	UTC_TIMESTAMP(3) AS now,
	IF(i.position = 0, s.title, '') AS title, IF(i.position = 0, s.metadata, '') AS metadata,
	i.sku, i.position, i.price, i.stock, i.used, i.sold, i.revenue, i.lost, i.recorded, i.closed, i.waiting`

const saleColumns = saleCoreColumns + `, i.name,
	IF(i.position = 0, s.description, '') AS description, IF(i.position = 0, s.image_url, '') AS image_url`

// A saleRow is a sale joined with one of its items, so that a single statement reads both.
type saleRow struct {
	ID              sale.ID       `db:"id"`
	ShopID          sale.ShopID   `db:"shop_id"`
	Title           string        `db:"title"`
	Currency        string        `db:"currency"`
	VisibleAt       time.Time     `db:"visible_at"`
	StartsAt        time.Time     `db:"starts_at"`
	EndsAt          time.Time     `db:"ends_at"`
	MaxQuantity     int64         `db:"max_quantity"`
	WindowSeconds   int64         `db:"payment_window_seconds"`
	OfferSeconds    int64         `db:"offer_window_seconds"`
	Mode            sale.Mode     `db:"mode"`
	RequiredClaim   string        `db:"required_claim"`
	MaxLapses       int64         `db:"max_lapses"`
	LineLength      int64         `db:"line_length"`
	LineVersion     int64         `db:"line_version"`
	Seed            []byte        `db:"draw_seed"`
	Drawn           bool          `db:"drawn"`
	DrawLength      int64         `db:"draw_length"`
	DrawVersion     int64         `db:"draw_version"`
	Paused          bool          `db:"paused"`
	Test            bool          `db:"test"`
	Metadata        sale.Metadata `db:"metadata"`
	ExtendedUntil   sql.NullTime  `db:"extended_until"`
	Revision        int64         `db:"revision"`
	Version         int64         `db:"version"`
	GateKept        bool          `db:"gate_kept"`
	Settled         bool          `db:"settled"`
	Deleted         bool          `db:"deleted"`
	Stale           bool          `db:"gate_stale"`
	Epoch           int64         `db:"gate_epoch"`
	LoadedEpoch     int64         `db:"gate_loaded_epoch"`
	RebuildingUntil sql.NullTime  `db:"rebuilding_until"`
	NarrowingUntil  sql.NullTime  `db:"narrowing_until"`
	Now             time.Time     `db:"now"`
	Position        int           `db:"position"`
	sale.Item
	sale.Display
}

func (r *saleRow) stored() StoredSale {
	return StoredSale{
		Sale: sale.Sale{
			ID: r.ID, ShopID: r.ShopID, Title: r.Title, Display: r.Display, Currency: r.Currency,
			VisibleAt: r.VisibleAt, StartsAt: r.StartsAt, EndsAt: r.EndsAt,
			PaymentWindow: time.Duration(r.WindowSeconds) * time.Second,
			OfferWindow:   time.Duration(r.OfferSeconds) * time.Second,
			MaxQuantity:   r.MaxQuantity, Mode: r.Mode, RequiredClaim: r.RequiredClaim, MaxLapses: r.MaxLapses,
			Line: sale.Line{
				Length: r.LineLength, Version: r.LineVersion,
				Seed: sale.Seed(r.Seed), Drawn: r.Drawn, DrawLength: r.DrawLength, DrawVersion: r.DrawVersion,
			},
			Paused: r.Paused, Test: r.Test, Metadata: r.Metadata, ExtendedUntil: r.ExtendedUntil.Time,
			Revision: r.Revision, TermsVersion: r.Version, Settled: r.Settled, Deleted: r.Deleted,
		},
		Now: r.Now, GateKept: r.GateKept, Epoch: r.Epoch, LoadedEpoch: r.LoadedEpoch, Stale: r.Stale,
		RebuildingUntil: r.RebuildingUntil.Time, NarrowingUntil: r.NarrowingUntil.Time,
	}
}

// selectSales reads sales with their items, newest first. The source is a FROM clause that names the sales table s.
func selectSales(
	ctx context.Context, q sqlx.QueryerContext, columns, source, rest string, args ...any,
) ([]StoredSale, error) {
	// STRAIGHT_JOIN makes a locking read take the sale's row before its items.
	rows, err := database.Select[saleRow](ctx, q,
		"SELECT "+columns+" FROM "+source+" STRAIGHT_JOIN items i ON i.sale_id = s.id "+rest, args...)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(rows, func(a, b saleRow) int {
		return cmp.Or(cmp.Compare(b.ID, a.ID), cmp.Compare(a.Position, b.Position))
	})
	var sales []StoredSale
	for i := range rows {
		if i == 0 || rows[i].ID != rows[i-1].ID {
			sales = append(sales, rows[i].stored())
		}
		last := &sales[len(sales)-1]
		last.Items = append(last.Items, rows[i].Item)
	}
	return sales, nil
}

func selectSale(
	ctx context.Context, q sqlx.QueryerContext, columns string, id sale.ID, lockClause string,
) (*StoredSale, error) {
	sales, err := selectSales(ctx, q, columns, "sales s", "WHERE s.id = ?"+lockClause, id)
	if err != nil {
		return nil, err
	}
	if len(sales) == 0 {
		return nil, sale.ErrNoSuchSale
	}
	return &sales[0], nil
}

// Sale reads one sale, even a deleted one.
func (l *Ledger) Sale(ctx context.Context, id sale.ID) (*StoredSale, error) {
	return selectSale(ctx, l.db, saleColumns, id, "")
}

// SalesByID reads those of the sales that exist and are not deleted.
func (l *Ledger) SalesByID(ctx context.Context, ids []sale.ID) ([]StoredSale, error) {
	list, args := database.In(nil, ids)
	return selectSales(ctx, l.db, saleColumns, "sales s", "WHERE NOT s.deleted AND s.id IN "+list, args...)
}

// A SaleQuery asks for a page of sales, newest first.
type SaleQuery struct {
	// Public leaves out test sales, and those not yet visible.
	Public bool
	// Current leaves out those that have ended.
	Current bool
	Shop    sale.ShopID
	After   sale.ID
	Limit   int
}

// Sales reads a page of sales.
func (l *Ledger) Sales(ctx context.Context, query SaleQuery) ([]StoredSale, error) {
	var where database.Conditions
	where.Add("NOT deleted")
	where.AddIf(query.Public, "NOT test AND visible_at <= ?", l.clock.Now())
	where.AddIf(query.Current, "settled = FALSE AND ends_at > ?", l.clock.Now())
	where.AddIf(query.Shop != 0, "shop_id = ?", query.Shop)
	where.AddIf(query.After != 0, "id < ?", query.After)
	// The limit is in a subquery, so that it counts sales and not items.
	source := "(SELECT id AS picked FROM sales " + where.SQL + " ORDER BY id DESC LIMIT ?) page STRAIGHT_JOIN sales s"
	return selectSales(ctx, l.db, saleColumns, source, "WHERE s.id = picked", append(where.Args, query.Limit)...)
}

// ExistingSale reads a sale as Sale does, but returns sale.ErrNoSuchSale for a deleted one.
func (l *Ledger) ExistingSale(ctx context.Context, id sale.ID) (*StoredSale, error) {
	stored, err := l.Sale(ctx, id)
	if err != nil {
		return nil, err
	}
	if stored.Deleted {
		return nil, sale.ErrNoSuchSale
	}
	return stored, nil
}

// SaleIDs returns the id of each sale.
func SaleIDs(sales []StoredSale) []sale.ID {
	ids := make([]sale.ID, len(sales))
	for i := range sales {
		ids[i] = sales[i].ID
	}
	return ids
}
