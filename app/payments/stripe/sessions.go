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

	"seckill/app/payments"
	"seckill/app/sale"
)

const (
	// sessionLife is how long Stripe keeps a Session open by default.
	sessionLife        = 24 * time.Hour
	maxNameRunes       = 250
	orderIDPlaceholder = "{ORDER_ID}"
)

var errUnavailable = sale.Refuse(sale.CodeUnavailable, "Stripe gave no usable answer")

// Begin creates a Checkout Session.
func (p *Provider) Begin(ctx context.Context, order *sale.Order, of *sale.Sale) (sale.Checkout, error) {
	item, err := lineItem(order, of)
	if err != nil {
		return sale.Checkout{}, errors.Join(err, &payments.ProviderRefusal{Reason: err.Error()})
	}
	began := time.Now()
	session, err := p.client.V1CheckoutSessions.Create(ctx, p.sessionParams(order.ID, item))
	if err != nil {
		return sale.Checkout{}, beginError(err)
	}
	return sale.Checkout{URL: session.URL, Session: session.ID, ExpiresAt: began.Add(sessionLife)}, nil
}

// beginError joins a refusal for the shopper with Stripe's own message, which is only logged.
func beginError(err error) error {
	apiErr, ok := errors.AsType[*sdk.Error](err)
	isBadOrder := ok && apiErr.HTTPStatusCode == http.StatusBadRequest && apiErr.Code != sdk.ErrorCodeRateLimit
	if !isBadOrder {
		return fmt.Errorf("%w: %w", errUnavailable, translateError(err))
	}
	cause := cmp.Or(string(apiErr.Code), apiErr.Param, "no code")
	detail := fmt.Sprintf("Stripe will not take this order: %s, in request %s", cause, apiErr.RequestID)
	return errors.Join(sale.Refuse(sale.CodeProviderRefused, detail), translateError(err))
}

func lineItem(order *sale.Order, of *sale.Sale) (*sdk.CheckoutSessionCreateLineItemParams, error) {
	unitPrice, err := toStripe(order.Amount/order.Quantity, order.Currency)
	if err != nil {
		return nil, err
	}
	title := fmt.Sprintf("%.*s", maxNameRunes, of.Title)
	itemName := order.SKU
	if item := of.Item(order.SKU); item != nil && strings.TrimSpace(item.Name) != "" {
		itemName = item.Name
	}
	return &sdk.CheckoutSessionCreateLineItemParams{
		Quantity: &order.Quantity,
		PriceData: &sdk.CheckoutSessionCreateLineItemPriceDataParams{
			Currency:   new(strings.ToLower(order.Currency)),
			UnitAmount: &unitPrice,
			ProductData: &sdk.CheckoutSessionCreateLineItemPriceDataProductDataParams{
				Name:        &title,
				Description: &itemName,
			},
		},
	}, nil
}

func (p *Provider) sessionParams(
	orderID sale.OrderID, item *sdk.CheckoutSessionCreateLineItemParams,
) *sdk.CheckoutSessionCreateParams {
	metadata := p.ownershipMetadata(orderID)
	params := &sdk.CheckoutSessionCreateParams{
		Mode:               sdk.String(sdk.CheckoutSessionModePayment),
		LineItems:          []*sdk.CheckoutSessionCreateLineItemParams{item},
		ClientReferenceID:  new(string(orderID)),
		Metadata:           metadata,
		PaymentIntentData:  &sdk.CheckoutSessionCreatePaymentIntentDataParams{Metadata: metadata},
		SuccessURL:         returnURL(p.config.SuccessURL, orderID),
		PaymentMethodTypes: sdk.StringSlice(p.config.Methods),
		// If the account has this on by default, Stripe could charge in another currency.
		AdaptivePricing: &sdk.CheckoutSessionCreateAdaptivePricingParams{Enabled: new(false)},
		// If the account has this on by default, Stripe would be the seller, add tax, and refuse our payment methods.
		ManagedPayments: &sdk.CheckoutSessionCreateManagedPaymentsParams{Enabled: new(false)},
	}
	if p.config.CancelURL != "" {
		params.CancelURL = returnURL(p.config.CancelURL, orderID)
	}
	if len(p.config.ShipTo) > 0 {
		params.ShippingAddressCollection = &sdk.CheckoutSessionCreateShippingAddressCollectionParams{
			AllowedCountries: sdk.StringSlice(p.config.ShipTo),
		}
		params.PhoneNumberCollection = &sdk.CheckoutSessionCreatePhoneNumberCollectionParams{Enabled: new(true)}
	}
	if slices.Contains(p.config.Methods, weChatPay) {
		params.PaymentMethodOptions = &sdk.CheckoutSessionCreatePaymentMethodOptionsParams{
			WeChatPay: &sdk.CheckoutSessionCreatePaymentMethodOptionsWeChatPayParams{Client: new("web")},
		}
	}
	return params
}

func returnURL(template string, orderID sale.OrderID) *string {
	return new(strings.ReplaceAll(template, orderIDPlaceholder, string(orderID)))
}

// Close expires a Session. If the shopper has already paid, it returns the payment.
func (p *Provider) Close(ctx context.Context, id string) (*sale.Payment, error) {
	if err := p.limiter.Wait(ctx); err != nil {
		return nil, err
	}
	_, expireErr := p.client.V1CheckoutSessions.Expire(ctx, id, nil)
	if expireErr == nil {
		return nil, nil
	}
	apiErr, ok := errors.AsType[*sdk.Error](expireErr)
	wasRefused := ok && apiErr.HTTPStatusCode < http.StatusTooManyRequests
	if !wasRefused {
		return nil, translateError(expireErr)
	}

	// Stripe refuses to expire a Session that has ended. The Session says how it ended.
	retrieved, err := p.client.V1CheckoutSessions.Retrieve(ctx, id, nil)
	if err != nil {
		return nil, translateError(err)
	}
	if retrieved.Status == sdk.CheckoutSessionStatusOpen {
		return nil, translateError(expireErr) // This happens while its payment is being confirmed.
	}
	var session object
	if err := json.Unmarshal(retrieved.LastResponse.RawJSON, &session, lenient); err != nil {
		return nil, err
	}
	return session.payment(p.config.Installation), nil
}
