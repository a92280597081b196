package main

import (
	"context"
	"net/http"

	"seckill/app/openapi"
	"seckill/app/sale"
)

type shopperCommands struct {
	Find    findShopperCommand `cmd:"" help:"Show the id and number of a shopper who signs in by phone."`
	Block   blockCommand       `cmd:"" help:"Keep a shopper from ordering, joining a line and being offered anything."`
	Unblock unblockCommand     `cmd:"" help:"Lift a block."`
	Blocked blockedCommand     `cmd:"" help:"List the blocks, newest first."`
}

type findShopperCommand struct {
	Shopper  string `arg:"" help:"The shopper's id or phone number."`
	operator `embed:""`
}

func (*findShopperCommand) Help() string {
	return "Example:\n\n  seckill shopper find '+86 138 0013 8000'"
}

func (c *findShopperCommand) Run(ctx context.Context) error {
	return call(&c.operator, func(client *openapi.Client) (*http.Response, error) { return client.FindShopper(ctx, c.Shopper) },
		func(out *table, shopper openapi.Shopper) { out.row("%s\t%s", shopper.ShopperID, shopper.Phone) })
}

type oneShopper struct {
	Shopper string       `arg:"" help:"The shopper's id, or their phone number with its prefix."`
	Source  *sale.Source `placeholder:"jwt" help:"jwt, jwks or phone, if the id alone could be from several."`
}

type blockCommand struct {
	oneShopper `embed:""`
	Reason     string `help:"A note for operators."`
	operator   `embed:""`
}

func (*blockCommand) Help() string {
	return "Example:\n\n  seckill shopper block ann --reason 'buys by script'"
}

func (c *blockCommand) Run(ctx context.Context) error {
	return call(&c.operator, func(client *openapi.Client) (*http.Response, error) {
		return client.BlockShopper(ctx, openapi.NewBlock{ShopperID: c.Shopper, ShopperSource: c.Source, Reason: c.Reason})
	}, func(out *table, _ openapi.OK) {
		out.row("%s is blocked. Any order that they hold stands.", plain(c.Shopper))
	})
}

type unblockCommand struct {
	oneShopper `embed:""`
	operator   `embed:""`
}

func (*unblockCommand) Help() string { return "Example:\n\n  seckill shopper unblock ann" }

func (c *unblockCommand) Run(ctx context.Context) error {
	return call(&c.operator, func(client *openapi.Client) (*http.Response, error) {
		return client.UnblockShopper(ctx, &openapi.UnblockShopperParams{ShopperID: &c.Shopper, ShopperSource: c.Source})
	}, func(out *table, _ openapi.OK) { out.row("%s is not blocked.", plain(c.Shopper)) })
}

type blockedCommand struct {
	paging   `embed:""`
	operator `embed:""`
}

func (*blockedCommand) Help() string { return "Example:\n\n  seckill shopper blocked --limit 20" }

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
