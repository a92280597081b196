package main

import (
	"context"
	"net/http"

	"seckill/app/openapi"
)

type saleDemandCommand struct {
	operator `embed:""`
}

func (*saleDemandCommand) Help() string { return "Example:\n\n  seckill sale demand" }

func (c *saleDemandCommand) Run(ctx context.Context) error {
	return call(&c.operator, func(client *openapi.Client) (*http.Response, error) { return client.GetDemand(ctx) }, func(out *table, list openapi.DemandList) {
		out.row("ID\tSTARTS\tLIKES\tSTOCK\tLIKES A UNIT\tFOLLOWERS\tTITLE")
		for _, d := range list.Data {
			out.row("%s\t%s\t%d\t%d\t%.1f\t%d\t%s", d.SaleID, localTime(d.StartsAt), d.Likes, d.Stock, float64(d.Likes)/float64(max(1, d.Stock)), d.Followers, d.Title)
		}
	})
}
