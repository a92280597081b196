// Package convert translates between the types of package sale and their public form in the API and in events.
package convert

import (
	"encoding/hex"
	"time"

	"github.com/bojanz/currency"
	"github.com/go-json-experiment/json"

	"seckill/app/openapi"
	"seckill/app/sale"
)

// Order is an order as shoppers, operators and the shop's endpoints all see it.
func Order(o *sale.Order) openapi.Order {
	payments := make([]openapi.Payment, len(o.Payments))
	for i := range o.Payments {
		payments[i] = Payment(&o.Payments[i])
	}
	return openapi.Order{
		ID: string(o.ID), SaleID: o.ID.Sale().String(), ShopperID: o.Shopper.ID, ShopperSource: o.Shopper.Source,
		SKU: o.SKU, Quantity: o.Quantity, Amount: o.Amount, Currency: o.Currency, Status: o.Status, Version: o.Version,
		CreatedAt: o.CreatedAt, ExpiresAt: o.ExpiresAt, Metadata: o.Metadata, Payments: payments, Shipping: o.Shipping(), Offered: o.Offered,
	}
}

// Payment is a payment as shown on its order.
func Payment(p *sale.Payment) openapi.Payment {
	return openapi.Payment{ID: p.ID, Provider: p.Provider, Amount: p.Amount, Currency: p.Currency, Status: p.Status, RefundedAmount: p.Refunded}
}

// ListedPayment is a payment as shown on its own.
func ListedPayment(p *sale.Payment) openapi.Payment {
	payment := Payment(p)
	payment.OrderID, payment.ReceivedAt = new(string(p.OrderID)), new(p.ReceivedAt)
	if p.Reused() {
		payment.Problem = "this payment id was first reported for another order; ask the provider whether it took money twice"
	}
	if p.Status == sale.PaymentRefundDue {
		if payment.Problem = p.Problem; p.FailedRefund != "" {
			payment.Problem = "refund " + p.FailedRefund + " failed at the provider; pay it back another way"
		}
	}
	return payment
}

// Event is an event as the shop is told of it.
func Event(e *sale.Event) openapi.Event {
	return openapi.Event{ID: e.ID(), Type: e.Type, Timestamp: e.At, PaymentID: e.PaymentID, Data: Order(&e.Order)}
}

// EncodeEvent gives the same bytes each time.
func EncodeEvent(e *sale.Event) ([]byte, error) { return json.Marshal(new(Event(e)), openapi.Tags) }

// HistoryEntry is an event as an order's history shows it.
func HistoryEntry(e *sale.Event) openapi.HistoryEntry {
	entry := openapi.HistoryEntry{Type: e.Type, At: e.At, By: e.Actor, PaymentID: e.PaymentID, Status: e.Order.Status, Version: e.Order.Version}
	if e.Type == sale.OrderExtended {
		entry.ExpiresAt = &e.Order.ExpiresAt
	}
	return entry
}

// PublicSale is a sale as shoppers see it.
func PublicSale(s *sale.Sale) openapi.Sale {
	items := make([]openapi.Item, len(s.Items))
	for i, item := range s.Items {
		items[i] = openapi.Item{SKU: item.SKU, Name: item.Name, Price: item.Price, Stock: item.Stock, Available: item.Available(), Waiting: item.Waiting}
	}
	now := time.Now().UTC().Truncate(time.Millisecond)
	digits, _ := currency.GetDigits(s.Currency)
	return openapi.Sale{
		ID: s.ID.String(), ShopID: s.ShopID.String(), Title: s.Title, Description: s.Description, ImageURL: s.ImageURL,
		Currency: s.Currency, CurrencyDigits: int(digits), State: s.State(now), ServerTime: now,
		VisibleAt: s.VisibleAt, StartsAt: s.StartsAt, EndsAt: s.EndsAt, Paused: s.Paused, Items: items,
		MaxQuantity: s.MaxQuantity, PaymentWindowSeconds: int64(s.PaymentWindow / time.Second),
		Mode: s.Mode, Draw: Draw(s), OfferWindowSeconds: int64(s.OfferWindow / time.Second), RequiredClaim: s.RequiredClaim, MaxLapses: s.MaxLapses,
	}
}

// Shop is a shop as everyone sees it.
func Shop(s *sale.Shop) openapi.Shop {
	return openapi.Shop{ID: s.ID.String(), Name: s.Name, Description: s.Description, ImageURL: s.ImageURL}
}

// ShopChange is what a request asks of a shop.
func ShopChange(c *openapi.ShopChange) sale.ShopChange {
	return sale.ShopChange{Name: c.Name, Description: c.Description, ImageURL: c.ImageURL}
}

// Draw is nil for a race. It shows the seed to nobody before the draw, not even to an operator.
func Draw(s *sale.Sale) *openapi.Draw {
	if s.Mode != sale.Draw {
		return nil
	}
	commitment := s.Line.Seed.Commitment()
	draw := &openapi.Draw{Commitment: hex.EncodeToString(commitment[:])}
	if s.Line.Drawn {
		draw.Seed = hex.EncodeToString(s.Line.Seed[:])
	}
	return draw
}

// Place is a place in line as its shopper sees it.
func Place(p *sale.Place) openapi.Place {
	place := openapi.Place{Status: p.Status, Position: p.Position, OrderID: string(p.OrderID), SKU: p.SKU, Quantity: p.Quantity}
	if p.IsWaiting() {
		place.Price = new(p.Price)
	}
	if p.Ticket != (sale.Ticket{}) {
		place.Ticket = p.Ticket.String()
	}
	return place
}

// AdminSale is a sale as operators see it.
func AdminSale(s *sale.Sale) openapi.Sale {
	full := PublicSale(s)
	full.Metadata, full.Test, full.Version = new(s.Metadata), new(s.Test), new(s.Revision)
	if !s.ExtendedUntil.IsZero() {
		full.ExtendedUntil = &s.ExtendedUntil
	}
	return full
}

// SaleChange is what a request asks of a sale.
func SaleChange(c *openapi.SaleChange) sale.Change {
	items := make([]sale.ItemChange, len(c.Items))
	for i, item := range c.Items {
		items[i] = sale.ItemChange{SKU: item.SKU, Name: item.Name, Price: item.Price, Stock: item.Stock}
	}
	return sale.Change{
		Revision: c.Version, ShopID: c.ShopID, Description: c.Description, ImageURL: c.ImageURL,
		Title: c.Title, Currency: c.Currency, VisibleAt: c.VisibleAt, StartsAt: c.StartsAt, EndsAt: c.EndsAt,
		MaxQuantity: c.MaxQuantity, PaymentWindowSeconds: c.PaymentWindowSeconds,
		Mode: c.Mode, OfferWindowSeconds: c.OfferWindowSeconds, RequiredClaim: c.RequiredClaim, MaxLapses: c.MaxLapses,
		Paused: c.Paused, Test: c.Test, Metadata: c.Metadata, Items: items,
	}
}
