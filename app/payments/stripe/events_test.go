package stripe

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/stripe/stripe-go/v85/webhook"

	"seckill/app/payments"
	"seckill/app/sale"
)

var testEvents = &Events{Secrets: []string{"whsec_old", "whsec_new"}, Installation: "ours"}

func sign(body, secret string, at time.Time) string {
	unsigned := &webhook.UnsignedPayload{Payload: []byte(body), Secret: secret, Timestamp: at}
	return webhook.GenerateTestSignedPayload(unsigned).Header
}

func readEvent(eventType, fields string) (*payments.Report, error) {
	body := fmt.Sprintf(`{"created":60,"data":{"object":{"currency":"cny",%s}},"type":%q}`, fields, eventType)
	return testEvents.Read([]byte(body), sign(body, "whsec_new", time.Now()))
}

const (
	completed   = "checkout.session.completed"
	paidSession = `"payment_status":"paid","payment_intent":"pi_1","amount_total":1000,` + ourMetadata
)

func TestAnEventNeedsARecentSignatureByEitherSecret(t *testing.T) {
	const body = `{"type":"customer.created"}`
	now := time.Now()
	for _, secret := range testEvents.Secrets {
		_, err := testEvents.Read([]byte(body), sign(body, secret, now))
		assert.NoError(t, err)
	}
	for signature, want := range map[string]string{
		"":                               "missing or does not match",
		sign(body, "whsec_other", now):   "missing or does not match",
		sign(body+" ", "whsec_new", now): "missing or does not match",
		sign(body, "whsec_new", now.Add(-6*time.Minute)): "five minutes old",
	} {
		_, err := testEvents.Read([]byte(body), signature)
		assert.Equal(t, sale.CodeUnauthorized, sale.CodeOf(err), signature)
		assert.ErrorContains(t, err, want)
	}
}

func TestAPaidSessionIsReportedWithItsAddressInEveryAPIVersion(t *testing.T) {
	const (
		customer = `,"customer_details":{"name":"Payer","email":"a@shop.example","address":{"city":"Billing"}},`
		address  = `{"name":"Ann","address":{"city":"Hangzhou"}}`
	)
	want := &payments.Report{Action: sale.PaymentSucceeded, Payment: *testPayment()}
	want.Payment.Shipping = sale.Shipping{Name: "Ann", Email: "a@shop.example", Address: sale.Address{City: "Hangzhou"}}
	for _, shipping := range []string{
		`"collected_information":{"shipping_details":` + address + `}`,
		`"shipping_details":` + address,
		`"shipping":` + address,
	} {
		report, err := readEvent(completed, paidSession+customer+shipping)
		require.NoError(t, err)
		assert.Equal(t, want, report, shipping)
	}
}

func TestAFreeSessionIsReportedUnderItsOwnID(t *testing.T) {
	report, err := readEvent(completed,
		`"id":"cs_1","status":"complete","payment_status":"no_payment_required",`+ourMetadata)
	require.NoError(t, err)
	require.NotNil(t, report)
	assert.Equal(t, "cs_1", report.Payment.ID)
}

func TestRefundEventsAreReportedAsUnconfirmed(t *testing.T) {
	want := &payments.Report{Action: sale.PaymentWasRefunded, Unconfirmed: true, Payment: *testPayment()}
	want.Payment.Amount = 300
	want.Payment.RefundUpdatedAt = time.Unix(60, 0).UTC()
	report, err := readEvent("charge.refunded",
		`"payment_intent":"pi_1","amount":1000,"amount_refunded":300,`+ourMetadata)
	require.NoError(t, err)
	assert.Equal(t, want, report)

	// This refund lacks our metadata.
	want.Action = sale.RefundFailed
	want.OnlyIfKnown = true
	want.Payment.OrderID = ""
	want.Payment.FailedRefund = "re_1"
	for _, eventType := range []string{"refund.failed", "refund.updated", "charge.refund.updated"} {
		report, err := readEvent(eventType, `"id":"re_1","status":"failed","payment_intent":"pi_1","amount":300`)
		require.NoError(t, err)
		assert.Equal(t, want, report, eventType)
	}
}

func TestEventsThatDoNotConcernUsAreIgnored(t *testing.T) {
	for _, c := range []struct{ eventType, fields string }{
		{completed, strings.Replace(paidSession, "ours", "theirs", 1)},
		{completed, strings.Replace(paidSession, "paid", "unpaid", 1)},
		{completed, `"status":"open","payment_status":"no_payment_required",` + ourMetadata},
		{"charge.refunded", `"amount_refunded":300`},
		{"refund.failed", `"status":"failed"`},
		{"refund.updated", `"status":"pending","payment_intent":"pi_1"`},
		{"invoice.paid", `"amount":{"of":"another type"}`},
	} {
		report, err := readEvent(c.eventType, c.fields)
		assert.NoError(t, err, c)
		assert.Nil(t, report, c)
	}
}

func TestAMalformedEventIsRefused(t *testing.T) {
	for _, c := range []struct{ eventType, fields string }{
		{"", paidSession},
		{completed, strings.Replace(paidSession, "1000", `"many"`, 1)},
		{completed, strings.Replace(paidSession, "1000", "-1", 1)},
	} {
		_, err := readEvent(c.eventType, c.fields)
		assert.Equal(t, sale.CodeInvalid, sale.CodeOf(err), c)
	}
}
