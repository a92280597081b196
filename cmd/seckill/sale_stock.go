package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"seckill/app/openapi"
	"seckill/app/platform/clock"
)

const (
	addStockTries    = 3
	addStockInterval = 500 * time.Millisecond
)

type saleAddStockCommand struct {
	Sale           string `arg:"" help:"The sale's id."`
	SKU            string `name:"sku" required:"" help:"The item."`
	Add            int64  `required:"" placeholder:"N" help:"Units to add. To take some away, write --add=-5."`
	IdempotencyKey string `placeholder:"KEY" help:"Runs with the same key add only once. The default is a new key."`
	adminFlags     `embed:""`
}

func (*saleAddStockCommand) Help() string {
	return "Additions that several operators make at once all count.\n\nExamples:\n\n" +
		"  seckill sale add-stock sale_1 --sku 42 --add 20\n" +
		"  seckill sale add-stock sale_1 --sku 42 --add=-5"
}

func (c *saleAddStockCommand) Run(ctx context.Context) error {
	client, err := c.connect()
	if err != nil {
		return err
	}
	key := cmp.Or(c.IdempotencyKey, rand.Text())
	params := &openapi.AddStockParams{IdempotencyKey: &key}
	addition := openapi.StockAddition{SKU: c.SKU, Add: &c.Add}
	for try := 1; ; try++ {
		changed, err := openapi.Decode[openapi.Sale](client.AddStock(ctx, c.Sale, params, addition))
		switch {
		case err == nil:
			return show(c.JSON, changed, describeSale)
		case !openapi.IsUnavailable(err):
			return err
		case try == addStockTries || clock.System.Sleep(ctx, addStockInterval) != nil:
			return fmt.Errorf("%w; the stock may have changed, "+
				"so repeat the command with --idempotency-key %s", err, key)
		}
	}
}
