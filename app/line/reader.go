package line

import (
	"context"
	"time"

	"seckill/app/catalog"
	"seckill/app/ledger"
	"seckill/app/line/lineindex"
	"seckill/app/platform"
	"seckill/app/platform/batch"
	"seckill/app/sale"
)

// A Reader says where shoppers are in a line.
type Reader struct {
	env     platform.Env
	ledger  LedgerReader
	catalog *catalog.Catalog
	index   indexFunc
	places  *batch.Group[sale.ID, sale.Shopper, stateInSale]
}

func newReader(env platform.Env, from LedgerReader, sales *catalog.Catalog, index indexFunc) *Reader {
	r := &Reader{env: env, ledger: from, catalog: sales, index: index}
	r.places = batch.New(env.Batching("place", ledger.MaxBatch, platform.RequestTimeout), r.readStatesInSale)
	return r
}

// A ShopperState is a shopper's last entry and last order in one sale. Either may be nil.
type ShopperState struct {
	Entry *sale.Entry
	Order *sale.Order
}

// Place is the shopper's place, without her position.
func (s ShopperState) Place(in *sale.Sale, now time.Time) sale.Place {
	if s.Order != nil && s.Order.Status.Live() {
		return in.PlaceOf(s.Entry, s.Order, now)
	}
	return in.PlaceOf(s.Entry, nil, now)
}

// ShopperStates reads the state of each shopper in a sale.
func (r *Reader) ShopperStates(ctx context.Context, id sale.ID, shoppers []sale.Shopper) ([]ShopperState, error) {
	entries, err := r.ledger.LastEntries(ctx, id, shoppers)
	if err != nil {
		return nil, err
	}
	orders, err := r.ledger.LastOrders(ctx, id, shoppers)
	if err != nil {
		return nil, err
	}
	states := make([]ShopperState, len(shoppers))
	for i, shopper := range shoppers {
		states[i] = ShopperState{Entry: entries[shopper], Order: orders[shopper]}
	}
	return states, nil
}

// Index returns a sale's line, at least as new as the given sale. The sale must not be waiting for its draw.
// If ctx ends first, the loading goes on for the next caller.
func (r *Reader) Index(ctx context.Context, of *sale.Sale) (*lineindex.Index, error) {
	return r.index(ctx, of)
}

// Place says where a shopper is in a sale's line.
func (r *Reader) Place(ctx context.Context, id sale.ID, shopper sale.Shopper) (sale.Place, error) {
	found, err := r.places.Do(ctx, id, shopper)
	if err != nil {
		return sale.Place{}, err
	}
	if !found.sale.VisibleTo(shopper.Source, r.env.Now()) {
		return sale.Place{}, sale.ErrNoSuchSale
	}
	return r.placeWithPosition(ctx, found.sale, found.state), nil
}

// placeWithPosition leaves the position out if this process cannot load the line in time.
func (r *Reader) placeWithPosition(ctx context.Context, in *sale.Sale, state ShopperState) sale.Place {
	place := state.Place(in, r.env.Now())
	if place.Status != sale.EntryWaiting {
		return place
	}
	if index, err := r.index(ctx, in); err == nil {
		place.Position = index.Position(state.Entry.Number)
	}
	return place
}

// A stateInSale has the sale as it was read after the state, so that the sale's line includes the shopper's entry.
type stateInSale struct {
	state ShopperState
	sale  *sale.Sale
}

func (r *Reader) readStatesInSale(ctx context.Context, id sale.ID, shoppers []sale.Shopper) ([]stateInSale, error) {
	states, err := r.ShopperStates(ctx, id, shoppers)
	if err != nil {
		return nil, err
	}
	stored, err := r.ledger.ExistingSale(ctx, id)
	if err != nil {
		return nil, err
	}
	results := make([]stateInSale, len(states))
	for i, state := range states {
		results[i] = stateInSale{state: state, sale: &stored.Sale}
	}
	return results, nil
}
