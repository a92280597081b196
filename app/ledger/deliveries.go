package ledger

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/jmoiron/sqlx"

	"seckill/app/platform/database"
)

// maxPause limits how long one response can delay the other events. Some of them are offers, which soon expire.
const maxPause = 5 * time.Minute

var errNotSent = errors.New("not sent, since the shop has answered 410 Gone; a replay resumes sending")

// A Delivery is one try at posting an event to the shop.
type Delivery struct {
	Event   *OutboxEvent
	TriedAt time.Time
	// HTTPStatus is zero if there was no answer.
	HTTPStatus int
	// Problem is nil if the shop took the event.
	Problem error
	// RetryAfter is how long the shop asked us to wait, if it did.
	RetryAfter time.Duration
}

func (d *Delivery) isGone() bool { return d.HTTPStatus == http.StatusGone }

// pause is how long all events should wait. Only these statuses describe the receiver, and not one event.
func (d *Delivery) pause() time.Duration {
	switch d.HTTPStatus {
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return min(d.RetryAfter, maxPause)
	default:
		return 0
	}
}

// A postponement delays the next try by at least a wait. The tries that were scheduled within that wait count as
// used, so that a Retry-After header does not lengthen the whole span of retries.
type postponement struct {
	wait  time.Duration
	tries int
}

func (d *Delivery) postponement() postponement {
	wait := min(d.RetryAfter, deliverJob.maxWait)
	triesUsed := deliverJob.triesWithin(wait, d.Event.Tries)
	triesBeforeLast := maxDeliveryTries - 1 - d.Event.Tries
	return postponement{wait: wait, tries: min(triesUsed, triesBeforeLast)}
}

// ClaimDeliveries takes events that are due at the shop's URL. It takes none while the URL is paused.
// If the URL has answered 410 Gone, it marks the events as failed without sending them.
func (l *Ledger) ClaimDeliveries(ctx context.Context, c Claim) ([]OutboxEvent, error) {
	url := c.By.EventsURL
	state, err := l.endpoint(ctx, url)
	if err != nil || state.Paused {
		return nil, err
	}
	events, err := l.claimEvents(ctx, deliverJob, c)
	if err != nil || !state.Gone || len(events) == 0 {
		return events, err
	}
	// Read the state again, because these may be the events of a replay that has just resumed the URL.
	if state, err = l.endpoint(ctx, url); err != nil || !state.Gone {
		return events, err
	}
	unsent := make([]Delivery, len(events))
	for i := range events {
		unsent[i] = Delivery{Event: &events[i], TriedAt: l.clock.Now(), Problem: errNotSent}
	}
	return nil, l.LogDeliveries(ctx, url, unsent)
}

// LogDeliveries stores the outcomes of some tries at a URL, and schedules the next try of each event that failed.
func (l *Ledger) LogDeliveries(ctx context.Context, url Digest, deliveries []Delivery) error {
	var delivered, gone, outOfTries []int64
	toRetry := map[postponement][]int64{}
	logRows := database.NewInsert("deliveries (event_id, tried_at, http_status, problem)", len(deliveries))
	for _, d := range deliveries {
		number := d.Event.Number
		logRows = logRows.Number(number).Time(d.TriedAt).Number(int64(d.HTTPStatus)).Text(problemText(d.Problem)).
			EndRow()
		switch {
		case d.Problem == nil:
			delivered = append(delivered, number)
		case d.isGone(), errors.Is(d.Problem, errNotSent):
			gone = append(gone, number)
		case d.Event.Tries+1 < maxDeliveryTries:
			next := d.postponement()
			toRetry[next] = append(toRetry[next], number)
		default:
			outOfTries = append(outOfTries, number)
		}
	}
	const (
		markDelivered = "delivery = 'delivered', deliver_at = NULL"
		markFailed    = "delivery = 'failed', deliver_at = NULL"
		// A replay during the try resets the count, and the event must then stay pending.
		wasLastTry = "deliver_at IS NOT NULL AND deliver_tries + 1 >= ?"
	)
	return l.db.Transact(ctx, func(tx *sqlx.Conn) error {
		if err := deliverJob.updateIf(ctx, tx, delivered, "TRUE", markDelivered); err != nil {
			return err
		}
		for next, numbers := range toRetry {
			if err := deliverJob.update(ctx, tx, numbers, deliverJob.retryAfterSQL(next.wait, next.tries)); err != nil {
				return err
			}
		}
		if err := deliverJob.update(ctx, tx, gone, markFailed); err != nil {
			return err
		}
		if err := deliverJob.updateIf(ctx, tx, outOfTries, wasLastTry, markFailed, maxDeliveryTries); err != nil {
			return err
		}
		if err := restrictEndpoint(ctx, tx, url, deliveries); err != nil {
			return err
		}
		return logRows.Exec(ctx, tx)
	})
}
