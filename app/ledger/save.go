package ledger

import (
	"context"
	"time"

	"github.com/jmoiron/sqlx"

	"seckill/app/sale"
)

// A folio is a book, and its sale as it was locked.
type folio struct {
	before *Stored
	book   *sale.Book
	// owed is set by the saving.
	owed Owed
}

// saveBooks writes back what the rules changed. Every transition of an order is stored here, with its event.
func saveBooks(ctx context.Context, tx *sqlx.Conn, folios ...*folio) (err error) {
	if err := saveCounters(ctx, tx, folios); err != nil {
		return err
	}
	for _, f := range folios {
		if err := saveOrders(ctx, tx, f.before, f.book.ChangedOrders()); err != nil {
			return err
		}
		if err := saveLine(ctx, tx, f.before, f.book); err != nil {
			return err
		}
		if err := savePayments(ctx, tx, f.book); err != nil {
			return err
		}
		if err := saveEvents(ctx, tx, f.before, f.book.Events); err != nil {
			return err
		}
		if f.owed, err = saveReleases(ctx, tx, f.before, f.book.Events); err != nil {
			return err
		}
	}
	return nil
}

// saveCounters is an upsert only so that one statement can update many rows, all of which exist and are locked.
func saveCounters(ctx context.Context, tx *sqlx.Conn, folios []*folio) error {
	rows, changed := newInsert("items (sale_id, sku, position, name, price, stock, used, sold, lost, recorded, closed, waiting)", len(folios)), false
	for _, f := range folios {
		for i, item := range f.book.Sale.Items {
			if item != f.before.Items[i] {
				changed = true
				rows = rows.number(int64(f.before.ID)).text(item.SKU).number(0).text("").number(item.Price).number(item.Stock).
					number(item.Used).number(item.Sold).number(item.Lost).number(item.Recorded).number(item.Closed).number(item.Waiting).endRow()
			}
		}
	}
	if !changed {
		return nil
	}
	_, err := Exec(ctx, tx, rows.String()+` ON DUPLICATE KEY UPDATE used = VALUES(used), sold = VALUES(sold), lost = VALUES(lost),
		recorded = VALUES(recorded), closed = VALUES(closed), waiting = VALUES(waiting)`)
	return err
}

// saveOrders needs one statement for all the orders that ended up alike.
func saveOrders(ctx context.Context, tx *sqlx.Conn, s *Stored, orders []sale.Order) error {
	type state struct {
		status               sale.Status
		version, generation  int64
		grace                time.Duration
		writtenOff, extended bool
	}
	groups := map[state][]sale.OrderID{}
	var doneWithSession []sale.OrderID
	for i := range orders {
		o := &orders[i]
		key := state{o.Status, o.Version, o.Generation, o.Grace, o.WrittenOff, o.ExpiresAt.Equal(s.ExtendedUntil)}
		groups[key] = append(groups[key], o.ID)
		if o.Grace == sale.SessionGrace && o.Status != sale.Unpaid {
			doneWithSession = append(doneWithSession, o.ID)
		}
	}
	// Closed orders first, since a revived one may take a shopper's place in the unique key.
	for _, live := range []bool{false, true} {
		for to, orderIDs := range groups {
			if to.status.Live() != live {
				continue
			}
			list, args := in([]any{to.status, to.version, to.generation, int64(to.grace / time.Second), to.writtenOff,
				to.extended, nullTime(s.ExtendedUntil), s.ID}, orderIDs)
			if _, err := Exec(ctx, tx, `UPDATE orders FORCE INDEX (PRIMARY) SET status = ?, version = ?, generation = ?, grace_seconds = ?,
				written_off = ?, expires_at = IF(?, ?, expires_at) WHERE sale_id = ? AND id IN `+list, args...); err != nil {
				return err
			}
		}
	}
	return hurrySessions(ctx, tx, doneWithSession)
}
