package sandbox_test

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/sandbox"
	"seckill/app/openapi"
	"seckill/app/platform/webhook"
)

// A fixture is a sandbox, with a stub of the service's payment webhook.
type fixture struct {
	handler    http.Handler
	signing    *webhook.Secret
	serviceURL string
	reports    chan openapi.PaymentReport
}

func newSecret(t *testing.T) *webhook.Secret {
	t.Helper()
	secret, err := webhook.ParseSecret(webhook.GenerateSecret())
	require.NoError(t, err)
	return secret
}

func newFixture(t *testing.T, webhookStatus int) *fixture {
	t.Helper()
	f := &fixture{signing: newSecret(t), reports: make(chan openapi.PaymentReport, 10)}
	webhookSecret := newSecret(t)
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		assert.NoError(t, webhookSecret.Verify(body, r.Header))
		var report openapi.PaymentReport
		assert.NoError(t, json.Unmarshal(body, &report))
		f.reports <- report
		w.WriteHeader(webhookStatus)
		fmt.Fprint(w, "{}")
	}))
	t.Cleanup(service.Close)
	f.serviceURL = service.URL
	f.handler = sandbox.New(sandbox.Config{
		URL: "http://sandbox.test", WebhookURL: service.URL + "/hook", Signing: f.signing, Webhook: webhookSecret,
	})
	return f
}

func (f *fixture) serve(method, path string, header http.Header, body string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(method, path, strings.NewReader(body))
	maps.Copy(request.Header, header)
	response := httptest.NewRecorder()
	f.handler.ServeHTTP(response, request)
	return response
}

func (f *fixture) startCheckout(signer *webhook.Secret) *httptest.ResponseRecorder {
	const order = `{"id":"ord_1","sku":"42","quantity":1,"amount":79900,"currency":"CNY"}`
	return f.serve(http.MethodPost, "/checkout", signer.Sign("msg_1", []byte(order)), order)
}

func (f *fixture) pay(form url.Values) *httptest.ResponseRecorder {
	header := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}
	return f.serve(http.MethodPost, "/checkout/ord_1", header, form.Encode())
}

func TestPayingTwiceReportsTheSamePayment(t *testing.T) {
	f := newFixture(t, http.StatusOK)
	assert.JSONEq(t, `{"checkout_url":"http://sandbox.test/checkout/ord_1"}`, f.startCheckout(f.signing).Body.String())
	assert.Contains(t, f.serve(http.MethodGet, "/checkout/ord_1", nil, "").Body.String(), "Pay 799.00 CNY")

	want := openapi.PaymentReport{Type: "payment.succeeded", Data: openapi.PaymentData{
		OrderID: "ord_1", PaymentID: "sandbox-ord_1", Amount: new(int64(79900)), Currency: "CNY",
	}}
	for range 2 {
		require.Equal(t, http.StatusOK, f.pay(nil).Code)
		assert.Equal(t, want, <-f.reports)
	}
}

func TestAWronglySignedCheckoutCannotBePaid(t *testing.T) {
	f := newFixture(t, http.StatusOK)
	assert.Equal(t, http.StatusBadRequest, f.startCheckout(newSecret(t)).Code)
	assert.Equal(t, http.StatusNotFound, f.pay(nil).Code)
	assert.Empty(t, f.reports)
}

func TestAPaymentThatTheWebhookRefusesIsAnError(t *testing.T) {
	f := newFixture(t, http.StatusServiceUnavailable)
	f.startCheckout(f.signing)
	assert.Equal(t, http.StatusBadGateway, f.pay(nil).Code)
}

func TestTheShopperIsSentBackOnlyToTheService(t *testing.T) {
	f := newFixture(t, http.StatusOK)
	f.startCheckout(f.signing)
	localhost := strings.Replace(f.serviceURL, "127.0.0.1", "localhost", 1)
	for cameFrom, want := range map[string]string{localhost: localhost, "http://other.test": f.serviceURL} {
		response := f.pay(url.Values{"storefront": {cameFrom}})
		assert.Equal(t, want+"/orders?paid=ord_1", response.Header().Get("Location"))
	}
}
