package payment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stripe/stripe-go/v85"
	"golang.org/x/time/rate"

	"seckill/app/sale"
)

const (
	// triesPerKey bounds the use of one idempotency key, under which Stripe repeats even a failure for a day.
	// A new key is safe: a refund that names no amount takes only what is left.
	triesPerKey    = 5
	maxNameRunes   = 250
	sessionLife    = 24 * time.Hour
	orderIDMarker  = "{ORDER_ID}"
	stampOwnerKey  = "seckill_installation"
	stampOrderKey  = "seckill_order"
	weChatPay      = "wechat_pay"
	idleConnection = time.Minute
)

// InstantMethods are the payment methods that succeed or fail while the shopper waits. A debit or a voucher
// would keep units for days.
var InstantMethods = []string{
	"card", "link", "alipay", weChatPay, "paypal", "amazon_pay", "revolut_pay", "cashapp", "klarna",
	"ideal", "bancontact", "eps", "p24", "blik", "grabpay", "paynow",
}

// StripeConfig says which account to use, and what its Checkout page offers.
type StripeConfig struct {
	Key string
	// APIURL is empty for Stripe itself.
	APIURL string
	// Installation stamps our Sessions, since the account takes other payments too.
	Installation string
	// In SuccessURL and CancelURL, {ORDER_ID} stands for the order's id.
	SuccessURL, CancelURL string
	Methods               []string
	// ShipTo lists the countries for which Checkout collects an address. With none it collects none.
	ShipTo []string
	// Rate bounds the closings and refunds of a second, which share the account's limit with shoppers.
	Rate float64
}

// Stripe takes payments with Stripe Checkout.
type Stripe struct {
	config  StripeConfig
	client  *stripe.Client
	errands *rate.Limiter
}

// NewStripe does not call Stripe yet.
func NewStripe(config StripeConfig) *Stripe {
	backend := &stripe.BackendConfig{
		// Our callers retry, and report the errors.
		MaxNetworkRetries: new(int64(0)), LeveledLogger: &stripe.LeveledLogger{Level: stripe.LevelNull}, EnableTelemetry: new(false),
		HTTPClient: &http.Client{Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: 256, IdleConnTimeout: idleConnection}},
	}
	if config.APIURL != "" {
		backend.URL = &config.APIURL
	}
	client := stripe.NewClient(config.Key, stripe.WithBackends(stripe.NewBackendsWithConfig(backend)))
	return &Stripe{config, client, rate.NewLimiter(rate.Limit(config.Rate), max(1, int(config.Rate)))}
}

var errStripe = sale.Refuse(sale.CodeUnavailable, "Stripe gave no usable answer")

// Begin creates a Checkout Session.
func (s *Stripe) Begin(ctx context.Context, order *sale.Order, title string) (sale.Checkout, error) {
	params, err := s.sessionFor(order, title)
	if err != nil {
		return sale.Checkout{}, err
	}
	began := time.Now()
	session, err := s.client.V1CheckoutSessions.Create(ctx, params)
	if refusal, ok := errors.AsType[*stripe.Error](err); ok && refusal.HTTPStatusCode == http.StatusBadRequest && refusal.Code != stripe.ErrorCodeRateLimit {
		// Its message is for the shop, which finds it in Stripe's log of requests.
		return sale.Checkout{}, sale.Refuse(sale.CodeProviderRefused,
			fmt.Sprintf("Stripe will not take this order: %s, in request %s", cmp.Or(string(refusal.Code), refusal.Param, "no code"), refusal.RequestID))
	}
	if err != nil {
		return sale.Checkout{}, fmt.Errorf("%w: %w", errStripe, explain(err))
	}
	return sale.Checkout{URL: session.URL, Session: session.ID, LapsesAt: began.Add(sessionLife)}, nil
}

func (s *Stripe) sessionFor(order *sale.Order, title string) (*stripe.CheckoutSessionCreateParams, error) {
	price, err := toStripe(order.Amount/order.Quantity, order.Currency)
	if err != nil {
		return nil, err
	}
	stamp := map[string]string{stampOwnerKey: s.config.Installation, stampOrderKey: string(order.ID)}
	returnTo := func(url string) *string { return new(strings.ReplaceAll(url, orderIDMarker, string(order.ID))) }
	params := &stripe.CheckoutSessionCreateParams{
		Mode: stripe.String(stripe.CheckoutSessionModePayment), ClientReferenceID: new(string(order.ID)),
		Metadata: stamp, PaymentIntentData: &stripe.CheckoutSessionCreatePaymentIntentDataParams{Metadata: stamp},
		SuccessURL: returnTo(s.config.SuccessURL), PaymentMethodTypes: stripe.StringSlice(s.config.Methods),
		// The account's own default could charge another currency.
		AdaptivePricing: &stripe.CheckoutSessionCreateAdaptivePricingParams{Enabled: new(false)},
		LineItems: []*stripe.CheckoutSessionCreateLineItemParams{{
			Quantity: &order.Quantity,
			PriceData: &stripe.CheckoutSessionCreateLineItemPriceDataParams{
				Currency: new(strings.ToLower(order.Currency)), UnitAmount: &price,
				ProductData: &stripe.CheckoutSessionCreateLineItemPriceDataProductDataParams{
					Name: new(fmt.Sprintf("%.*s", maxNameRunes, title)), Description: &order.SKU,
				},
			},
		}},
	}
	if s.config.CancelURL != "" {
		params.CancelURL = returnTo(s.config.CancelURL)
	}
	if len(s.config.ShipTo) > 0 {
		params.ShippingAddressCollection = &stripe.CheckoutSessionCreateShippingAddressCollectionParams{AllowedCountries: stripe.StringSlice(s.config.ShipTo)}
		params.PhoneNumberCollection = &stripe.CheckoutSessionCreatePhoneNumberCollectionParams{Enabled: new(true)}
	}
	if slices.Contains(s.config.Methods, weChatPay) {
		params.PaymentMethodOptions = &stripe.CheckoutSessionCreatePaymentMethodOptionsParams{
			WeChatPay: &stripe.CheckoutSessionCreatePaymentMethodOptionsWeChatPayParams{Client: new("web")},
		}
	}
	return params, nil
}

// Close expires a Session. Stripe refuses that unless it is open, and then the Session says how it ended.
func (s *Stripe) Close(ctx context.Context, id string) (*sale.Payment, error) {
	if err := s.errands.Wait(ctx); err != nil {
		return nil, err
	}
	_, err := s.client.V1CheckoutSessions.Expire(ctx, id, nil)
	if refusal, ok := errors.AsType[*stripe.Error](err); !ok || refusal.HTTPStatusCode >= http.StatusTooManyRequests {
		return nil, explain(err)
	}
	ended, retrieveErr := s.client.V1CheckoutSessions.Retrieve(ctx, id, nil)
	if retrieveErr != nil {
		return nil, explain(retrieveErr)
	}
	if ended.Status == stripe.CheckoutSessionStatusOpen { // as while its payment is being confirmed
		return nil, explain(err)
	}
	var session stripeObject
	if err := json.Unmarshal(ended.LastResponse.RawJSON, &session, lenient); err != nil {
		return nil, err
	}
	return session.payment(s.config.Installation), nil
}

// Refund takes a refund that Stripe has accepted as made. If it bounces later, an event says so.
func (s *Stripe) Refund(ctx context.Context, payment *sale.Payment, tries int) (bool, error) {
	if payment.Amount == 0 {
		return true, nil
	}
	if err := s.errands.Wait(ctx); err != nil {
		return false, err
	}
	params := &stripe.RefundCreateParams{
		PaymentIntent: &payment.ID, Metadata: map[string]string{stampOwnerKey: s.config.Installation, stampOrderKey: string(payment.OrderID)},
	}
	// After news of another refund, an answer that Stripe has kept would be out of date.
	params.SetIdempotencyKey(fmt.Sprintf("seckill-refund-%s-%d-%d", payment.ID, max(0, payment.RefundNewsAt.Unix()), tries/triesPerKey))
	refund, err := s.client.V1Refunds.Create(ctx, params)
	if refusal, ok := errors.AsType[*stripe.Error](err); ok && refusal.Code == stripe.ErrorCodeChargeAlreadyRefunded {
		return true, nil
	}
	switch {
	case err != nil:
		return false, explain(err)
	case hasBounced(refund.Status):
		return false, fmt.Errorf("stripe: refund %s is %s: %s", refund.ID, refund.Status, refund.FailureReason)
	default:
		return true, nil
	}
}

// Refunded adds up the refunds that have not bounced.
func (s *Stripe) Refunded(ctx context.Context, payment *sale.Payment) (int64, error) {
	var total int64
	for refund, err := range s.client.V1Refunds.List(ctx, &stripe.RefundListParams{PaymentIntent: &payment.ID}).All(ctx) {
		if err != nil {
			return 0, explain(err)
		}
		if !hasBounced(refund.Status) {
			total += refund.Amount
		}
	}
	return fromStripe(total, payment.Currency), nil
}

func hasBounced(status stripe.RefundStatus) bool {
	return status == stripe.RefundStatusFailed || status == stripe.RefundStatusCanceled
}

// explain shortens the SDK's errors, which are whole JSON documents.
func explain(err error) error {
	if refusal, ok := errors.AsType[*stripe.Error](err); ok {
		return fmt.Errorf("stripe answered %d %s: %s", refusal.HTTPStatusCode, refusal.Code, refusal.Msg)
	}
	return err
}
