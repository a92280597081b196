package payments_test

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"seckill/app/payments"
	"seckill/app/sale"
	"seckill/app/usecases"
)

var errProviderDown = errors.New("the provider is down")

// A standIn is a provider whose responses a test sets for each order, before it calls the service.
type standIn struct {
	responses map[sale.OrderID]response
	// duringBegin, if set, runs while a checkout is being begun.
	duringBegin func()

	mu     sync.Mutex
	begun  int
	closed []sale.OrderID
}

type response struct {
	err error
	// hangs makes each call last until its context ends.
	hangs bool
	// paid is what closing the session returns.
	paid    *sale.Payment
	refunds payments.RefundState
}

func newStandIn() *standIn { return &standIn{responses: map[sale.OrderID]response{}} }

// offer is the testapp.Option that makes this the only provider.
func (p *standIn) offer(settings *usecases.Settings) {
	settings.Providers = map[sale.Provider]payments.Provider{sale.ProviderStripe: p}
	settings.Offered = []sale.Provider{sale.ProviderStripe}
}

func (p *standIn) respond(ctx context.Context, orderID sale.OrderID) (response, error) {
	r := p.responses[orderID]
	if r.hangs {
		<-ctx.Done()
		return r, ctx.Err()
	}
	return r, r.err
}

// Begin names the session after its order, and gives each call a new URL.
func (p *standIn) Begin(ctx context.Context, order *sale.Order, _ *sale.Sale) (sale.Checkout, error) {
	if p.duringBegin != nil {
		p.duringBegin()
	}
	if _, err := p.respond(ctx, order.ID); err != nil {
		return sale.Checkout{}, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.begun++
	url := "https://pay.example/" + strconv.Itoa(p.begun)
	return sale.Checkout{URL: url, Session: string(order.ID), ExpiresAt: time.Now().Add(time.Hour)}, nil
}

func (p *standIn) Close(ctx context.Context, session string) (*sale.Payment, error) {
	p.mu.Lock()
	p.closed = append(p.closed, sale.OrderID(session))
	p.mu.Unlock()
	r, err := p.respond(ctx, sale.OrderID(session))
	return r.paid, err
}

func (p *standIn) Refund(ctx context.Context, payment *sale.Payment, _ int) (payments.RefundState, error) {
	return p.Refunds(ctx, payment)
}

func (p *standIn) Refunds(ctx context.Context, payment *sale.Payment) (payments.RefundState, error) {
	r, err := p.respond(ctx, payment.OrderID)
	return r.refunds, err
}

func (p *standIn) wasAskedToClose(order *sale.Order) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Contains(p.closed, order.ID)
}

func TestOnlyClientErrorsOtherThanTooManyRequestsAreRefusals(t *testing.T) {
	for status, want := range map[int]bool{200: false, 399: false, 400: true, 429: false, 499: true, 500: false} {
		assert.Equal(t, want, payments.IsRefusalStatus(status), status)
	}
}
