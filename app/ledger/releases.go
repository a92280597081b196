package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jmoiron/sqlx"

	"seckill/app/platform/database"
	"seckill/app/sale"
)

// maxReleaseRows is small, because each row can hold a whole batch of orders.
const maxReleaseRows = 20

// Releases lists closed orders whose holds the gate may still have. A release is stored in the transaction that closes
// its order, and deleted once the gate has applied it, so that a crash in between loses no units.
type Releases struct {
	// Orders have at least the fields of a hold.
	Orders []sale.Order
	// More says that the sale may have further releases.
	More bool
	// numbers are the keys of the rows to delete.
	numbers []int64
}

// A storedHold has the fields of an order that the gate needs for a release. Rows store it as JSON.
type storedHold struct {
	ID         sale.OrderID `json:"id"`
	Source     sale.Source  `json:"source"`
	Shopper    string       `json:"shopper"`
	SKU        string       `json:"sku"`
	Quantity   int64        `json:"quantity"`
	Generation int64        `json:"generation"`
	Status     sale.Status  `json:"status"`
	Offered    bool         `json:"offered,omitzero"`
	WrittenOff bool         `json:"written_off,omitzero"`

	RequestKey sale.RequestKey `json:"request_key,omitzero"`
	// The times say for how long a cancelled order held its units. Other orders have none.
	CreatedAt   time.Time `json:"created_at,omitzero"`
	ExpiresAt   time.Time `json:"expires_at,omitzero"`
	CancelledAt time.Time `json:"cancelled_at,omitzero"`
}

func newStoredHold(o *sale.Order) storedHold {
	hold := storedHold{
		ID: o.ID, Source: o.Shopper.Source, Shopper: o.Shopper.ID, SKU: o.SKU, Quantity: o.Quantity,
		Generation: o.Generation, Status: o.Status, Offered: o.Offered, WrittenOff: o.WrittenOff,
		RequestKey: o.RequestKey,
	}
	if o.Status == sale.Cancelled {
		hold.CreatedAt, hold.ExpiresAt, hold.CancelledAt = o.CreatedAt, o.ExpiresAt, o.CancelledAt
	}
	return hold
}

func (h *storedHold) order() sale.Order {
	return sale.Order{
		ID: h.ID, Shopper: sale.Shopper{Source: h.Source, ID: h.Shopper}, SKU: h.SKU, Quantity: h.Quantity,
		Generation: h.Generation, Status: h.Status, Offered: h.Offered, WrittenOff: h.WrittenOff,
		RequestKey: h.RequestKey, CreatedAt: h.CreatedAt, ExpiresAt: h.ExpiresAt, CancelledAt: h.CancelledAt,
	}
}

// saveReleases stores, in one row, the holds that the events ended. A settled sale has no gate to tell.
func saveReleases(ctx context.Context, tx *sqlx.Conn, s *StoredSale, events []sale.Event) (Releases, error) {
	if s.Settled {
		return Releases{}, nil
	}
	var orders []sale.Order
	var holds []storedHold
	for i := range events {
		if events[i].NeedsRelease {
			orders = append(orders, events[i].Order)
			holds = append(holds, newStoredHold(&events[i].Order))
		}
	}
	if len(holds) == 0 {
		return Releases{}, nil
	}
	encoded, err := json.Marshal(holds)
	if err != nil {
		return Releases{}, err
	}
	number, err := database.InsertOne(ctx, tx, "INSERT INTO releases (sale_id, holds) VALUES (?, ?)", s.ID, encoded)
	return Releases{Orders: orders, numbers: []int64{number}}, err
}

// SalesWithPendingReleases returns the sales that have a release which the gate may not have applied.
func (l *Ledger) SalesWithPendingReleases(ctx context.Context) ([]sale.ID, error) {
	return database.Select[sale.ID](ctx, l.db, "SELECT DISTINCT sale_id FROM releases")
}

// PendingReleases reads a sale's oldest pending releases.
func (l *Ledger) PendingReleases(ctx context.Context, id sale.ID) (Releases, error) {
	type row struct {
		Number int64
		Holds  []byte
	}
	rows, err := database.Select[row](ctx, l.db,
		"SELECT number, holds FROM releases WHERE sale_id = ? ORDER BY number LIMIT ?", id, maxReleaseRows)
	if err != nil {
		return Releases{}, err
	}
	pending := Releases{More: len(rows) == maxReleaseRows}
	for _, r := range rows {
		var holds []storedHold
		if err := json.Unmarshal(r.Holds, &holds); err != nil {
			return Releases{}, fmt.Errorf("read release %d: %w", r.Number, err)
		}
		for _, hold := range holds {
			pending.Orders = append(pending.Orders, hold.order())
		}
		pending.numbers = append(pending.numbers, r.Number)
	}
	return pending, nil
}

// DeleteReleases deletes releases that the gate has applied.
func (l *Ledger) DeleteReleases(ctx context.Context, applied Releases) error {
	list, args := database.In(nil, applied.numbers)
	_, err := database.Exec(ctx, l.db, "DELETE r FROM releases r FORCE INDEX (PRIMARY) WHERE number IN "+list, args...)
	return err
}

// HasPendingRelease reports whether an order has a pending release. With an empty order id, it reports whether any
// order of the sale has one.
func (l *Ledger) HasPendingRelease(ctx context.Context, id sale.ID, orderID sale.OrderID) (bool, error) {
	// INSTR finds an empty id in every row.
	return selectValue[bool](ctx, l.db,
		"SELECT 1 FROM releases WHERE sale_id = ? AND INSTR(holds, ?) > 0 LIMIT 1", id, []byte(orderID))
}
