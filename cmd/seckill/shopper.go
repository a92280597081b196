package main

import (
	"context"
	"net/http"

	"seckill/app/openapi"
	"seckill/app/sale"
)

//nolint:lll // A struct tag cannot be split.
type shopperCommands struct {
	Find    shopperFindCommand    `cmd:"" help:"Show the id and number of a shopper who signs in by phone."`
	Block   shopperBlockCommand   `cmd:"" help:"Keep a shopper from ordering, joining a line and being offered anything."`
	Unblock shopperUnblockCommand `cmd:"" help:"Lift a block."`
	Blocked shopperBlockedCommand `cmd:"" help:"List the blocks, newest first."`
}

type shopperFindCommand struct {
	Shopper    string `arg:"" help:"The shopper's id or phone number."`
	adminFlags `embed:""`
}

func (*shopperFindCommand) Help() string {
	return "Example:\n\n  seckill shopper find '+86 138 0013 8000'"
}

func (c *shopperFindCommand) Run(ctx context.Context) error {
	return callAndShow(&c.adminFlags, func(client *openapi.Client) (*http.Response, error) {
		return client.FindShopper(ctx, c.Shopper)
	}, func(out *table, shopper openapi.Shopper) {
		out.row("%s\t%s", shopper.ShopperID, shopper.Phone)
	})
}

type shopperArgs struct {
	Shopper string       `arg:"" help:"The shopper's id, or their phone number with its prefix."`
	Source  *sale.Source `placeholder:"jwt" help:"jwt, jwks or phone, if the id alone could be from several."`
}

type shopperBlockCommand struct {
	shopperArgs `embed:""`
	Reason      string `help:"A note for operators."`
	adminFlags  `embed:""`
}

func (*shopperBlockCommand) Help() string {
	return "Example:\n\n  seckill shopper block ann --reason 'buys by script'"
}

func (c *shopperBlockCommand) Run(ctx context.Context) error {
	block := openapi.NewBlock{ShopperID: c.Shopper, ShopperSource: c.Source, Reason: c.Reason}
	return callAndShow(&c.adminFlags, func(client *openapi.Client) (*http.Response, error) {
		return client.BlockShopper(ctx, block)
	}, func(out *table, _ openapi.OK) {
		out.row("%s is blocked. Their existing orders are not affected.", printable(c.Shopper))
	})
}

type shopperUnblockCommand struct {
	shopperArgs `embed:""`
	adminFlags  `embed:""`
}

func (*shopperUnblockCommand) Help() string { return "Example:\n\n  seckill shopper unblock ann" }

func (c *shopperUnblockCommand) Run(ctx context.Context) error {
	return callAndShow(&c.adminFlags, func(client *openapi.Client) (*http.Response, error) {
		return client.UnblockShopper(ctx, &openapi.UnblockShopperParams{ShopperID: &c.Shopper, ShopperSource: c.Source})
	}, func(out *table, _ openapi.OK) {
		out.row("%s is not blocked.", printable(c.Shopper))
	})
}

type shopperBlockedCommand struct {
	pagingFlags `embed:""`
	adminFlags  `embed:""`
}

func (*shopperBlockedCommand) Help() string {
	return "Example:\n\n  seckill shopper blocked --limit 20"
}

func (c *shopperBlockedCommand) Run(ctx context.Context) error {
	return callAndShow(&c.adminFlags, func(client *openapi.Client) (*http.Response, error) {
		return client.ListBlocks(ctx, &openapi.ListBlocksParams{Limit: &c.Limit, StartingAfter: c.StartingAfter})
	}, func(out *table, list openapi.BlockList) {
		out.row("SINCE\tSHOPPER\tSOURCE\tREASON")
		for _, block := range list.Data {
			out.row("%s\t%s\t%s\t%s",
				localTime(block.CreatedAt), printable(block.ShopperID), block.ShopperSource, printable(block.Reason))
		}
		if list.HasMore {
			out.nextPageHint(list.Data[len(list.Data)-1].ID)
		}
	})
}
