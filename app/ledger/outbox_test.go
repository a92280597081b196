package ledger

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/sale"
)

var testClaim = Claim{Limit: 10, Lease: time.Minute, By: WorkerSettings{EventsURL: "url"}}

func TestOutbox(t *testing.T) {
	db := newDatabase(t)
	// Claims cover all sales, so each case starts with an empty outbox and adds one event to it.
	withEvent := func(t *testing.T) (*fixture, *sale.Order) {
		f := newFixture(t, db, 5)
		for _, table := range []string{"order_events", "deliveries", "endpoints"} {
			f.exec("DELETE FROM " + table)
		}
		order := f.unpaid("ann")
		f.apply(pay(order))
		return f, order
	}
	claimDeliveries := func(f *fixture) []OutboxEvent {
		events, err := f.ClaimDeliveries(f.t.Context(), testClaim)
		require.NoError(f.t, err)
		return events
	}
	logged := func(f *fixture, number int64) LoggedEvent {
		events, err := f.EventLog(f.t.Context(), EventFilter{Number: number}, 0, 1)
		require.NoError(f.t, err)
		require.Len(f.t, events, 1)
		return events[0]
	}

	t.Run("an event is leased to one worker, with the order as it was then", func(t *testing.T) {
		f, order := withEvent(t)
		f.apply(refund(order, true))
		events, err := f.ClaimUnpublished(t.Context(), testClaim)
		require.NoError(t, err)
		require.Len(t, events, 3)
		assert.Equal(t, sale.OrderPaid, events[0].Type)
		assert.Equal(t, sale.Paid, events[0].Order.Status)
		assert.Equal(t, sale.PaymentApplied, events[0].Order.Payments[0].Status)

		events, err = f.ClaimUnpublished(t.Context(), testClaim)
		require.NoError(t, err)
		assert.Empty(t, events)
	})

	t.Run("only an event that the broker refused is published again", func(t *testing.T) {
		f, order := withEvent(t)
		f.apply(refund(order, true))
		events, err := f.ClaimUnpublished(t.Context(), testClaim)
		require.NoError(t, err)
		require.NoError(t, f.SavePublishResult(t.Context(), PublishResult{
			Routed: []int64{events[0].Number}, Unrouted: []int64{events[1].Number}, Refused: []int64{events[2].Number},
		}))
		unreceived, err := f.CountUnreceived(t.Context(), []sale.EventType{sale.OrderPaid, sale.OrderRefunded})
		require.NoError(t, err)
		assert.EqualValues(t, 1, unreceived)

		f.exec("UPDATE order_events SET announce_at = announce_at - INTERVAL 2 SECOND")
		again, err := f.ClaimUnpublished(t.Context(), testClaim)
		require.NoError(t, err)
		require.Len(t, again, 1)
		assert.Equal(t, events[2].Number, again[0].Number)
	})

	t.Run("events of a test sale and private events stay out", func(t *testing.T) {
		f, _ := withEvent(t)
		f.apply(pay(f.expired("bob"))) // The expiry is public, and the late payment is not.
		testSale := newFixture(t, db, 1, func(s *sale.Sale) { s.Test = true })
		testSale.apply(pay(testSale.unpaid("ann")))
		assert.Len(t, claimDeliveries(f), 2)
	})

	errShop := errors.New("the shop refused")
	for _, test := range []struct {
		name        string
		triesBefore int
		delivery    Delivery
		want        DeliveryStatus
		wantTries   int
		// wantWait is the time to the next try, before jitter.
		wantWait time.Duration
		// stopsOthers says that the next event is not sent.
		stopsOthers bool
	}{
		{name: "a success is final", delivery: Delivery{HTTPStatus: http.StatusOK}, want: DeliveryDone},
		{
			name: "a failure doubles the wait", triesBefore: 6,
			delivery: Delivery{HTTPStatus: http.StatusInternalServerError, Problem: errShop},
			want:     DeliveryPending, wantTries: 7, wantWait: 64 * time.Second,
		},
		{
			name: "the last failure is final", triesBefore: 26, delivery: Delivery{Problem: errShop},
			want: DeliveryFailed, wantTries: 26,
		},
		{
			name:     "Retry-After pauses the URL, and uses the tries within it",
			delivery: Delivery{HTTPStatus: http.StatusTooManyRequests, Problem: errShop, RetryAfter: time.Minute},
			want:     DeliveryPending, wantTries: 5, wantWait: time.Minute, stopsOthers: true,
		},
		{
			name: "410 stops all deliveries", delivery: Delivery{HTTPStatus: http.StatusGone, Problem: errShop},
			want: DeliveryFailed, stopsOthers: true,
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			f, order := withEvent(t)
			f.exec("UPDATE order_events SET deliver_tries = ?", test.triesBefore)
			claimed := claimDeliveries(f)
			require.Len(t, claimed, 1)
			delivery := test.delivery
			delivery.Event, delivery.TriedAt = &claimed[0], time.Now()
			require.NoError(t, f.LogDeliveries(t.Context(), testClaim.By.EventsURL, []Delivery{delivery}))

			event := logged(f, claimed[0].Number)
			assert.Equal(t, test.want, event.Delivery)
			assert.Equal(t, test.wantTries, event.Tries)
			require.Len(t, event.Log, 1)
			assert.Equal(t, delivery.HTTPStatus, event.Log[0].HTTPStatus)
			if test.wantWait == 0 {
				assert.Zero(t, event.NextTryAt)
			} else {
				assert.WithinDuration(t, delivery.TriedAt.Add(test.wantWait), event.NextTryAt, test.wantWait/4)
			}

			f.apply(cancel(f.unpaid("bob")))
			assert.Equal(t, test.stopsOthers, len(claimDeliveries(f)) == 0)

			replayed, err := f.ReplayEvents(t.Context(), EventFilter{OrderID: order.ID}, false)
			require.NoError(t, err)
			assert.Equal(t, 1, replayed)
			claimed = claimDeliveries(f)
			require.NotEmpty(t, claimed)
			assert.Equal(t, event.Number, claimed[0].Number)
			assert.Zero(t, claimed[0].Tries)
		})
	}

	t.Run("deliveries are skipped only while no worker has a URL", func(t *testing.T) {
		f, _ := withEvent(t)
		skipped, err := f.SkipDeliveries(t.Context(), 0)
		require.NoError(t, err)
		assert.Equal(t, 1, skipped)
		assert.Empty(t, claimDeliveries(f))

		require.NoError(t, f.Heartbeat(t.Context(), &Worker{ID: "w", WorkerSettings: testClaim.By}))
		f.apply(cancel(f.unpaid("bob")))
		skipped, err = f.SkipDeliveries(t.Context(), 0)
		require.NoError(t, err)
		assert.Zero(t, skipped)
	})

	t.Run("the backlog has late events and refunds that are due", func(t *testing.T) {
		f, order := withEvent(t)
		f.exec("DELETE FROM payments WHERE order_id <> ?", order.ID)
		f.exec("UPDATE order_events SET happened_at = happened_at - INTERVAL 2 MINUTE")
		f.apply(refund(order, true))
		backlog, err := f.Backlog(t.Context())
		require.NoError(t, err)
		due := []RefundTotal{{Currency: "CNY", Payments: 1, Amount: testPrice}}
		assert.Equal(t, Backlog{EventsLate: 1, RefundsDue: due}, backlog)

		recent, err := f.EventLog(t.Context(), EventFilter{Since: time.Now().Add(-time.Minute)}, 0, 10)
		require.NoError(t, err)
		assert.Len(t, recent, 2)
	})

	t.Run("a refund is tried again until its provider confirms it", func(t *testing.T) {
		f, order := withEvent(t)
		f.exec("DELETE FROM payments WHERE order_id <> ?", order.ID)
		claimLater := func() []Refund {
			f.exec("UPDATE payments SET refund_at = refund_at - INTERVAL 1 HOUR")
			refunds, err := f.ClaimRefunds(t.Context(), testClaim)
			require.NoError(t, err)
			return refunds
		}
		assert.Empty(t, claimLater())
		f.apply(refund(order, true))
		refunds := claimLater()
		require.Len(t, refunds, 1)
		require.NoError(t, f.PostponeRefund(t.Context(), &refunds[0], errors.New("bad byte \xff")))

		refunds = claimLater()
		require.Len(t, refunds, 1)
		assert.Equal(t, 1, refunds[0].Tries)
		assert.Equal(t, "bad byte \uFFFD", refunds[0].Problem)

		f.apply(sale.Command{Action: sale.MarkRefunded, OrderID: order.ID, Payment: refunds[0].Payment})
		assert.Empty(t, claimLater())
		money, err := f.Money(t.Context(), f.saleID)
		require.NoError(t, err)
		assert.Equal(t, []Money{{Currency: "CNY", Received: testPrice, Refunded: testPrice}}, money)
	})
}
