package ledger

import (
	"context"

	"seckill/app/platform/database"
	"seckill/app/sale"
)

// A Cursor is a position in one sale's history of events and line changes. Within a sale, event ids commit in order,
// because each writer locks the sale's row.
type Cursor struct{ event, lineVersion int64 }

// Cursor returns the position of the sale's last event, and of its line as the caller has read it.
func (l *Ledger) Cursor(ctx context.Context, s *sale.Sale) (Cursor, error) {
	lastEvent, err := selectValue[int64](ctx, l.db,
		"SELECT id FROM order_events FORCE INDEX (by_sale) WHERE sale_id = ? ORDER BY id DESC LIMIT 1", s.ID)
	return Cursor{event: lastEvent, lineVersion: s.Line.Version}, err
}

// ChangedShoppers returns the shoppers whose recorded order or whose entry changed between two cursors.
// If there are more changes than the limit, it sets tooMany, and the list is not complete.
func (l *Ledger) ChangedShoppers(
	ctx context.Context, id sale.ID, from, to Cursor, limit int,
) (shoppers []sale.Shopper, tooMany bool, err error) {
	if from == to {
		return nil, false, nil
	}
	shoppers, err = database.SelectAs(ctx, l.db, (*orderRow).shopper, `
		(SELECT o.shopper_id, o.shopper_source FROM order_events e FORCE INDEX (by_sale)
			STRAIGHT_JOIN orders o ON o.sale_id = e.sale_id AND o.id = e.order_id
			WHERE e.sale_id = ? AND e.id > ? AND e.id <= ? LIMIT ?)
		UNION ALL
		(SELECT shopper_id, shopper_source FROM entries FORCE INDEX (by_version)
			WHERE sale_id = ? AND version > ? AND version <= ? LIMIT ?)`,
		id, from.event, to.event, limit+1,
		id, from.lineVersion, to.lineVersion, limit+1)
	return shoppers, len(shoppers) > limit, err
}

// LastOrders returns each shopper's live order in a sale or, if there is none, their latest order.
func (l *Ledger) LastOrders(
	ctx context.Context, id sale.ID, shoppers []sale.Shopper,
) (map[sale.Shopper]*sale.Order, error) {
	ofShoppers, args := matchShoppers(shoppers)
	orderIDs, err := database.Select[sale.OrderID](ctx, l.db, `
		SELECT COALESCE(MAX(IF(live, id, NULL)), MAX(id)) FROM orders FORCE INDEX (one_live_order)
		WHERE `+ofShoppers+" AND sale_id = ? GROUP BY shopper_id, shopper_source", append(args, id)...)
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
