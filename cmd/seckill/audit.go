package main

import (
	"context"
	"errors"

	"seckill/app/openapi"
)

var errProblems = errors.New("the audit found problems")

type auditCommand struct {
	Sale     string `arg:"" help:"The sale's id."`
	Repair   bool   `help:"First rebuild the sale's state in Redis from MySQL. Purchases get 503 for the seconds that it takes."`
	operator `embed:""`
}

func (c *auditCommand) Run(ctx context.Context) error {
	client, err := c.connect()
	if err != nil {
		return err
	}
	call := client.AuditSale
	if c.Repair {
		call = client.RepairSale
	}
	audit, err := openapi.Answer[openapi.Audit](call(ctx, c.Sale))
	if err != nil {
		return err
	}
	if err := show(&c.operator, audit, func(out *table, audit openapi.Audit) { describeAudit(out, audit, audit.Problems) }); err != nil || audit.OK {
		return err
	}
	return errProblems
}

func describeAudit(out *table, a openapi.Audit, problems []string) {
	out.row("units\tstock %d: available %d, queued %d, unpaid %d, paid %d, written off %d",
		a.Stock, a.Available, a.Queued, a.Unpaid, a.Paid, a.WrittenOff)
	if len(problems) == 0 {
		out.row("audit\tclean")
	}
	for _, problem := range problems {
		out.row("PROBLEM\t%s", problem)
	}
}
