package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"

	"seckill/app/dev/crowd"
	"seckill/app/openapi"
	"seckill/app/sale"
)

type rehearseCommand struct {
	Mode           sale.Mode     `default:"race" enum:"race,draw" help:"race, or draw, in which the whole crowd joins the line."`
	Shoppers       int           `default:"100000" help:"Size of the crowd."`
	Units          int           `default:"1000" help:"Units on sale."`
	PaymentWindow  time.Duration `default:"3s" help:"Time to pay, and so how long abandoned units stay away."`
	CancelPercent  int           `default:"15" help:"Share of the winners who cancel."`
	AbandonPercent int           `default:"15" help:"Share of the winners who walk away."`
	LinePercent    int           `default:"1" help:"Share of the losers of a race who join its line."`
	Connections    int           `default:"256" help:"Requests in flight at once."`
	Seed           uint64        `default:"1" help:"Decides which shoppers pay, cancel or walk away."`
	operator       `embed:""`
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

// rehearsalResult is a report in the form that --json prints.
type rehearsalResult struct {
	SaleID            string             `json:"sale_id"`
	Seconds           float64            `json:"seconds"`
	AttemptsPerSecond float64            `json:"attempts_per_second"`
	Answers           map[string]int     `json:"answers"`
	LatencyMillis     map[string]float64 `json:"latency_ms"`
	Orders            map[string]int     `json:"orders"`
	Line              map[string]int     `json:"line"`
	Audit             openapi.Audit      `json:"audit"`
	Problems          []string           `json:"problems"`
}

func (*rehearseCommand) Help() string {
	return "Examples:\n\n  seckill rehearse --shoppers 20000 --units 200\n  seckill rehearse --mode draw"
}

func (c *rehearseCommand) Run(ctx context.Context) error {
	if _, err := c.connect(); err != nil {
		return err
	}
	bar := progressbar.NewOptions(c.Shoppers, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription("shoppers"),
		progressbar.OptionShowCount(), progressbar.OptionSetPredictTime(false), progressbar.OptionSetWidth(30), progressbar.OptionThrottle(200*time.Millisecond))
	report, err := crowd.Rehearsal{
		URLs: []string{c.URL}, AdminKey: c.AdminKey, Shoppers: c.Shoppers, Units: c.Units, Connections: c.Connections,
		PaymentWindow: c.PaymentWindow, CancelPercent: c.CancelPercent, AbandonPercent: c.AbandonPercent, Seed: c.Seed,
		Mode: c.Mode, LinePercent: c.LinePercent,
		OnShopper: func() { _ = bar.Add(1) },
		OnRushOver: func() {
			fmt.Fprintf(os.Stderr, "\nWaiting up to %s for abandoned orders to expire, and reselling their units.\n\n", c.PaymentWindow)
		},
	}.Run(ctx)
	if err != nil {
		return err
	}
	if err := show(&c.operator, resultOf(report), func(out *table, result rehearsalResult) { c.describe(out, report, &result) }); err != nil {
		return err
	}
	if len(report.Problems) > 0 {
		return errProblems
	}
	return nil
}

func resultOf(report *crowd.Report) rehearsalResult {
	rush := report.Rush
	millis := func(percentile float64) float64 { return rush.Percentile(percentile).Seconds() * 1000 }
	return rehearsalResult{
		SaleID: report.SaleID, Seconds: rush.Elapsed.Seconds(), AttemptsPerSecond: float64(rush.Total()) / rush.Elapsed.Seconds(),
		Answers:       rush.Counts(),
		LatencyMillis: map[string]float64{"p50": millis(50), "p90": millis(90), "p99": millis(99), "max": millis(100)},
		Orders:        map[string]int{"paid": report.Paid, "cancelled": report.Cancelled, "abandoned": report.Abandoned, "paid_too_late": report.PaidTooLate},
		Line:          map[string]int{"joined": report.Joined, "offers": report.Offers},
		Audit:         report.Audit, Problems: append([]string{}, report.Problems...),
	}
}

func (c *rehearseCommand) describe(out *table, report *crowd.Report, result *rehearsalResult) {
	latency := result.LatencyMillis
	out.row("sale\t%s (test): a %s of %d shoppers for %d units", report.SaleID, c.Mode, c.Shoppers, c.Units)
	out.row("rush\t%d attempts in %.2f s, %.0f a second", report.Rush.Total(), result.Seconds, result.AttemptsPerSecond)
	out.row("answers\t%s", report.Rush)
	out.row("latency\tp50 %.1f ms, p90 %.1f ms, p99 %.1f ms, max %.1f ms", latency["p50"], latency["p90"], latency["p99"], latency["max"])
	late := ""
	if report.PaidTooLate > 0 {
		late = fmt.Sprintf(", %d expired before their payment", report.PaidTooLate)
	}
	out.row("orders\t%d: %d paid, %d cancelled, %d abandoned%s", report.Orders, report.Paid, report.Cancelled, report.Abandoned, late)
	out.row("line\t%d joined, and %d were made an offer", report.Joined, report.Offers)
	if c.Mode == sale.Draw && len(report.Problems) == 0 {
		out.row("draw\tverified from its public record")
	}
	cameBack := report.Orders - report.Paid
	out.row("resold\t%d of the %d units that came back", max(0, report.Orders-c.Units), cameBack)
	out.row("oversold\t%d", max(0, report.Paid-c.Units))
	describeAudit(out, report.Audit, report.Problems)
}
