package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/dev/crowd"
	"seckill/app/openapi"
	"seckill/app/sale"
)

// A receiver is the shop's endpoint for events.
type receiver struct {
	// status is its answer. With zero it hangs.
	status atomic.Int64
	// retryAfter, if it holds a string, is sent as Retry-After.
	retryAfter atomic.Value
	// refused counts the events that met another status than 2xx.
	refused atomic.Int64
	// handle, if set, acts on each event, and says whether it is taken.
	handle func(body []byte) bool

	mu     sync.Mutex
	bodies map[string][]string // of the events taken, by id
}

func newReceiver(t testing.TB, c *app.Config) *receiver {
	r, secret := &receiver{bodies: map[string][]string{}}, mustSecret(c.SigningSecret)
	r.status.Store(http.StatusNoContent)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, err := io.ReadAll(request.Body)
		status := int(r.status.Load())
		if status/100 != 2 {
			r.refused.Add(1)
		}
		if status == 0 || err != nil {
			<-request.Context().Done()
			return
		}
		assert.NoError(t, secret.Verify(body, request.Header))
		if status < http.StatusMultipleChoices && r.handle != nil && !r.handle(body) {
			status = http.StatusBadGateway
		}
		if status < http.StatusMultipleChoices {
			r.mu.Lock()
			id := request.Header.Get("webhook-id")
			r.bodies[id] = append(r.bodies[id], string(body))
			r.mu.Unlock()
		}
		w.Header().Set("Location", "/elsewhere")
		if wait, _ := r.retryAfter.Load().(string); wait != "" {
			w.Header().Set("Retry-After", wait)
		}
		w.WriteHeader(status)
	}))
	t.Cleanup(server.Close)
	c.EventsURL = server.URL + "/events?token=hush"
	return r
}

func (r *receiver) await(t testing.TB, eventID string, times int) (bodies []string) {
	t.Helper()
	eventually(t, fmt.Sprintf("%s has come %d times", eventID, times), func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		bodies = r.bodies[eventID]
		return len(bodies) >= times
	})
	return bodies
}

func (s *shop) events(query string) []openapi.LoggedEvent {
	s.t.Helper()
	return as[openapi.EventList](s.admin(http.MethodGet, "/events?"+query, nil), 200).Data
}

func (s *shop) awaitEvents(query string, count int) (events []openapi.LoggedEvent) {
	s.t.Helper()
	eventually(s.t, fmt.Sprintf("%d events have %s", count, query), func() bool {
		events = s.events(query)
		return len(events) == count
	})
	return events
}

func (s *shop) historyTypes(order openapi.Order) (types []sale.EventType) {
	s.t.Helper()
	for _, entry := range as[openapi.History](s.admin(http.MethodGet, "/orders/"+order.ID+"/history", nil), 200).Data {
		types = append(types, entry.Type)
	}
	return types
}

// subscribe binds a new queue to the events exchange.
func (s *shop) subscribe(queue, topic string, arguments amqp.Table) {
	s.t.Helper()
	s.withChannel(func(channel *amqp.Channel) error {
		if _, err := channel.QueueDeclare(queue, true, false, false, false, arguments); err != nil {
			return err
		}
		return channel.QueueBind(queue, topic, "seckill.events", false, nil)
	})
}

func (s *shop) awaitDepth(queue string, messages int) {
	s.t.Helper()
	eventually(s.t, fmt.Sprintf("%s holds %d", queue, messages), func() bool { return s.depth(queue) == messages })
}

func TestEachEventReachesTheExchangeAndTheURLOnce(t *testing.T) {
	var r *receiver
	s := openShop(t, func(c *app.Config) { r = newReceiver(t, c) })
	s.start(app.RoleWorker)
	s.subscribe("all", "#", nil)
	s.subscribe("warehouse", "order.paid", nil)
	_, err := crowd.Rehearsal{
		URLs: []string{s.api.url}, AdminKey: s.config.AdminKey, Shoppers: 10, Units: 5, Connections: 2, PaymentWindow: time.Minute, CancelPercent: 50,
		OnShopper: func() {}, OnRushOver: func() {},
	}.Run(t.Context())
	require.NoError(t, err)

	id := s.newSale(1)
	want := map[sale.EventType]openapi.Order{"order.expired": s.lapse("ann", id)}
	want["order.cancelled"] = s.act(s.buyWhenOpen("bob", id), "cancel").order(200)
	want["order.paid"] = s.markPaid(s.buy("cyd", id, fields{"metadata": fields{"note": "<b>加急</b>"}}), "pay-1").order(200)
	want["order.refunded"] = s.refund(want["order.paid"], false).order(200)
	want["payment.refund_due"] = want["order.refunded"]
	require.NoError(t, s.redis.HSet(t.Context(), s.key(id, "state"), "stock:42", 2).Err())
	want["order.rejected"] = s.await(s.buy("dee", id), sale.Rejected)
	s.report("refunded", want["order.paid"], "pay-1").ok()

	s.awaitEvents("delivery=delivered", len(want))
	s.awaitDepth("all", len(want))
	for range len(want) {
		message := s.take("all")
		var event openapi.Event
		require.NoError(t, json.Unmarshal(message.Body, &event))
		assert.Equal(t, want[event.Type], event.Data, "%s has the order as it left it", event.Type)
		assert.Equal(t, []any{string(event.Type), event.ID, amqp.Persistent}, []any{message.RoutingKey, message.MessageId, message.DeliveryMode})
		assert.Equal(t, []string{string(message.Body)}, r.await(t, event.ID, 1))
		if event.Type == sale.RefundIsDue {
			assert.Equal(t, "pay-1", event.PaymentID)
		}
		delete(want, event.Type)
	}
	assert.Empty(t, want)
	assert.Equal(t, 1, s.depth("warehouse"))
	assert.Len(t, s.events(""), 6, "a rehearsal raises none")
}

func TestDeliveryIsRetriedForThreeDaysLoggedAndReplayed(t *testing.T) {
	var r *receiver
	s := openShop(t, func(c *app.Config) { r = newReceiver(t, c) })
	r.status.Store(http.StatusFound)
	order := s.markPaid(s.buy("ann", s.newSale(1)), "pay-1").order(200)

	// Time is skipped, and the waits are added up.
	var waited time.Duration
	var logged openapi.LoggedEvent
	for tries := 1; logged.Delivery != "failed"; tries++ {
		eventually(t, "the next try has failed", func() bool { return len(s.events("")[0].Tries) >= tries })
		if logged = s.events("")[0]; logged.NextTryAt != nil {
			waited += logged.NextTryAt.Sub(logged.Tries[tries-1].At)
			s.exec("UPDATE order_events SET deliver_at = UTC_TIMESTAMP(3) WHERE delivery = 'pending' AND deliver_tries = ?", tries)
		}
	}
	assert.InDelta(t, 75, waited.Hours(), 3)
	assert.Equal(t, openapi.DeliveryTry{At: logged.Tries[0].At, HTTPStatus: 302, Problem: "the shop answered 302"}, logged.Tries[0])
	assert.Regexp(t, `order.paid .* failed, no queue +27 at .*302`, s.run("events", "list", "--delivery", "failed"))

	r.status.Store(http.StatusOK)
	assert.Contains(t, s.run("events", "replay", "--delivery", "failed"), ": 1.")
	s.awaitEvents("delivery=delivered", 1)
	s.refund(order, true).ok()
	s.run("events", "replay", "--event", logged.Event.ID)
	bodies := r.await(t, logged.Event.ID, 2)
	assert.Equal(t, bodies[0], bodies[1], "though the order has changed since")

	s.awaitAnnouncements()
	s.subscribe("late", "#", nil)
	assert.Contains(t, s.run("events", "replay", "--to", "exchange", "--since=-1h"), ": 3.")
	s.awaitDepth("late", 3)
	page := s.events("limit=2")
	assert.Equal(t, logged.Event.ID, s.events("starting_after=" + page[1].Event.ID)[0].Event.ID)
	for field, body := range map[string]fields{"body": {}, "id": {"id": "7"}, "to": {"to": "fax"}, "since": {"since": "2027-03-01"}, "delivery": {"delivery": "lost"}} {
		assert.Equal(t, field, s.admin(http.MethodPost, "/events/replay", body).refused(400, sale.CodeInvalid).Field)
	}
}

func TestDeadReceiversHoldUpNothingElse(t *testing.T) {
	var r *receiver
	s := openShop(t, func(c *app.Config) {
		r = newReceiver(t, c)
		r.status.Store(0)
		c.SweepDelay = never
	})
	const orders = 100 // more than can be in flight
	s.subscribe("books", "#", nil)
	id := s.newSale(orders, fields{"payment_window_seconds": outlastsRecording})
	together(orders, func(i int) reply { return s.try(fmt.Sprint(i), id) })
	s.awaitDepth("books", orders)
	s.settles(id, units{available: orders})

	s.subscribe("full", "order.expired", amqp.Table{"x-max-length": 0, "x-overflow": "reject-publish"})
	s.await(s.buy("ann", id), sale.Expired)
	eventually(t, "the broker has refused an event", func() bool {
		return s.api.metric(t, `seckill_errands_total{loop="announcer",outcome="failed"}`) > 0
	})
	s.exec("UPDATE order_events SET announce_tries = 15, announce_at = UTC_TIMESTAMP(3) WHERE announce_at IS NOT NULL")
	eventually(t, "its repeats have slowed", func() bool {
		return s.count("SELECT COUNT(*) FROM order_events WHERE announce_at > UTC_TIMESTAMP(3) + INTERVAL 1 HOUR") == 1
	})
	s.subscribe("cancellations", "order.cancelled", nil)
	s.act(s.buy("bob", s.newSale(1)), "cancel").ok()
	s.awaitDepth("cancellations", 1)
	assert.Equal(t, 1, s.count("SELECT COUNT(*) FROM order_events WHERE type = 'order.expired' AND announce_at IS NOT NULL"))
	assert.Positive(t, r.refused.Load())
}

func TestEventsWaitForTheBrokerAndTheLogKeepsTheURLToItself(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	w := s.wire()
	s.config.EventsURL = "http://" + w.rabbitmq.addr + "/?token=hush" // which hangs up
	s.start(app.RoleAll)
	s.subscribe("all", "#", nil)
	id := s.newSale(1)
	w.rabbitmq.takeAway()
	s.markPaid(s.buy("ann", id), "pay-1").ok()
	eventually(t, "a try has failed", func() bool { return len(s.events("")[0].Tries) > 0 })
	assert.NotContains(t, s.events("")[0].Tries[0].Problem, "hush")
	assert.Zero(t, s.depth("all"))
	w.rabbitmq.heal()
	s.awaitDepth("all", 1)
}

func TestSettingTheURLLaterDoesNotSendThePast(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.start(app.RoleAPI)
	id := s.newSale(2)
	s.markPaid(s.buy("ann", id), "long ago").ok()
	s.exec("UPDATE order_events SET deliver_at = deliver_at - INTERVAL 1 HOUR")
	s.markPaid(s.buy("bob", id), "just now").ok()
	s.start(app.RoleWorker)
	s.awaitEvents("delivery=skipped", 1)

	newReceiver(t, &s.config)
	s.start(app.RoleWorker)
	assert.Equal(t, "just now", s.awaitEvents("delivery=delivered", 1)[0].Event.PaymentID)
	s.run("events", "replay", "--delivery", "skipped")
	s.awaitEvents("delivery=delivered", 2)
}

func TestHistorySaysWhatChangedWhenAndByWhom(t *testing.T) {
	s := openShop(t)
	id := s.newSale(2)
	order := s.lapse("ann", id)
	s.report("succeeded", order, "pay-1").ok()
	s.webhook(reportBody("refunded", order.ID, "pay-1", 100, "CNY")).ok()
	s.refund(order, true).ok()
	s.report("refunded", order, "pay-1").ok()

	var lines []string
	last := order.CreatedAt
	for _, e := range as[openapi.History](s.shopper("ann", http.MethodGet, "/v1/orders/"+order.ID+"/history", nil), 200).Data {
		lines = append(lines, fmt.Sprintf("%d %s %s by %s %s", e.Version, e.Status, e.Type, e.By, e.PaymentID))
		assert.WithinRange(t, e.At, last, time.Now())
		last = e.At
	}
	assert.Equal(t, []string{
		"1 unpaid order.created by shopper ", "2 expired order.expired by deadline ", "3 expired payment.pending by shop pay-1",
		"4 paid order.paid by shop pay-1", "5 paid payment.partly_refunded by shop pay-1", "6 refunded order.refunded by admin pay-1",
		"6 refunded payment.refund_due by admin pay-1", "7 refunded payment.refunded by shop pay-1",
	}, lines)
	s.shopper("bob", http.MethodGet, "/v1/orders/"+order.ID+"/history", nil).notFound()
}
