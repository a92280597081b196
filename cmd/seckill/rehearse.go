package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"

	"seckill/app/dev/crowd"
	"seckill/app/sale"
)

//nolint:lll // A struct tag cannot be split.
type rehearseCommand struct {
	Mode           sale.Mode     `default:"race" enum:"race,draw" help:"race, or draw, in which the whole crowd joins the line."`
	Shoppers       int           `default:"100000" help:"Size of the crowd."`
	Units          int           `default:"1000" help:"Units on sale."`
	PaymentWindow  time.Duration `default:"3s" help:"Time to pay, after which an abandoned order expires."`
	CancelPercent  int           `default:"15" help:"Share of the winners who cancel."`
	AbandonPercent int           `default:"15" help:"Share of the winners who never pay."`
	LinePercent    int           `default:"1" help:"Share of the losers of a race who join its line."`
	Connections    int           `default:"256" help:"Requests in flight at once."`
	Seed           uint64        `default:"1" help:"Decides which shoppers pay, cancel or never pay."`
	adminFlags     `embed:""`
}

func (c *rehearseCommand) Validate() error {
	switch {
	case c.Shoppers < 1 || c.Shoppers > 50_000_000:
		return errors.New("--shoppers must be from 1 to 50000000")
	case c.Mode == sale.Draw && c.Shoppers > sale.MaxEntries:
		return fmt.Errorf("a draw takes at most %d shoppers", sale.MaxEntries)
	case c.LinePercent < 0 || c.LinePercent > 100:
		return errors.New("--line-percent must be from 0 to 100")
	case c.Units < 1 || c.Connections < 1:
		return errors.New("--units and --connections must be positive")
	case c.PaymentWindow < time.Second || c.PaymentWindow%time.Second != 0:
		return errors.New("--payment-window must be a whole number of seconds")
	case c.CancelPercent < 0 || c.AbandonPercent < 0 || c.CancelPercent+c.AbandonPercent > 100:
		return errors.New("--cancel-percent and --abandon-percent must add up to between 0 and 100")
	default:
		return nil
	}
}

func (*rehearseCommand) Help() string {
	return "Examples:\n\n  seckill rehearse --shoppers 20000 --units 200\n  seckill rehearse --mode draw"
}

func (c *rehearseCommand) Run(ctx context.Context) error {
	// The crowd makes its own connections. This call fills in and checks the URL and the key.
	if _, err := c.connect(); err != nil {
		return err
	}
	report, err := c.rehearsal().Run(ctx)
	if err != nil {
		return err
	}
	describe := func(out *table, result rehearsalResult) { c.describe(out, report, result) }
	if err := show(c.JSON, newRehearsalResult(report), describe); err != nil {
		return err
	}
	if len(report.Problems) > 0 {
		return errAuditProblems
	}
	return nil
}

func (c *rehearseCommand) rehearsal() crowd.Rehearsal {
	bar := progressbar.NewOptions(c.Shoppers,
		progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetDescription("shoppers"),
		progressbar.OptionShowCount(),
		progressbar.OptionSetPredictTime(false),
		progressbar.OptionSetWidth(30),
		progressbar.OptionThrottle(200*time.Millisecond),
	)
	const waiting = "\nWaiting up to %s for abandoned orders to expire, and reselling their units.\n\n"
	return crowd.Rehearsal{
		URLs:           []string{c.URL},
		AdminKey:       c.AdminKey,
		Mode:           c.Mode,
		Shoppers:       c.Shoppers,
		Units:          c.Units,
		Connections:    c.Connections,
		PaymentWindow:  c.PaymentWindow,
		CancelPercent:  c.CancelPercent,
		AbandonPercent: c.AbandonPercent,
		LinePercent:    c.LinePercent,
		Seed:           c.Seed,
		OnShopper:      func() { _ = bar.Add(1) },
		OnRushOver:     func() { fmt.Fprintf(os.Stderr, waiting, c.PaymentWindow) },
	}
}
