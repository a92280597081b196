package main

import (
	"context"
	"errors"

	"seckill/app/openapi"
	"seckill/app/sale"
)

var errAuditProblems = errors.New("the audit found problems")

//nolint:lll // A struct tag cannot be split.
type auditCommand struct {
	Sale       string `arg:"" help:"The sale's id."`
	Repair     bool   `help:"First rebuild the sale's state in Redis from MySQL. Purchases get 503 for the seconds that it takes."`
	adminFlags `embed:""`
}

func (*auditCommand) Help() string {
	return "Examples:\n\n  seckill audit sale_1\n  seckill audit sale_1 --repair"
}

func (c *auditCommand) Run(ctx context.Context) error {
	client, err := c.connect()
	if err != nil {
		return err
	}
	request := client.AuditSale
	if c.Repair {
		request = client.RepairSale
	}
	audit, err := openapi.Decode[openapi.Audit](request(ctx, c.Sale))
	if err != nil {
		return err
	}
	if err := show(c.JSON, audit, describeAuditWithUnmatched); err != nil || audit.OK {
		return err
	}
	return errAuditProblems
}

func describeAuditWithUnmatched(out *table, a openapi.Audit) {
	describeAudit(out, a, a.Problems)
	if len(a.Unmatched) > 0 {
		out.row("\nThese payments match no order in any sale:")
		describePayments(out, a.Unmatched)
	}
}

func describeAudit(out *table, a openapi.Audit, problems []string) {
	out.row("units\tstock %d: available %d, queued %d, unpaid %d, paid %d, written off %d",
		a.Stock, a.Available, a.Queued, a.Unpaid, a.Paid, a.WrittenOff)
	if a.Waiting > 0 {
		out.row("waiting\t%d in line", a.Waiting)
	}
	for _, m := range append([]openapi.Money{a.Money}, a.OtherCurrencies...) {
		format := func(amount int64) string { return sale.FormatAmount(amount, m.Currency) }
		pending := ""
		if m.Pending > 0 {
			pending = ", pending " + format(m.Pending)
		}
		out.row("money\treceived %s: applied %s, owed %s, refunded %s%s",
			format(m.Received), format(m.Applied), format(m.Owed), format(m.Refunded), pending)
	}
	if len(problems) == 0 {
		out.row("audit\tclean")
	}
	for _, problem := range problems {
		out.row("PROBLEM\t%s", problem)
	}
}
