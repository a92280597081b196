package ledger

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jmoiron/sqlx"

	"seckill/app/platform/database"
	"seckill/app/sale"
)

// insertOrders writes the added orders of all the batches in one statement.
func insertOrders(ctx context.Context, tx *sqlx.Conn, batches []*saleBatch) error {
	count := 0
	for _, batch := range batches {
		count += len(batch.added)
	}
	if count == 0 {
		return nil
	}
	rows := database.NewInsert(`orders (sale_id, id, shopper_id, shopper_source, sku, quantity, amount, currency,
		metadata, created_at, expires_at, offered, epoch, status, request_key)`, count)
	for _, batch := range batches {
		// When rows arrive in the order of the primary key, InnoDB appends them and leaves its pages full.
		for _, o := range slices.SortedFunc(slices.Values(batch.added), compareOrderIDs) {
			rows = rows.Number(int64(batch.stored.ID)).Text(string(o.ID)).
				Text(o.Shopper.ID).Text(string(o.Shopper.Source)).
				Text(o.SKU).Number(o.Quantity).Number(o.Amount).Text(o.Currency).
				Text(string(o.Metadata)).Time(o.CreatedAt).Time(o.ExpiresAt).
				Flag(o.Offered).Number(o.Epoch).Text(string(o.Status)).Text(string(o.RequestKey)).
				EndRow()
		}
	}
	return rows.Exec(ctx, tx)
}

func compareOrderIDs(a, b *sale.Order) int { return cmp.Compare(a.ID, b.ID) }

var errVersionConflict = errors.New("an order changed after it was read")

// A rowVersion differs after any change to an unpaid order. It includes the grace period, because starting a checkout
// changes that and leaves the order's version as it is.
type rowVersion struct{ version, graceSeconds int64 }

func rowVersionOf(o *sale.Order) rowVersion {
	return rowVersion{version: o.Version, graceSeconds: int64(o.Grace / time.Second)}
}

// An orderUpdate is what one UPDATE writes. Orders with equal updates share a statement.
type orderUpdate struct {
	// expected is the version that the rows must still have. It is zero if they were read under the sale's lock.
	expected    rowVersion
	next        rowVersion
	status      sale.Status
	generation  int64
	writtenOff  bool
	cancelledAt time.Time
	// extended says that the deadline is the sale's ExtendedUntil, which is the only value that it can change to.
	extended bool
}

// updateOrders writes the orders that the aggregate changed.
func updateOrders(ctx context.Context, tx *sqlx.Conn, unit *unitOfWork) error {
	groups := map[orderUpdate][]sale.OrderID{}
	var sessionsToClose []sale.OrderID
	for _, o := range unit.aggregate.ChangedOrders() {
		update := orderUpdate{
			expected:    unit.readVersions[o.ID],
			next:        rowVersionOf(o),
			status:      o.Status,
			generation:  o.Generation,
			writtenOff:  o.WrittenOff,
			cancelledAt: o.CancelledAt,
			extended:    o.ExpiresAt.Equal(unit.stored.ExtendedUntil),
		}
		groups[update] = append(groups[update], o.ID)
		if hasSession := o.Grace == sale.SessionGrace; hasSession && o.Status != sale.Unpaid {
			sessionsToClose = append(sessionsToClose, o.ID)
		}
	}
	// Closed orders go first. The unique key allows a shopper one live order, and a revived order may be the next one.
	for _, live := range []bool{false, true} {
		for update, orderIDs := range groups {
			if update.status.Live() != live {
				continue
			}
			if err := update.exec(ctx, tx, unit.stored, orderIDs); err != nil {
				return err
			}
		}
	}
	return closeSessionsSoon(ctx, tx, sessionsToClose)
}

func (u orderUpdate) exec(ctx context.Context, tx *sqlx.Conn, s *StoredSale, orderIDs []sale.OrderID) error {
	var where database.Conditions
	list, ids := database.In(nil, orderIDs)
	where.Add("sale_id = ?", s.ID)
	where.Add("id IN "+list, ids...)
	if u.expected != (rowVersion{}) {
		where.Add("version = ? AND grace_seconds = ?", u.expected.version, u.expected.graceSeconds)
	}
	values := []any{
		u.status, u.next.version, u.generation, u.next.graceSeconds,
		u.writtenOff, database.NullTime(u.cancelledAt), u.extended, database.NullTime(s.ExtendedUntil),
	}
	matched, err := database.Exec(ctx, tx, `UPDATE orders FORCE INDEX (PRIMARY)
		SET status = ?, version = ?, generation = ?, grace_seconds = ?,
			written_off = ?, cancelled_at = ?, expires_at = IF(?, ?, expires_at) `+where.SQL,
		append(values, where.Args...)...)
	if err != nil {
		return err
	}
	if matched < int64(len(orderIDs)) {
		return errVersionConflict
	}
	return nil
}
