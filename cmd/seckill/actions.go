package main

import (
	"context"
	"net/http"

	"seckill/app/openapi"
)

type actionsCommand struct {
	Subject     *string `arg:"" optional:"" help:"Only those on this sale, shop or order."`
	pagingFlags `embed:""`
	adminFlags  `embed:""`
}

func (*actionsCommand) Help() string { return "Example:\n\n  seckill actions sale_1 --limit 20" }

func (c *actionsCommand) Run(ctx context.Context) error {
	return callAndShow(&c.adminFlags, func(client *openapi.Client) (*http.Response, error) {
		return client.ListActions(ctx, &openapi.ListActionsParams{
			Subject: c.Subject, Limit: &c.Limit, StartingAfter: c.StartingAfter,
		})
	}, describeActions)
}

func describeActions(out *table, page openapi.ActionList) {
	out.row("WHEN\tWHO\tFROM\tSTATUS\tWHAT")
	for _, a := range page.Data {
		out.row("%s\t%s\t%s\t%d\t%s %s %.80s",
			localTime(a.At), printable(a.Operator), a.Address, a.Status, a.Method, printable(a.Path), printable(a.Body))
	}
	if page.HasMore {
		out.nextPageHint(page.Data[len(page.Data)-1].ID)
	}
}
