package api

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"seckill/app"
	"seckill/app/e2e/harness"
	"seckill/app/sale"
)

const unreceivedMetric = `seckill_events_undelivered{state="unreceived"}`

func awaitPublished(s *harness.Shop) {
	s.T.Helper()
	harness.Eventually(s.T, "all are announced", func() bool {
		return s.Count("SELECT COUNT(announce_at) FROM order_events") == 0
	})
}

func TestEventThatReachesNobodyNeedsAPerson(t *testing.T) {
	t.Parallel()
	s := harness.NewShop(t)
	s.Spawn(harness.Program(t), app.RoleAll) // as a program, which has the default settings
	id := s.NewSale(3)
	s.BuyAndPay("ann", id)
	s.BuyAndPay("bob", id)
	s.Exec("UPDATE order_events SET delivery = 'skipped', deliver_at = NULL LIMIT 1")
	s.OrderAction(s.Buy("cyd", id), "cancel").OK()
	harness.Eventually(t, "both are counted", func() bool { return s.API.Metric(t, unreceivedMetric) == 2 })
	assert.Contains(t, awaitNeeds(s, "events_unreceived"), "2 events have reached no URL and no queue")
	awaitPublished(s)
	assert.True(t, s.Events("")[0].Unrouted, "the log shows it of every type")
	assert.Regexp(t, `order.paid .* skipped, no queue`, s.RunCommand("events", "list", "--unreceived"))
	s.AsAdmin(http.MethodPost, "/events/replay", fields{"unreceived": false}).Refused(400, sale.CodeInvalid)

	s.Subscribe("warehouse", "#", nil)
	assert.Contains(t, s.RunCommand("events", "replay", "--unreceived", "--to", "exchange"), ": 2.")
	s.AwaitQueueDepth("warehouse", 2)
	awaitNeeds(s)
}

func TestEventThatTakesEitherRouteIsNotReportedAsUnreceived(t *testing.T) {
	t.Parallel()
	for name, connect := range map[string]func(*harness.Shop){
		"only the URL":                 func(s *harness.Shop) { harness.NewReceiver(s.T, &s.Config) },
		"only a URL that is behind":    func(s *harness.Shop) { harness.NewReceiver(s.T, &s.Config).Status.Store(500) },
		"only a queue for paid orders": func(s *harness.Shop) { s.Subscribe("warehouse", "order.paid", nil) },
		"neither, on purpose":          func(s *harness.Shop) { s.Config.EventsRequired = []string{"none"} },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := harness.NewShop(t)
			harness.RequirePaidEvents(&s.Config)
			s.Start(app.RoleAPI) // which declares the exchange
			connect(s)
			s.API = nil
			startWorkerWithout(s)
			s.Start(app.RoleAPI)
			id := s.NewSale(2)
			s.BuyAndPay("ann", id)
			s.OrderAction(s.Buy("bob", id), "cancel").OK()
			awaitPublished(s)
			assert.True(t, s.Events("")[0].Unrouted)
			assert.Empty(t, s.Events("unreceived=true"))
			assert.Zero(t, s.API.Metric(t, unreceivedMetric))
			awaitNeeds(s)
		})
	}
}

func TestRequiredEventsMustBeTypesThatAreSent(t *testing.T) {
	t.Parallel()
	s := harness.NewShop(t)
	s.Config.EventsRequired = []string{"order.payed"}
	config, _ := s.ConfigFor(app.RoleAll)
	assert.ErrorContains(t, app.Run(t.Context(), config, nil, nil), `SECKILL_EVENTS_REQUIRED has "order.payed"`)
}
