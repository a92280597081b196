package main

import (
	"context"
	"net/http"

	"seckill/app/openapi"
)

type shopCommands struct {
	Create shopCreateCommand `cmd:"" help:"Create a shop."`
	List   shopListCommand   `cmd:"" help:"List the shops, newest first."`
	Update shopUpdateCommand `cmd:"" help:"Change a shop."`
	Delete shopDeleteCommand `cmd:"" help:"Delete a shop that has no sales."`
}

type displayFlags struct {
	Description *string `placeholder:"TEXT" help:"Plain text for its page."`
	ImageURL    *string `name:"image-url" placeholder:"URL" help:"Its picture."`
}

type shopFlags struct {
	Name         *string `help:"What shoppers see."`
	displayFlags `embed:""`
	adminFlags   `embed:""`
}

func (f *shopFlags) change() openapi.ShopChange {
	return openapi.ShopChange{Name: f.Name, Description: f.Description, ImageURL: f.ImageURL}
}

type shopCreateCommand struct {
	shopFlags `embed:""`
}

func (*shopCreateCommand) Help() string {
	return "Example:\n\n  seckill shop create --name 'Spring Shoes' --description 'Made in small runs.'"
}

func (c *shopCreateCommand) Run(ctx context.Context) error {
	return callAndShow(&c.adminFlags, func(client *openapi.Client) (*http.Response, error) {
		return client.CreateShop(ctx, c.change())
	}, describeShop)
}

type shopUpdateCommand struct {
	Shop      string `arg:"" help:"The shop's id."`
	shopFlags `embed:""`
}

func (*shopUpdateCommand) Help() string {
	return "Example:\n\n  seckill shop update shop_1 --image-url https://shop.example/logo.png"
}

func (c *shopUpdateCommand) Run(ctx context.Context) error {
	return callAndShow(&c.adminFlags, func(client *openapi.Client) (*http.Response, error) {
		return client.UpdateShop(ctx, c.Shop, c.change())
	}, describeShop)
}

type shopDeleteCommand struct {
	Shop       string `arg:"" help:"The shop's id."`
	adminFlags `embed:""`
}

func (*shopDeleteCommand) Help() string { return "Example:\n\n  seckill shop delete shop_1" }

func (c *shopDeleteCommand) Run(ctx context.Context) error {
	return callAndShow(&c.adminFlags, func(client *openapi.Client) (*http.Response, error) {
		return client.DeleteShop(ctx, c.Shop)
	}, func(out *table, _ struct{}) {
		out.row("%s is deleted.", c.Shop)
	})
}

type shopListCommand struct {
	pagingFlags `embed:""`
	adminFlags  `embed:""`
}

func (*shopListCommand) Help() string { return "Example:\n\n  seckill shop list" }

func (c *shopListCommand) Run(ctx context.Context) error {
	return callAndShow(&c.adminFlags, func(client *openapi.Client) (*http.Response, error) {
		return client.ListShops(ctx, &openapi.ListShopsParams{Limit: &c.Limit, StartingAfter: c.StartingAfter})
	}, func(out *table, list openapi.ShopList) {
		for _, shop := range list.Data {
			describeShop(out, shop)
		}
		if list.HasMore {
			out.nextPageHint(list.Data[len(list.Data)-1].ID)
		}
	})
}

func describeShop(out *table, shop openapi.Shop) { out.row("%s\t%s", shop.ID, shop.Name) }
