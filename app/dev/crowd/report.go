package crowd

import (
	"context"
	"fmt"
	"slices"

	"seckill/app/files/export"
	"seckill/app/openapi"
	"seckill/app/sale"
)

// A Report has what the crowd did, and what the service says of the same sale.
type Report struct {
	SaleID string
	// Rush has the responses to the rush's attempts to buy, or to the joins of a draw.
	Rush *Tally
	// Orders is the sum of the other four. PaidTooLate orders expired before their payment arrived.
	Orders, Paid, Cancelled, Abandoned, PaidTooLate int
	// These count the same orders by how their shoppers got them.
	InRush, FromLine, OnSecondTry int
	// Joined counts the shoppers who got a place in line, and Offers the orders that the line made.
	Joined, Offers int

	// Statuses counts the orders that the service lists at the end.
	Statuses map[sale.Status]int
	Audit    openapi.Audit
	// Problems is empty if the audit is clean and agrees with the crowd.
	Problems []string
}

// Sold counts the paid units, by the crowd's count or the service's, whichever is higher.
// A rehearsal refunds no paid order, so the count was never higher than at the end.
func (r *Report) Sold() int { return max(r.Paid, int(r.Audit.Paid)) }

// Oversold counts the units that were sold beyond the stock.
func (r *Report) Oversold() int { return max(0, r.Sold()-int(r.Audit.Stock)) }

// Returned counts the units that cancelled and expired orders gave back.
func (r *Report) Returned() int { return r.Statuses[sale.Cancelled] + r.Statuses[sale.Expired] }

// Resold counts the returned units that were ordered again. Units are not told apart, so any that are still
// on sale count as returned and not resold.
func (r *Report) Resold() int { return max(0, r.Returned()-int(r.Audit.Available)) }

func (s *simulation) report(rush *Tally, audit openapi.Audit) *Report {
	outcomes := map[outcome]int{}
	origins := map[origin]int{}
	for _, order := range s.orders {
		outcomes[order.outcome]++
		origins[order.origin]++
	}
	return &Report{
		SaleID:      s.sale.ID,
		Rush:        rush,
		Orders:      len(s.orders),
		Paid:        outcomes[paid],
		Cancelled:   outcomes[cancelled],
		Abandoned:   outcomes[abandoned],
		PaidTooLate: outcomes[paidTooLate],
		InRush:      origins[inRush],
		FromLine:    origins[fromLine],
		OnSecondTry: origins[onSecondTry],
		Joined:      s.joined,
		Offers:      s.offers,
		Audit:       audit,
		Problems:    findProblems(s.Units, outcomes[paid], audit),
	}
}

// findProblems returns the audit's own problems, and those that show when it is compared with the crowd's count.
func findProblems(units, paidUnits int, audit openapi.Audit) []string {
	problems := slices.Clone(audit.Problems)
	add := func(format string, args ...any) { problems = append(problems, fmt.Sprintf(format, args...)) }
	if paidUnits > units {
		add("oversold: the crowd paid for %d units of %d", paidUnits, units)
	}
	if int64(paidUnits) != audit.Paid {
		add("the crowd paid for %d units, but the service has %d as paid", paidUnits, audit.Paid)
	}
	if stranded := strandedUnits(audit); stranded != 0 {
		add("%d units are neither paid for nor back on sale", stranded)
	}
	if lineCanBeServed(audit) {
		add("%d units are left while %d shoppers wait", audit.Available, audit.Waiting)
	}
	return problems
}

func (s *simulation) countStatuses(ctx context.Context) (map[sale.Status]int, error) {
	statuses := map[sale.Status]int{}
	for order, err := range export.Orders(ctx, s.admin, s.sale.ID, nil) {
		if err != nil {
			return nil, fmt.Errorf("list the rehearsal's orders: %w", err)
		}
		statuses[order.Status]++
	}
	return statuses, nil
}
