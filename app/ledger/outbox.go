package ledger

import (
	"context"
	"time"

	"github.com/jmoiron/sqlx"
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

// maxDeliveryTries puts the last try 75 hours after the first.
const maxDeliveryTries = 27

// ClaimAnnouncements takes events that are due at the exchange.
func (l *Ledger) ClaimAnnouncements(ctx context.Context, c Claim) ([]Outgoing, error) {
	return l.claimEvents(ctx, announcing, c)
}

// ClaimDeliveries takes events that are due at the shop's URL.
func (l *Ledger) ClaimDeliveries(ctx context.Context, c Claim) ([]Outgoing, error) {
	return l.claimEvents(ctx, delivering, c)
}

func (l *Ledger) claimEvents(ctx context.Context, e errand, c Claim) ([]Outgoing, error) {
	numbers, err := l.claim(ctx, e, c)
	if len(numbers) == 0 {
		return nil, err
	}
	list, args := in(nil, numbers)
	return l.selectEvents(ctx, "PRIMARY", "WHERE e.id IN "+list+" ORDER BY e.id", args...)
}

// LogAnnouncements notes which events the broker has confirmed, and sets the time of the next try for the others.
func (l *Ledger) LogAnnouncements(ctx context.Context, events []Outgoing, confirmed []bool) error {
	var done, refused []int64
	for i := range events {
		if confirmed[i] {
			done = append(done, events[i].Number)
		} else {
			refused = append(refused, events[i].Number)
		}
	}
	if err := announcing.update(ctx, l.db, done, "announce_at = NULL"); err != nil {
		return err
	}
	return announcing.update(ctx, l.db, refused, announcing.retry())
}

// A Delivery is one try at posting an event to the shop.
type Delivery struct {
	Event   *Outgoing
	TriedAt time.Time
	// HTTPStatus is zero if there was no answer.
	HTTPStatus int
	// Problem is nil if the shop took the event.
	Problem error
}

// LogDeliveries stores what came of some tries, and sets the time of the next for those that failed.
func (l *Ledger) LogDeliveries(ctx context.Context, deliveries []Delivery) error {
	var done, failed, lastFailed []int64
	rows := newInsert("deliveries (event_id, tried_at, http_status, problem)", len(deliveries))
	for _, d := range deliveries {
		rows = rows.number(d.Event.Number).time(d.TriedAt).number(int64(d.HTTPStatus)).text(describe(d.Problem)).endRow()
		switch {
		case d.Problem == nil:
			done = append(done, d.Event.Number)
		case d.Event.Tries+1 < maxDeliveryTries:
			failed = append(failed, d.Event.Number)
		default:
			lastFailed = append(lastFailed, d.Event.Number)
		}
	}
	return l.Transact(ctx, func(tx *sqlx.Conn) error {
		if err := delivering.updateIf(ctx, tx, done, "TRUE", "delivery = 'delivered', deliver_at = NULL"); err != nil {
			return err
		}
		if err := delivering.update(ctx, tx, failed, delivering.retry()); err != nil {
			return err
		}
		// Unless it has been replayed meanwhile.
		if err := delivering.updateIf(ctx, tx, lastFailed, "deliver_at IS NOT NULL AND deliver_tries + 1 >= ?",
			"delivery = 'failed', deliver_at = NULL", maxDeliveryTries); err != nil {
			return err
		}
		return rows.exec(ctx, tx)
	})
}

// SkipDeliveries gives up a batch of events that no worker has taken for a time, and returns how many.
func (l *Ledger) SkipDeliveries(ctx context.Context, dueFor time.Duration) (int, error) {
	numbers, err := selectAll(ctx, l.db, itself[int64],
		"SELECT id FROM order_events WHERE delivery = 'pending' AND deliver_at <= "+later+" LIMIT ?", -dueFor.Microseconds(), MaxBatch)
	if len(numbers) == 0 {
		return 0, err
	}
	return len(numbers), delivering.updateIf(ctx, l.db, numbers, "deliver_at <= "+later, "delivery = 'skipped', deliver_at = NULL", -dueFor.Microseconds())
}
