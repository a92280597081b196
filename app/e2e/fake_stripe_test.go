package e2e

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/stripe/stripe-go/v85"
	stripewebhook "github.com/stripe/stripe-go/v85/webhook"

	"seckill/app"
	"seckill/app/dev/servers"
)

const stripeTestKey = "sk_test_123"

// stripeMock is Stripe's own mock, which holds requests to the API's specification and remembers nothing.
// go.mod pins a release of the SDK's API version. It ends with the tests' process.
var stripeMock = sync.OnceValues(func() (string, error) {
	path, err := build("stripe-mock", "github.com/stripe/stripe-mock")
	if err != nil {
		return "", err
	}
	addrs, err := servers.FreeAddrs(2)
	if err != nil {
		return "", err
	}
	mock := &servers.Process{
		Name: "stripe-mock", Command: []string{path, "-http-addr", addrs[0], "-https-addr", addrs[1]}, LogFile: filepath.Join(stack.Dir, "stripe-mock.log"),
		Probe: func(context.Context) error { return askMock("http://"+addrs[0], http.MethodGet, "/v1/balance", "") },
	}
	return "http://" + addrs[0], mock.Start(context.Background())
})

func askMock(mockURL, method, path, form string) error {
	request, _ := http.NewRequest(method, mockURL+path, strings.NewReader(form))
	request.Header = bearer(stripeTestKey)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := httpClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if answer, _ := io.ReadAll(response.Body); response.StatusCode != http.StatusOK {
		return fmt.Errorf("stripe-mock refused %s %s: %s", method, path, answer)
	}
	return nil
}

// A fakeStripe remembers Sessions and refunds, as stripe-mock does not.
type fakeStripe struct {
	t testing.TB
	// mockURL, if set, is shown every request first.
	mockURL string
	secret  string
	// down fails each request before it acts, and forgetful after.
	down, forgetful atomic.Bool
	// losesRefunds turns forgetful on as a refund is made, so that its answer is the first to be lost.
	losesRefunds atomic.Bool
	// managed is an account that has Managed Payments on by default.
	managed atomic.Bool

	mu       sync.Mutex
	sessions map[string]*fakeSession // by id, which with "pi_" before it is the PaymentIntent's
	answers  map[string]fields       // by idempotency key
	// refundKeys lists the idempotency key of every request for a refund.
	refundKeys []string
	// newRefunds is the status in which a refund begins.
	newRefunds string
	// refunds has those of each PaymentIntent, newest first.
	refunds map[string][]fields
}

type fakeSession struct {
	id, status string
	form       url.Values
	// refunds counts those that were made through the API.
	refunds int
}

func newFakeStripe(t testing.TB, c *app.Config) *fakeStripe {
	f := &fakeStripe{
		t: t, secret: "whsec_" + rand.Text(), sessions: map[string]*fakeSession{}, answers: map[string]fields{},
		newRefunds: "succeeded", refunds: map[string][]fields{},
	}
	server := httptest.NewServer(f)
	t.Cleanup(server.Close)
	c.StripeKey, c.StripeAPIURL, c.StripeWebhookSecret = stripeTestKey, server.URL, f.secret
	c.StripeSuccessURL, c.StripeMethods = "https://shop.example/orders/{ORDER_ID}", []string{"card"}
	c.StripeRate = 20
	return f
}

// stripeShop opens a shop whose every request to Stripe must also please stripe-mock.
func stripeShop(t *testing.T, adjust ...func(*app.Config)) (s *shop, f *fakeStripe) {
	t.Helper()
	s = openShop(t, append([]func(*app.Config){func(c *app.Config) {
		var err error
		f = newFakeStripe(t, c)
		f.mockURL, err = stripeMock()
		require.NoError(t, err)
	}}, adjust...)...)
	return s, f
}

func (f *fakeStripe) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.ParseForm() != nil {
		return // its sender has died
	}
	if f.mockURL != "" {
		assert.NoError(f.t, askMock(f.mockURL, r.Method, r.URL.RequestURI(), r.PostForm.Encode()))
	}
	assert.Equal(f.t, "Bearer "+stripeTestKey, r.Header.Get("Authorization"))

	f.mu.Lock()
	defer f.mu.Unlock()
	key := r.Header.Get("Idempotency-Key")
	if r.URL.Path == "/v1/refunds" && r.Method == http.MethodPost {
		f.refundKeys = append(f.refundKeys, key)
	}
	answer, status := f.answers[key], http.StatusOK
	if answer == nil && !f.down.Load() {
		if answer = f.act(r); key != "" {
			f.answers[key] = answer
		}
	}
	if f.down.Load() || f.forgetful.Load() {
		answer, status = fields{"error": fields{"type": "api_error", "message": "out of order"}}, http.StatusInternalServerError
	} else if answer["error"] != nil {
		status = http.StatusBadRequest
	}
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(answer)
}

func (f *fakeStripe) act(r *http.Request) fields {
	refuse := func(code, message string) fields {
		return fields{"error": fields{"type": "invalid_request_error", "code": code, "message": message}}
	}
	id, expiring := strings.CutSuffix(strings.TrimPrefix(r.URL.Path, "/v1/checkout/sessions/"), "/expire")
	switch session := f.sessions[id]; {
	case r.URL.Path == "/v1/checkout/sessions" && r.PostForm.Get("line_items[0][price_data][unit_amount]") == "1":
		return refuse("amount_too_small", "The amount is too small.")
	case r.URL.Path == "/v1/checkout/sessions" && f.managed.Load() && r.PostForm.Get("managed_payments[enabled]") != "false":
		return refuse("", "payment_method_types cannot be used with Managed Payments.")
	case r.URL.Path == "/v1/checkout/sessions":
		session = &fakeSession{id: "cs_" + rand.Text(), status: "open", form: r.PostForm}
		f.sessions[session.id] = session
		return session.object()
	case r.URL.Path == "/v1/refunds" && r.Method == http.MethodGet:
		return fields{"object": "list", "data": f.refunds[r.Form.Get("payment_intent")]}
	case r.URL.Path == "/v1/refunds":
		session = f.sessions[strings.TrimPrefix(r.PostForm.Get("payment_intent"), "pi_")]
		if !assert.True(f.t, session != nil && session.status == "complete", "a refund of a payment that was not ours: %v", r.PostForm) {
			return refuse("resource_missing", "No such payment.")
		}
		left := session.amount() - f.amountRefunded(session)
		if left == 0 {
			return refuse("charge_already_refunded", "It is refunded.")
		}
		session.refunds++
		if f.losesRefunds.Load() {
			f.forgetful.Store(true)
		}
		return f.addRefund(session, left, f.newRefunds)
	case session == nil:
		return refuse("resource_missing", "No such Session.")
	case expiring && session.status != "open":
		return refuse("", "Only an open Session can be expired.")
	case expiring:
		session.status = "expired"
		return session.object()
	default:
		return session.object()
	}
}

// amountRefunded counts pending refunds too, as a Charge does.
func (f *fakeStripe) amountRefunded(session *fakeSession) (total int64) {
	for _, refund := range f.refunds["pi_"+session.id] {
		if refund["status"] != "failed" && refund["status"] != "canceled" {
			total += refund["amount"].(int64)
		}
	}
	return total
}

// addRefund returns a copy, since the answer that is kept under an idempotency key does not follow the refund.
func (f *fakeStripe) addRefund(session *fakeSession, amount int64, status string) fields {
	intent := "pi_" + session.id
	refund := fields{
		"id": fmt.Sprint("re_", len(f.refunds[intent])+1), "object": "refund", "created": time.Now().Unix(),
		"status": status, "payment_intent": intent, "amount": amount, "currency": session.object()["currency"],
	}
	if status == "pending" {
		refund["pending_reason"] = "insufficient_funds"
	}
	f.refunds[intent] = slices.Insert(f.refunds[intent], 0, refund)
	return maps.Clone(refund)
}

// refundAtDashboard is a person's refund, of at most what is left. It returns the Charge, and sends no callback.
func (f *fakeStripe) refundAtDashboard(session *fakeSession, amount int64, status string) fields {
	f.mu.Lock()
	defer f.mu.Unlock()
	if amount = min(amount, session.amount()-f.amountRefunded(session)); amount > 0 {
		f.addRefund(session, amount, status)
	}
	return session.charge(f.amountRefunded(session))
}

// moveRefund changes a refund's status, and returns the refund. It sends no callback.
func (f *fakeStripe) moveRefund(session *fakeSession, id, status string) fields {
	f.mu.Lock()
	defer f.mu.Unlock()
	refunds := f.refunds["pi_"+session.id]
	refund := refunds[slices.IndexFunc(refunds, func(refund fields) bool { return refund["id"] == id })]
	refund["status"] = status
	return maps.Clone(refund)
}

func (f *fakeStripe) beginRefundsAs(status string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.newRefunds = status
}

// forgetKeys is what a day does to idempotency keys.
func (f *fakeStripe) forgetKeys() {
	f.mu.Lock()
	defer f.mu.Unlock()
	clear(f.answers)
}

func (s *fakeSession) amount() int64 {
	price, _ := strconv.ParseInt(s.form.Get("line_items[0][price_data][unit_amount]"), 10, 64)
	quantity, _ := strconv.ParseInt(s.form.Get("line_items[0][quantity]"), 10, 64)
	return price * quantity
}

func (s *fakeSession) stamp(prefix string) fields {
	return fields{"seckill_installation": s.form.Get(prefix + "[seckill_installation]"), "seckill_order": s.form.Get(prefix + "[seckill_order]")}
}

func (s *fakeSession) object() fields {
	object := fields{
		"id": s.id, "object": "checkout.session", "status": s.status, "payment_status": "unpaid", "url": "https://checkout.example/" + s.id,
		"amount_total": s.amount(), "currency": s.form.Get("line_items[0][price_data][currency]"), "metadata": s.stamp("metadata"),
		"client_reference_id": s.form.Get("client_reference_id"), "payment_intent": nil, "collected_information": nil,
	}
	if s.status == "complete" {
		maps.Copy(object, fields{
			"payment_status": "paid", "payment_intent": "pi_" + s.id,
			"customer_details": fields{"email": "ann@example.com", "name": "Ann", "phone": nil, "address": fields{"country": "US"}},
			"collected_information": fields{"shipping_details": fields{
				"name": "李安", "address": fields{"line1": "1 长安街", "line2": nil, "city": "北京", "postal_code": "100000", "country": "CN"},
			}},
		})
	}
	return object
}

// charge is the Session's Charge, after refunds of an amount.
func (s *fakeSession) charge(refunded int64) fields {
	return fields{
		"id": "ch_" + s.id, "object": "charge", "status": "succeeded", "payment_intent": "pi_" + s.id, "amount": s.amount(), "amount_refunded": refunded,
		"currency": s.form.Get("line_items[0][price_data][currency]"), "metadata": s.stamp("payment_intent_data[metadata]"),
	}
}

// session returns a copy of the Session that a checkout URL leads to.
func (f *fakeStripe) session(checkoutURL string) *fakeSession {
	f.mu.Lock()
	defer f.mu.Unlock()
	return new(*f.sessions[filepath.Base(checkoutURL)])
}

// pay is the shopper on Stripe's page. It sends no callback.
func (f *fakeStripe) pay(checkoutURL string) (_ *fakeSession, wasOpen bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	session := f.sessions[filepath.Base(checkoutURL)]
	if wasOpen = session.status == "open"; wasOpen {
		session.status = "complete"
	}
	return new(*session), wasOpen
}

// event returns a callback that the SDK's own signer has signed.
func (f *fakeStripe) event(kind string, object fields, replaced ...fields) (header http.Header, body string) {
	event := fields{"id": "evt_" + rand.Text(), "object": "event", "api_version": stripe.APIVersion, "created": time.Now().Unix(), "type": kind, "data": fields{"object": object}}
	for _, more := range replaced {
		maps.Copy(event, more)
	}
	payload, _ := json.MarshalIndent(event, "", "  ")
	signed := stripewebhook.GenerateTestSignedPayload(&stripewebhook.UnsignedPayload{Payload: payload, Secret: f.secret})
	return http.Header{"Stripe-Signature": {signed.Header}}, string(payload)
}

func (f *fakeStripe) tell(s *shop, kind string, object fields, replaced ...fields) reply {
	s.t.Helper()
	header, body := f.event(kind, object, replaced...)
	return send(s.t, http.MethodPost, s.api.url+"/v1/webhooks/stripe", header, body)
}
