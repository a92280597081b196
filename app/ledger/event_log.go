package ledger

import (
	"context"
	"math"
	"time"

	"seckill/app/sale"
)

// An EventFilter picks among the events that the shop is told of. A zero field picks all.
type EventFilter struct {
	Number   int64
	OrderID  sale.OrderID
	SaleID   sale.ID
	Delivery DeliveryStatus
	Since    time.Time
}

// index is named because, to save itself a sort, MySQL would rather walk the whole table by id.
func (f *EventFilter) index() string {
	switch {
	case f.OrderID != "":
		return "by_order"
	case f.SaleID != 0:
		return "by_sale"
	case f.Delivery != "":
		return "by_delivery"
	default:
		return "PRIMARY"
	}
}

// numberBefore returns a number below that of every event since a time. Numbers follow time to within the length of a transaction.
func (l *Ledger) numberBefore(ctx context.Context, since time.Time) (int64, error) {
	if since.IsZero() {
		return 0, nil
	}
	first, err := selectAll(ctx, l.db, itself[time.Time], "SELECT happened_at FROM order_events WHERE happened_at >= ? ORDER BY happened_at LIMIT 1", since)
	if len(first) == 0 {
		return math.MaxInt64, err
	}
	least, err := selectAll(ctx, l.db, itself[int64],
		"SELECT MIN(id) - 1 FROM order_events FORCE INDEX (by_happened_at) WHERE happened_at BETWEEN ? AND ?", first[0], first[0].Add(time.Minute))
	return append(least, 0)[0], err
}

func (f *EventFilter) conditions() (c conditions) {
	c.add("e.delivery IS NOT NULL")
	c.addIf(f.Number != 0, "e.id = ?", f.Number)
	c.addIf(f.OrderID != "", "e.order_id = ?", f.OrderID)
	c.addIf(f.SaleID != 0, "e.sale_id = ?", f.SaleID)
	c.addIf(f.Delivery != "", "e.delivery = ?", f.Delivery)
	c.addIf(f.Delivery != "" && f.Delivery != DeliveryPending, "e.deliver_at IS NULL") // which leaves the index in the order of ids
	c.addIf(!f.Since.IsZero(), "e.happened_at >= ?", f.Since)
	return c
}

// A LoggedEvent is an event with every try at delivering it.
type LoggedEvent struct {
	Outgoing
	Log []LoggedTry
}

// A LoggedTry is a row of the delivery log.
type LoggedTry struct {
	EventNumber int64     `db:"event_id"`
	TriedAt     time.Time `db:"tried_at"`
	HTTPStatus  int       `db:"http_status"`
	Problem     string    `db:"problem"`
}

// EventLog reads a page of events, newest first, from below a number unless that is zero.
func (l *Ledger) EventLog(ctx context.Context, filter EventFilter, below int64, limit int) ([]LoggedEvent, error) {
	above, err := l.numberBefore(ctx, filter.Since)
	if err != nil {
		return nil, err
	}
	where := filter.conditions()
	where.addIf(above != 0, "e.id > ?", above)
	where.addIf(below != 0, "e.id < ?", below)
	events, err := l.selectEvents(ctx, filter.index(), where.sql+" ORDER BY e.id DESC LIMIT ?", append(where.args, limit)...)
	if err != nil {
		return nil, err
	}
	numbers := make([]int64, len(events))
	for i := range events {
		numbers[i] = events[i].Number
	}
	list, args := in(nil, numbers)
	tries, err := selectAll(ctx, l.db, itself[LoggedTry],
		"SELECT event_id, tried_at, http_status, problem FROM deliveries WHERE event_id IN "+list+" ORDER BY event_id, id", args...)
	logs := map[int64][]LoggedTry{}
	for _, try := range tries {
		logs[try.EventNumber] = append(logs[try.EventNumber], try)
	}
	logged := make([]LoggedEvent, len(events))
	for i := range events {
		logged[i] = LoggedEvent{events[i], logs[events[i].Number]}
	}
	return logged, err
}

// Replay makes events due again, at the exchange or else at the shop's URL, and returns how many.
func (l *Ledger) Replay(ctx context.Context, filter EventFilter, toExchange bool) (count int, err error) {
	assignments := "delivery = 'pending', deliver_tries = 0, deliver_at = UTC_TIMESTAMP(3)"
	if toExchange {
		assignments = "announce_tries = 0, announce_at = UTC_TIMESTAMP(3)"
	}
	after, err := l.numberBefore(ctx, filter.Since)
	if err != nil {
		return 0, err
	}
	for {
		where := filter.conditions()
		where.add("e.id > ?", after)
		numbers, err := selectAll(ctx, l.db, itself[int64],
			"SELECT e.id FROM order_events e FORCE INDEX ("+filter.index()+") "+where.sql+" ORDER BY e.id LIMIT ?", append(where.args, MaxBatch)...)
		if len(numbers) == 0 {
			return count, err
		}
		if err := delivering.updateIf(ctx, l.db, numbers, "TRUE", assignments); err != nil {
			return count, err
		}
		// Another page would only find what has happened meanwhile, and so on for as long as a rush lasts.
		if count, after = count+len(numbers), numbers[len(numbers)-1]; len(numbers) < MaxBatch {
			return count, nil
		}
	}
}

// PruneDeliveries forgets a batch of the tries that are older than a time, and returns how many. Their events stay.
func (l *Ledger) PruneDeliveries(ctx context.Context, keepFor time.Duration) (int, error) {
	// Ids rise with time, so the oldest are found without an index.
	old, err := selectAll(ctx, l.db, itself[int64], "SELECT id FROM (SELECT id, tried_at FROM deliveries ORDER BY id LIMIT ?) oldest WHERE tried_at < "+later,
		MaxBatch, -keepFor.Microseconds())
	if len(old) == 0 {
		return 0, err
	}
	list, args := in(nil, old)
	_, err = Exec(ctx, l.db, "DELETE FROM deliveries WHERE id IN "+list, args...)
	return len(old), err
}
