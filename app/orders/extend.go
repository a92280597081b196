package orders

import (
	"context"
	"time"

	"seckill/app/ledger"
	"seckill/app/sale"
)

const maxExtension = 7 * 24 * time.Hour

// Extend keeps every order of a sale, including future ones, from falling due before the given time.
// It returns how many deadlines it moved.
func (e *Expirer) Extend(ctx context.Context, id sale.ID, until time.Time) (int, error) {
	until = until.UTC().Truncate(time.Millisecond)
	stored, err := e.ledger.ExistingSale(ctx, id)
	if err != nil {
		return 0, err
	}
	if !until.After(stored.Now) || until.After(stored.Now.Add(maxExtension)) {
		return 0, sale.Invalid("until", "must be in the next seven days")
	}
	if err := e.ledger.Extend(ctx, id, until); err != nil {
		return 0, err
	}

	// The extension is in force now. The rest only writes the new deadline on each order, where shoppers see it.
	ctx, cancel := e.env.LongContext(ctx)
	defer cancel()
	return e.env.RepeatWhileFull(ctx, func(ctx context.Context) (int, error) {
		orderIDs, err := e.ledger.OrdersToExtend(ctx, id, until)
		if err != nil {
			return 0, err
		}
		return len(orderIDs), e.applyDeadlines(ctx, id, orderIDs, ledger.Wait)
	})
}
