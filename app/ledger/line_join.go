package ledger

import (
	"context"
	"time"

	"github.com/jmoiron/sqlx"

	"seckill/app/platform/database"
	"seckill/app/sale"
)

// JoinResult is the outcome of one attempt to join a line.
type JoinResult struct {
	// Sale is the sale after the whole batch.
	Sale  *sale.Sale
	Entry *sale.Entry
	// LiveOrder is set instead of Entry if the shopper has got an order since the gate refused them.
	LiveOrder sale.OrderID
	Refusal   error
}

// Join gives each attempt an entry, or finds the entry that its shopper already has.
// It returns a result for each attempt, and the entries that are new.
func (l *Ledger) Join(ctx context.Context, id sale.ID, attempts []sale.Attempt) ([]JoinResult, []*sale.Entry, error) {
	shoppers := make([]sale.Shopper, len(attempts))
	for i := range attempts {
		shoppers[i] = attempts[i].Shopper
	}
	results := make([]JoinResult, len(attempts))
	var added []*sale.Entry

	// Usually no shopper has an entry yet, so the read is skipped and the unique key checks that. The entries are read
	// if the last batch had a repeat, if the transaction is retried, or before any shopper is refused.
	expectRepeats := l.lastJoinHadRepeats.Load()
	_, err := l.changeLine(ctx, id, func(tx *sqlx.Conn, aggregate *sale.Aggregate) (err error) {
		var waiting []sale.Entry
		if expectRepeats || !aggregate.AcceptsAll(attempts) {
			if waiting, err = waitingEntriesOf(ctx, tx, id, shoppers); err != nil {
				return err
			}
			l.lastJoinHadRepeats.Store(len(waiting) > 0)
		}
		expectRepeats = true
		aggregate.LoadEntries(waiting)

		liveOrders, err := recentLiveOrders(ctx, tx, aggregate, shoppers)
		if err != nil {
			return err
		}
		for i, attempt := range attempts {
			result := JoinResult{Sale: &aggregate.Sale, LiveOrder: liveOrders[attempt.Shopper]}
			if result.LiveOrder == "" {
				result.Entry, result.Refusal = aggregate.Join(attempt, l.random)
			}
			results[i] = result
		}
		added, _, _ = aggregate.ChangedEntries()
		return nil
	})
	return results, added, err
}

// recentLiveOrders finds the shoppers' live orders, in case one was made after the gate refused its shopper.
// Usually the sale has no order from the last few seconds, and one index lookup shows that.
func recentLiveOrders(
	ctx context.Context, tx *sqlx.Conn, aggregate *sale.Aggregate, shoppers []sale.Shopper,
) (map[sale.Shopper]sale.OrderID, error) {
	const longerThanAnyRequest = 5 * time.Second
	if aggregate.Sale.Recorded() == 0 {
		return nil, nil
	}
	id := aggregate.Sale.ID
	firstRecentID := sale.MinOrderID(id, aggregate.Now.Add(-longerThanAnyRequest))
	recent, err := database.Select[int](ctx, tx,
		"SELECT 1 FROM orders FORCE INDEX (PRIMARY) WHERE sale_id = ? AND id > ? LIMIT 1", id, firstRecentID)
	if len(recent) == 0 {
		return nil, err
	}
	ofShoppers, args := matchShoppers(shoppers)
	live, err := database.SelectAs(ctx, tx, (*orderRow).order, `
		SELECT id, shopper_id, shopper_source FROM orders FORCE INDEX (one_live_order)
		WHERE `+ofShoppers+" AND sale_id = ? AND live = TRUE", append(args, id)...)
	byShopper := map[sale.Shopper]sale.OrderID{}
	for _, order := range live {
		byShopper[order.Shopper] = order.ID
	}
	return byShopper, err
}
