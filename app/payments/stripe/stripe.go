// Package stripe is the provider that takes payments with Stripe Checkout.
package stripe

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"time"

	sdk "github.com/stripe/stripe-go/v85"
	"golang.org/x/time/rate"

	"seckill/app/payments"
)

const weChatPay = "wechat_pay"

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
	// Installation marks our Sessions and Refunds, since the account may take other payments too.
	Installation string
	// In SuccessURL and CancelURL, {ORDER_ID} stands for the order's id.
	SuccessURL, CancelURL string
	Methods               []string
	// ShipTo lists the countries for which Checkout collects an address. With none it collects none.
	ShipTo []string
	// Rate is the most Sessions closed and refunds made in a second. They share the account's limit with shoppers.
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
	transport := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		MaxIdleConnsPerHost: 256,
		IdleConnTimeout:     time.Minute,
	}
	backend := &sdk.BackendConfig{
		HTTPClient:      &http.Client{Transport: transport},
		EnableTelemetry: new(false),
		// Our callers do the retrying and the logging.
		MaxNetworkRetries: new(int64(0)),
		LeveledLogger:     &sdk.LeveledLogger{Level: sdk.LevelNull},
	}
	if config.APIURL != "" {
		backend.URL = &config.APIURL
	}
	return &Provider{
		config:  config,
		client:  sdk.NewClient(config.Key, sdk.WithBackends(sdk.NewBackendsWithConfig(backend))),
		limiter: rate.NewLimiter(rate.Limit(config.Rate), max(1, int(config.Rate))),
	}
}

// translateError shortens the SDK's errors, which are whole JSON documents, and marks those that are refusals.
func translateError(err error) error {
	apiErr, ok := errors.AsType[*sdk.Error](err)
	if !ok {
		return err
	}
	code := cmp.Or(string(apiErr.Code), string(apiErr.Type))
	reason := fmt.Sprintf("stripe answered %d %s: %s (request %s)",
		apiErr.HTTPStatusCode, code, apiErr.Msg, apiErr.RequestID)
	if payments.IsRefusalStatus(apiErr.HTTPStatusCode) && apiErr.Code != sdk.ErrorCodeRateLimit {
		return &payments.ProviderRefusal{Reason: reason}
	}
	return errors.New(reason)
}
