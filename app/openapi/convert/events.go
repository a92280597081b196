package convert

import (
	"github.com/go-json-experiment/json"

	"seckill/app/openapi"
	"seckill/app/sale"
)

// Event returns an event as it is sent to the shop.
func Event(e *sale.Event) openapi.Event {
	return openapi.Event{ID: e.ID(), Type: e.Type, Timestamp: e.At, PaymentID: e.PaymentID, Data: Order(&e.Order)}
}

// EncodeEvent returns an event's JSON. The same event always gives the same bytes.
func EncodeEvent(e *sale.Event) ([]byte, error) { return json.Marshal(new(Event(e)), openapi.Tags) }

// HistoryEntry returns an event as it is shown in an order's history.
func HistoryEntry(e *sale.Event) openapi.HistoryEntry {
	entry := openapi.HistoryEntry{
		Type:      e.Type,
		At:        e.At,
		By:        e.Actor,
		PaymentID: e.PaymentID,
		Status:    e.Order.Status,
		Version:   e.Order.Version,
	}
	if e.Type == sale.OrderExtended {
		entry.ExpiresAt = &e.Order.ExpiresAt
	}
	return entry
}
