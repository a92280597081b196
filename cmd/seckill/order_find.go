package main

import (
	"context"
	"net/http"

	"seckill/app/openapi"
	"seckill/app/sale"
)

type orderFindCommand struct {
	Query    string `arg:"" help:"An order's, a payment's or a shopper's id, or a phone number."`
	paging   `embed:""`
	operator `embed:""`
}

func (*orderFindCommand) Help() string { return "Example:\n\n  seckill order find +8613800138000" }

func (c *orderFindCommand) Run(ctx context.Context) error {
	return call(&c.operator, func(client *openapi.Client) (*http.Response, error) {
		return client.FindOrders(ctx, &openapi.FindOrdersParams{Q: &c.Query, Limit: &c.Limit, StartingAfter: c.StartingAfter})
	}, func(out *table, page openapi.OrderList) {
		out.row("ORDER\tSALE\tSHOPPER\tSTATUS\tAMOUNT\tCREATED")
		for _, o := range page.Data {
			out.row("%s\t%s\t%s\t%s\t%s\t%s", o.ID, o.SaleID, plain(o.ShopperID), o.Status, sale.FormatAmount(o.Amount, o.Currency), localTime(o.CreatedAt))
		}
		if page.HasMore {
			out.more(page.Data[len(page.Data)-1].ID)
		}
	})
}
