package sale_test

import (
	"fmt"
	"time"

	"pgregory.net/rapid"

	"seckill/app/sale"
)

// rarely is true about one time in five, and shrinks to false.
func rarely(t *rapid.T, label string) bool { return rapid.IntRange(0, 4).Draw(t, label) == 4 }

func numberedShopper(n int) sale.Shopper { return sale.Shopper{ID: fmt.Sprint("shopper", n)} }

func drawShopper(t *rapid.T) sale.Shopper {
	return numberedShopper(rapid.IntRange(0, shopperCount-1).Draw(t, "shopper"))
}

func (x *machine) newOrder(id string, shopper sale.Shopper, quantity int64) *sale.Order {
	return &sale.Order{
		ID:        sale.OrderID(id),
		Shopper:   shopper,
		SKU:       sku,
		Quantity:  quantity,
		Amount:    quantity * price,
		Currency:  "CNY",
		ExpiresAt: x.model.now.Add(paymentWindow),
		Status:    sale.Queued,
	}
}

// drawOrder picks a direct order or an offer, which may or may not be recorded yet.
func (x *machine) drawOrder(t *rapid.T) *sale.Order {
	n := rapid.IntRange(0, directOrders+len(x.offers)-1).Draw(t, "order")
	if n >= directOrders {
		return x.offers[n-directOrders]
	}
	quantity := int64(1 + n%3%2)
	return x.newOrder(fmt.Sprint("order", n), numberedShopper(n%shopperCount), quantity)
}

// drawPayment picks one of an order's two full payments, its short payment, or a full payment with
// an id that all orders share.
func drawPayment(t *rapid.T, order *sale.Order) sale.Payment {
	kind := rapid.SampledFrom([]string{"first", "second", "shared", "short"}).Draw(t, "payment")
	payment := sale.Payment{OrderID: order.ID, Amount: order.Amount, Currency: order.Currency}
	payment.ID = string(order.ID) + "/" + kind
	switch kind {
	case "shared":
		payment.ID = kind
	case "short":
		payment.Amount--
	}
	return payment
}

func (x *machine) drawCommand(t *rapid.T) sale.Command {
	order := x.drawOrder(t)
	action := rapid.IntRange(int(sale.Cancel), int(sale.PaymentWasRefunded)).Draw(t, "action")
	c := sale.Command{Action: sale.Action(action), OrderID: order.ID}
	switch c.Action {
	case sale.Cancel, sale.StartCheckout:
		c.Shopper = rapid.SampledFrom([]sale.Shopper{order.Shopper, {}, {ID: "stranger"}}).Draw(t, "sender")
		c.Grace = rapid.SampledFrom([]time.Duration{sale.CheckoutGrace, sale.SessionGrace}).Draw(t, "grace")
	case sale.Refund:
		c.Restock = rapid.Bool().Draw(t, "restock")
	default:
		c.Payment = drawPayment(t, order)
	}
	if c.Action == sale.MarkPaid && c.Payment.Amount != order.Amount {
		c.Action = sale.PaymentSucceeded // The shop can mark only the full amount as paid.
	}
	return c
}

func (x *machine) drawFacts(t *rapid.T, shopper sale.Shopper) sale.ShopperFacts {
	const limit = maxLapses * sale.OneLapse
	facts := sale.ShopperFacts{LiveOrder: x.store.liveOrderOf(shopper)}
	if rarely(t, "has a history") {
		facts.Blocked = rapid.Bool().Draw(t, "blocked")
		facts.Lapses = rapid.SampledFrom([]sale.Lapses{limit - 1, limit}).Draw(t, "lapses")
	}
	return facts
}
