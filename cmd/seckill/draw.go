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

//nolint:lll // A struct tag cannot be split.
type drawCommands struct {
	Verify drawVerifyCommand `cmd:"" help:"Recompute a draw from its public record. It needs no key, and exits with 1 if a check fails."`
}

//nolint:lll // A struct tag cannot be split.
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

type drawResult struct {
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
	serviceURL := cmp.Or(c.URL, runningDevProfile().URL, defaultURL)
	if err := checkURL(serviceURL); err != nil {
		return err
	}
	client, err := openapi.NewClient(serviceURL, withRequestTimeout)
	if err != nil {
		return err
	}
	record, err := drawcheck.Verify(drawcheck.From(ctx, client, c.Sale))
	if err != nil {
		return err
	}
	result := c.compareWithFlags(record)
	if err := show(c.JSON, result, c.describe); err != nil || result.OK {
		return err
	}
	return errors.New("the draw does not hold")
}

// compareWithFlags checks the record against the commitment and the ticket that the user has given.
func (c *drawVerifyCommand) compareWithFlags(record *drawcheck.Result) drawResult {
	result := drawResult{
		Draw:     record.Draw,
		Entries:  len(record.Entries),
		Served:   record.Served,
		Barred:   record.Barred,
		Left:     record.Left,
		Problems: nonNil(record.Problems),
	}
	if c.Commitment != "" && !sameHex(c.Commitment, record.Commitment) {
		result.Problems = append(result.Problems, "the commitment is not the one that you noted")
	}
	hasTicket := func(entry openapi.DrawEntry) bool { return sameHex(c.Ticket, entry.Ticket) }
	if i := slices.IndexFunc(record.Entries, hasTicket); i >= 0 {
		result.Yours = &record.Entries[i]
	} else if c.Ticket != "" {
		result.Problems = append(result.Problems, "your ticket is not in the draw")
	}
	result.OK = len(result.Problems) == 0
	return result
}

func sameHex(typed, published string) bool {
	return strings.EqualFold(strings.TrimSpace(typed), published)
}

func (c *drawVerifyCommand) describe(out *table, v drawResult) {
	out.row("commitment\t%s", printable(v.Commitment))
	out.row("seed\t%s", printable(v.Seed))
	out.row("entries\t%d, of which %d have had an order", v.Entries, v.Served)
	out.row("ahead of those\t%d barred by the shop, and %d said to have left; the record cannot prove either",
		v.Barred, v.Left)
	if e := v.Yours; e != nil {
		out.row("your ticket\trank %d, for %d of %s: %s",
			e.Rank, e.Quantity, printable(e.SKU), printable(string(e.Status)))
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
