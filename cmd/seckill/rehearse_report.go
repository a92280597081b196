package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"seckill/app/dev/crowd"
	"seckill/app/openapi"
	"seckill/app/sale"
)

// rehearsalResult is a report in the form that --json prints.
type rehearsalResult struct {
	SaleID            string             `json:"sale_id"`
	Seconds           float64            `json:"seconds"`
	AttemptsPerSecond float64            `json:"attempts_per_second"`
	Responses         map[string]int     `json:"answers"`
	LatencyMillis     map[string]float64 `json:"latency_ms"`
	Orders            map[string]int     `json:"orders"`
	Line              map[string]int     `json:"line"`
	Audit             openapi.Audit      `json:"audit"`
	Problems          []string           `json:"problems"`
}

func newRehearsalResult(report *crowd.Report) rehearsalResult {
	rush := report.Rush
	millis := func(percentile float64) float64 { return rush.Percentile(percentile).Seconds() * 1000 }
	return rehearsalResult{
		SaleID:            report.SaleID,
		Seconds:           rush.Elapsed.Seconds(),
		AttemptsPerSecond: float64(rush.Total()) / rush.Elapsed.Seconds(),
		Responses:         rush.Counts(),
		LatencyMillis: map[string]float64{
			"p50": millis(50), "p90": millis(90), "p99": millis(99), "max": millis(100),
		},
		Orders: map[string]int{
			"paid":          report.Paid,
			"cancelled":     report.Cancelled,
			"abandoned":     report.Abandoned,
			"paid_too_late": report.PaidTooLate,
		},
		Line:     map[string]int{"joined": report.Joined, "offers": report.Offers},
		Audit:    report.Audit,
		Problems: nonNil(report.Problems),
	}
}

func (c *rehearseCommand) describe(out *table, report *crowd.Report, result rehearsalResult) {
	out.row("sale\t%s (test): a %s of %d shoppers for %d units, one unit an order",
		report.SaleID, c.Mode, c.Shoppers, c.Units)
	describeUnitsSold(out, report)

	latency := result.LatencyMillis
	out.row("\nrush\t%d attempts in %.2f s, %.0f a second",
		report.Rush.Total(), result.Seconds, result.AttemptsPerSecond)
	out.row("responses\t%s", report.Rush)
	out.row("latency\tp50 %.1f ms, p90 %.1f ms, p99 %.1f ms, max %.1f ms",
		latency["p50"], latency["p90"], latency["p99"], latency["max"])
	out.row("line\t%d joined, and %d were made an offer", report.Joined, report.Offers)
	if c.Mode == sale.Draw && len(report.Problems) == 0 {
		out.row("draw\tverified from its public record")
	}
	describeAudit(out, report.Audit, report.Problems)
}

// describeUnitsSold explains why there can be more orders than units. Without it, the number of accepted
// orders would look like overselling.
func describeUnitsSold(out *table, report *crowd.Report) {
	out.row("sold\t%d of %d units", report.Sold(), report.Audit.Stock)
	out.row("orders\t%s", sumOfStatuses(report.Statuses))
	out.row("placed\t%d = %d in the rush + %d from the line + %d on a second try",
		report.Orders, report.InRush, report.FromLine, report.OnSecondTry)
	out.row("resold\t%d of the %d units that the cancelled and expired orders gave back",
		report.Resold(), report.Returned())
	out.row("oversold\t%d", report.Oversold())
	if report.PaidTooLate > 0 {
		out.row("too late\t%d of the expired orders were paid for after their deadline", report.PaidTooLate)
	}
}

// sumOfStatuses returns text such as "12 = 10 paid + 1 cancelled + 1 expired", with any other status at the end.
func sumOfStatuses(counts map[sale.Status]int) string {
	statuses := []sale.Status{sale.Paid, sale.Cancelled, sale.Expired}
	for _, status := range slices.Sorted(maps.Keys(counts)) {
		if !slices.Contains(statuses, status) {
			statuses = append(statuses, status)
		}
	}
	total := 0
	var terms []string
	for _, status := range statuses {
		total += counts[status]
		terms = append(terms, fmt.Sprintf("%d %s", counts[status], status))
	}
	return fmt.Sprintf("%d = %s", total, strings.Join(terms, " + "))
}
