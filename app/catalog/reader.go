package catalog

import (
	"context"
	"time"

	"golang.org/x/sync/semaphore"

	"seckill/app/gate"
	"seckill/app/ledger"
	"seckill/app/platform"
	"seckill/app/sale"
)

// gateTimeout is short, so that a result is still fresh enough to cache while Redis hangs.
const gateTimeout = 300 * time.Millisecond

// A Reader reads sales and shops as they are now.
type Reader struct {
	env       platform.Env
	ledger    Ledger
	gate      Gate
	longPages *semaphore.Weighted
}

// NewReader returns a reader of the given stores.
func NewReader(env platform.Env, ledger Ledger, gate Gate) *Reader {
	return &Reader{env: env, ledger: ledger, gate: gate, longPages: semaphore.NewWeighted(maxLongPages)}
}

// Sale reads any sale that has not been deleted.
func (r *Reader) Sale(ctx context.Context, id sale.ID) (*sale.Sale, error) {
	stored, err := r.ledger.ExistingSale(ctx, id)
	if err != nil {
		return nil, err
	}
	return r.WithGateCounts(ctx, stored.Sale), nil
}

// Sales reads a page of sales.
func (r *Reader) Sales(ctx context.Context, query ledger.SaleQuery) (Page[sale.Sale], error) {
	read := func(last *sale.Sale, limit int) ([]sale.Sale, error) {
		step := query
		step.Limit = limit
		if last != nil {
			step.After = last.ID
		}
		stored, err := r.ledger.Sales(ctx, step)
		return salesOf(stored), err
	}
	page, err := readPage(ctx, r.longPages, query.Limit, (*sale.Sale).Size, read)
	r.addGateCounts(ctx, page.Entries)
	return page, err
}

func (r *Reader) salesByID(ctx context.Context, ids []sale.ID) (map[sale.ID]*sale.Sale, error) {
	stored, err := r.ledger.SalesByID(ctx, ids)
	if err != nil {
		return nil, err
	}
	sales := salesOf(stored)
	r.addGateCounts(ctx, sales)
	byID := map[sale.ID]*sale.Sale{}
	for _, found := range sales {
		byID[found.ID] = &found
	}
	return byID, nil
}

func salesOf(stored []ledger.StoredSale) []sale.Sale {
	sales := make([]sale.Sale, len(stored))
	for i := range stored {
		sales[i] = stored[i].Sale
	}
	return sales
}

func (r *Reader) shops(ctx context.Context, query ledger.ShopQuery) (Page[sale.Shop], error) {
	read := func(last *sale.Shop, limit int) ([]sale.Shop, error) {
		step := ledger.ShopQuery{After: query.After, Limit: limit}
		if last != nil {
			step.After = last.ID
		}
		return r.ledger.Shops(ctx, step)
	}
	return readPage(ctx, r.longPages, query.Limit, (*sale.Shop).Size, read)
}

func (r *Reader) shopsByID(ctx context.Context, ids []sale.ShopID) (map[sale.ShopID]*sale.Shop, error) {
	shops, err := r.ledger.ShopsByID(ctx, ids)
	if err != nil {
		return nil, err
	}
	byID := map[sale.ShopID]*sale.Shop{}
	for _, found := range shops {
		byID[found.ID] = &found
	}
	return byID, nil
}

// WithGateCounts adds the queued orders to a sale's counts of used units. It changes the sale's items in place.
func (r *Reader) WithGateCounts(ctx context.Context, stored sale.Sale) *sale.Sale {
	sales := []sale.Sale{stored}
	r.addGateCounts(ctx, sales)
	return &sales[0]
}

// addGateCounts keeps the ledger's counts for each sale whose gate cannot be read.
func (r *Reader) addGateCounts(ctx context.Context, sales []sale.Sale) {
	now := r.env.Now()
	var ids []sale.ID
	for i := range sales {
		if sales[i].NeedsGate(now) {
			ids = append(ids, sales[i].ID)
		}
	}
	ctx, cancel := r.env.WithTimeout(ctx, gateTimeout)
	defer cancel()
	statuses, _ := r.gate.Statuses(ctx, ids)
	for i := range sales {
		if status := statuses[sales[i].ID]; status != nil {
			UseGateCounts(&sales[i], status)
		}
	}
}

// UseGateCounts replaces the ledger's counts of used units with those of an open gate, which include queued orders.
func UseGateCounts(s *sale.Sale, status *gate.Status) {
	if !status.Open || s.Settled {
		return
	}
	for i, item := range s.Items {
		s.Items[i].Used = status.Item(item.SKU).Used
	}
}
