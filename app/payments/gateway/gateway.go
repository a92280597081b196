// Package gateway is the provider for a shop that takes payments itself, through an endpoint of its own.
package gateway

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"

	"github.com/go-json-experiment/json"

	"seckill/app/openapi"
	"seckill/app/openapi/convert"
	"seckill/app/payments"
	"seckill/app/platform/webhook"
	"seckill/app/sale"
)

const (
	maxCheckoutBytes = 64 << 10
	// maxReasonBytes is how much of a refusal's body is logged.
	maxReasonBytes = 300
)

// A Gateway is the shop's endpoint that begins a payment.
type Gateway struct {
	URL    string
	Secret *webhook.Secret
}

var errUnavailable = sale.Refuse(sale.CodeUnavailable, "the shop's checkout endpoint gave no usable answer")

// Begin posts the order to the shop, and returns the checkout that the shop has made for it.
func (g Gateway) Begin(ctx context.Context, order *sale.Order, _ *sale.Sale) (sale.Checkout, error) {
	checkout, err := g.postOrder(ctx, order)
	if err != nil {
		return sale.Checkout{}, fmt.Errorf("%w: %w", errUnavailable, err)
	}
	return checkout, nil
}

func (g Gateway) postOrder(ctx context.Context, order *sale.Order) (sale.Checkout, error) {
	body, err := json.Marshal(convert.Order(order), openapi.Tags)
	if err != nil {
		return sale.Checkout{}, err
	}
	// Each call has a new id. A shop that drops repeated ids would otherwise send nothing to a shopper who retries.
	response, err := g.Secret.Post(ctx, g.URL, "msg_"+rand.Text(), body)
	if err != nil {
		return sale.Checkout{}, err
	}
	defer response.Body.Close()
	if err := checkStatus(response); err != nil {
		return sale.Checkout{}, err
	}
	return readCheckout(response.Body)
}

func checkStatus(response *http.Response) error {
	if payments.IsRefusalStatus(response.StatusCode) {
		// If the body cannot be read, the status alone is the reason.
		reason, _ := io.ReadAll(io.LimitReader(response.Body, maxReasonBytes))
		return &payments.ProviderRefusal{Reason: fmt.Sprintf("it answered %s: %s", response.Status, reason)}
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("it answered %s", response.Status)
	}
	return nil
}

// readCheckout accepts an empty body, from a shop that has nothing to pass on to the shopper.
func readCheckout(body io.ReadCloser) (sale.Checkout, error) {
	data, err := io.ReadAll(http.MaxBytesReader(nil, body, maxCheckoutBytes))
	if err != nil || len(data) == 0 {
		return sale.Checkout{}, err
	}
	var checkout openapi.Checkout
	if err := json.Unmarshal(data, &checkout); err != nil {
		return sale.Checkout{}, err
	}
	return sale.Checkout{URL: checkout.CheckoutURL, Params: checkout.Params}, nil
}

// Close does nothing. The shop closes its own checkout when an event tells it that the order has closed.
func (Gateway) Close(context.Context, string) (*sale.Payment, error) { return nil, nil }

// Refund does nothing. An event tells the shop that a refund is due, and the shop reports the refund by webhook.
func (Gateway) Refund(context.Context, *sale.Payment, int) (payments.RefundState, error) {
	return payments.RefundState{}, nil
}

// Refunds returns what the shop has reported.
func (Gateway) Refunds(_ context.Context, payment *sale.Payment) (payments.RefundState, error) {
	return payments.RefundState{Succeeded: payment.Refunded}, nil
}
