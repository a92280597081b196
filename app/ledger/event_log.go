package ledger

import (
	"context"
	"math"
	"time"

	"seckill/app/platform/database"
	"seckill/app/sale"
)

// An EventFilter selects among the events that are sent to the shop. A zero field matches all.
type EventFilter struct {
	Number   int64
	OrderID  sale.OrderID
	SaleID   sale.ID
	Delivery DeliveryStatus
	Since    time.Time
	// Unreceived selects the events of the Required types that no queue took, and that have no URL to go to.
	Unreceived bool
	Required   []sale.EventType
}

// PicksAll reports whether the filter matches every event.
func (f *EventFilter) PicksAll() bool {
	return f.Number == 0 && f.OrderID == "" && f.SaleID == 0 && f.Delivery == "" && f.Since.IsZero() && !f.Unreceived
}

// index returns the index to force. To avoid a sort, MySQL would otherwise scan the whole table by id.
func (f *EventFilter) index() string {
	switch {
	case f.OrderID != "":
		return "by_order"
	case f.Unreceived:
		return "by_unrouted"
	case f.SaleID != 0:
		return "by_sale"
	case f.Delivery != "":
		return "by_delivery"
	default:
		return "PRIMARY"
	}
}

// numberBefore returns a number that is below that of every event since a time. Numbers follow time only to within
// the length of a transaction, so it takes the lowest number of the first minute.
func (l *Ledger) numberBefore(ctx context.Context, since time.Time) (int64, error) {
	if since.IsZero() {
		return 0, nil
	}
	first, err := selectValue[time.Time](ctx, l.db,
		"SELECT happened_at FROM order_events WHERE happened_at >= ? ORDER BY happened_at LIMIT 1", since)
	if first.IsZero() {
		return math.MaxInt64, err
	}
	return selectValue[int64](ctx, l.db,
		"SELECT MIN(id) - 1 FROM order_events FORCE INDEX (by_happened_at) WHERE happened_at BETWEEN ? AND ?",
		first, first.Add(time.Minute))
}

func (l *Ledger) eventConditions(ctx context.Context, f *EventFilter) (database.Conditions, error) {
	var where database.Conditions
	where.Add("e.delivery IS NOT NULL")
	where.AddIf(f.Number != 0, "e.id = ?", f.Number)
	where.AddIf(f.OrderID != "", "e.order_id = ?", f.OrderID)
	where.AddIf(f.SaleID != 0, "e.sale_id = ?", f.SaleID)
	where.AddIf(f.Delivery != "", "e.delivery = ?", f.Delivery)
	// This is always true of a finished delivery. Saying so lets MySQL read by_delivery in the order of ids.
	where.AddIf(f.Delivery != "" && f.Delivery != DeliveryPending, "e.deliver_at IS NULL")
	where.AddIf(!f.Since.IsZero(), "e.happened_at >= ?", f.Since)
	if !f.Unreceived {
		return where, nil
	}
	hasURL, err := l.hasEventsURL(ctx)
	if hasURL {
		where.Add("e.delivery = 'skipped'")
	} else {
		where.Add("e.delivery IN ('pending', 'skipped')")
	}
	types, args := database.In(nil, f.Required)
	where.Add("e.unrouted = TRUE AND e.type IN "+types, args...)
	return where, err
}

// CountUnreceived counts, up to MaxCounted, the events of these types that have reached nobody.
func (l *Ledger) CountUnreceived(ctx context.Context, required []sale.EventType) (int64, error) {
	if len(required) == 0 {
		return 0, nil
	}
	where, err := l.eventConditions(ctx, &EventFilter{Unreceived: true, Required: required})
	if err != nil {
		return 0, err
	}
	return selectValue[int64](ctx, l.db,
		"SELECT COUNT(*) FROM (SELECT 1 FROM order_events e FORCE INDEX (by_unrouted) "+where.SQL+" LIMIT ?) counted",
		append(where.Args, MaxCounted)...)
}

// A LoggedEvent is an event with every try at delivering it.
type LoggedEvent struct {
	OutboxEvent
	Log []LoggedTry
}

// A LoggedTry is a row of the delivery log.
type LoggedTry struct {
	EventNumber int64     `db:"event_id"`
	TriedAt     time.Time `db:"tried_at"`
	HTTPStatus  int       `db:"http_status"`
	Problem     string    `db:"problem"`
}

// EventLog reads a page of events, newest first. It starts below a number, unless that is zero.
func (l *Ledger) EventLog(ctx context.Context, filter EventFilter, below int64, limit int) ([]LoggedEvent, error) {
	above, err := l.numberBefore(ctx, filter.Since)
	if err != nil {
		return nil, err
	}
	where, err := l.eventConditions(ctx, &filter)
	if err != nil {
		return nil, err
	}
	where.AddIf(above != 0, "e.id > ?", above)
	where.AddIf(below != 0, "e.id < ?", below)
	events, err := l.selectEvents(ctx, filter.index(), where.SQL+" ORDER BY e.id DESC LIMIT ?",
		append(where.Args, limit)...)
	if err != nil {
		return nil, err
	}
	return l.withTries(ctx, events)
}

// withTries adds each event's rows of the delivery log.
func (l *Ledger) withTries(ctx context.Context, events []OutboxEvent) ([]LoggedEvent, error) {
	numbers := make([]int64, len(events))
	for i := range events {
		numbers[i] = events[i].Number
	}
	list, args := database.In(nil, numbers)
	tries, err := database.Select[LoggedTry](ctx, l.db, `SELECT event_id, tried_at, http_status, problem FROM deliveries
		WHERE event_id IN `+list+" ORDER BY event_id, id", args...)
	byEvent := map[int64][]LoggedTry{}
	for _, try := range tries {
		byEvent[try.EventNumber] = append(byEvent[try.EventNumber], try)
	}
	logged := make([]LoggedEvent, len(events))
	for i := range events {
		logged[i] = LoggedEvent{OutboxEvent: events[i], Log: byEvent[events[i].Number]}
	}
	return logged, err
}

// ReplayEvents makes events due again, at the exchange or else at the shop's URL, and returns how many.
// A replay to the URL also resumes a URL that is paused or gone.
func (l *Ledger) ReplayEvents(ctx context.Context, filter EventFilter, toExchange bool) (int, error) {
	assignments := "announce_tries = 0, announce_at = UTC_TIMESTAMP(3)"
	if !toExchange {
		assignments = "delivery = 'pending', deliver_tries = 0, deliver_at = UTC_TIMESTAMP(3)"
		if err := l.resumeEndpoints(ctx); err != nil {
			return 0, err
		}
	}
	after, err := l.numberBefore(ctx, filter.Since)
	if err != nil {
		return 0, err
	}
	count := 0
	for {
		where, err := l.eventConditions(ctx, &filter)
		if err != nil {
			return count, err
		}
		where.Add("e.id > ?", after)
		numbers, err := database.Select[int64](ctx, l.db,
			"SELECT e.id FROM order_events e FORCE INDEX ("+filter.index()+") "+where.SQL+" ORDER BY e.id LIMIT ?",
			append(where.Args, MaxBatch)...)
		if len(numbers) == 0 {
			return count, err
		}
		if err := deliverJob.updateIf(ctx, l.db, numbers, "TRUE", assignments); err != nil {
			return count, err
		}
		count += len(numbers)
		// Stop at a short page. Another would find only new events, and during a rush the loop would never end.
		if len(numbers) < MaxBatch {
			return count, nil
		}
		after = numbers[len(numbers)-1]
	}
}

// PruneDeliveries deletes a batch of the tries that are older than keepFor, and returns how many. Their events stay.
func (l *Ledger) PruneDeliveries(ctx context.Context, keepFor time.Duration) (int, error) {
	// Ids rise with time, so the oldest rows are found without an index on the time.
	old, err := database.Select[int64](ctx, l.db,
		"SELECT id FROM (SELECT id, tried_at FROM deliveries ORDER BY id LIMIT ?) oldest WHERE tried_at < "+
			nowPlusMicros, MaxBatch, -keepFor.Microseconds())
	if len(old) == 0 {
		return 0, err
	}
	list, args := database.In(nil, old)
	_, err = database.Exec(ctx, l.db, "DELETE FROM deliveries WHERE id IN "+list, args...)
	return len(old), err
}
