package ledger

import (
	"context"

	"github.com/jmoiron/sqlx"

	"seckill/app/platform/database"
	"seckill/app/sale"
)

// A unitOfWork is what one transaction does to one sale.
type unitOfWork struct {
	// stored is the sale as it was when its row was locked.
	stored *StoredSale
	// aggregate applies the rules to its own copy of the sale, and remembers what changed.
	aggregate *sale.Aggregate
	// readVersions has the versions of any orders that were read before the sale was locked.
	readVersions map[sale.OrderID]rowVersion
	// releases is set by saveWork.
	releases Releases
}

// newAggregate opens an aggregate on the sale, at MySQL's time. The rules see only the given orders and payments.
func (s *StoredSale) newAggregate(orders []sale.Order, payments []sale.Payment) *sale.Aggregate {
	return sale.NewAggregate(&s.Sale, s.Now, orders, payments)
}

// saveWork writes what the aggregates changed. Every change to a stored order goes through here, with its event.
func saveWork(ctx context.Context, tx *sqlx.Conn, works ...*unitOfWork) error {
	for _, work := range works {
		if err := work.saveRows(ctx, tx); err != nil {
			return err
		}
	}
	// The counters go last. After a version conflict they are wrong, and could fail the stock's CHECK constraint
	// before the conflict is found.
	return saveCounters(ctx, tx, works)
}

func (u *unitOfWork) saveRows(ctx context.Context, tx *sqlx.Conn) error {
	if err := updateOrders(ctx, tx, u); err != nil {
		return err
	}
	if err := saveLine(ctx, tx, u.stored, u.aggregate); err != nil {
		return err
	}
	if err := savePayments(ctx, tx, u.aggregate); err != nil {
		return err
	}
	if err := saveEvents(ctx, tx, u.stored, u.aggregate.Events); err != nil {
		return err
	}
	var err error
	u.releases, err = saveReleases(ctx, tx, u.stored, u.aggregate.Events)
	return err
}

// saveCounters writes the counters of the items that changed. It is an upsert only so that one statement can give
// many rows different values. All the rows exist and are locked, so the position and the name are never stored.
func saveCounters(ctx context.Context, tx *sqlx.Conn, works []*unitOfWork) error {
	rows := database.NewInsert(`items (sale_id, sku, position, name, price, stock,
		used, sold, revenue, lost, recorded, closed, waiting)`, len(works))
	changed := false
	for _, work := range works {
		for i, item := range work.aggregate.Sale.Items {
			if item == work.stored.Items[i] {
				continue
			}
			changed = true
			rows = rows.Number(int64(work.stored.ID)).Text(item.SKU).Number(0).Text("").
				Number(item.Price).Number(item.Stock).
				Number(item.Used).Number(item.Sold).Number(item.Revenue).Number(item.Lost).
				Number(item.Recorded).Number(item.Closed).Number(item.Waiting).
				EndRow()
		}
	}
	if !changed {
		return nil
	}
	_, err := database.Exec(ctx, tx, rows.String()+` ON DUPLICATE KEY UPDATE
		used = VALUES(used), sold = VALUES(sold), lost = VALUES(lost), revenue = VALUES(revenue),
		recorded = VALUES(recorded), closed = VALUES(closed), waiting = VALUES(waiting)`)
	return err
}
