package crowd

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"seckill/app/openapi"
	"seckill/app/sale"
)

func TestReportCountsOrdersByOutcomeAndByOrigin(t *testing.T) {
	s := &simulation{Rehearsal: Rehearsal{Units: 4}, orders: map[string]placedOrder{}}
	for order, count := range map[placedOrder]int{
		{inRush, paid}: 3, {inRush, cancelled}: 5, {fromLine, abandoned}: 2, {fromLine, paidTooLate}: 1,
		{onSecondTry, paid}: 1,
	} {
		for range count {
			s.orders[strconv.Itoa(len(s.orders))] = order
		}
	}
	audit := openapi.Audit{Stock: 4, Paid: 4}
	assert.Equal(t, &Report{
		Orders: 12, Paid: 4, Cancelled: 5, Abandoned: 2, PaidTooLate: 1,
		InRush: 8, FromLine: 3, OnSecondTry: 1,
		Audit: audit,
	}, s.report(nil, audit))
}

func TestUnitsStillOnSaleDoNotCountAsResold(t *testing.T) {
	report := Report{Statuses: map[sale.Status]int{sale.Paid: 8, sale.Cancelled: 3, sale.Expired: 2}}
	assert.Equal(t, 5, report.Returned())
	for available, resold := range map[int64]int{0: 5, 2: 3, 90: 0} {
		report.Audit.Available = available
		assert.Equal(t, resold, report.Resold())
	}
}

func TestOversellingShowsWhicheverSideCountsIt(t *testing.T) {
	assert.Equal(t, 0, (&Report{Paid: 9, Audit: openapi.Audit{Stock: 10, Paid: 9}}).Oversold())
	assert.Equal(t, 1, (&Report{Paid: 11, Audit: openapi.Audit{Stock: 10, Paid: 10}}).Oversold())
	assert.Equal(t, 2, (&Report{Paid: 10, Audit: openapi.Audit{Stock: 10, Paid: 12}}).Oversold())
}

func TestEachBrokenPromiseIsAProblem(t *testing.T) {
	for _, test := range []struct {
		paidUnits int
		audit     openapi.Audit
		problem   string
	}{
		{11, openapi.Audit{Paid: 11, Available: -1}, "oversold: the crowd paid for 11 units of 10"},
		{9, openapi.Audit{Paid: 10}, "the crowd paid for 9 units, but the service has 10 as paid"},
		{7, openapi.Audit{Paid: 7, Available: 1}, "2 units are neither paid for nor back on sale"},
		{7, openapi.Audit{Paid: 7, Available: 3, Waiting: 5}, "3 units are left while 5 shoppers wait"},
		{10, openapi.Audit{Paid: 10, Problems: []string{"from the audit"}}, "from the audit"},
	} {
		test.audit.Stock = 10
		assert.Equal(t, []string{test.problem}, findProblems(10, test.paidUnits, test.audit))
	}
	assert.Empty(t, findProblems(10, 10, openapi.Audit{Stock: 10, Paid: 10, Waiting: 5}))
}

func TestShoppersCancelAndAbandonInTheGivenShares(t *testing.T) {
	s := &simulation{Rehearsal: Rehearsal{Seed: 1, CancelPercent: 10, AbandonPercent: 30}}
	counts := map[outcome]int{}
	for shopper := range 10_000 {
		counts[s.intendedOutcome(shopper)]++
	}
	assert.InDeltaMapValues(t, map[outcome]int{cancelled: 1000, abandoned: 3000, paid: 6000}, counts, 150)
}
