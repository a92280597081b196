package api

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/dev/crowd"
	"seckill/app/e2e/harness"
	"seckill/app/openapi"
	"seckill/app/sale"
)

func TestEachEventReachesTheExchangeAndTheURLOnce(t *testing.T) {
	var r *harness.Receiver
	s := harness.OpenShop(t, func(c *app.Config) { r = harness.NewReceiver(t, c) })
	s.Start(app.RoleWorker)
	s.Subscribe("all", "#", nil)
	s.Subscribe("warehouse", "order.paid", nil)
	_, err := crowd.Rehearsal{
		URLs: []string{s.API.URL}, AdminKey: s.Config.AdminKey, Shoppers: 10, Units: 5, Connections: 2,
		PaymentWindow: time.Minute, CancelPercent: 50, OnShopper: func() {}, OnRushOver: func() {},
	}.Run(t.Context())
	require.NoError(t, err)

	id := s.NewSale(1)
	want := map[sale.EventType]openapi.Order{"order.expired": buyAndExpire(s, "ann", id)}
	want["order.cancelled"] = s.OrderAction(s.BuyWhenOpen("bob", id), "cancel").Order(200)
	urgent := s.Buy("cyd", id, fields{"metadata": fields{"note": "<b>加急</b>"}})
	want["order.paid"] = s.MarkPaid(urgent, "pay-1").Order(200)
	want["order.refunded"] = s.Refund(want["order.paid"], false).Order(200)
	want["payment.refund_due"] = want["order.refunded"]
	require.NoError(t, s.Redis.HSet(t.Context(), s.GateKey(id, "state"), "stock:42", 2).Err())
	want["order.rejected"] = s.AwaitStatus(s.Buy("dee", id), sale.Rejected)
	s.ReportPayment("refunded", want["order.paid"], "pay-1").OK()

	s.AwaitEvents("delivery=delivered", len(want))
	s.AwaitQueueDepth("all", len(want))
	for range len(want) {
		message := s.TakeMessage("all")
		var event openapi.Event
		require.NoError(t, json.Unmarshal(message.Body, &event))
		assert.Equal(t, want[event.Type], event.Data, "%s has the order as it left it", event.Type)
		assert.Equal(t, []any{string(event.Type), event.ID, amqp.Persistent}, []any{
			message.RoutingKey, message.MessageId, message.DeliveryMode,
		})
		assert.Equal(t, []string{string(message.Body)}, r.Await(t, event.ID, 1))
		if event.Type == sale.RefundIsDue {
			assert.Equal(t, "pay-1", event.PaymentID)
		}
		delete(want, event.Type)
	}
	assert.Empty(t, want)
	assert.Equal(t, 1, s.QueueDepth("warehouse"))
	assert.Len(t, s.Events(""), 6, "a rehearsal raises none")
}

func TestDeliveryIsRetriedForThreeDaysLoggedAndReplayed(t *testing.T) {
	var r *harness.Receiver
	s := harness.OpenShop(t, func(c *app.Config) { r = harness.NewReceiver(t, c) })
	r.Status.Store(http.StatusFound)
	order := s.MarkPaid(s.Buy("ann", s.NewSale(1)), "pay-1").Order(200)

	// The test skips each wait, and adds them up.
	var waited time.Duration
	var logged openapi.LoggedEvent
	for tries := 1; logged.Delivery != "failed"; tries++ {
		harness.Eventually(t, "the next try has failed", func() bool { return len(s.Events("")[0].Tries) >= tries })
		if logged = s.Events("")[0]; logged.NextTryAt != nil {
			waited += logged.NextTryAt.Sub(logged.Tries[tries-1].At)
			s.Exec("UPDATE order_events SET deliver_at = UTC_TIMESTAMP(3) WHERE delivery = 'pending' "+
				"AND deliver_tries = ?", tries)
		}
	}
	assert.InDelta(t, 75, waited.Hours(), 3)
	want := openapi.DeliveryTry{At: logged.Tries[0].At, HTTPStatus: 302, Problem: "the shop answered 302"}
	assert.Equal(t, want, logged.Tries[0])
	output := s.RunCommand("events", "list", "--delivery", "failed")
	assert.Regexp(t, `order.paid .* failed, no queue +27 at .*302`, output)

	r.Status.Store(http.StatusOK)
	assert.Contains(t, s.RunCommand("events", "replay", "--delivery", "failed"), ": 1.")
	s.AwaitEvents("delivery=delivered", 1)
	s.Refund(order, true).OK()
	s.RunCommand("events", "replay", "--event", logged.Event.ID)
	bodies := r.Await(t, logged.Event.ID, 2)
	assert.Equal(t, bodies[0], bodies[1], "though the order has changed since")

	awaitPublished(s)
	s.Subscribe("late", "#", nil)
	assert.Contains(t, s.RunCommand("events", "replay", "--to", "exchange", "--since=-1h"), ": 3.")
	s.AwaitQueueDepth("late", 3)
	page := s.Events("limit=2")
	assert.Equal(t, logged.Event.ID, s.Events("starting_after=" + page[1].Event.ID)[0].Event.ID)
	for field, body := range map[string]fields{
		"body": {}, "id": {"id": "7"}, "to": {"to": "fax"}, "since": {"since": "2027-03-01"},
		"delivery": {"delivery": "lost"},
	} {
		s.AsAdmin(http.MethodPost, "/events/replay", body).InvalidField(field)
	}
}

func TestDeadReceiversHoldUpNothingElse(t *testing.T) {
	var r *harness.Receiver
	s := harness.OpenShop(t, func(c *app.Config) {
		r = harness.NewReceiver(t, c)
		r.Status.Store(0)
		c.SweepDelay = harness.Never
	})
	const orders = 100 // more than can be in flight
	s.Subscribe("books", "#", nil)
	id := s.NewSale(orders, fields{"payment_window_seconds": harness.SafeWindowSeconds})
	harness.Concurrently(orders, func(i int) harness.Response { return s.TryBuy(fmt.Sprint(i), id) })
	s.AwaitQueueDepth("books", orders)
	s.AwaitUnits(id, units{Available: orders})

	s.Subscribe("full", "order.expired", amqp.Table{"x-max-length": 0, "x-overflow": "reject-publish"})
	s.AwaitStatus(s.Buy("ann", id), sale.Expired)
	harness.Eventually(t, "the broker has refused an event", func() bool {
		return s.API.Metric(t, `seckill_errands_total{loop="announcer",outcome="failed"}`) > 0
	})
	s.Exec("UPDATE order_events SET announce_tries = 15, announce_at = UTC_TIMESTAMP(3) WHERE announce_at IS NOT NULL")
	harness.Eventually(t, "its repeats have slowed", func() bool {
		return s.Count("SELECT COUNT(*) FROM order_events WHERE announce_at > UTC_TIMESTAMP(3) + INTERVAL 1 HOUR") == 1
	})
	s.Subscribe("cancellations", "order.cancelled", nil)
	s.OrderAction(s.Buy("bob", s.NewSale(1)), "cancel").OK()
	s.AwaitQueueDepth("cancellations", 1)
	count := s.Count("SELECT COUNT(*) FROM order_events WHERE type = 'order.expired' AND announce_at IS NOT NULL")
	assert.Equal(t, 1, count)
	assert.Positive(t, r.Refused.Load())
}

func TestEventsWaitForTheBrokerAndTheLogHidesTheURL(t *testing.T) {
	t.Parallel()
	s := harness.NewShop(t)
	proxies := s.UseProxies()
	s.Config.EventsURL = "http://" + proxies.RabbitMQ.Addr + "/?token=hush" // it closes each connection
	s.Start(app.RoleAll)
	s.Subscribe("all", "#", nil)
	id := s.NewSale(1)
	proxies.RabbitMQ.TakeDown()
	s.MarkPaid(s.Buy("ann", id), "pay-1").OK()
	harness.Eventually(t, "a try has failed", func() bool { return len(s.Events("")[0].Tries) > 0 })
	assert.NotContains(t, s.Events("")[0].Tries[0].Problem, "hush")
	assert.Zero(t, s.QueueDepth("all"))
	proxies.RabbitMQ.Restore()
	s.AwaitQueueDepth("all", 1)
}

func TestSettingTheURLLaterDoesNotSendThePast(t *testing.T) {
	t.Parallel()
	s := harness.NewShop(t)
	s.Start(app.RoleAPI)
	id := s.NewSale(2)
	s.MarkPaid(s.Buy("ann", id), "long ago").OK()
	s.Exec("UPDATE order_events SET deliver_at = deliver_at - INTERVAL 1 HOUR")
	s.MarkPaid(s.Buy("bob", id), "just now").OK()
	s.Start(app.RoleWorker)
	s.AwaitEvents("delivery=skipped", 1)

	harness.NewReceiver(t, &s.Config)
	s.Start(app.RoleWorker)
	assert.Equal(t, "just now", s.AwaitEvents("delivery=delivered", 1)[0].Event.PaymentID)
	s.RunCommand("events", "replay", "--delivery", "skipped")
	s.AwaitEvents("delivery=delivered", 2)
}

func TestHistorySaysWhatChangedWhenAndByWhom(t *testing.T) {
	s := harness.OpenShop(t)
	id := s.NewSale(2)
	order := buyAndExpire(s, "ann", id)
	s.ReportPayment("succeeded", order, "pay-1").OK()
	s.PostWebhook(harness.PaymentReport("refunded", order.ID, "pay-1", 100, "CNY")).OK()
	s.Refund(order, true).OK()
	s.ReportPayment("refunded", order, "pay-1").OK()

	var lines []string
	last := order.CreatedAt
	for _, e := range harness.DecodeOK[openapi.History](s.AsShopper("ann", http.MethodGet,
		"/v1/orders/"+order.ID+"/history", nil)).Data {
		lines = append(lines, fmt.Sprintf("%d %s %s by %s %s", e.Version, e.Status, e.Type, e.By, e.PaymentID))
		assert.WithinRange(t, e.At, last, time.Now())
		last = e.At
	}
	assert.Equal(t, []string{
		"1 unpaid order.created by shopper ", "2 expired order.expired by deadline ",
		"3 expired payment.pending by shop pay-1", "4 paid order.paid by shop pay-1",
		"5 paid payment.partly_refunded by shop pay-1", "6 refunded order.refunded by admin pay-1",
		"6 refunded payment.refund_due by admin pay-1", "7 refunded payment.refunded by shop pay-1",
	}, lines)
	s.AsShopper("bob", http.MethodGet, "/v1/orders/"+order.ID+"/history", nil).NotFound()
}
