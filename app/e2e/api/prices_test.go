package api

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/e2e/harness"
	"seckill/app/openapi"
	"seckill/app/sale"
)

func TestOrderAtAPriceThatHasChangedIsRefused(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(1)
	s.PatchSale(id, harness.PricedAt(5500)).OK()
	for _, seen := range []fields{{"price": 1000}, {"price": 79900}, {"price": 0}, {"price": 5500, "currency": "JPY"}} {
		s.TryBuy("ann", id, seen).Conflict("price_changed")
		s.Line(http.MethodPut, "ann", id, seen).Conflict("price_changed")
	}
	for field, bad := range map[string]fields{
		"price": {"currency": "CNY"}, "currency": {"price": 55, "currency": "00CNY"},
	} {
		s.TryBuy("ann", id, bad).InvalidField(field)
	}
	assert.EqualValues(t, 5500, s.Buy("ann", id, fields{"price": 5500, "currency": "CNY"}).Amount)
	s.Line(http.MethodPut, "bob", id, fields{"price": 1000}).Conflict("price_changed")
	assert.Equal(t, sale.EntryWaiting, s.Join("bob", id, fields{"price": 5500}).Status)

	for _, start := range []time.Duration{30 * time.Minute, 48 * time.Hour} {
		s.Line(http.MethodPut, "ann", s.NewDraw(1, startingIn(start)), fields{"price": 1000}).Conflict("price_changed")
	}
}

func TestEntryKeepsItsPriceUnlessThePriceFalls(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewDraw(3, fields{"max_quantity": 2, "items": []fields{{"sku": "42", "price": 1000, "stock": 3}}})
	s.Join("early", id, fields{"price": 1000, "quantity": 2})
	s.PatchSale(id, harness.PricedAt(100_000)).OK()
	assert.EqualValues(t, 1000, *s.Join("early", id, fields{"price": 1000, "quantity": 2}).Price, "a repeat keeps it")
	assert.EqualValues(t, 100_000, *s.Join("late", id).Price)
	s.PatchSale(id, fields{"currency": "GBP"}).Conflict(sale.CodeHasOrders)
	s.PatchSale(id, harness.PricedAt(5000)).OK()
	assert.EqualValues(t, 5000, *s.Place("late", id).Price)

	s.DeleteGate(id)
	s.PatchSale(id, fields{"starts_at": harness.InFuture(-time.Second)}).OK()
	assert.EqualValues(t, 2000, s.AwaitOffer("early", id).Amount)
	assert.EqualValues(t, 5000, s.AwaitOffer("late", id).Amount)
}

func TestPriceCanBeCorrectedWhileTheSaleIsPaused(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(2)
	before := s.Buy("ann", id)
	s.PatchSale(id, harness.PricedAt(7990)).Conflict(sale.CodeHasOrders)
	s.PatchSale(id, fields{"paused": true}).OK()
	s.PatchSale(id, harness.PricedAt(7990)).OK()
	s.PatchSale(id, fields{"currency": "USD"}).Conflict(sale.CodeHasOrders)
	s.PatchSale(id, fields{"paused": false}).OK()

	after := s.Buy("bob", id)
	assert.EqualValues(t, 7990, after.Amount)
	returned := s.TryBuy("ann", id, fields{"price": 79900}).Order(200)
	assert.EqualValues(t, 79900, returned.Amount, "a repeat finds her order as it was")
	s.ReportPayment("succeeded", before, "pay-1").OK()
	s.ReportPayment("succeeded", after, "pay-2").OK()
	s.AwaitUnits(id, units{Paid: 2})
	assert.EqualValues(t, 79900+7990, s.LiveFigures(id).Revenue)
	s.Refund(before, true).OK()
	assert.EqualValues(t, 7990, s.LiveFigures(id).Revenue)
}

func TestOrderThatCostsNothingIsPaidAtOnce(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(1, fields{"items": []fields{{"sku": "42", "price": 0, "stock": 1}}})
	order := s.AwaitStatus(s.Buy("ann", id), sale.Paid)
	require.Len(t, order.Payments, 1)
	assert.Equal(t, sale.PaymentApplied, order.Payments[0].Status)
	assert.Zero(t, order.Payments[0].Amount)
	s.AwaitUnits(id, units{Paid: 1})

	// A shop that reports the 0 itself is not asked to pay it back.
	s.ReportPayment("succeeded", order, "zero").OK()
	s.Join("bob", id)
	refunded := s.Refund(order, true).Order(200)
	assert.Equal(t, []sale.PaymentStatus{sale.PaymentRefunded, sale.PaymentRefunded}, harness.PaymentStatuses(refunded))
	offer := s.AwaitStatus(openapi.Order{ShopperID: "bob", ID: s.AwaitOffer("bob", id).ID}, sale.Paid)
	assert.Equal(t, []sale.EventType{sale.OrderCreated, sale.OrderOffered, sale.OrderPaid}, historyTypes(s, offer))
	assert.NotContains(t, historyTypes(s, order), sale.RefundIsDue)
	s.AwaitUnits(id, units{Paid: 1})
}
