package ledger

import (
	"context"
	"time"

	"seckill/app/platform/database"
)

// A DeliveryStatus says whether an event has reached the shop's URL.
type DeliveryStatus string

// The statuses of a delivery.
const (
	DeliveryPending DeliveryStatus = "pending"
	DeliveryDone    DeliveryStatus = "delivered"
	DeliveryFailed  DeliveryStatus = "failed"
	// DeliverySkipped means that no worker had a URL to post to.
	DeliverySkipped DeliveryStatus = "skipped"
)

// maxDeliveryTries puts the last try about 75 hours after the first.
const maxDeliveryTries = 27

// ClaimUnpublished takes events that are due at the exchange.
func (l *Ledger) ClaimUnpublished(ctx context.Context, c Claim) ([]OutboxEvent, error) {
	return l.claimEvents(ctx, publishJob, c)
}

func (l *Ledger) claimEvents(ctx context.Context, j job, c Claim) ([]OutboxEvent, error) {
	numbers, err := l.claim(ctx, j, c)
	if len(numbers) == 0 {
		return nil, err
	}
	list, args := database.In(nil, numbers)
	return l.selectEvents(ctx, "PRIMARY", "WHERE e.id IN "+list+" ORDER BY e.id", args...)
}

// PublishResult sorts the numbers of some events by the outcome of publishing them.
type PublishResult struct {
	// Routed events are in a queue.
	Routed []int64
	// Unrouted events were confirmed, but no queue was bound for them.
	Unrouted []int64
	// Refused events were not confirmed by the broker.
	Refused []int64
}

// SavePublishResult notes which events the broker has confirmed, and schedules the next try for the others.
func (l *Ledger) SavePublishResult(ctx context.Context, result PublishResult) error {
	if err := publishJob.update(ctx, l.db, result.Routed, "announce_at = NULL, unrouted = FALSE"); err != nil {
		return err
	}
	if err := publishJob.update(ctx, l.db, result.Unrouted, "announce_at = NULL, unrouted = TRUE"); err != nil {
		return err
	}
	return publishJob.update(ctx, l.db, result.Refused, publishJob.retrySQL())
}

// SkipDeliveries marks as skipped a batch of the events that no worker has claimed for a time, and returns how many.
// It skips none if any worker has an events URL, even a worker that is behind or has recently stopped.
func (l *Ledger) SkipDeliveries(ctx context.Context, dueFor time.Duration) (int, error) {
	if hasURL, err := l.hasEventsURL(ctx); hasURL || err != nil {
		return 0, err
	}
	const (
		isOverdue   = "deliver_at <= " + nowPlusMicros
		markSkipped = "delivery = 'skipped', deliver_at = NULL"
	)
	numbers, err := database.Select[int64](ctx, l.db,
		"SELECT id FROM order_events WHERE delivery = 'pending' AND "+isOverdue+" LIMIT ?",
		-dueFor.Microseconds(), MaxBatch)
	if len(numbers) == 0 {
		return 0, err
	}
	return len(numbers), deliverJob.updateIf(ctx, l.db, numbers, isOverdue, markSkipped, -dueFor.Microseconds())
}
