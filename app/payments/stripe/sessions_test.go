package stripe

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/sale"
)

var testSale = &sale.Sale{Title: strings.Repeat("靴", 251), Items: []sale.Item{{SKU: "42", Name: "Size 42"}}}

func testOrder(currency string, unitPrice int64) *sale.Order {
	return &sale.Order{ID: "ord_1", SKU: "42", Quantity: 2, Amount: 2 * unitPrice, Currency: currency}
}

func TestBeginSendsTheOrderAndMarksItAsOurs(t *testing.T) {
	provider := newProvider(t, routes{createSession: func(w http.ResponseWriter, r *http.Request) {
		for field, want := range map[string]string{
			"line_items[0][quantity]":                              "2",
			"line_items[0][price_data][unit_amount]":               "50000",
			"line_items[0][price_data][currency]":                  "isk",
			"line_items[0][price_data][product_data][name]":        strings.Repeat("靴", 250),
			"line_items[0][price_data][product_data][description]": "Size 42",
			"metadata[seckill_installation]":                       "ours",
			"payment_intent_data[metadata][seckill_order]":         "ord_1",
			"success_url": "https://shop.example/ord_1",
			"shipping_address_collection[allowed_countries][0]": "CN",
			"payment_method_options[wechat_pay][client]":        "web",
			"adaptive_pricing[enabled]":                         "false",
			"managed_payments[enabled]":                         "false",
		} {
			assert.Equal(t, want, r.PostForm.Get(field), field)
		}
		reply(`{"id":"cs_1","url":"https://checkout.example/1"}`)(w, r)
	}})
	checkout, err := provider.Begin(t.Context(), testOrder("ISK", 500), testSale)
	require.NoError(t, err)
	assert.Equal(t, "cs_1", checkout.Session)
	assert.Equal(t, "https://checkout.example/1", checkout.URL)
	assert.WithinDuration(t, time.Now().Add(24*time.Hour), checkout.ExpiresAt, time.Minute)
}

func TestBeginTellsARefusedOrderFromAnOutage(t *testing.T) {
	for _, c := range []struct {
		status    int
		code      string
		want      sale.Code
		isRefusal bool
	}{
		{http.StatusBadRequest, "amount_too_small", sale.CodeProviderRefused, true},
		{http.StatusBadRequest, "rate_limit", sale.CodeUnavailable, false},
		{http.StatusUnauthorized, "api_key_expired", sale.CodeUnavailable, true},
		{http.StatusTooManyRequests, "lock_timeout", sale.CodeUnavailable, false},
		{http.StatusInternalServerError, "", sale.CodeUnavailable, false},
	} {
		provider := newProvider(t, routes{createSession: fail(c.status, c.code)})
		_, err := provider.Begin(t.Context(), testOrder("CNY", 1), testSale)

		shown, ok := errors.AsType[*sale.Error](err)
		require.True(t, ok, c)
		assert.Equal(t, c.want, shown.Code, c)
		assert.NotContains(t, shown.Detail, "private", "the shopper must not see Stripe's message")
		assert.ErrorContains(t, err, "private (request req_1)", c)
		assert.Equal(t, c.isRefusal, isRefusal(err), c)
	}
}

func TestBeginRefusesAPriceThatStripeCannotExpress(t *testing.T) {
	_, err := newProvider(t, nil).Begin(t.Context(), testOrder("MGA", 150), testSale)
	assert.Equal(t, sale.CodeProviderRefused, sale.CodeOf(err))
	assert.ErrorContains(t, err, "multiples of 100")
	assert.True(t, isRefusal(err))
}

func TestCloseReturnsAPaymentOnlyIfTheSessionWasPaid(t *testing.T) {
	session := func(status, paymentStatus string) http.HandlerFunc {
		return reply(fmt.Sprintf(`{"id":"cs_1","status":%q,"payment_status":%q,"payment_intent":"pi_1",
			"amount_total":1000,"currency":"cny",%s}`, status, paymentStatus, ourMetadata))
	}
	refused, down := fail(http.StatusBadRequest, ""), fail(http.StatusBadGateway, "")
	for _, c := range []struct {
		name             string
		expire, retrieve http.HandlerFunc
		want             *sale.Payment
		wantErr          bool
	}{
		{name: "open", expire: session("expired", "unpaid")},
		{name: "already expired", expire: refused, retrieve: session("expired", "unpaid")},
		{name: "paid", expire: refused, retrieve: session("complete", "paid"), want: testPayment()},
		{name: "being paid", expire: refused, retrieve: session("open", "unpaid"), wantErr: true},
		{name: "down", expire: down, wantErr: true},
		{name: "down at the second call", expire: refused, retrieve: down, wantErr: true},
	} {
		provider := newProvider(t, routes{expireSession: c.expire, retrieveSession: c.retrieve})
		payment, err := provider.Close(t.Context(), "cs_1")
		assert.Equal(t, c.wantErr, err != nil, "%s: %v", c.name, err)
		assert.Equal(t, c.want, payment, c.name)
	}
}
