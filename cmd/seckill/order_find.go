package main

import (
	"context"
	"net/http"

	"seckill/app/openapi"
	"seckill/app/sale"
)

type orderFindCommand struct {
	Query       string `arg:"" help:"An order's, a payment's or a shopper's id, or a phone number."`
	pagingFlags `embed:""`
	adminFlags  `embed:""`
}

func (*orderFindCommand) Help() string { return "Example:\n\n  seckill order find +8613800138000" }

func (c *orderFindCommand) Run(ctx context.Context) error {
	return callAndShow(&c.adminFlags, func(client *openapi.Client) (*http.Response, error) {
		return client.FindOrders(ctx, &openapi.FindOrdersParams{
			Q: &c.Query, Limit: &c.Limit, StartingAfter: c.StartingAfter,
		})
	}, describeFoundOrders)
}

func describeFoundOrders(out *table, page openapi.OrderList) {
	out.row("ORDER\tSALE\tSHOPPER\tSTATUS\tAMOUNT\tCREATED")
	for _, o := range page.Data {
		amount := sale.FormatAmount(o.Amount, o.Currency)
		out.row("%s\t%s\t%s\t%s\t%s\t%s",
			o.ID, o.SaleID, printable(o.ShopperID), o.Status, amount, localTime(o.CreatedAt))
	}
	if page.HasMore {
		out.nextPageHint(page.Data[len(page.Data)-1].ID)
	}
}
