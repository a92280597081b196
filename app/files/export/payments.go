package export

import (
	"context"
	"iter"

	"seckill/app/openapi"
	"seckill/app/sale"
)

// Payments yields the payments that pass the filters, newest first.
func Payments(
	ctx context.Context, client *openapi.Client, filters openapi.ListPaymentsParams,
) iter.Seq2[*openapi.Payment, error] {
	return paged(ctx, func(last *openapi.Payment) (page[openapi.Payment], error) {
		params := filters
		params.Limit = new(pageSize)
		if last != nil {
			params.StartingAfter = &last.ID
			params.StartingAfterProvider = &last.Provider
			params.StartingAfterOrder = last.OrderID
		}
		return openapi.Decode[page[openapi.Payment]](client.ListPayments(ctx, &params))
	})
}

// PaymentColumns are the columns of a CSV export of payments.
var PaymentColumns = []Column[openapi.Payment]{
	{"id", func(p *openapi.Payment) field { return text(p.ID) }},
	{"provider", func(p *openapi.Payment) field { return text(p.Provider) }},
	{"status", func(p *openapi.Payment) field { return text(p.Status) }},
	{"order_id", func(p *openapi.Payment) field { return text(*p.OrderID) }},
	{"sale_id", saleOfPayment},
	{"amount", func(p *openapi.Payment) field { return majorUnits(p.Amount, p.Currency) }},
	{"amount_minor", func(p *openapi.Payment) field { return number(p.Amount) }},
	{"refunded_amount", func(p *openapi.Payment) field { return majorUnits(p.RefundedAmount, p.Currency) }},
	{"refunded_amount_minor", func(p *openapi.Payment) field { return number(p.RefundedAmount) }},
	{"currency", func(p *openapi.Payment) field { return text(p.Currency) }},
	{"received_at", func(p *openapi.Payment) field { return timestamp(*p.ReceivedAt) }},
	{"problem", func(p *openapi.Payment) field { return text(p.Problem) }},
}

func saleOfPayment(p *openapi.Payment) field {
	if id := sale.OrderID(*p.OrderID).Sale(); id != 0 {
		return text(id.String())
	}
	return ""
}
