package api

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"seckill/app/e2e/harness"
	"seckill/app/openapi"
	"seckill/app/sale"
)

// paidAtStripe returns the paid order of a new sale.
func paidAtStripe(s *harness.Shop, f *harness.FakeStripe) (openapi.Order, *harness.FakeSession) {
	s.T.Helper()
	order := s.Buy("ann", s.NewSale(1))
	session := payAtStripe(s, f, order)
	f.SendEvent(s, harness.SessionCompleted, session.Object()).OK()
	return order, session
}

// skipToNextPoll makes the next poll of each pending refund due at once.
func skipToNextPoll(s *harness.Shop) {
	s.T.Helper()
	s.Exec("UPDATE payments SET refund_at = UTC_TIMESTAMP(3) WHERE refund_at IS NOT NULL")
}

func awaitRefundProblem(s *harness.Shop, text string) {
	s.T.Helper()
	harness.Eventually(s.T, "the payment is owed, and says "+text, func() bool {
		owed := listPayments(s, "status=refund_due").Data
		return len(owed) == 1 && strings.Contains(owed[0].Problem, text)
	})
}

func inSeconds(seconds int64) fields { return fields{"created": time.Now().Unix() + seconds} }

func TestPendingRefundStaysOwedUntilItSucceeds(t *testing.T) {
	t.Parallel()
	for _, status := range []string{"pending", "requires_action"} {
		t.Run(status, func(t *testing.T) {
			s, f := openStripeShop(t)
			order, session := paidAtStripe(s, f)
			f.BeginRefundsAs(status)
			s.Refund(order, true).OK()
			awaitRefundProblem(s, "re_1 is "+status)
			f.SendEvent(s, "charge.refunded", session.Charge(79900)).OK()
			assert.Equal(t, openapi.Money{Currency: "CNY", Received: 79900, Owed: 79900}, s.Audit(order.SaleID).Money)

			// Weeks later, the refund is still polled, and is not made again.
			f.ForgetKeys()
			s.Exec("UPDATE payments SET refund_tries = 1000, refund_at = UTC_TIMESTAMP(3)")
			harness.Eventually(t, "the next poll is about an hour away", func() bool {
				return s.Count(
					"SELECT TIMESTAMPDIFF(MINUTE, UTC_TIMESTAMP(), refund_at) BETWEEN 45 AND 70 FROM payments") == 1
			})

			f.SetRefundStatus(session, "re_1", "succeeded")
			skipToNextPoll(s)
			s.AwaitPayments(order, sale.PaymentRefunded)
			assert.Len(t, f.RefundKeys, 1)
			s.AwaitUnits(order.SaleID, units{Available: 1})
		})
	}
}

func TestPendingRefundThatFailsIsLeftToAPerson(t *testing.T) {
	s, f := openStripeShop(t)
	order, session := paidAtStripe(s, f)
	f.BeginRefundsAs("pending")
	s.Refund(order, true).OK()
	awaitRefundProblem(s, "insufficient_funds")

	f.SetRefundStatus(session, "re_1", "failed")
	f.ForgetKeys()
	awaitRefundProblem(s, "re_1 failed")
	assert.Zero(t, s.Count("SELECT COUNT(refund_at) FROM payments"))
	// The event about the refund's start comes late.
	f.SendEvent(s, "charge.refunded", session.Charge(79900), inSeconds(1)).OK()
	awaitRefundProblem(s, "re_1 failed")

	f.SendEvent(s, "charge.refunded", f.RefundAtDashboard(session, 79900, "pending"), inSeconds(5)).OK()
	awaitRefundProblem(s, "re_2 is pending")
	f.SetRefundStatus(session, "re_2", "succeeded")
	skipToNextPoll(s)
	s.AwaitPayments(order, sale.PaymentRefunded)
	assert.Len(t, f.RefundKeys, 1)
}

func TestRefundThatFailsAtOnceIsNotRepeated(t *testing.T) {
	s, f := openStripeShop(t)
	order, _ := paidAtStripe(s, f)
	f.BeginRefundsAs("failed")
	s.Refund(order, true).OK()
	awaitRefundProblem(s, "re_1 failed")
	assert.Zero(t, s.Count("SELECT COUNT(refund_at) FROM payments"))
}

func TestPendingRefundFromTheDashboardClosesTheOrderAndStaysOwed(t *testing.T) {
	s, f := openStripeShop(t)
	order := s.Buy("ann", s.NewSale(1))
	session := payAtStripe(s, f, order)
	f.RefundAtDashboard(session, 900, "succeeded")
	charge := f.RefundAtDashboard(session, 79000, "pending")
	// The refund arrives before its payment, so Stripe must send it again.
	f.SendEvent(s, "charge.refunded", charge).Refused(503, sale.CodeUnavailable)
	f.SendEvent(s, harness.SessionCompleted, session.Object()).OK()
	f.SendEvent(s, "charge.refunded", charge).OK()
	assert.Equal(t, sale.Refunded, s.ReadOrder(order).Status)
	want := openapi.Money{Currency: "CNY", Received: 79900, Owed: 79000, Refunded: 900}
	assert.Equal(t, want, s.Audit(order.SaleID).Money)

	awaitRefundProblem(s, "re_2 is pending")
	f.SetRefundStatus(session, "re_2", "succeeded")
	s.AwaitPayments(order, sale.PaymentRefunded)
	assert.Empty(t, f.RefundKeys)
	s.AwaitUnits(order.SaleID, units{WrittenOff: 1})
}

func TestRefundWaitsForAPartThatIsPending(t *testing.T) {
	s, f := openStripeShop(t)
	order, session := paidAtStripe(s, f)
	f.SendEvent(s, "charge.refunded", f.RefundAtDashboard(session, 900, "pending")).OK()
	s.Refund(order, true).OK()
	awaitRefundProblem(s, "re_1 is pending")
	want := openapi.Money{Currency: "CNY", Received: 79900, Owed: 900, Refunded: 79000}
	assert.Equal(t, want, s.Audit(order.SaleID).Money)

	f.SetRefundStatus(session, "re_1", "succeeded")
	s.AwaitPayments(order, sale.PaymentRefunded)
	assert.Len(t, f.RefundKeys, 1)
}

func TestFailureOfOnePartDoesNotEndThePollingOfAnother(t *testing.T) {
	s, f := openStripeShop(t)
	order, session := paidAtStripe(s, f)
	f.RefundAtDashboard(session, 900, "pending")
	f.BeginRefundsAs("pending")
	s.Refund(order, true).OK()
	awaitRefundProblem(s, "re_2 is pending")

	f.BeginRefundsAs("succeeded")
	f.SendEvent(s, "refund.failed", f.SetRefundStatus(session, "re_1", "failed"), inSeconds(1)).OK()
	f.SetRefundStatus(session, "re_2", "succeeded")
	s.AwaitPayments(order, sale.PaymentRefunded)
	assert.EqualValues(t, 79900, f.AmountRefunded(session))
}
