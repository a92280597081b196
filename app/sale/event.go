package sale

import (
	"strconv"
	"strings"
	"time"
)

// An Actor is who or what changed an order. A provider acts under its own name.
type Actor string

// The actors in an order's history, besides the providers.
const (
	ByShopper  Actor = "shopper"
	ByAdmin    Actor = "admin"
	ByDeadline Actor = "deadline"
	ByLine     Actor = "line"
	ByLedger   Actor = "ledger"
)

// An EventType says what happened to an order.
type EventType string

// The events that are sent to the shop.
const (
	OrderOffered   EventType = "order.offered"
	OrderPaid      EventType = "order.paid"
	OrderCancelled EventType = "order.cancelled"
	OrderExpired   EventType = "order.expired"
	OrderRejected  EventType = "order.rejected"
	OrderRefunded  EventType = "order.refunded"
	RefundIsDue    EventType = "payment.refund_due"
)

// The events that only an order's history shows.
const (
	OrderCreated    EventType = "order.created"
	OrderExtended   EventType = "order.extended"
	OrderRestocked  EventType = "order.restocked"
	PaymentIsLate   EventType = "payment.pending"
	RefundWasPartly EventType = "payment.partly_refunded"
	RefundWasMade   EventType = "payment.refunded"
	RefundHasFailed EventType = "payment.refund_failed"
)

// Public reports whether events of this type are sent to the shop.
func (t EventType) Public() bool {
	switch t {
	case OrderOffered, OrderPaid, OrderCancelled, OrderExpired, OrderRejected, OrderRefunded, RefundIsDue:
		return true
	default:
		return false
	}
}

// An Event is one thing that happened to an order.
type Event struct {
	// Number is zero until the event is stored.
	Number int64
	Type   EventType
	Actor  Actor
	At     time.Time
	// PaymentID names the payment concerned, if there is one.
	PaymentID string
	// Order is a copy of the order just after the event.
	Order Order
	// NeedsRelease says that the order has lost its hold or given back its units, so the gate
	// must be updated.
	NeedsRelease bool
}

const eventPrefix = "evt_"

// ID includes the order's id, because a database that is restored from a backup reuses event numbers.
func (e *Event) ID() string {
	return eventPrefix + strings.TrimPrefix(string(e.Order.ID), orderPrefix) + "_" + strconv.FormatInt(e.Number, 10)
}

// ParseEventID returns the order and the number in an event's id.
func ParseEventID(text string) (order OrderID, number int64, ok bool) {
	rest, prefixed := strings.CutPrefix(text, eventPrefix)
	orderPart, digits, _ := strings.Cut(rest, "_")
	number, err := strconv.ParseInt(digits, 10, 64)
	order = OrderID(orderPrefix + orderPart)
	return order, number, prefixed && err == nil && number > 0 && order.Sale() != 0
}

// History puts an order's creation, which has no stored event, before its events.
func History(order *Order, events []Event) []Event {
	created := Event{
		Type:  OrderCreated,
		Actor: ByShopper,
		At:    order.CreatedAt,
		Order: Order{Status: Unpaid, Version: 1},
	}
	if order.Offered {
		created.Actor = ByLine
	}
	if order.Status == Queued || order.Status == Rejected {
		created.Order = Order{Status: Queued}
	}
	return append([]Event{created}, events...)
}
