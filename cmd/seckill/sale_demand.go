package main

import (
	"context"
	"net/http"

	"seckill/app/openapi"
)

type saleDemandCommand struct {
	adminFlags `embed:""`
}

func (*saleDemandCommand) Help() string { return "Example:\n\n  seckill sale demand" }

func (c *saleDemandCommand) Run(ctx context.Context) error {
	return callAndShow(&c.adminFlags, func(client *openapi.Client) (*http.Response, error) {
		return client.GetDemand(ctx)
	}, describeDemand)
}

func describeDemand(out *table, list openapi.DemandList) {
	out.row("ID\tSTARTS\tLIKES\tSTOCK\tLIKES A UNIT\tFOLLOWERS\tTITLE")
	for _, d := range list.Data {
		likesPerUnit := float64(d.Likes) / float64(max(1, d.Stock))
		out.row("%s\t%s\t%d\t%d\t%.1f\t%d\t%s",
			d.SaleID, localTime(d.StartsAt), d.Likes, d.Stock, likesPerUnit, d.Followers, d.Title)
	}
}
