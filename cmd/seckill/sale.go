package main

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"seckill/app/openapi"
)

//nolint:lll // A struct tag cannot be split.
type saleCommands struct {
	Create   saleCreateCommand   `cmd:"" help:"Create a sale."`
	Import   saleImportCommand   `cmd:"" help:"Create sales and their items from an xlsx or CSV file."`
	List     saleListCommand     `cmd:"" help:"List the sales, newest first."`
	Show     saleShowCommand     `cmd:"" help:"Show a sale."`
	Update   saleUpdateCommand   `cmd:"" help:"Change a sale, live or not."`
	AddStock saleAddStockCommand `cmd:"" help:"Add to an item's stock, or take from it."`
	Demand   saleDemandCommand   `cmd:"" help:"Show the most wanted upcoming sales, with their likes and stock."`
	Extend   saleExtendCommand   `cmd:"" help:"Give every unpaid order more time, as when the payment provider is down."`
}

type saleCreateCommand struct {
	saleFlags  `embed:""`
	adminFlags `embed:""`
}

func (*saleCreateCommand) Help() string {
	return "Example:\n\n" +
		"  seckill sale create --title 'Spring drop' --currency CNY --ends-at +2h --item sku=42,price=79900,stock=100"
}

func (c *saleCreateCommand) Run(ctx context.Context) error {
	change, err := c.change()
	if err != nil {
		return err
	}
	change.StartsAt = cmp.Or(change.StartsAt, new(time.Now()))
	return callAndShow(&c.adminFlags, func(client *openapi.Client) (*http.Response, error) {
		return client.CreateSale(ctx, &openapi.CreateSaleParams{}, change)
	}, describeSale)
}

//nolint:lll // A struct tag cannot be split.
type saleUpdateCommand struct {
	Sale       string `arg:"" help:"The sale's id."`
	Version    *int64 `placeholder:"N" help:"Refuse the change unless the sale is still at this version, which sale show prints."`
	saleFlags  `embed:""`
	adminFlags `embed:""`
}

func (*saleUpdateCommand) Help() string {
	return "From the first order on, the currency and the payment window are fixed, " +
		"and a price can change only while the sale is paused. To add to the stock, use sale add-stock.\n\n" +
		"Examples:\n\n  seckill sale update sale_1 --version 3 --item sku=42,stock=150\n" +
		"  seckill sale update sale_1 --paused --item sku=42,price=69900"
}

func (c *saleUpdateCommand) Run(ctx context.Context) error {
	change, err := c.change()
	if err != nil {
		return err
	}
	change.Version = c.Version
	return callAndShow(&c.adminFlags, func(client *openapi.Client) (*http.Response, error) {
		return client.UpdateSale(ctx, c.Sale, change)
	}, describeSale)
}

//nolint:lll // A struct tag cannot be split.
type saleExtendCommand struct {
	Sale       string   `arg:"" help:"The sale's id."`
	Until      timeFlag `required:"" placeholder:"TIME" help:"No order expires before this time, including orders that are placed later."`
	adminFlags `embed:""`
}

func (*saleExtendCommand) Help() string {
	return "Example:\n\n  seckill sale extend sale_1 --until +45m"
}

func (c *saleExtendCommand) Run(ctx context.Context) error {
	return callAndShow(&c.adminFlags, func(client *openapi.Client) (*http.Response, error) {
		return client.ExtendDeadlines(ctx, c.Sale, openapi.Extension{Until: time.Time(c.Until)})
	}, func(out *table, extended openapi.Extended) {
		out.row("Deadlines moved: %d. No order falls due before %s.", extended.Orders, localTime(time.Time(c.Until)))
	})
}

type saleShowCommand struct {
	Sale       string `arg:"" help:"The sale's id."`
	adminFlags `embed:""`
}

func (*saleShowCommand) Help() string { return "Example:\n\n  seckill sale show sale_1" }

func (c *saleShowCommand) Run(ctx context.Context) error {
	return callAndShow(&c.adminFlags, func(client *openapi.Client) (*http.Response, error) {
		return client.AdminGetSale(ctx, c.Sale)
	}, describeSale)
}

type saleListCommand struct {
	adminFlags `embed:""`
}

func (*saleListCommand) Help() string { return "Example:\n\n  seckill sale list --json" }

func (c *saleListCommand) Run(ctx context.Context) error {
	client, err := c.connect()
	if err != nil {
		return err
	}
	sales := []openapi.Sale{}
	params := &openapi.AdminListSalesParams{}
	for {
		page, err := openapi.Decode[openapi.SaleList](client.AdminListSales(ctx, params))
		if err != nil {
			return err
		}
		sales = append(sales, page.Data...)
		if !page.HasMore {
			return show(c.JSON, sales, describeSales)
		}
		params.StartingAfter = &sales[len(sales)-1].ID
	}
}
