package gateway

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/payments"
	"seckill/app/platform/webhook"
	"seckill/app/sale"
)

var testOrder = &sale.Order{ID: "ord_1", SKU: "42", Quantity: 1, Amount: 79900, Currency: "CNY"}

// newGateway starts a stand-in for the shop. It checks each request's signature and order before it calls respond.
func newGateway(t *testing.T, respond http.HandlerFunc) Gateway {
	secret, err := webhook.ParseSecret("whsec_" + strings.Repeat("A", 32))
	require.NoError(t, err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		assert.NoError(t, err)
		assert.NoError(t, secret.Verify(body, r.Header))
		assert.Contains(t, string(body), `"id":"ord_1"`)
		assert.Contains(t, string(body), `"amount":79900`)
		respond(w, r)
	}))
	t.Cleanup(server.Close)
	return Gateway{URL: server.URL + "?token=private", Secret: secret}
}

func reply(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func TestBeginPassesOnTheShopsCheckout(t *testing.T) {
	for body, want := range map[string]sale.Checkout{
		`{"checkout_url":"https://pay.example/1"}`: {URL: "https://pay.example/1"},
		`{"params":{"sign":"abc"},"extra":1}`:      {Params: []byte(`{"sign":"abc"}`)},
		"":                                         {},
	} {
		checkout, err := newGateway(t, reply(http.StatusOK, body)).Begin(t.Context(), testOrder, nil)
		require.NoError(t, err)
		assert.Equal(t, want, checkout)
	}
}

func TestARetryHasANewMessageID(t *testing.T) {
	ids := make(chan string, 2)
	gateway := newGateway(t, func(_ http.ResponseWriter, r *http.Request) { ids <- r.Header.Get("Webhook-Id") })
	for range 2 {
		_, err := gateway.Begin(t.Context(), testOrder, nil)
		require.NoError(t, err)
	}
	assert.NotEqual(t, <-ids, <-ids)
}

func TestAnUnusableResponseMakesTheCheckoutUnavailable(t *testing.T) {
	for name, respond := range map[string]http.HandlerFunc{
		"an error":   reply(http.StatusInternalServerError, "{}"),
		"too busy":   reply(http.StatusTooManyRequests, "{}"),
		"a redirect": reply(http.StatusTemporaryRedirect, "{}"),
		"not JSON":   reply(http.StatusOK, "<html>"),
		"too large":  reply(http.StatusOK, "{}"+strings.Repeat(" ", maxCheckoutBytes)),
		"a hang-up":  func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		_, err := newGateway(t, respond).Begin(t.Context(), testOrder, nil)
		require.ErrorIs(t, err, errUnavailable, name)
		assert.NotErrorAs(t, err, new(*payments.ProviderRefusal), name)
		assert.NotContains(t, err.Error(), "private", name)
	}
}

func TestARefusalHasTheStartOfTheShopsReason(t *testing.T) {
	gateway := newGateway(t, reply(http.StatusForbidden, strings.Repeat("a", 1000)))
	_, err := gateway.Begin(t.Context(), testOrder, nil)
	assert.Equal(t, sale.CodeUnavailable, sale.CodeOf(err))

	refusal, ok := errors.AsType[*payments.ProviderRefusal](err)
	require.True(t, ok, err)
	assert.Equal(t, "it answered 403 Forbidden: "+strings.Repeat("a", 300), refusal.Reason)
}

func TestBeginEndsWithItsContextIfTheShopHangs(t *testing.T) {
	gateway := newGateway(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := gateway.Begin(ctx, testOrder, nil)
	assert.ErrorIs(t, err, context.DeadlineExceeded)
	assert.ErrorIs(t, err, errUnavailable)
}

func TestRefundsAreLeftToTheShop(t *testing.T) {
	payment := &sale.Payment{Amount: 1000, Refunded: 300}
	state, err := Gateway{}.Refund(t.Context(), payment, 0)
	require.NoError(t, err)
	assert.Zero(t, state)

	state, err = Gateway{}.Refunds(t.Context(), payment)
	require.NoError(t, err)
	assert.Equal(t, payments.RefundState{Succeeded: 300}, state)
}
