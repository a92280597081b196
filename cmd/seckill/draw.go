package main

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"seckill/app/line/drawcheck"
	"seckill/app/openapi"
)

type drawCommands struct {
	Verify drawVerifyCommand `cmd:"" help:"Recompute a draw from its public record. It needs no key, and exits with 1 if the record does not hold."`
}

type drawVerifyCommand struct {
	Sale       string `arg:"" help:"The sale's id."`
	Commitment string `placeholder:"HEX" help:"The commitment that you noted before the draw."`
	Ticket     string `placeholder:"HEX" help:"A ticket to find, as the shopper was given it."`
	URL        string `name:"url" env:"SECKILL_URL" help:"Where the API is. The default is that of seckill dev, or http://127.0.0.1:8080."`
	JSON       bool   `name:"json" help:"Print JSON."`
}

func (*drawVerifyCommand) Help() string {
	return "Example:\n\n  seckill draw verify sale_1 --url https://shop.example --commitment 9f86… --ticket 5d41…"
}

type drawVerdict struct {
	OK bool `json:"ok"`
	openapi.Draw
	Entries  int                `json:"entries"`
	Served   int                `json:"served"`
	Barred   int                `json:"barred_ahead"`
	Left     int                `json:"left_ahead"`
	Yours    *openapi.DrawEntry `json:"ticket,omitempty"`
	Problems []string           `json:"problems"`
}

func (c *drawVerifyCommand) Run(ctx context.Context) error {
	serviceURL := cmp.Or(c.URL, runningDev().URL, defaultURL)
	client, err := openapi.NewClient(serviceURL, patiently)
	if err := cmp.Or(checkURL(serviceURL), err); err != nil {
		return err
	}
	result, err := drawcheck.Verify(drawcheck.From(ctx, client, c.Sale))
	if err != nil {
		return err
	}
	same := func(typed, published string) bool { return strings.EqualFold(strings.TrimSpace(typed), published) }
	verdict := drawVerdict{Draw: result.Draw, Entries: len(result.Entries), Served: result.Served, Barred: result.Barred, Left: result.Left,
		Problems: append([]string{}, result.Problems...)}
	if c.Commitment != "" && !same(c.Commitment, result.Commitment) {
		verdict.Problems = append(verdict.Problems, "the commitment is not the one that you noted")
	}
	if i := slices.IndexFunc(result.Entries, func(e openapi.DrawEntry) bool { return same(c.Ticket, e.Ticket) }); i >= 0 {
		verdict.Yours = &result.Entries[i]
	} else if c.Ticket != "" {
		verdict.Problems = append(verdict.Problems, "your ticket is not in the draw")
	}
	verdict.OK = len(verdict.Problems) == 0
	if err := show(&operator{JSON: c.JSON}, verdict, c.describe); err != nil || verdict.OK {
		return err
	}
	return errors.New("the draw does not hold")
}

func (c *drawVerifyCommand) describe(out *table, v drawVerdict) {
	out.row("commitment\t%s", plain(v.Commitment))
	out.row("seed\t%s", plain(v.Seed))
	out.row("entries\t%d, of which %d have had an order", v.Entries, v.Served)
	out.row("ahead of those\t%d barred by the shop, and %d said to have left; the record cannot show whether rightly", v.Barred, v.Left)
	if e := v.Yours; e != nil {
		out.row("your ticket\trank %d, for %d of %s: %s", e.Rank, e.Quantity, plain(e.SKU), plain(string(e.Status)))
	}
	for _, problem := range v.Problems {
		out.row("PROBLEM\t%s", problem)
	}
	if v.OK {
		out.row("verdict\tthe order follows from the seed, and nobody who still waits was passed over")
	}
	if c.Commitment == "" {
		out.row("note\tgive --commitment, as noted before the draw, to show that the seed was not chosen afterwards")
	}
}
