package export

import (
	"context"
	"iter"
	"slices"
	"strings"

	"seckill/app/openapi"
	"seckill/app/sale"
)

// Orders yields a sale's recorded orders, newest first: those with one of the statuses, or all if none is given.
func Orders(
	ctx context.Context, client *openapi.Client, saleID string, statuses []sale.Status,
) iter.Seq2[*openapi.Order, error] {
	all := paged(ctx, func(last *openapi.Order) (page[openapi.Order], error) {
		params := &openapi.AdminListOrdersParams{Limit: new(pageSize)}
		if last != nil {
			params.StartingAfter = &last.ID
		}
		return openapi.Decode[page[openapi.Order]](client.AdminListOrders(ctx, saleID, params))
	})
	return func(yield func(*openapi.Order, error) bool) {
		for order, err := range all {
			if err == nil && len(statuses) > 0 && !slices.Contains(statuses, order.Status) {
				continue
			}
			if !yield(order, err) {
				return
			}
		}
	}
}

// OrderColumns are the columns of a CSV export of orders.
var OrderColumns = []Column[openapi.Order]{
	{"id", func(o *openapi.Order) field { return text(o.ID) }},
	{"sale_id", func(o *openapi.Order) field { return text(o.SaleID) }},
	{"status", func(o *openapi.Order) field { return text(o.Status) }},
	{"shopper_id", func(o *openapi.Order) field { return text(o.ShopperID) }},
	{"shopper_source", func(o *openapi.Order) field { return text(o.ShopperSource) }},
	{"sku", func(o *openapi.Order) field { return text(o.SKU) }},
	{"quantity", func(o *openapi.Order) field { return number(o.Quantity) }},
	{"amount", func(o *openapi.Order) field { return majorUnits(o.Amount, o.Currency) }},
	{"amount_minor", func(o *openapi.Order) field { return number(o.Amount) }},
	{"currency", func(o *openapi.Order) field { return text(o.Currency) }},
	{"created_at", func(o *openapi.Order) field { return timestamp(o.CreatedAt) }},
	{"expires_at", func(o *openapi.Order) field { return timestamp(o.ExpiresAt) }},
	{"payment_ids", paymentIDs},
	{"ship_name", shipping(func(s *sale.Shipping) string { return s.Name })},
	{"ship_phone", shipping(func(s *sale.Shipping) string { return s.Phone })},
	{"ship_email", shipping(func(s *sale.Shipping) string { return s.Email })},
	{"ship_line1", shipping(func(s *sale.Shipping) string { return s.Address.Line1 })},
	{"ship_line2", shipping(func(s *sale.Shipping) string { return s.Address.Line2 })},
	{"ship_city", shipping(func(s *sale.Shipping) string { return s.Address.City })},
	{"ship_state", shipping(func(s *sale.Shipping) string { return s.Address.State })},
	{"ship_postal_code", shipping(func(s *sale.Shipping) string { return s.Address.PostalCode })},
	{"ship_country", shipping(func(s *sale.Shipping) string { return s.Address.Country })},
	{"metadata", func(o *openapi.Order) field { return text(o.Metadata) }},
}

func paymentIDs(o *openapi.Order) field {
	ids := make([]string, len(o.Payments))
	for i := range o.Payments {
		ids[i] = o.Payments[i].ID
	}
	return text(strings.Join(ids, " "))
}

func shipping(part func(*sale.Shipping) string) func(*openapi.Order) field {
	return func(o *openapi.Order) field {
		if o.Shipping == nil {
			return ""
		}
		return text(part(o.Shipping))
	}
}
