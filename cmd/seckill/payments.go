package main

import (
	"context"
	"net/http"

	"seckill/app/openapi"
	"seckill/app/sale"
)

type paymentCommands struct {
	List   paymentListCommand   `cmd:"" help:"List payments, newest first."`
	Export paymentExportCommand `cmd:"" help:"Write payments as CSV or JSON Lines, newest first."`
}

//nolint:lll // A struct tag cannot be split.
type paymentFilters struct {
	Status *sale.PaymentStatus `enum:"applied,refund_due,refunded,unmatched,pending" help:"applied, refund_due, refunded, unmatched or pending."`
	From   *timeOrDateFlag     `placeholder:"TIME" help:"Received at or after this: a local date, a time with an offset, or one from now, such as --from=-2h."`
	Before *timeOrDateFlag     `placeholder:"TIME" help:"Received before this."`
}

func (f *paymentFilters) params() openapi.ListPaymentsParams {
	return openapi.ListPaymentsParams{Status: f.Status, From: f.From.text(), Before: f.Before.text()}
}

//nolint:lll // A struct tag cannot be split.
type paymentListCommand struct {
	paymentFilters        `embed:""`
	pagingFlags           `embed:""`
	StartingAfterProvider *sale.Provider `placeholder:"NAME" help:"The provider of that payment, since two can use one id."`
	StartingAfterOrder    *string        `placeholder:"ID" help:"The order of that payment, since one id can be reported for two."`
	adminFlags            `embed:""`
}

func (*paymentListCommand) Help() string {
	return "Example:\n\n  seckill payments list --status refund_due --from 2027-03-01 --before 2027-03-02"
}

func (c *paymentListCommand) Run(ctx context.Context) error {
	return callAndShow(&c.adminFlags, func(client *openapi.Client) (*http.Response, error) {
		params := c.params()
		params.Limit = &c.Limit
		params.StartingAfter = c.StartingAfter
		params.StartingAfterProvider = c.StartingAfterProvider
		params.StartingAfterOrder = c.StartingAfterOrder
		return client.ListPayments(ctx, &params)
	}, describePaymentList)
}

func describePaymentList(out *table, list openapi.PaymentList) {
	describePayments(out, list.Data)
	if list.HasMore {
		last := list.Data[len(list.Data)-1]
		out.nextPageHint(last.ID,
			"--starting-after-provider", string(last.Provider),
			"--starting-after-order", *last.OrderID)
	}
}

func describePayments(out *table, payments []openapi.Payment) {
	out.row("RECEIVED\tPROVIDER\tPAYMENT\tORDER\tAMOUNT\tREFUNDED\tSTATUS")
	for _, p := range payments {
		status := string(p.Status)
		if p.Problem != "" {
			status += ": " + printable(p.Problem)
		}
		out.row("%s\t%s\t%s\t%s\t%s\t%s\t%s",
			localTime(*p.ReceivedAt), p.Provider, printable(p.ID), printable(*p.OrderID),
			sale.FormatAmount(p.Amount, p.Currency), sale.FormatAmount(p.RefundedAmount, p.Currency), status)
	}
}
