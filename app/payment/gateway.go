// Package payment holds the providers: the shop's own gateway, and Stripe.
package payment

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"

	"github.com/go-json-experiment/json"

	"seckill/app/openapi"
	"seckill/app/sale"
	"seckill/app/webhook"
)

const maxCheckoutBytes = 64 << 10

// A Gateway is the shop's endpoint that begins a payment.
type Gateway struct {
	URL    string
	Secret *webhook.Secret
}

// Begin posts the order, and returns the shop's answer.
func (g Gateway) Begin(ctx context.Context, order *sale.Order, _ string) (sale.Checkout, error) {
	checkout, err := g.post(ctx, order)
	if err != nil {
		return sale.Checkout{}, fmt.Errorf("%w: %w", errGateway, err)
	}
	return sale.Checkout{URL: checkout.CheckoutURL, Params: checkout.Params}, nil
}

// Close has nothing to ask: the shop closes its own checkouts, when an event says that their order has closed.
func (Gateway) Close(context.Context, string) (*sale.Payment, error) { return nil, nil }

// Refund leaves it to the shop, which hears of the debt by an event and confirms by the webhook.
func (Gateway) Refund(context.Context, *sale.Payment, int) (bool, error) { return false, nil }

// Refunded is what the shop has reported.
func (Gateway) Refunded(_ context.Context, payment *sale.Payment) (int64, error) {
	return payment.Refunded, nil
}

var errGateway = sale.Refuse(sale.CodeUnavailable, "the shop's checkout endpoint gave no usable answer")

func (g Gateway) post(ctx context.Context, order *sale.Order) (checkout openapi.Checkout, err error) {
	body, err := json.Marshal(openapi.OrderOf(order), openapi.Tags)
	if err != nil {
		return checkout, err
	}
	// A new id each time, or a receiver that drops repeats would leave a retrying shopper without an answer.
	response, err := g.Secret.Post(ctx, g.URL, "msg_"+rand.Text(), body)
	if err != nil {
		return checkout, err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return checkout, fmt.Errorf("it answered %s", response.Status)
	}
	answer, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxCheckoutBytes))
	if err == nil && len(answer) > 0 {
		err = json.Unmarshal(answer, &checkout)
	}
	return checkout, err
}
