package stripe

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/payments"
	"seckill/app/sale"
)

func testPayment() *sale.Payment {
	return &sale.Payment{
		PaymentKey: sale.PaymentKey{Provider: sale.ProviderStripe, ID: "pi_1"},
		OrderID:    "ord_1", Amount: 1000, Currency: "CNY",
	}
}

func refund(status string, amount int) string {
	return fmt.Sprintf(`{"id":"re_1","status":%q,"amount":%d,"created":60}`, status, amount)
}

func refundList(newestFirst ...string) http.HandlerFunc {
	return reply(`{"object":"list","has_more":false,"data":[` + strings.Join(newestFirst, ",") + `]}`)
}

func TestRefundAsksOnlyForWhatIsLeft(t *testing.T) {
	failure := func(reason string) *payments.RefundFailure {
		return &payments.RefundFailure{ID: "re_1", Reason: reason, CreatedAt: time.Unix(60, 0).UTC()}
	}
	type state = payments.RefundState
	succeeds := reply(refund("succeeded", 0))
	for _, c := range []struct {
		name string
		// create is nil if no refund may be made.
		list, create http.HandlerFunc
		want         state
	}{
		{"the first", refundList(), succeeds, state{Succeeded: 1000}},
		{"it is pending", refundList(), reply(refund("pending", 1000)), state{Pending: 1000}},
		{"it fails at once", refundList(), reply(refund("failed", 1000)), state{Failure: failure("failed")}},
		{"part is pending", refundList(refund("pending", 300)), succeeds, state{Succeeded: 700, Pending: 300}},
		{
			"part failed", refundList(refund("failed", 300)), succeeds,
			state{Succeeded: 1000, Failure: failure("failed")},
		},
		{"all is refunded", refundList(refund("succeeded", 1000)), nil, state{Succeeded: 1000}},
		{"an unknown status", refundList(refund("novel", 1000)), nil, state{Pending: 1000}},
		{
			"the rest was cancelled", refundList(refund("canceled", 700), refund("succeeded", 300)), nil,
			state{Succeeded: 300, Failure: failure("canceled")},
		},
		{"a race", refundList(), fail(http.StatusBadRequest, "charge_already_refunded"), state{Succeeded: 1000}},
	} {
		provider := newProvider(t, routes{listRefunds: c.list, createRefund: c.create})
		got, err := provider.Refund(t.Context(), testPayment(), 0)
		require.NoError(t, err, c.name)
		assert.Equal(t, c.want.Pending > 0, strings.Contains(got.PendingReason, "refund re_1 is"), c.name)
		got.PendingReason = ""
		assert.Equal(t, c.want, got, c.name)
	}
}

func TestAFailingRefundGetsANewIdempotencyKeyAfterFiveTries(t *testing.T) {
	keys := make(chan string, 1)
	provider := newProvider(t, routes{
		listRefunds: refundList(refund("succeeded", 300)),
		createRefund: func(w http.ResponseWriter, r *http.Request) {
			assert.False(t, r.PostForm.Has("amount"))
			keys <- r.Header.Get("Idempotency-Key")
			fail(http.StatusInternalServerError, "")(w, r)
		},
	})
	for tries, want := range map[int]string{0: "pi_1-1-0", 4: "pi_1-1-0", 5: "pi_1-1-1"} {
		_, err := provider.Refund(t.Context(), testPayment(), tries)
		require.ErrorContains(t, err, "500")
		assert.False(t, isRefusal(err))
		assert.Equal(t, "seckill-refund-"+want, <-keys)
	}
}

func TestNoRefundIsMadeIfTheListCannotBeRead(t *testing.T) {
	provider := newProvider(t, routes{listRefunds: fail(http.StatusForbidden, "")})
	_, err := provider.Refund(t.Context(), testPayment(), 0)
	assert.True(t, isRefusal(err), err)
}
