package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/crowd"
	"seckill/app/openapi"
	"seckill/app/sale"
)

func TestRehearsalReportExplainsOrdersBeyondTheStock(t *testing.T) {
	var text strings.Builder
	out := newTable(&text)
	describeUnitsSold(out, &crowd.Report{
		Orders: 15, Paid: 10, InRush: 11, FromLine: 3, OnSecondTry: 1,
		Statuses: map[sale.Status]int{sale.Paid: 10, sale.Cancelled: 3, sale.Expired: 2},
		Audit:    openapi.Audit{Stock: 10, Paid: 10},
	})
	require.NoError(t, out.Flush())
	assert.Equal(t, `sold      10 of 10 units
orders    15 = 10 paid + 3 cancelled + 2 expired
placed    15 = 11 in the rush + 3 from the line + 1 on a second try
resold    5 of the 5 units that the cancelled and expired orders gave back
oversold  0
`, text.String())
}

func TestSumOfStatusesLeavesNoOrderOut(t *testing.T) {
	counts := map[sale.Status]int{sale.Paid: 4, sale.Unpaid: 2, sale.Rejected: 1}
	assert.Equal(t, "7 = 4 paid + 0 cancelled + 0 expired + 1 rejected + 2 unpaid", sumOfStatuses(counts))
}
