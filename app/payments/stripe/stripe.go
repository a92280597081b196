package stripe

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
	sdk "github.com/stripe/stripe-go/v85"
	"golang.org/x/time/rate"

	"seckill/app/payments"
	"seckill/app/sale"
)

const (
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

// Config says which account to use, and what its Checkout page offers.
type Config struct {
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

// A Provider takes payments with Stripe Checkout.
type Provider struct {
	config  Config
	client  *sdk.Client
	limiter *rate.Limiter
}

// New does not call Stripe yet.
func New(config Config) *Provider {
	backend := &sdk.BackendConfig{
		// Our callers retry, and report the errors.
		MaxNetworkRetries: new(int64(0)), LeveledLogger: &sdk.LeveledLogger{Level: sdk.LevelNull}, EnableTelemetry: new(false),
		HTTPClient: &http.Client{Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: 256, IdleConnTimeout: idleConnection}},
	}
	if config.APIURL != "" {
		backend.URL = &config.APIURL
	}
	client := sdk.NewClient(config.Key, sdk.WithBackends(sdk.NewBackendsWithConfig(backend)))
	return &Provider{config, client, rate.NewLimiter(rate.Limit(config.Rate), max(1, int(config.Rate)))}
}

var errStripe = sale.Refuse(sale.CodeUnavailable, "Stripe gave no usable answer")

// Begin creates a Checkout Session.
func (p *Provider) Begin(ctx context.Context, order *sale.Order, from *sale.Sale) (sale.Checkout, error) {
	params, err := p.sessionFor(order, from)
	if err != nil {
		return sale.Checkout{}, errors.Join(err, &payments.ProviderRefusal{Reason: err.Error()})
	}
	began := time.Now()
	session, err := p.client.V1CheckoutSessions.Create(ctx, params)
	if refusal, ok := errors.AsType[*sdk.Error](err); ok && refusal.HTTPStatusCode == http.StatusBadRequest && refusal.Code != sdk.ErrorCodeRateLimit {
		// The shopper is given the code. The message is for the shop, and is logged.
		detail := fmt.Sprintf("Stripe will not take this order: %s, in request %s",
			cmp.Or(string(refusal.Code), refusal.Param, "no code"), refusal.RequestID)
		return sale.Checkout{}, errors.Join(sale.Refuse(sale.CodeProviderRefused, detail), explain(err))
	}
	if err != nil {
		return sale.Checkout{}, fmt.Errorf("%w: %w", errStripe, explain(err))
	}
	return sale.Checkout{URL: session.URL, Session: session.ID, ExpiresAt: began.Add(sessionLife)}, nil
}

func (p *Provider) sessionFor(order *sale.Order, from *sale.Sale) (*sdk.CheckoutSessionCreateParams, error) {
	price, err := toStripe(order.Amount/order.Quantity, order.Currency)
	if err != nil {
		return nil, err
	}
	itemName := order.SKU
	if item := from.Item(order.SKU); item != nil && strings.TrimSpace(item.Name) != "" {
		itemName = item.Name
	}
	stamp := p.stampFor(order.ID)
	returnTo := func(url string) *string { return new(strings.ReplaceAll(url, orderIDMarker, string(order.ID))) }
	params := &sdk.CheckoutSessionCreateParams{
		Mode: sdk.String(sdk.CheckoutSessionModePayment), ClientReferenceID: new(string(order.ID)),
		Metadata: stamp, PaymentIntentData: &sdk.CheckoutSessionCreatePaymentIntentDataParams{Metadata: stamp},
		SuccessURL: returnTo(p.config.SuccessURL), PaymentMethodTypes: sdk.StringSlice(p.config.Methods),
		// The account's own default could charge another currency.
		AdaptivePricing: &sdk.CheckoutSessionCreateAdaptivePricingParams{Enabled: new(false)},
		// Where it is on by default, Stripe would be the seller, add tax, and refuse our payment methods.
		ManagedPayments: &sdk.CheckoutSessionCreateManagedPaymentsParams{Enabled: new(false)},
		LineItems: []*sdk.CheckoutSessionCreateLineItemParams{{
			Quantity: &order.Quantity,
			PriceData: &sdk.CheckoutSessionCreateLineItemPriceDataParams{
				Currency: new(strings.ToLower(order.Currency)), UnitAmount: &price,
				ProductData: &sdk.CheckoutSessionCreateLineItemPriceDataProductDataParams{
					Name: new(fmt.Sprintf("%.*s", maxNameRunes, from.Title)), Description: &itemName,
				},
			},
		}},
	}
	if p.config.CancelURL != "" {
		params.CancelURL = returnTo(p.config.CancelURL)
	}
	if len(p.config.ShipTo) > 0 {
		params.ShippingAddressCollection = &sdk.CheckoutSessionCreateShippingAddressCollectionParams{AllowedCountries: sdk.StringSlice(p.config.ShipTo)}
		params.PhoneNumberCollection = &sdk.CheckoutSessionCreatePhoneNumberCollectionParams{Enabled: new(true)}
	}
	if slices.Contains(p.config.Methods, weChatPay) {
		params.PaymentMethodOptions = &sdk.CheckoutSessionCreatePaymentMethodOptionsParams{
			WeChatPay: &sdk.CheckoutSessionCreatePaymentMethodOptionsWeChatPayParams{Client: new("web")},
		}
	}
	return params, nil
}

func (p *Provider) stampFor(orderID sale.OrderID) map[string]string {
	return map[string]string{stampOwnerKey: p.config.Installation, stampOrderKey: string(orderID)}
}

// Close expires a Session. Stripe refuses that unless it is open, and then the Session says how it ended.
func (p *Provider) Close(ctx context.Context, id string) (*sale.Payment, error) {
	if err := p.limiter.Wait(ctx); err != nil {
		return nil, err
	}
	_, err := p.client.V1CheckoutSessions.Expire(ctx, id, nil)
	if refusal, ok := errors.AsType[*sdk.Error](err); !ok || refusal.HTTPStatusCode >= http.StatusTooManyRequests {
		return nil, explain(err)
	}
	ended, retrieveErr := p.client.V1CheckoutSessions.Retrieve(ctx, id, nil)
	if retrieveErr != nil {
		return nil, explain(retrieveErr)
	}
	if ended.Status == sdk.CheckoutSessionStatusOpen { // as while its payment is being confirmed
		return nil, explain(err)
	}
	var session stripeObject
	if err := json.Unmarshal(ended.LastResponse.RawJSON, &session, lenient); err != nil {
		return nil, err
	}
	return session.payment(p.config.Installation), nil
}

// explain shortens the SDK's errors, which are whole JSON documents.
func explain(err error) error {
	answer, ok := errors.AsType[*sdk.Error](err)
	if !ok {
		return err
	}
	reason := fmt.Sprintf("stripe answered %d %s: %s (request %s)",
		answer.HTTPStatusCode, cmp.Or(string(answer.Code), string(answer.Type)), answer.Msg, answer.RequestID)
	if payments.IsRefusalStatus(answer.HTTPStatusCode) && answer.Code != sdk.ErrorCodeRateLimit {
		return &payments.ProviderRefusal{Reason: reason}
	}
	return errors.New(reason)
}
