package orders

import (
	"context"
	"errors"

	"seckill/app/catalog"
	"seckill/app/gate"
	"seckill/app/platform"
	"seckill/app/platform/batch"
	"seckill/app/sale"
)

// A Reader finds an order from the moment that it is admitted.
//
// It always reads the gate first, and then the ledger. An order moves in that direction, so it cannot slip between
// the two reads.
type Reader struct {
	env     platform.Env
	ledger  LedgerReader
	gate    GateReader
	catalog *catalog.Catalog
	lookups *batch.Group[sale.ID, sale.OrderID, Lookup]
	queued  *queuedFinder
}

// NewReader returns a reader of the given stores. The selling parameter should not share the ledger's connections,
// so that slow lists cannot hide the orders that are queued.
func NewReader(
	env platform.Env, ledger LedgerReader, gates GateReader, sales *catalog.Catalog, selling SellingSales,
) *Reader {
	r := &Reader{env: env, ledger: ledger, gate: gates, catalog: sales, queued: newQueuedFinder(env, selling, gates)}
	run := func(ctx context.Context, id sale.ID, orderIDs []sale.OrderID) ([]Lookup, error) {
		return r.LookUp(ctx, id, orderIDs), nil
	}
	r.lookups = batch.New(env.Batching("lookup", gate.MaxBatch, platform.RequestTimeout), run)
	return r
}

// A Lookup is what each store said of one order.
type Lookup struct {
	Queued, Recorded *sale.Order
	// GateErr is set if the gate was down or closed. Not finding the order there then proves nothing.
	GateErr, LedgerErr error
}

// LookUp asks both stores about some of a sale's orders.
func (r *Reader) LookUp(ctx context.Context, id sale.ID, orderIDs []sale.OrderID) []Lookup {
	queued, open, gateErr := r.gate.Queued(ctx, id, orderIDs)
	if gateErr == nil && !open {
		gateErr = gate.ErrClosed
	}
	readCtx, cancel := r.env.WithTimeout(ctx, platform.ReadTimeout)
	defer cancel()
	recorded, ledgerErr := r.ledger.Orders(readCtx, id, orderIDs)

	queuedByID, recordedByID := ByID(queued), ByID(recorded)
	lookups := make([]Lookup, len(orderIDs))
	for i, orderID := range orderIDs {
		lookups[i] = Lookup{
			Queued: queuedByID[orderID], Recorded: recordedByID[orderID], GateErr: gateErr, LedgerErr: ledgerErr,
		}
	}
	return lookups
}

// ByID indexes orders by their id.
func ByID(orders []sale.Order) map[sale.OrderID]*sale.Order {
	index := make(map[sale.OrderID]*sale.Order, len(orders))
	for i := range orders {
		index[orders[i].ID] = &orders[i]
	}
	return index
}

// Order reads anyone's order.
func (r *Reader) Order(ctx context.Context, orderID sale.OrderID) (*sale.Order, error) {
	id := orderID.Sale()
	if id == 0 {
		return nil, sale.ErrNoSuchOrder
	}
	found, err := r.lookups.Do(ctx, id, orderID)
	switch {
	case err != nil:
		return nil, err
	case found.Recorded != nil:
		return found.Recorded, nil
	case found.Queued != nil:
		return found.Queued, nil
	case found.LedgerErr != nil:
		return nil, found.LedgerErr
	case found.GateErr != nil && r.mayHaveQueuedOrders(ctx, id):
		return nil, found.GateErr // The order may be on its way through the broker.
	default:
		return nil, sale.ErrNoSuchOrder
	}
}

func (r *Reader) mayHaveQueuedOrders(ctx context.Context, id sale.ID) bool {
	found, err := r.catalog.Sale(ctx, id)
	if err != nil {
		return !errors.Is(err, sale.ErrNoSuchSale)
	}
	return !found.Settled && !found.Upcoming(r.env.Now())
}

// OwnOrder reads an order if it is the shopper's.
func (r *Reader) OwnOrder(ctx context.Context, shopper sale.Shopper, orderID sale.OrderID) (*sale.Order, error) {
	order, err := r.Order(ctx, orderID)
	if err == nil && order.Shopper != shopper {
		return nil, sale.ErrNoSuchOrder
	}
	return order, err
}

// History reads what has happened to an order, oldest first.
func (r *Reader) History(ctx context.Context, order *sale.Order) ([]sale.Event, error) {
	if order.Status == sale.Queued {
		return sale.History(order, nil), nil
	}
	events, err := r.ledger.EventsOfOrder(ctx, order.ID)
	return sale.History(order, events), err
}
