package stripe

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"seckill/app/payments"
)

const (
	createSession   = "POST /v1/checkout/sessions"
	expireSession   = "POST /v1/checkout/sessions/cs_1/expire"
	retrieveSession = "GET /v1/checkout/sessions/cs_1"
	listRefunds     = "GET /v1/refunds"
	createRefund    = "POST /v1/refunds"

	ourMetadata = `"metadata":{"seckill_installation":"ours","seckill_order":"ord_1"}`
)

// routes are what the stand-in for Stripe serves. Any other request fails the test.
type routes map[string]http.HandlerFunc

func newProvider(t *testing.T, served routes) *Provider {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "Bearer sk_test_1", r.Header.Get("Authorization"))
		assert.NoError(t, r.ParseForm())
		w.Header().Set("Request-Id", "req_1")
		if handler := served[r.Method+" "+r.URL.Path]; assert.NotNil(t, handler, "%s %s", r.Method, r.URL) {
			handler(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return New(Config{
		Key: "sk_test_1", APIURL: server.URL, Installation: "ours", Rate: 1000,
		SuccessURL: "https://shop.example/{ORDER_ID}", Methods: []string{"card", weChatPay}, ShipTo: []string{"CN"},
	})
}

func reply(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }
}

func fail(status int, code string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprintf(w, `{"error":{"type":"invalid_request_error","code":%q,"message":"private"}}`, code)
	}
}

func isRefusal(err error) bool {
	_, ok := errors.AsType[*payments.ProviderRefusal](err)
	return ok
}

func TestEveryCallEndsWithItsContextIfStripeHangs(t *testing.T) {
	hang := func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
	provider := newProvider(t, routes{createSession: hang, expireSession: hang, listRefunds: hang})
	for name, call := range map[string]func(context.Context) error{
		"Begin": func(ctx context.Context) error {
			_, err := provider.Begin(ctx, testOrder("CNY", 100), testSale)
			return err
		},
		"Close": func(ctx context.Context) error {
			_, err := provider.Close(ctx, "cs_1")
			return err
		},
		"Refund": func(ctx context.Context) error {
			_, err := provider.Refund(ctx, testPayment(), 0)
			return err
		},
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		err := call(ctx)
		cancel()
		assert.ErrorIs(t, err, context.DeadlineExceeded, name)
		assert.False(t, isRefusal(err), name)
	}
}
