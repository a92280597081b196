package main

import (
	"context"
	"net/http"

	"seckill/app/openapi"
)

type shopperCommands struct {
	Block   blockCommand   `cmd:"" help:"Keep a shopper from ordering, joining a line and being offered anything."`
	Unblock unblockCommand `cmd:"" help:"Lift a block."`
	Blocked blockedCommand `cmd:"" help:"List the blocks, newest first."`
}

type blockCommand struct {
	Shopper  string `arg:"" help:"The shopper's id."`
	Reason   string `help:"A note for operators."`
	operator `embed:""`
}

func (c *blockCommand) Run(ctx context.Context) error {
	return call(&c.operator, func(client *openapi.Client) (*http.Response, error) {
		return client.BlockShopper(ctx, openapi.NewBlock{ShopperID: c.Shopper, Reason: c.Reason})
	}, func(out *table, _ openapi.OK) {
		out.row("%s is blocked. Any order that they hold stands.", plain(c.Shopper))
	})
}

type unblockCommand struct {
	Shopper  string `arg:"" help:"The shopper's id."`
	operator `embed:""`
}

func (c *unblockCommand) Run(ctx context.Context) error {
	return call(&c.operator, func(client *openapi.Client) (*http.Response, error) {
		return client.UnblockShopper(ctx, &openapi.UnblockShopperParams{ShopperID: &c.Shopper})
	}, func(out *table, _ openapi.OK) { out.row("%s is not blocked.", plain(c.Shopper)) })
}

type blockedCommand struct {
	paging   `embed:""`
	operator `embed:""`
}

func (c *blockedCommand) Run(ctx context.Context) error {
	return call(&c.operator, func(client *openapi.Client) (*http.Response, error) {
		return client.ListBlocks(ctx, &openapi.ListBlocksParams{Limit: &c.Limit, StartingAfter: c.StartingAfter})
	}, func(out *table, list openapi.BlockList) {
		out.row("SINCE\tSHOPPER\tSOURCE\tREASON")
		for _, block := range list.Data {
			out.row("%s\t%s\t%s\t%s", localTime(block.CreatedAt), plain(block.ShopperID), block.ShopperSource, plain(block.Reason))
		}
		if list.HasMore {
			out.more(list.Data[len(list.Data)-1].ID)
		}
	})
}
