package payments_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/testapp"
	"seckill/app/dev/testenv"
	"seckill/app/payments"
	"seckill/app/sale"
)

// refundReport says that refunds of an order's whole payment have begun. They may yet fail.
func refundReport(order *sale.Order, at time.Time) payments.Report {
	payment := testapp.Payment(order)
	payment.RefundUpdatedAt = at.UTC().Truncate(time.Second)
	return payments.Report{Action: sale.PaymentWasRefunded, Payment: payment, Unconfirmed: true}
}

func failureReport(order *sale.Order, at time.Time) payments.Report {
	report := refundReport(order, at)
	report.Action = sale.RefundFailed
	report.Payment.FailedRefund = "re_1"
	return report
}

func paymentReport(order *sale.Order) payments.Report {
	return payments.Report{Action: sale.PaymentSucceeded, Payment: testapp.Payment(order)}
}

func TestARepeatedReportPaysOnce(t *testing.T) {
	app := testapp.New(t)
	order := app.UnpaidOrder(app.CreateSale(1), "ann")

	for range 2 {
		require.NoError(t, app.Payments.Report(t.Context(), paymentReport(order)))
	}

	assert.Equal(t, sale.Paid, app.StatusOf(order))
	assert.Len(t, app.StoredOrder(order).Payments, 1)
}

func TestMarkingAnExpiredOrderAsPaidReturnsItRevived(t *testing.T) {
	app := testapp.New(t)
	expired := app.ExpiredOrder(app.CreateSale(1), "ann")

	_, err := app.Payments.MarkPaid(t.Context(), expired.ID, "")
	require.Equal(t, sale.CodeInvalid, sale.CodeOf(err))
	order, err := app.Payments.MarkPaid(t.Context(), expired.ID, testenv.UniqueName())

	require.NoError(t, err)
	assert.Equal(t, sale.Paid, order.Status)
}

func TestAReportThatNamesNoOrderCountsOnlyForAStoredPayment(t *testing.T) {
	app := testapp.New(t)
	id := app.CreateSale(2)
	paid, unpaid := app.PaidOrder(id, "ann"), app.UnpaidOrder(id, "bob")

	for _, order := range []*sale.Order{paid, unpaid} {
		report := payments.Report{Action: sale.PaymentWasRefunded, Payment: testapp.Payment(order), OnlyIfKnown: true}
		report.Payment.OrderID = ""
		require.NoError(t, app.Payments.Report(t.Context(), report))
	}

	assert.Equal(t, sale.Refunded, app.StatusOf(paid))
	assert.Nil(t, app.StoredPayment(unpaid))
}

func TestARefundIsBookedOnlyOnceTheProviderSaysThatItSucceeded(t *testing.T) {
	provider := newStandIn()
	app := testapp.New(t, provider.offer)
	order := app.PaidOrder(app.CreateSale(1), "ann")
	report := refundReport(order, time.Now())

	provider.responses[order.ID] = response{err: errProviderDown}
	require.ErrorIs(t, app.Payments.Report(t.Context(), report), errProviderDown)
	assert.Equal(t, sale.Paid, app.StatusOf(order))

	provider.responses[order.ID] = response{refunds: payments.RefundState{Pending: 500}}
	require.NoError(t, app.Payments.Report(t.Context(), report))
	assert.Equal(t, refundResult{status: sale.PaymentRefundDue}, refundResultOf(app, order))
	assert.Equal(t, sale.Refunded, app.StatusOf(order), "the shop must not ship it meanwhile")

	provider.responses[order.ID] = response{refunds: payments.RefundState{Succeeded: 500}}
	require.NoError(t, app.Payments.Report(t.Context(), report))
	assert.Equal(t, refundResult{status: sale.PaymentRefunded, refunded: 500}, refundResultOf(app, order))
}

func TestARefundThatIsReportedBeforeItsPaymentWaitsUntilItSucceeds(t *testing.T) {
	provider := newStandIn()
	app := testapp.New(t, provider.offer)
	order := app.UnpaidOrder(app.CreateSale(1), "ann")
	report := refundReport(order, time.Now())

	provider.responses[order.ID] = response{refunds: payments.RefundState{Pending: 500}}
	require.ErrorContains(t, app.Payments.Report(t.Context(), report), "its payment is not stored yet")
	assert.Nil(t, app.StoredPayment(order))

	provider.responses[order.ID] = response{refunds: payments.RefundState{Succeeded: 500}}
	require.NoError(t, app.Payments.Report(t.Context(), report))
	require.NoError(t, app.Payments.Report(t.Context(), paymentReport(order)))
	assert.Equal(t, sale.Refunded, app.StatusOf(order))
	assert.Equal(t, refundResult{status: sale.PaymentRefunded, refunded: 500}, refundResultOf(app, order))
}

func TestARefundAndItsFailureLeaveTheMoneyOwedInEitherOrder(t *testing.T) {
	provider := newStandIn()
	app := testapp.New(t, provider.offer)
	id := app.CreateSale(2)
	inOrder, reversed := app.PaidOrder(id, "ann"), app.PaidOrder(id, "bob")
	begunAt, failedAt := time.Now().Add(-time.Minute), time.Now()

	for order, reports := range map[*sale.Order][]payments.Report{
		inOrder:  {refundReport(inOrder, begunAt), failureReport(inOrder, failedAt)},
		reversed: {failureReport(reversed, failedAt), refundReport(reversed, begunAt)},
	} {
		failure := &payments.RefundFailure{ID: "re_1"}
		provider.responses[order.ID] = response{refunds: payments.RefundState{Failure: failure}}
		for _, report := range reports {
			require.NoError(t, app.Payments.Report(t.Context(), report))
		}
		want := refundResult{status: sale.PaymentRefundDue, failedRefund: "re_1"}
		assert.Equal(t, want, refundResultOf(app, order), order.Shopper.ID)
	}
}

func TestAFailureIsNotLeftToAPersonWhileAnotherRefundIsPending(t *testing.T) {
	provider := newStandIn()
	app := testapp.New(t, provider.offer)
	order := app.PaidOrder(app.CreateSale(1), "ann")
	provider.responses[order.ID] = response{refunds: payments.RefundState{Succeeded: 100, Pending: 400}}

	require.NoError(t, app.Payments.Report(t.Context(), failureReport(order, time.Now())))

	assert.Equal(t, refundResult{status: sale.PaymentRefundDue, refunded: 100}, refundResultOf(app, order))
}
