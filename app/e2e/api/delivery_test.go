package api

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/e2e/harness"
	"seckill/app/openapi"
)

// refusingShop opens a shop whose event receiver responds with that status and Retry-After.
func refusingShop(t *testing.T, status int64, retryAfter string) (s *harness.Shop, r *harness.Receiver) {
	t.Helper()
	s = harness.OpenShop(t, func(c *app.Config) { r = harness.NewReceiver(t, c) })
	r.Status.Store(status)
	r.RetryAfter.Store(retryAfter)
	return s, r
}

// awaitTries waits until that many delivery tries of an order's only event are logged, and returns the event.
func awaitTries(s *harness.Shop, order openapi.Order, tries int) (logged openapi.LoggedEvent) {
	s.T.Helper()
	harness.Eventually(s.T, fmt.Sprint(tries, " tries are logged"), func() bool {
		return len(s.Events("order_id=" + order.ID)[0].Tries) >= tries
	})
	return s.Events("order_id=" + order.ID)[0] // again, since an event is read before its tries
}

func TestRetryAfterPutsOffTheEventAndPausesTheURL(t *testing.T) {
	s, r := refusingShop(t, http.StatusTooManyRequests, "1800")
	s.Start(app.RoleWorker)
	id := s.NewSale(2)
	logged := awaitTries(s, s.BuyAndPay("ann", id), 1)
	asked := logged.Tries[0].At.Add(30 * time.Minute)
	assert.WithinRange(t, *logged.NextTryAt, asked, asked.Add(7*time.Minute))
	count := s.Count("SELECT COUNT(*) FROM endpoints WHERE paused_until <= UTC_TIMESTAMP(3) + INTERVAL 5 MINUTE")
	assert.Equal(t, 1, count)

	r.Status.Store(http.StatusOK)
	s.Exec("UPDATE endpoints SET paused_until = UTC_TIMESTAMP(3) + INTERVAL 2 SECOND")
	var until time.Time
	require.NoError(t, s.DB.QueryRow("SELECT paused_until FROM endpoints").Scan(&until))
	assert.False(t, awaitTries(s, s.BuyAndPay("bob", id), 1).Tries[0].At.Before(until),
		"no worker posts during the pause")

	s.Exec("UPDATE endpoints SET paused_until = UTC_TIMESTAMP(3) + INTERVAL 5 MINUTE")
	s.AsAdmin(http.MethodPost, "/events/replay", fields{"delivery": "pending"}).OK()
	s.AwaitEvents("delivery=delivered", 2)
}

func TestRetryAfterOnAnotherErrorHoldsUpOnlyItsEvent(t *testing.T) {
	asked := time.Now().Add(time.Hour).Truncate(time.Second)
	s, r := refusingShop(t, http.StatusConflict, asked.UTC().Format(http.TimeFormat))
	id := s.NewSale(2)
	assert.WithinRange(t, *awaitTries(s, s.BuyAndPay("ann", id), 1).NextTryAt, asked, asked.Add(11*time.Minute))
	r.Status.Store(http.StatusOK)
	s.BuyAndPay("bob", id)
	s.AwaitEvents("delivery=delivered", 1)
}

func TestRetryAfterDoesNotStretchTheThreeDays(t *testing.T) {
	s, _ := refusingShop(t, http.StatusInternalServerError, "99999999999")
	order := s.BuyAndPay("ann", s.NewSale(1))
	var waited time.Duration
	for tries := 1; ; tries++ {
		logged := awaitTries(s, order, tries)
		if logged.Delivery == "failed" {
			break
		}
		waited += logged.NextTryAt.Sub(logged.Tries[tries-1].At)
		s.Exec("UPDATE order_events SET deliver_at = UTC_TIMESTAMP(3) WHERE delivery = 'pending'")
	}
	assert.InDelta(t, 79, waited.Hours(), 2)
}

func TestStatus410StopsDeliveryUntilAReplay(t *testing.T) {
	s, r := refusingShop(t, http.StatusGone, "")
	s.Start(app.RoleWorker)
	id := s.NewSale(3)
	s.BuyAndPay("ann", id)
	assert.Equal(t, http.StatusGone, s.AwaitEvents("delivery=failed", 1)[0].Tries[0].HTTPStatus)

	unsent := awaitTries(s, s.BuyAndPay("bob", id), 1)
	assert.Equal(t, "failed", unsent.Delivery)
	assert.Contains(t, unsent.Tries[0].Problem, "not sent")
	assert.EqualValues(t, 1, r.Refused.Load())
	assert.Contains(t, awaitNeeds(s, "events_undelivered"), "410")

	r.Status.Store(http.StatusOK)
	s.AsAdmin(http.MethodPost, "/events/replay", fields{"delivery": "failed"}).OK()
	s.BuyAndPay("cyd", id)
	s.AwaitEvents("delivery=delivered", 3)
	awaitNeeds(s)
}

func TestChangingTheURLResumesDeliveryAfterA410(t *testing.T) {
	s, _ := refusingShop(t, http.StatusGone, "")
	id := s.NewSale(2)
	s.BuyAndPay("ann", id)
	s.AwaitEvents("delivery=failed", 1)
	s.API.Stop()

	s.API = nil
	harness.NewReceiver(t, &s.Config)
	s.Start(app.RoleAll)
	s.BuyAndPay("bob", id)
	s.AwaitEvents("delivery=delivered", 1)
}

func TestEventsThatFailTogetherAreRetriedApart(t *testing.T) {
	s, _ := refusingShop(t, http.StatusInternalServerError, "")
	const orders = 20
	id := s.NewSale(orders)
	for i := range orders {
		s.BuyAndPay(fmt.Sprint(i), id)
	}
	// The next wait is 2,048 s. It is set again for an event whose last try was still being logged.
	harness.Eventually(t, "all wait for long", func() bool {
		s.Exec("UPDATE order_events SET deliver_tries = 11, deliver_at = UTC_TIMESTAMP(3) WHERE deliver_tries < 11")
		return s.Count(
			"SELECT COUNT(*) FROM order_events WHERE deliver_at > UTC_TIMESTAMP(3) + INTERVAL 20 MINUTE") == orders
	})
	assert.Greater(t, s.Count("SELECT COUNT(DISTINCT UNIX_TIMESTAMP(deliver_at) DIV 60) FROM order_events"), 4)
}
