package harness

import (
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"seckill/app/openapi"
	"seckill/app/platform/random"
	"seckill/app/sale"
)

// NewOrderID makes a well-formed id that no order has.
func NewOrderID(saleID sale.ID) sale.OrderID {
	return sale.NewOrderID(saleID, time.Now(), random.Secure)
}

// TryBuy sends a purchase, with an optional body.
func (s *Shop) TryBuy(shopper, saleID string, body ...Fields) Response {
	s.T.Helper()
	if len(body) == 0 {
		body = []Fields{{}}
	}
	return s.AsShopper(shopper, http.MethodPost, "/v1/sales/"+saleID+"/orders", body[0])
}

// Buy sends a purchase that must make a new order.
func (s *Shop) Buy(shopper, saleID string, body ...Fields) openapi.Order {
	s.T.Helper()
	return s.TryBuy(shopper, saleID, body...).Order(http.StatusAccepted)
}

// BuyWhenOpen repeats a purchase until it succeeds, for when the gate is closed or a unit is being restocked.
func (s *Shop) BuyWhenOpen(shopper, saleID string) (order openapi.Order) {
	s.T.Helper()
	Eventually(s.T, shopper+" gets an order", func() bool {
		r := s.TryBuy(shopper, saleID)
		return r.Status < http.StatusBadRequest && json.Unmarshal(r.Body, &order) == nil
	})
	return order
}

// BuyAndPay makes a paid order, and so an order.paid event.
func (s *Shop) BuyAndPay(shopper, saleID string) openapi.Order {
	s.T.Helper()
	return s.MarkPaid(s.Buy(shopper, saleID), "pay-"+shopper).Order(http.StatusOK)
}

// OrderAction posts "pay" or "cancel" for an order, as its shopper.
func (s *Shop) OrderAction(order openapi.Order, action string) Response {
	s.T.Helper()
	return s.AsShopper(order.ShopperID, http.MethodPost, "/v1/orders/"+order.ID+"/"+action, nil)
}

// ReadOrder reads an order again, as its shopper.
func (s *Shop) ReadOrder(order openapi.Order) openapi.Order {
	s.T.Helper()
	return s.AsShopper(order.ShopperID, http.MethodGet, "/v1/orders/"+order.ID, nil).Order(http.StatusOK)
}

// AwaitStatus waits until an order has a status, and returns the order.
func (s *Shop) AwaitStatus(order openapi.Order, status sale.Status) openapi.Order {
	s.T.Helper()
	Eventually(s.T, fmt.Sprintf("order %s is %s", order.ID, status), func() bool {
		r := s.AsAdmin(http.MethodGet, "/orders/"+order.ID, nil)
		return r.Status == http.StatusOK && r.Order(http.StatusOK).Status == status
	})
	return s.ReadOrder(order)
}
