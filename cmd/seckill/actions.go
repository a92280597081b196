package main

import (
	"context"
	"net/http"

	"seckill/app/openapi"
)

type actionsCommand struct {
	Subject  *string `arg:"" optional:"" help:"Only those on this sale, shop or order."`
	paging   `embed:""`
	operator `embed:""`
}

func (*actionsCommand) Help() string { return "Example:\n\n  seckill actions sale_1 --limit 20" }

func (c *actionsCommand) Run(ctx context.Context) error {
	return call(&c.operator, func(client *openapi.Client) (*http.Response, error) {
		return client.ListActions(ctx, &openapi.ListActionsParams{Subject: c.Subject, Limit: &c.Limit, StartingAfter: c.StartingAfter})
	}, func(out *table, page openapi.ActionList) {
		out.row("WHEN\tWHO\tFROM\tSTATUS\tWHAT")
		for _, a := range page.Data {
			out.row("%s\t%s\t%s\t%d\t%s %s %.80s", localTime(a.At), plain(a.Operator), a.Address, a.Status, a.Method, plain(a.Path), plain(a.Body))
		}
		if page.HasMore {
			out.more(page.Data[len(page.Data)-1].ID)
		}
	})
}
