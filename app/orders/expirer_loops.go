package orders

import (
	"context"
	"time"

	"seckill/app/ledger"
	"seckill/app/platform/metrics"
	"seckill/app/worker"
	"seckill/broker"
)

// A timeout message arrives a little before the deadline that it names. maxEarliness bounds the wait for that
// deadline, in case the clocks differ.
const maxEarliness = time.Second

// ConsumeTimeouts is the loop that expires orders when a timeout message is dead-lettered from its delay queue.
func (e *Expirer) ConsumeTimeouts(ctx context.Context) {
	worker.Consume(ctx, e.env, e.broker, broker.Consumer{
		Queue:      broker.Timeout,
		Name:       "expirer",
		Handle:     e.handleTimeouts,
		BatchDelay: func() time.Duration { return 50 * time.Millisecond },
	})
}

func (e *Expirer) handleTimeouts(ctx context.Context, bodies [][]byte) error {
	var earliness time.Duration
	for _, body := range bodies {
		deadline, err := decodeTimeout(body)
		if err != nil {
			return err
		}
		earliness = max(earliness, deadline.Sub(e.env.Now()))
	}
	if err := e.env.Sleep(ctx, min(earliness, maxEarliness)); err != nil {
		return err
	}
	_, err := e.expireDue(ctx, 0)
	return err
}

// Sweep is the backstop loop for timeout messages that are lost or late. It also expires the orders that have no
// message left: those whose deadline has moved, and those whose sale was locked when their message came.
func (e *Expirer) Sweep(ctx context.Context) {
	worker.Every(ctx, e.env, "sweeper", 500*time.Millisecond, e.sweepOnce)
}

func (e *Expirer) sweepOnce(ctx context.Context) error {
	queryCtx, cancel := e.env.WithTimeout(ctx, worker.QueryTimeout)
	defer cancel()
	due, err := e.ledger.Overdue(queryCtx, ledger.MaxBatch)
	if err != nil {
		return err
	}

	mayBeLate := due.Orders == ledger.MaxBatch || (due.Orders > 0 && due.Longest >= e.sweepDelay)
	if mayBeLate {
		expired, err := e.expireDue(ctx, e.sweepDelay)
		e.env.Metrics.CountBackstop(metrics.BackstopSweep, expired)
		if err != nil {
			return err
		}
	}
	if due.HasMovedDeadline || e.skippedSale.Swap(false) {
		_, err = e.expireDue(ctx, 0)
	}
	return err
}
