package ledger

import (
	"context"

	"seckill/app/sale"
)

// A Cursor is a moment in the life of one sale. Within a sale, ids do commit in order: its row is locked.
type Cursor struct{ event, lineVersion int64 }

// Cursor returns one that is no later than now, for a sale as it has been read.
func (l *Ledger) Cursor(ctx context.Context, s *sale.Sale) (Cursor, error) {
	last, err := selectAll(ctx, l.db, itself[int64], "SELECT id FROM order_events FORCE INDEX (by_sale) WHERE sale_id = ? ORDER BY id DESC LIMIT 1", s.ID)
	return Cursor{append(last, 0)[0], s.Line.Version}, err
}

// Changed returns the shoppers whose recorded order or whose entry changed between two cursors.
// If more changed than the limit, it gives up and says so.
func (l *Ledger) Changed(ctx context.Context, id sale.ID, from, to Cursor, limit int) (shoppers []sale.Shopper, tooMany bool, err error) {
	if from == to {
		return nil, false, nil
	}
	shoppers, err = selectAll(ctx, l.db, func(r *orderRow) sale.Shopper { return r.order().Shopper }, `
		(SELECT o.shopper_id, o.shopper_source FROM order_events e FORCE INDEX (by_sale) STRAIGHT_JOIN orders o ON o.sale_id = e.sale_id AND o.id = e.order_id
			WHERE e.sale_id = ? AND e.id > ? AND e.id <= ? LIMIT ?)
		UNION ALL (SELECT shopper_id, shopper_source FROM entries FORCE INDEX (by_version) WHERE sale_id = ? AND version > ? AND version <= ? LIMIT ?)`,
		id, from.event, to.event, limit+1, id, from.lineVersion, to.lineVersion, limit+1)
	return shoppers, len(shoppers) > limit, err
}

// LastOrders returns each shopper's live order in a sale or, failing that, their latest.
func (l *Ledger) LastOrders(ctx context.Context, id sale.ID, shoppers []sale.Shopper) (map[sale.Shopper]*sale.Order, error) {
	whose, args := ofShoppers(shoppers)
	orderIDs, err := selectAll(ctx, l.db, itself[sale.OrderID], "SELECT COALESCE(MAX(IF(live, id, NULL)), MAX(id)) FROM orders FORCE INDEX (one_live_order) WHERE "+
		whose+" AND sale_id = ? GROUP BY shopper_id, shopper_source", append(args, id)...)
	if len(orderIDs) == 0 {
		return nil, err
	}
	orders, err := ordersByID(ctx, l.db, id, orderIDs)
	byShopper := make(map[sale.Shopper]*sale.Order, len(orders))
	for i := range orders {
		byShopper[orders[i].Shopper] = &orders[i]
	}
	return byShopper, err
}
