package outbox_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/testapp"
	"seckill/app/ledger"
	"seckill/app/platform/webhook"
	"seckill/app/sale"
	"seckill/app/usecases"
)

// A shop receives events at its URL, and responds with the status that a test sets.
type shop struct {
	url    string
	secret *webhook.Secret
	status atomic.Int64

	mu       sync.Mutex
	received []string
}

func newShop(t *testing.T) *shop {
	secret, err := webhook.ParseSecret(webhook.GenerateSecret())
	require.NoError(t, err)
	s := &shop{secret: secret}
	s.status.Store(http.StatusNoContent)

	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		assert.NoError(t, err)
		assert.NoError(t, secret.Verify(body, r.Header))
		assert.Contains(t, string(body), r.Header.Get("Webhook-Id"))
		s.mu.Lock()
		defer s.mu.Unlock()
		s.received = append(s.received, r.Header.Get("Webhook-Id"))
		if s.status.Load() == http.StatusTooManyRequests {
			w.Header().Set("Retry-After", "600")
		}
		w.WriteHeader(int(s.status.Load()))
	}))
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

// subscribe is the testapp.Option that sends events to this shop.
func (s *shop) subscribe(settings *usecases.Settings) {
	settings.EventsURL = s.url
	settings.SigningSecret = s.secret
	settings.Worker.EventsURL = "digest"
}

func (s *shop) receivedIDs() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.received)
}

// eventOf reads an order's only event for the shop.
func eventOf(t *testing.T, app *testapp.App, order *sale.Order) *ledger.LoggedEvent {
	t.Helper()
	events, err := app.Outbox.Events(t.Context(), ledger.EventFilter{OrderID: order.ID}, 0, 10)
	require.NoError(t, err)
	require.Len(t, events, 1)
	return &events[0]
}

func awaitTries(t *testing.T, app *testapp.App, order *sale.Order, tries int) *ledger.LoggedEvent {
	t.Helper()
	app.Await("a try is logged", func() bool { return len(eventOf(t, app, order).Log) >= tries })
	return eventOf(t, app, order)
}

func TestAnEventIsPostedAgainUntilTheShopAcceptsIt(t *testing.T) {
	shop := newShop(t)
	app := testapp.NewExclusive(t, shop.subscribe)
	order := app.PaidOrder(app.CreateSale(1), "ann")
	shop.status.Store(http.StatusInternalServerError)

	app.Start(app.Outbox.Deliver)

	event := awaitTries(t, app, order, 1)
	assert.Equal(t, ledger.DeliveryPending, event.Delivery)
	assert.Equal(t, http.StatusInternalServerError, event.Log[0].HTTPStatus)
	assert.NotEmpty(t, event.Log[0].Problem)

	shop.status.Store(http.StatusNoContent)
	app.Exec("UPDATE order_events SET deliver_at = UTC_TIMESTAMP(3) WHERE delivery = 'pending'")
	app.Await("it is delivered", func() bool { return eventOf(t, app, order).Delivery == ledger.DeliveryDone })
	assert.Equal(t, []string{event.ID()}, slices.Compact(shop.receivedIDs()), "each try has the same id")
}

func TestTheShopCanAskForALaterTry(t *testing.T) {
	shop := newShop(t)
	app := testapp.NewExclusive(t, shop.subscribe)
	order := app.PaidOrder(app.CreateSale(1), "ann")
	shop.status.Store(http.StatusTooManyRequests)

	app.Start(app.Outbox.Deliver)

	event := awaitTries(t, app, order, 1)
	assert.Greater(t, time.Until(event.NextTryAt), 9*time.Minute)
}

func TestAReplayPostsOnlyTheChosenEventsAgain(t *testing.T) {
	shop := newShop(t)
	app := testapp.NewExclusive(t, shop.subscribe)
	id := app.CreateSale(2)
	chosen, other := app.PaidOrder(id, "ann"), app.PaidOrder(id, "bob")
	app.Start(app.Outbox.Deliver)
	awaitTries(t, app, chosen, 1)
	awaitTries(t, app, other, 1)

	count, err := app.Outbox.Replay(t.Context(), ledger.EventFilter{OrderID: chosen.ID}, false)

	require.NoError(t, err)
	assert.Equal(t, 1, count)
	event := awaitTries(t, app, chosen, 2)
	assert.Equal(t, []string{event.ID()}, shop.receivedIDs()[2:])

	// The log is pruned by age, and its events stay.
	app.Exec("UPDATE deliveries SET tried_at = tried_at - INTERVAL 2 HOUR WHERE event_id = ?", event.Number)
	require.NoError(t, app.Outbox.PruneDeliveries(t.Context()))
	assert.Empty(t, eventOf(t, app, chosen).Log)
	assert.Len(t, eventOf(t, app, other).Log, 1)
}

func TestWithoutAURLOnlyOldEventsAreSkipped(t *testing.T) {
	app := testapp.NewExclusive(t)
	id := app.CreateSale(2)
	old, recent := app.PaidOrder(id, "ann"), app.PaidOrder(id, "bob")
	app.Exec("UPDATE order_events SET deliver_at = deliver_at - INTERVAL 11 MINUTE WHERE order_id = ?", old.ID)

	app.Start(app.Outbox.Deliver)

	app.Await("an event is skipped", func() bool { return eventOf(t, app, old).Delivery == ledger.DeliverySkipped })
	assert.Equal(t, ledger.DeliveryPending, eventOf(t, app, recent).Delivery)
}
