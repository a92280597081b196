package harness

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stripe/stripe-go/v85"
	stripewebhook "github.com/stripe/stripe-go/v85/webhook"

	"seckill/app"
)

// SessionCompleted is the type of Stripe's event for a paid checkout.
const SessionCompleted = "checkout.session.completed"

// A FakeStripe stands in for Stripe. It remembers Sessions and refunds, which stripe-mock does not.
type FakeStripe struct {
	t testing.TB
	// MockURL is optional. Each request is sent to the stripe-mock there first.
	MockURL string
	Secret  string
	// Down fails each request before it takes effect. LosesResponses fails it afterwards.
	Down, LosesResponses atomic.Bool
	// LosesRefunds turns LosesResponses on when a refund is made, so that the refund's response is the first to be
	// lost.
	LosesRefunds atomic.Bool
	// ManagedPayments makes the account one that has Managed Payments on by default.
	ManagedPayments atomic.Bool

	// Mu guards the fields below.
	Mu        sync.Mutex
	Sessions  map[string]*FakeSession // by id; a PaymentIntent's id is "pi_" and that id
	responses map[string]Fields       // by idempotency key
	// RefundKeys lists the idempotency key of every request for a refund.
	RefundKeys []string
	// newRefunds is the status in which a refund begins.
	newRefunds string
	// refunds has the refunds of each PaymentIntent, newest first.
	refunds map[string][]Fields
}

// NewFakeStripe starts a stand-in for Stripe, and points the settings at it.
func NewFakeStripe(t testing.TB, c *app.Config) *FakeStripe {
	f := &FakeStripe{
		t: t, Secret: "whsec_" + rand.Text(), Sessions: map[string]*FakeSession{}, responses: map[string]Fields{},
		newRefunds: "succeeded", refunds: map[string][]Fields{},
	}
	server := httptest.NewServer(f)
	t.Cleanup(server.Close)
	c.StripeKey, c.StripeAPIURL, c.StripeWebhookSecret = StripeTestKey, server.URL, f.Secret
	c.StripeSuccessURL, c.StripeMethods = "https://shop.example/orders/{ORDER_ID}", []string{"card"}
	c.StripeRate = 20
	return f
}

// ServeHTTP serves the part of Stripe's API that the service uses.
func (f *FakeStripe) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.ParseForm() != nil {
		return // its sender has died
	}
	if f.MockURL != "" {
		assert.NoError(f.t, callMock(f.MockURL, r.Method, r.URL.RequestURI(), r.PostForm.Encode()))
	}
	assert.Equal(f.t, "Bearer "+StripeTestKey, r.Header.Get("Authorization"))

	f.Mu.Lock()
	defer f.Mu.Unlock()
	key := r.Header.Get("Idempotency-Key")
	if r.URL.Path == "/v1/refunds" && r.Method == http.MethodPost {
		f.RefundKeys = append(f.RefundKeys, key)
	}
	response, status := f.responses[key], http.StatusOK
	if response == nil && !f.Down.Load() {
		response = f.execute(r)
		if key != "" {
			f.responses[key] = response
		}
	}
	if f.Down.Load() || f.LosesResponses.Load() {
		response = Fields{"error": Fields{"type": "api_error", "message": "out of order"}}
		status = http.StatusInternalServerError
	} else if response["error"] != nil {
		status = http.StatusBadRequest
	}
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(response)
}

// execute carries out a request, and returns the body of the response.
func (f *FakeStripe) execute(r *http.Request) Fields {
	refuse := func(code, message string) Fields {
		return Fields{"error": Fields{"type": "invalid_request_error", "code": code, "message": message}}
	}
	id, expiring := strings.CutSuffix(strings.TrimPrefix(r.URL.Path, "/v1/checkout/sessions/"), "/expire")
	switch session := f.Sessions[id]; {
	case r.URL.Path == "/v1/checkout/sessions" && r.PostForm.Get("line_items[0][price_data][unit_amount]") == "1":
		return refuse("amount_too_small", "The amount is too small.")
	case r.URL.Path == "/v1/checkout/sessions" && f.ManagedPayments.Load() &&
		r.PostForm.Get("managed_payments[enabled]") != "false":
		return refuse("", "payment_method_types cannot be used with Managed Payments.")
	case r.URL.Path == "/v1/checkout/sessions":
		session = &FakeSession{ID: "cs_" + rand.Text(), Status: "open", Form: r.PostForm}
		f.Sessions[session.ID] = session
		return session.Object()
	case r.URL.Path == "/v1/refunds" && r.Method == http.MethodGet:
		return Fields{"object": "list", "data": f.refunds[r.Form.Get("payment_intent")]}
	case r.URL.Path == "/v1/refunds":
		session = f.Sessions[strings.TrimPrefix(r.PostForm.Get("payment_intent"), "pi_")]
		if !assert.True(f.t, session != nil &&
			session.Status == "complete", "a refund of a payment that was not ours: %v", r.PostForm) {
			return refuse("resource_missing", "No such payment.")
		}
		left := session.Amount() - f.AmountRefunded(session)
		if left == 0 {
			return refuse("charge_already_refunded", "It is refunded.")
		}
		session.Refunds++
		if f.LosesRefunds.Load() {
			f.LosesResponses.Store(true)
		}
		return f.addRefund(session, left, f.newRefunds)
	case session == nil:
		return refuse("resource_missing", "No such Session.")
	case expiring && session.Status != "open":
		return refuse("", "Only an open Session can be expired.")
	case expiring:
		session.Status = "expired"
		return session.Object()
	default:
		return session.Object()
	}
}

// AmountRefunded adds up a Session's refunds. It counts the pending ones too, as a Charge does.
func (f *FakeStripe) AmountRefunded(session *FakeSession) (total int64) {
	for _, refund := range f.refunds["pi_"+session.ID] {
		if refund["status"] != "failed" && refund["status"] != "canceled" {
			total += refund["amount"].(int64)
		}
	}
	return total
}

// addRefund returns a copy, because the response that is kept under an idempotency key must not change.
func (f *FakeStripe) addRefund(session *FakeSession, amount int64, status string) Fields {
	intent := "pi_" + session.ID
	refund := Fields{
		"id": fmt.Sprint("re_", len(f.refunds[intent])+1), "object": "refund", "created": time.Now().Unix(),
		"status": status, "payment_intent": intent, "amount": amount, "currency": session.Object()["currency"],
	}
	if status == "pending" {
		refund["pending_reason"] = "insufficient_funds"
	}
	f.refunds[intent] = slices.Insert(f.refunds[intent], 0, refund)
	return maps.Clone(refund)
}

// RefundAtDashboard refunds at most what is left, as a person would. It returns the Charge, and sends no callback.
func (f *FakeStripe) RefundAtDashboard(session *FakeSession, amount int64, status string) Fields {
	f.Mu.Lock()
	defer f.Mu.Unlock()
	amount = min(amount, session.Amount()-f.AmountRefunded(session))
	if amount > 0 {
		f.addRefund(session, amount, status)
	}
	return session.Charge(f.AmountRefunded(session))
}

// SetRefundStatus changes a refund's status, and returns the refund. It sends no callback.
func (f *FakeStripe) SetRefundStatus(session *FakeSession, id, status string) Fields {
	f.Mu.Lock()
	defer f.Mu.Unlock()
	refunds := f.refunds["pi_"+session.ID]
	refund := refunds[slices.IndexFunc(refunds, func(refund Fields) bool { return refund["id"] == id })]
	refund["status"] = status
	return maps.Clone(refund)
}

// BeginRefundsAs sets the status with which later refunds begin.
func (f *FakeStripe) BeginRefundsAs(status string) {
	f.Mu.Lock()
	defer f.Mu.Unlock()
	f.newRefunds = status
}

// ForgetKeys drops the idempotency keys, as Stripe does after a day.
func (f *FakeStripe) ForgetKeys() {
	f.Mu.Lock()
	defer f.Mu.Unlock()
	clear(f.responses)
}

// Session returns a copy of the Session that a checkout URL leads to.
func (f *FakeStripe) Session(checkoutURL string) *FakeSession {
	f.Mu.Lock()
	defer f.Mu.Unlock()
	return new(*f.Sessions[filepath.Base(checkoutURL)])
}

// Pay completes a Session, as a shopper on Stripe's page does. It sends no callback.
func (f *FakeStripe) Pay(checkoutURL string) (_ *FakeSession, wasOpen bool) {
	f.Mu.Lock()
	defer f.Mu.Unlock()
	session := f.Sessions[filepath.Base(checkoutURL)]
	wasOpen = session.Status == "open"
	if wasOpen {
		session.Status = "complete"
	}
	return new(*session), wasOpen
}

// SignedEvent returns a callback that is signed by the SDK's own signer.
func (f *FakeStripe) SignedEvent(kind string, object Fields, replaced ...Fields) (header http.Header, body string) {
	event := Fields{
		"id": "evt_" + rand.Text(), "object": "event", "api_version": stripe.APIVersion, "created": time.Now().Unix(),
		"type": kind, "data": Fields{"object": object},
	}
	for _, more := range replaced {
		maps.Copy(event, more)
	}
	payload, _ := json.MarshalIndent(event, "", "  ")
	signed := stripewebhook.GenerateTestSignedPayload(&stripewebhook.UnsignedPayload{
		Payload: payload, Secret: f.Secret,
	})
	return http.Header{"Stripe-Signature": {signed.Header}}, string(payload)
}

// SendEvent posts a signed callback to the shop's API node.
func (f *FakeStripe) SendEvent(s *Shop, kind string, object Fields, replaced ...Fields) Response {
	s.T.Helper()
	header, body := f.SignedEvent(kind, object, replaced...)
	return s.Send(http.MethodPost, "/v1/webhooks/stripe", header, body)
}
