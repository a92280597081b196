package orders

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"seckill/app/ledger"
	"seckill/app/platform"
	"seckill/app/platform/batch"
	"seckill/app/sale"
)

// Each batch costs Redis one command for each sale. So the pause between batches grows with the number of sales,
// which leaves most of Redis's time to purchases.
const findPausePerSale = 20 * time.Microsecond

// A queuedFinder finds shoppers' queued orders in all the sales that are selling.
type queuedFinder struct {
	selling   SellingSales
	gate      GateReader
	batches   *batch.Group[struct{}, []sale.Shopper, []sale.Order]
	saleCount atomic.Int64
}

func newQueuedFinder(env platform.Env, selling SellingSales, gate GateReader) *queuedFinder {
	f := &queuedFinder{selling: selling, gate: gate}
	config := env.Batching("find_queued", platform.MaxWaiting, queuedTimeout)
	config.Pause = func() time.Duration { return time.Duration(f.saleCount.Load()) * findPausePerSale }
	f.batches = batch.New(config, f.runBatch)
	return f
}

// find returns nothing if a store is down.
func (f *queuedFinder) find(ctx context.Context, shoppers []sale.Shopper) []sale.Order {
	queued, _ := f.batches.Do(ctx, struct{}{}, shoppers)
	return queued
}

func (f *queuedFinder) runBatch(ctx context.Context, _ struct{}, calls [][]sale.Shopper) ([][]sale.Order, error) {
	ids, err := f.selling.GatedIDs(ctx, ledger.Selling)
	if err != nil {
		return nil, err
	}
	f.saleCount.Store(int64(len(ids)))
	byShopper := f.gate.QueuedOf(ctx, ids, slices.Concat(calls...))
	found := make([][]sale.Order, len(calls))
	for i, shoppers := range calls {
		for _, shopper := range shoppers {
			found[i] = append(found[i], byShopper[shopper]...)
		}
	}
	return found, nil
}
