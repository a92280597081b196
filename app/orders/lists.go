package orders

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"seckill/app/ledger"
	"seckill/app/sale"
)

// queuedTimeout leaves the ledger time to respond while Redis hangs. A list then has only the recorded orders.
const queuedTimeout = time.Second

// OrdersOfShopper reads a page of a shopper's orders.
func (r *Reader) OrdersOfShopper(
	ctx context.Context, shopper sale.Shopper, page ledger.OrderPage,
) ([]sale.Order, error) {
	queued := r.queued.find(ctx, []sale.Shopper{shopper})
	recorded, err := r.ledger.OrdersOfShopper(ctx, shopper, page)
	return mergePage(recorded, queued, page), err
}

// OrdersOfSale reads a page of a sale's orders.
func (r *Reader) OrdersOfSale(ctx context.Context, id sale.ID, page ledger.OrderPage) ([]sale.Order, error) {
	if _, err := r.ledger.ExistingSale(ctx, id); err != nil {
		return nil, err
	}
	scanCtx, cancel := r.env.WithTimeout(ctx, queuedTimeout)
	defer cancel()
	var queued []sale.Order
	_ = r.gate.ScanQueued(scanCtx, id, func(scanned []*sale.Order) error {
		more := make([]sale.Order, len(scanned))
		for i, order := range scanned {
			more[i] = *order
		}
		queued = mergePage(queued, more, page)
		return nil
	})
	recorded, err := r.ledger.OrdersOfSale(ctx, id, page)
	return mergePage(recorded, queued, page), err
}

// FindOrders searches for orders. The text may be an order's id or a payment's, and shopperIDs are the shoppers whom
// it may name.
func (r *Reader) FindOrders(
	ctx context.Context, text string, shopperIDs []string, page ledger.OrderPage,
) ([]sale.Order, error) {
	if page.After == "" {
		order, err := r.Order(ctx, sale.OrderID(text))
		if err == nil {
			return []sale.Order{*order}, nil
		}
		if !errors.Is(err, sale.ErrNoSuchOrder) {
			return nil, err
		}
	}
	var shoppers []sale.Shopper
	for _, id := range shopperIDs {
		for _, source := range sale.Sources {
			shoppers = append(shoppers, sale.Shopper{Source: source, ID: id})
		}
	}
	queued := r.queued.find(ctx, shoppers)
	recorded, err := r.ledger.FindOrders(ctx, text, shopperIDs, page)
	return mergePage(recorded, queued, page), err
}

// mergePage adds the queued orders that belong on a page. For an order that is in both lists, the first list wins.
func mergePage(orders, queued []sale.Order, page ledger.OrderPage) []sale.Order {
	for _, order := range queued {
		if !order.IsRevival() && (page.After == "" || order.ID < page.After) {
			orders = append(orders, order)
		}
	}
	slices.SortStableFunc(orders, func(a, b sale.Order) int { return cmp.Compare(b.ID, a.ID) })
	orders = slices.CompactFunc(orders, func(a, b sale.Order) bool { return a.ID == b.ID })
	return orders[:min(len(orders), page.Limit)]
}
