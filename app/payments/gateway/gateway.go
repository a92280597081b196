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

// Begin posts the order, and returns the shop's answer.
func (g Gateway) Begin(ctx context.Context, order *sale.Order, _ *sale.Sale) (sale.Checkout, error) {
	begun, err := g.post(ctx, order)
	if err != nil {
		return sale.Checkout{}, fmt.Errorf("%w: %w", errGateway, err)
	}
	return sale.Checkout{URL: begun.CheckoutURL, Params: begun.Params}, nil
}

// Close has nothing to ask: the shop closes its own checkouts, when an event says that their order has closed.
func (Gateway) Close(context.Context, string) (*sale.Payment, error) { return nil, nil }

// Refund leaves it to the shop, which hears of the debt by an event and confirms by the webhook.
func (Gateway) Refund(context.Context, *sale.Payment, int) (payments.RefundState, error) {
	return payments.RefundState{}, nil
}

// Refunds are what the shop has reported.
func (Gateway) Refunds(_ context.Context, payment *sale.Payment) (payments.RefundState, error) {
	return payments.RefundState{Succeeded: payment.Refunded}, nil
}

var errGateway = sale.Refuse(sale.CodeUnavailable, "the shop's checkout endpoint gave no usable answer")

func (g Gateway) post(ctx context.Context, order *sale.Order) (begun openapi.Checkout, err error) {
	body, err := json.Marshal(convert.Order(order), openapi.Tags)
	if err != nil {
		return begun, err
	}
	// A new id each time, or a receiver that drops repeats would leave a retrying shopper without an answer.
	response, err := g.Secret.Post(ctx, g.URL, "msg_"+rand.Text(), body)
	if err != nil {
		return begun, err
	}
	defer response.Body.Close()
	if payments.IsRefusalStatus(response.StatusCode) {
		reason, _ := io.ReadAll(io.LimitReader(response.Body, maxReasonBytes)) // the status is reason enough
		return begun, &payments.ProviderRefusal{Reason: fmt.Sprintf("it answered %s: %s", response.Status, reason)}
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		return begun, fmt.Errorf("it answered %s", response.Status)
	}
	answer, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxCheckoutBytes))
	if err == nil && len(answer) > 0 {
		err = json.Unmarshal(answer, &begun)
	}
	return begun, err
}
