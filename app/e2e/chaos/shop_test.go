//go:build chaos

package chaos

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/require"

	"seckill/app/e2e/checker"
	"seckill/app/e2e/harness"
	"seckill/app/openapi"
)

const subscriberQueue = "shop.events"

// receiveEvent acts as the shop.
// It refunds what its own gateway owes, and accepts the event once the refund is reported.
func (r *run) receiveEvent(body []byte) bool {
	event := r.journal.RecordEvent(checker.ByURL, body)
	if event.Type != "payment.refund_due" || strings.HasPrefix(event.PaymentID, "pi_") {
		return true
	}
	r.journal.RecordRefund(event.PaymentID)
	report := harness.PaymentReport("refunded", event.Order.ID, event.PaymentID, event.Order.Amount, "CNY")
	_, err := openapi.Decode[openapi.OK](r.webhookSecret.Post(context.Background(),
		r.apis[1].URL+"/v1/webhooks/payment", event.ID, []byte(report)))
	return err == nil
}

// updateJournal adds Stripe's refunds and the events in the subscriber's queue to the journal.
func (r *run) updateJournal() {
	r.stripe.Mu.Lock()
	for _, session := range r.stripe.Sessions {
		if r.stripe.AmountRefunded(session) > 0 {
			r.journal.RecordRefund("pi_" + session.ID)
		}
	}
	r.stripe.Mu.Unlock()

	if len(r.checker.Routes) == 1 {
		return
	}
	waiting := r.QueueDepth(subscriberQueue)
	r.WithChannel(func(channel *amqp.Channel) error {
		deliveries, err := channel.Consume(subscriberQueue, "", false, false, false, false, nil)
		for ; err == nil && waiting > 0; waiting-- {
			delivery := <-deliveries
			r.journal.RecordEvent(checker.ByExchange, delivery.Body)
			err = delivery.Ack(false)
		}
		if err != nil {
			return err
		}
		return channel.Close()
	})
}

// skipGrace shortens the extra minute that a started checkout gives an order, so that a run need not wait for it.
func (r *run) skipGrace(ctx context.Context) {
	// Errors are ignored here, because a fault may have taken MySQL down.
	// An extension that is over is cleared, or the service would rightly move a shortened deadline forward again.
	var ended int
	_ = r.checker.MySQL.GetContext(ctx, &ended, "SELECT COUNT(*) FROM sales WHERE extended_until < UTC_TIMESTAMP(3)")
	if ended > 0 {
		_, _ = r.DB.ExecContext(ctx,
			"UPDATE sales SET extended_until = NULL WHERE id = 1 AND extended_until < UTC_TIMESTAMP(3)")
	}
	r.updateEachOrder(ctx,
		`SELECT id FROM orders WHERE sale_id = 1 AND due_at IS NOT NULL AND grace_seconds > 0
			AND expires_at BETWEEN UTC_TIMESTAMP(3) - INTERVAL 60 SECOND AND UTC_TIMESTAMP(3)`,
		`UPDATE orders SET expires_at = expires_at - INTERVAL 60 SECOND
			WHERE sale_id = 1 AND id = ? AND expires_at < UTC_TIMESTAMP(3)`)
	r.updateEachOrder(ctx,
		`SELECT order_id FROM sessions s JOIN orders o ON o.sale_id = 1 AND o.id = s.order_id
			WHERE close_at > UTC_TIMESTAMP(3) + INTERVAL 20 SECOND AND expires_at < UTC_TIMESTAMP(3)`,
		"UPDATE sessions SET close_at = UTC_TIMESTAMP(3) WHERE order_id = ?")
}

// requireSessionsClosed checks that no Stripe Session can be paid. Call it once every order is closed or paid.
func (r *run) requireSessionsClosed() {
	require.NotEmpty(r.T, r.checkoutURLs)
	for _, checkoutURL := range r.checkoutURLs {
		harness.Eventually(r.T, checkoutURL+" can no longer be paid", func() bool {
			return r.stripe.Session(checkoutURL).Status != "open"
		})
	}
}

func (s injector) failStripe(how *atomic.Bool, outage time.Duration) {
	how.Store(true)
	defer how.Store(false)
	began := time.Now()
	harness.Eventually(s.t, "a checkout has failed", func() bool {
		return time.Since(began) > outage &&
			slices.ContainsFunc(s.exchangesDuring(span{began, time.Now()}, "pay"), func(e exchange) bool {
				return e.status == 503
			})
	})
}

func failReceiver(status int64) func(injector, time.Duration) {
	return func(s injector, outage time.Duration) {
		usual := s.receiver.Status.Swap(status)
		defer s.receiver.Status.Store(usual)
		before := s.receiver.Refused.Load()
		began := time.Now()
		harness.Eventually(s.t, "an event was not taken", func() bool {
			return time.Since(began) > outage && s.receiver.Refused.Load() > before
		})
	}
}

// extendDeadlines keeps the hot sale's deadlines a little further off than its window would.
func (s injector) extendDeadlines(outage time.Duration) {
	began := time.Now()
	harness.Eventually(s.t, "deadlines have moved", func() bool {
		time.Sleep(300 * time.Millisecond)
		r := harness.Send(s.t, http.MethodPost, s.apis[1].URL+"/v1/admin/sales/"+s.hot+"/extend",
			harness.Bearer(s.Config.AdminKey), fields{"until": harness.InFuture(2 * hotWindow)})
		return r.Status == http.StatusOK && harness.DecodeOK[openapi.Extended](r).Orders > 0 &&
			time.Since(began) > outage
	})
}

// updateEachOrder runs a statement for each order id that a query returns. It ignores errors.
func (r *run) updateEachOrder(ctx context.Context, query, update string) {
	var orderIDs []string
	_ = r.checker.MySQL.SelectContext(ctx, &orderIDs, query)
	for _, id := range orderIDs {
		_, _ = r.DB.ExecContext(ctx, update, id)
	}
}
