package ledger

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/jmoiron/sqlx"

	"seckill/app/platform/database"
	"seckill/app/sale"
)

// A paymentSnapshot is a payment as it was at an event. Events store it as JSON.
type paymentSnapshot struct {
	Provider sale.Provider      `json:"provider"`
	ID       string             `json:"id"`
	Amount   int64              `json:"amount"`
	Currency string             `json:"currency"`
	Refunded int64              `json:"refunded,omitzero"`
	Status   sale.PaymentStatus `json:"status"`
	Shipping sale.Shipping      `json:"shipping,omitzero"`
}

const eventColumns = `order_events (sale_id, type, actor, payment_id, happened_at, payments,
	announce_at, deliver_at, delivery, order_id, version, generation, status, expires_at)`

// saveEvents stores events, which also puts them in the outbox. Their orders must be saved first.
func saveEvents(ctx context.Context, tx *sqlx.Conn, s *StoredSale, events []sale.Event) error {
	if len(events) == 0 {
		return nil
	}
	if len(events) >= minEventsToCopy && differOnlyByOrder(events) {
		return copyEventsFromOrders(ctx, tx, s, events)
	}
	rows := database.NewInsert(eventColumns, len(events))
	for i := range events {
		o := &events[i].Order
		rows = appendEventValues(rows, s, &events[i]).
			Text(string(o.ID)).Number(o.Version).Number(o.Generation).Text(string(o.Status)).Time(o.ExpiresAt).
			EndRow()
	}
	return rows.Exec(ctx, tx)
}

// differOnlyByOrder reports whether the events have one type, one actor and no payments, as in a mass expiry.
func differOnlyByOrder(events []sale.Event) bool {
	for i := range events {
		e := &events[i]
		if e.Type != events[0].Type || e.Actor != events[0].Actor || len(e.Order.Payments) > 0 {
			return false
		}
	}
	return true
}

// minEventsToCopy keeps small batches from using INSERT ... SELECT, for which MariaDB locks the table's counter.
const minEventsToCopy = 100

// copyEventsFromOrders takes each event's order columns from the order's row. So MySQL has far less to parse,
// and parsing is a third of its work on a large batch of events.
func copyEventsFromOrders(ctx context.Context, tx *sqlx.Conn, s *StoredSale, events []sale.Event) error {
	orderIDs := make([]sale.OrderID, len(events))
	for i := range events {
		orderIDs[i] = events[i].Order.ID
	}
	list, args := database.In([]any{s.ID}, orderIDs)
	sharedValues := string(appendEventValues(nil, s, &events[0])) // Each value is followed by a comma.
	saved, err := database.Exec(ctx, tx, "INSERT INTO "+eventColumns+
		" SELECT "+sharedValues+" id, version, generation, status, expires_at"+
		" FROM orders FORCE INDEX (PRIMARY) WHERE sale_id = ? AND id IN "+list, args...)
	if err == nil && saved != int64(len(events)) {
		return fmt.Errorf("%d events came to %d rows", len(events), saved)
	}
	return err
}

// appendEventValues appends the values of the columns before order_id.
func appendEventValues(row database.Insert, s *StoredSale, e *sale.Event) database.Insert {
	snapshots := make([]paymentSnapshot, len(e.Order.Payments))
	for i, p := range e.Order.Payments {
		snapshots[i] = paymentSnapshot{
			Provider: p.Provider, ID: p.ID, Amount: p.Amount, Currency: p.Currency,
			Refunded: p.Refunded, Status: p.Status, Shipping: p.Shipping,
		}
	}
	payments, _ := json.Marshal(snapshots, jsontext.AllowInvalidUTF8(true)) // With this option it cannot fail.
	row = row.Number(int64(s.ID)).Text(string(e.Type)).Text(string(e.Actor)).Text(e.PaymentID).
		Time(e.At).Text(string(payments))

	// The last three columns put the event in the outbox. The shop's systems never hear of a test sale.
	if !e.Type.Public() || s.Test {
		return row.Null().Null().Null()
	}
	return row.Time(e.At).Time(e.At).Text(string(DeliveryPending))
}

// An OutboxEvent is a stored event, with the state of its delivery to the shop's URL.
type OutboxEvent struct {
	sale.Event
	Delivery DeliveryStatus
	// Tries counts the tries that have failed since the event happened or was last replayed.
	Tries     int
	NextTryAt time.Time
	// Unrouted says that no queue was bound for it when it was last published.
	Unrouted bool
}

type eventRow struct {
	Number     int64          `db:"event_id"`
	Type       sale.EventType `db:"type"`
	Actor      sale.Actor     `db:"actor"`
	PaymentID  string         `db:"payment_id"`
	HappenedAt time.Time      `db:"happened_at"`
	Payments   []byte         `db:"payments"`
	Delivery   sql.NullString `db:"delivery"`
	Tries      int            `db:"deliver_tries"`
	DeliverAt  sql.NullTime   `db:"deliver_at"`
	Unrouted   bool           `db:"unrouted"`
	orderRow
}

// selectEvents reads events, each with its order as it was at the event.
func (l *Ledger) selectEvents(ctx context.Context, index, rest string, args ...any) ([]OutboxEvent, error) {
	rows, err := database.Select[eventRow](ctx, l.db, `
		SELECT e.id AS event_id, e.type, e.actor, e.payment_id, e.happened_at,
			e.delivery, e.deliver_tries, e.deliver_at, e.version, e.status, e.expires_at, e.payments, e.unrouted,
			o.id, o.shopper_id, o.shopper_source, o.sku, o.quantity, o.amount, o.currency, o.metadata,
			o.created_at, o.offered
		FROM order_events e FORCE INDEX (`+index+`)
		STRAIGHT_JOIN orders o ON o.sale_id = e.sale_id AND o.id = e.order_id `+rest, args...)
	if err != nil {
		return nil, err
	}
	events := make([]OutboxEvent, len(rows))
	for i := range rows {
		if events[i], err = rows[i].event(); err != nil {
			return nil, err
		}
	}
	return events, nil
}

func (r *eventRow) event() (OutboxEvent, error) {
	var snapshots []paymentSnapshot
	if err := json.Unmarshal(r.Payments, &snapshots); err != nil {
		return OutboxEvent{}, fmt.Errorf("read the payments of event %d: %w", r.Number, err)
	}
	order := r.order()
	for _, p := range snapshots {
		order.Payments = append(order.Payments, sale.Payment{
			PaymentKey: sale.PaymentKey{Provider: p.Provider, ID: p.ID}, OrderID: order.ID,
			Amount: p.Amount, Currency: p.Currency, Refunded: p.Refunded, Status: p.Status, Shipping: p.Shipping,
		})
	}
	return OutboxEvent{
		Event: sale.Event{
			Number: r.Number, Type: r.Type, Actor: r.Actor, At: r.HappenedAt, PaymentID: r.PaymentID, Order: order,
		},
		Delivery:  DeliveryStatus(r.Delivery.String),
		Tries:     r.Tries,
		NextTryAt: r.DeliverAt.Time,
		Unrouted:  r.Unrouted,
	}, nil
}

// EventsOfOrder reads what has happened to an order, oldest first.
func (l *Ledger) EventsOfOrder(ctx context.Context, orderID sale.OrderID) ([]sale.Event, error) {
	stored, err := l.selectEvents(ctx, "by_order", "WHERE e.order_id = ? ORDER BY e.id", orderID)
	events := make([]sale.Event, len(stored))
	for i := range stored {
		events[i] = stored[i].Event
	}
	return events, err
}
