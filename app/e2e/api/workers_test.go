package api

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"seckill/app"
	"seckill/app/e2e/harness"
	"seckill/app/sale"
)

// startWorkerWithout starts a worker that lacks some settings, and waits until it has registered in MySQL.
func startWorkerWithout(s *harness.Shop, settings ...*string) *harness.Node {
	s.T.Helper()
	defer func(full app.Config) { s.Config = full }(s.Config)
	for _, setting := range settings {
		*setting = ""
	}
	known := s.Count("SELECT COUNT(*) FROM workers")
	worker := s.Start(app.RoleWorker)
	harness.Eventually(s.T, "the worker is known", func() bool {
		return s.Count("SELECT COUNT(*) FROM workers") > known
	})
	return worker
}

func TestWorkerWithoutTheURLLeavesEventsToItsPeers(t *testing.T) {
	t.Parallel()
	s := harness.NewShop(t)
	harness.NewReceiver(t, &s.Config)
	s.Start(app.RoleAPI)
	startWorkerWithout(s).Stop()
	// A peer is kept for a day, but time with all workers down does not count.
	s.Exec("UPDATE workers SET seen_at = seen_at - INTERVAL 2 DAY")
	s.BuyAndPay("ann", s.NewSale(1))
	s.Exec("UPDATE order_events SET deliver_at = deliver_at - INTERVAL 1 HOUR")

	startWorkerWithout(s, &s.Config.EventsURL)
	assert.Contains(t, awaitNeeds(s, "settings_differ"), "No running worker has SECKILL_EVENTS_URL")
	assert.Empty(t, s.Events("delivery=skipped"))

	startWorkerWithout(s)
	s.AwaitEvents("delivery=delivered", 1)
	harness.Eventually(t, "the odd one is named", func() bool {
		return strings.Contains(awaitNeeds(s, "settings_differ"),
			"SECKILL_EVENTS_URL differs between workers: not set on ")
	})
	assert.Equal(t, 1, s.API.Metric(t, "seckill_worker_settings_differ"))
}

func TestURLThatWasRemovedIsForgottenAfterADay(t *testing.T) {
	t.Parallel()
	s := harness.NewShop(t)
	harness.NewReceiver(t, &s.Config)
	s.Start(app.RoleAPI)
	startWorkerWithout(s).Stop()
	s.Exec("UPDATE workers SET seen_at = seen_at - INTERVAL 25 HOUR")
	s.BuyAndPay("ann", s.NewSale(1))
	s.Exec("UPDATE order_events SET deliver_at = deliver_at - INTERVAL 1 HOUR")

	startWorkerWithout(s, &s.Config.EventsURL)
	s.Exec("UPDATE workers SET started_at = started_at - INTERVAL 1 HOUR")
	s.AwaitEvents("delivery=skipped", 1)
	awaitNeeds(s)
}

func TestWorkerWithoutTheStripeKeyLeavesStripeToItsPeers(t *testing.T) {
	t.Parallel()
	s := harness.NewShop(t)
	f := harness.NewFakeStripe(t, &s.Config)
	s.Start(app.RoleAPI)
	startWorkerWithout(s).Stop()
	id := s.NewSale(2)
	refunded, _ := paidAtStripe(s, f)
	s.Refund(refunded, true).OK()
	cancelled := s.Buy("bob", id)
	checkoutURL := s.CheckoutURL(cancelled)
	s.OrderAction(cancelled, "cancel").OK()
	s.Refund(s.BuyAndPay("cyd", id), true).OK()

	startWorkerWithout(s, &s.Config.StripeKey)
	harness.Eventually(t, "it has dealt with the shop's own refund", func() bool {
		return s.Count("SELECT COUNT(refund_at) FROM payments WHERE provider = 'shop'") == 0
	})
	startWorkerWithout(s)
	s.AwaitPayments(refunded, sale.PaymentRefunded)
	awaitNoSessions(s)
	assert.Equal(t, "expired", f.Session(checkoutURL).Status)
	assert.Zero(t, s.Count("SELECT SUM(refund_tries) FROM payments"))
	assert.Contains(t, awaitNeeds(s, "money_owed", "settings_differ"), "SECKILL_STRIPE_KEY")
}
