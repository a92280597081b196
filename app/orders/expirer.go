package orders

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"seckill/app/ledger"
	"seckill/app/platform"
	"seckill/app/platform/batch"
	"seckill/app/sale"
)

const (
	// ordersPerTurn is how many of one sale's orders are expired before other sales get their turn.
	ordersPerTurn = 10 * ledger.MaxBatch
	// salesExpiredAtOnce leaves half of the connections free, even while ConsumeTimeouts and Sweep both work.
	salesExpiredAtOnce = 2
	// batchesAtOnce lets one batch hold the sale's row while the other reads its orders or updates the gate.
	batchesAtOnce = 2
)

// An Expirer closes the unpaid orders that are past their deadline.
type Expirer struct {
	*deps
	commands   *commands
	sweepDelay time.Duration
	turns      *batch.Group[sale.ID, time.Duration, int]

	// skippedSale is set when due orders were left because their sale's row was locked.
	skippedSale atomic.Bool
	// massExpiryAt is when a sale last had more than one batch of due orders, in Unix milliseconds.
	massExpiryAt atomic.Int64
}

func newExpirer(shared *deps, commands *commands, sweepDelay time.Duration) *Expirer {
	e := &Expirer{deps: shared, commands: commands, sweepDelay: sweepDelay}
	e.turns = batch.New(e.env.Batching("expire", platform.MaxWaiting, platform.LongTimeout), e.takeTurn)
	return e
}

// InMassExpiry reports whether this process is working through many due orders. Other work slows down meanwhile,
// so that their units are soon back on sale.
func (e *Expirer) InMassExpiry() bool {
	return e.env.Since(time.UnixMilli(e.massExpiryAt.Load())) < time.Second
}

func (e *Expirer) noteMassExpiry() { e.massExpiryAt.Store(e.env.Now().UnixMilli()) }

// expireDue closes the unpaid orders that have been due for at least the given time, and returns how many.
func (e *Expirer) expireDue(ctx context.Context, dueFor time.Duration) (int, error) {
	total := 0
	for {
		count, hasMore, err := e.giveEachSaleATurn(ctx, dueFor)
		total += count
		if err != nil || !hasMore {
			return total, err
		}
	}
}

// giveEachSaleATurn skips a sale whose row stays locked. The sweeper comes back to it.
func (e *Expirer) giveEachSaleATurn(ctx context.Context, dueFor time.Duration) (total int, hasMore bool, err error) {
	queryCtx, cancel := e.env.StepContext(ctx)
	ids, err := e.ledger.SalesWithDueOrders(queryCtx, dueFor)
	cancel()

	for chunk := range slices.Chunk(ids, salesExpiredAtOnce) {
		turns := make([]batch.Call[int], len(chunk))
		for i, id := range chunk {
			turns[i] = e.turns.Add(id, dueFor)
		}
		for _, turn := range turns {
			count, turnErr := turn.Wait(ctx)
			if errors.Is(turnErr, ledger.ErrBusy) {
				e.skippedSale.Store(true)
				continue
			}
			total += count
			hasMore = hasMore || count == ordersPerTurn
			err = errors.Join(err, turnErr)
		}
		if ctx.Err() != nil {
			break
		}
	}
	return total, hasMore, err
}

// takeTurn expires some of one sale's due orders. Concurrent calls are merged, since they would pick the same orders.
// Only the callers with the shortest delay receive the count.
func (e *Expirer) takeTurn(ctx context.Context, id sale.ID, delays []time.Duration) ([]int, error) {
	queryCtx, cancel := e.env.StepContext(ctx)
	defer cancel()
	shortest := slices.Min(delays)
	due, err := e.ledger.DueOrders(queryCtx, id, shortest, ordersPerTurn)
	if err != nil {
		return nil, err
	}

	// The first batch shows that the sale's row is free. The others may wait for it, since they mostly wait for
	// each other.
	first := min(len(due), ledger.MaxBatch)
	if err := e.applyDeadlines(ctx, id, due[:first], ledger.SkipBusy); err != nil {
		return nil, err
	}
	if len(due) > first {
		e.noteMassExpiry()
	}
	if err := e.applyDeadlines(ctx, id, due[first:], ledger.Wait); err != nil {
		return nil, err
	}

	counts := make([]int, len(delays))
	for i, delay := range delays {
		if delay == shortest {
			counts[i] = len(due)
		}
	}
	return counts, nil
}

// applyDeadlines expires each order that is due. If the sale has been extended, it moves the order's deadline instead.
func (e *Expirer) applyDeadlines(ctx context.Context, id sale.ID, orderIDs []sale.OrderID, onBusy ledger.OnBusy) error {
	batches, ctx := errgroup.WithContext(ctx)
	batches.SetLimit(batchesAtOnce)
	for chunk := range slices.Chunk(orderIDs, ledger.MaxBatch) {
		batches.Go(e.env.Metrics.Guarded("expire", func() error {
			ctx, cancel := e.env.StepContext(ctx)
			defer cancel()
			applied, err := e.ledger.ExpireOrders(ctx, id, chunk, onBusy)
			if err != nil {
				return err
			}
			if len(orderIDs) > ledger.MaxBatch {
				e.noteMassExpiry()
			}
			e.commands.afterCommit(ctx, id, applied)
			return nil
		}))
	}
	return batches.Wait()
}
