package api

import (
	"net/http"
	"slices"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/e2e/harness"
	"seckill/app/openapi"
	"seckill/app/sale"
)

// openProxiedShop has one API node behind proxies, and no worker. Nodes that start later reach the servers directly.
func openProxiedShop(t *testing.T) (*harness.Shop, harness.Proxies) {
	t.Helper()
	t.Parallel()
	s := harness.NewShop(t)
	direct := s.Config
	proxies := s.UseProxies()
	s.Start(app.RoleAPI)
	s.Config = direct
	return s, proxies
}

// openStripeShop opens a shop with a stand-in for Stripe. stripe-mock checks each request to it too.
func openStripeShop(t *testing.T, adjust ...func(*app.Config)) (s *harness.Shop, f *harness.FakeStripe) {
	t.Helper()
	useStripe := func(c *app.Config) {
		mockURL, err := harness.StripeMock()
		require.NoError(t, err)
		f = harness.NewFakeStripe(t, c)
		f.MockURL = mockURL
	}
	s = harness.OpenShop(t, slices.Insert(adjust, 0, useStripe)...)
	return s, f
}

func purgeQueue(s *harness.Shop, queue string) {
	s.T.Helper()
	s.WithChannel(func(channel *amqp.Channel) error {
		_, err := channel.QueuePurge(queue, false)
		return err
	})
}

func newSeller(s *harness.Shop, name string) string { return s.AddShop(fields{"name": name}) }

func historyTypes(s *harness.Shop, order openapi.Order) (types []sale.EventType) {
	s.T.Helper()
	for _, entry := range harness.DecodeOK[openapi.History](s.AsAdmin(http.MethodGet,
		"/orders/"+order.ID+"/history", nil)).Data {
		types = append(types, entry.Type)
	}
	return types
}

func listPayments(s *harness.Shop, query string) openapi.PaymentList {
	s.T.Helper()
	return harness.DecodeOK[openapi.PaymentList](s.AsAdmin(http.MethodGet, "/payments?"+query, nil))
}

// buyAndExpire makes an order, and lets it expire.
func buyAndExpire(s *harness.Shop, shopper, saleID string) openapi.Order {
	s.T.Helper()
	order := s.AwaitStatus(s.BuyWhenOpen(shopper, saleID), sale.Unpaid)
	makeOverdue(s, order, time.Minute)
	return s.AwaitStatus(order, sale.Expired)
}

// makeOverdue moves an order's deadline, and the closing of its session, into the past.
func makeOverdue(s *harness.Shop, order openapi.Order, overdue time.Duration) {
	s.T.Helper()
	s.Exec("UPDATE orders SET expires_at = UTC_TIMESTAMP(3) - INTERVAL ? SECOND WHERE id = ?",
		overdue.Seconds(), order.ID)
	s.Exec("UPDATE sessions SET close_at = UTC_TIMESTAMP(3) WHERE order_id = ?", order.ID)
}

func saleIDs(r harness.Response) (ids []string) {
	r.T.Helper()
	for _, listed := range harness.DecodeOK[openapi.SaleList](r).Data {
		ids = append(ids, listed.ID)
	}
	return ids
}
