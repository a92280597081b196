package reconcile

import (
	"context"
	"time"

	"seckill/app/orders"
	"seckill/app/platform"
	"seckill/broker"
)

const (
	// quietTime is long enough for a worker to record the messages that it has received.
	quietTime          = 400 * time.Millisecond
	maxBrokerWait      = time.Minute
	brokerPollInterval = 100 * time.Millisecond
)

// waitForBroker lets the orders that Redis has lost arrive through the broker, before their units are sold again.
// It waits until the sale has had no new order for quietTime. An order that comes later still is caught by its epoch.
func (r *Reconciler) waitForBroker(ctx context.Context, seen *gateView, closedAt time.Time) error {
	// An order that was admitted just before the gate closed can be confirmed until this time.
	quietSince := closedAt.Add(orders.ConfirmTimeout)
	lastCount := int64(-1)

	for r.env.Since(closedAt) < maxBrokerWait {
		current, err := r.ledger.Sale(ctx, seen.stored.ID)
		if err != nil {
			return err
		}
		isBusy := current.Recorded() != lastCount
		lastCount = current.Recorded()

		if !isBusy && r.env.Since(quietSince) >= quietTime {
			// A gate that was open had every order that the broker has, and those are recorded.
			if seen.status.Open || r.brokerIsDrained(ctx) {
				return nil
			}
			isBusy = true
		}
		if now := r.env.Now(); isBusy && now.After(quietSince) {
			quietSince = now
		}
		if err := r.env.Sleep(ctx, brokerPollInterval); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reconciler) brokerIsDrained(ctx context.Context) bool {
	ctx, cancel := r.env.WithTimeout(ctx, platform.ReadTimeout)
	defer cancel()
	// Orders move from the first queue to the second, so none can slip between the two reads.
	for _, queue := range []broker.Queue{broker.Create, broker.Retry} {
		if backlog, err := r.broker.Backlog(ctx, queue); err != nil || backlog > 0 {
			return false
		}
	}
	return true
}
