package payments_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/testapp"
	"seckill/app/payments"
	"seckill/app/sale"
)

// A refundResult is what the ledger says of a payment's refund.
type refundResult struct {
	status                sale.PaymentStatus
	refunded              int64
	failedRefund, problem string
}

func refundResultOf(app *testapp.App, order *sale.Order) refundResult {
	p := app.StoredPayment(order)
	return refundResult{status: p.Status, refunded: p.Refunded, failedRefund: p.FailedRefund, problem: p.Problem}
}

func TestARefundRestocksOrWritesOffItsUnits(t *testing.T) {
	app := testapp.New(t)
	id := app.CreateSale(2)
	restocked, writtenOff := app.PaidOrder(id, "ann"), app.PaidOrder(id, "bob")

	_, err := app.Payments.Refund(t.Context(), writtenOff.ID, false)
	require.NoError(t, err)
	assert.EqualValues(t, 2, app.GateItem(id).Used)

	_, err = app.Payments.Refund(t.Context(), restocked.ID, true)
	require.NoError(t, err)
	assert.EqualValues(t, 1, app.GateItem(id).Used)
	assert.Equal(t, sale.PaymentRefundDue, app.StoredPayment(restocked).Status)

	_, err = app.Payments.MarkRefunded(t.Context(), restocked.ID, testapp.Payment(restocked).ID)
	require.NoError(t, err)
	assert.Equal(t, sale.PaymentRefunded, app.StoredPayment(restocked).Status)
}

func TestTheRefunderStoresWhatTheProviderSays(t *testing.T) {
	tests := map[string]struct {
		response     response
		want         refundResult
		isAskedAgain bool
	}{
		"succeeded": {
			response: response{refunds: payments.RefundState{Succeeded: 500}},
			want:     refundResult{status: sale.PaymentRefunded, refunded: 500},
		},
		"partly pending": {
			response:     response{refunds: payments.RefundState{Succeeded: 100, Pending: 400, PendingReason: "funds"}},
			want:         refundResult{status: sale.PaymentRefundDue, refunded: 100, problem: "funds"},
			isAskedAgain: true,
		},
		"failed": {
			response: response{refunds: payments.RefundState{Failure: &payments.RefundFailure{ID: "re_1"}}},
			want:     refundResult{status: sale.PaymentRefundDue, failedRefund: "re_1"},
		},
		"will be reported": {want: refundResult{status: sale.PaymentRefundDue}},
		"the provider is down": {
			response:     response{err: errProviderDown},
			want:         refundResult{status: sale.PaymentRefundDue, problem: errProviderDown.Error()},
			isAskedAgain: true,
		},
	}
	provider := newStandIn()
	app := testapp.NewExclusive(t, provider.offer)
	id := app.CreateSale(1)
	refunded := map[string]*sale.Order{}
	for name, test := range tests {
		order, err := app.Payments.Refund(t.Context(), app.PaidOrder(id, name).ID, true)
		require.NoError(t, err)
		refunded[name] = order
		provider.responses[order.ID] = test.response
	}

	app.Start(app.Payments.SendRefunds)
	app.Await("each refund has been tried", func() bool {
		return app.CountRows("payments WHERE refund_at IS NULL OR refund_tries > 0") == len(tests)
	})

	for name, test := range tests {
		order := refunded[name]
		assert.Equal(t, test.want, refundResultOf(app, order), name)
		isScheduled := app.CountRows("payments WHERE order_id = ? AND refund_at IS NOT NULL", order.ID) == 1
		assert.Equal(t, test.isAskedAgain, isScheduled, name)
	}
}
