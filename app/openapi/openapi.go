// Package openapi holds the API's description, the server interface and client generated from it,
// and the public form of sales and orders.
package openapi

import (
	_ "embed"
	"time"

	"seckill/app/sale"
)

// Spec is the OpenAPI file.
//
//go:embed openapi.yaml
var Spec []byte

// Error makes a problem usable as a client's error.
func (p *Problem) Error() string { return p.Detail + " (" + string(p.Code) + ")" }

// OrderOf is an order as shoppers, operators and the shop's endpoints all see it.
func OrderOf(o *sale.Order) Order {
	payments := make([]Payment, len(o.Payments))
	for i := range o.Payments {
		payments[i] = PaymentOf(&o.Payments[i])
	}
	return Order{
		ID: string(o.ID), SaleID: o.ID.Sale().String(), ShopperID: o.Shopper.ID, ShopperSource: o.Shopper.Source,
		SKU: o.SKU, Quantity: o.Quantity, Amount: o.Amount, Currency: o.Currency, Status: o.Status, Version: o.Version,
		CreatedAt: o.CreatedAt, ExpiresAt: o.ExpiresAt, Metadata: o.Metadata, Payments: payments,
	}
}

// PaymentOf is a payment as shown on its order.
func PaymentOf(p *sale.Payment) Payment {
	return Payment{ID: p.ID, Amount: p.Amount, Currency: p.Currency, Status: p.Status, RefundedAmount: p.Refunded}
}

// ListedPaymentOf is a payment as shown on its own.
func ListedPaymentOf(p *sale.Payment) Payment {
	payment := PaymentOf(p)
	payment.OrderID, payment.ReceivedAt = new(string(p.OrderID)), new(p.ReceivedAt)
	return payment
}

// PublicSaleOf is a sale as shoppers see it.
func PublicSaleOf(s *sale.Sale) Sale {
	items := make([]Item, len(s.Items))
	for i, item := range s.Items {
		items[i] = Item{SKU: item.SKU, Price: item.Price, Stock: item.Stock, Available: item.Available()}
	}
	now := time.Now().UTC().Truncate(time.Millisecond)
	return Sale{
		ID: s.ID.String(), Title: s.Title, Currency: s.Currency, State: s.State(now), ServerTime: now,
		VisibleAt: s.VisibleAt, StartsAt: s.StartsAt, EndsAt: s.EndsAt, Paused: s.Paused, Items: items,
		MaxQuantity: s.MaxQuantity, PaymentWindowSeconds: int64(s.PaymentWindow / time.Second),
	}
}

// AdminSaleOf is a sale as operators see it.
func AdminSaleOf(s *sale.Sale) Sale {
	full := PublicSaleOf(s)
	full.Metadata, full.Test = new(s.Metadata), new(s.Test)
	return full
}

// Change is what the request asks of a sale.
func (c *SaleChange) Change() sale.Change {
	items := make([]sale.ItemChange, len(c.Items))
	for i, item := range c.Items {
		items[i] = sale.ItemChange{SKU: item.SKU, Price: item.Price, Stock: item.Stock}
	}
	return sale.Change{
		Title: c.Title, Currency: c.Currency, VisibleAt: c.VisibleAt, StartsAt: c.StartsAt, EndsAt: c.EndsAt,
		MaxQuantity: c.MaxQuantity, PaymentWindowSeconds: c.PaymentWindowSeconds,
		Paused: c.Paused, Test: c.Test, Metadata: c.Metadata, Items: items,
	}
}
