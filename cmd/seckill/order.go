package main

import (
	"context"
	"net/http"

	"seckill/app/openapi"
)

//nolint:lll // A struct tag cannot be split.
type orderCommands struct {
	Find     orderFindCommand     `cmd:"" help:"Find orders by id, shopper or payment."`
	Show     orderShowCommand     `cmd:"" help:"Show an order with its history."`
	Cancel   orderCancelCommand   `cmd:"" help:"Cancel an unpaid order."`
	Refund   orderRefundCommand   `cmd:"" help:"Close a paid order and have its payment paid back, or restock a refunded one."`
	Refunded orderRefundedCommand `cmd:"" help:"Note that a payment has been paid back by other means."`
	Export   orderExportCommand   `cmd:"" help:"Write a sale's orders as CSV or JSON Lines, newest first."`
}

type orderArgs struct {
	Order      string `arg:"" help:"The order's id."`
	adminFlags `embed:""`
}

type orderShowCommand struct {
	orderArgs `embed:""`
}

type orderWithHistory struct {
	openapi.Order
	History []openapi.HistoryEntry `json:"history"`
}

func (*orderShowCommand) Help() string {
	return "Example:\n\n  seckill order show ord_01JNB3V5G0000020Q4T8W2XK7M"
}

func (c *orderShowCommand) Run(ctx context.Context) error {
	client, err := c.connect()
	if err != nil {
		return err
	}
	order, err := openapi.Decode[openapi.Order](client.AdminGetOrder(ctx, c.Order))
	if err != nil {
		return err
	}
	history, err := openapi.Decode[openapi.History](client.AdminGetHistory(ctx, c.Order))
	if err != nil {
		return err
	}
	return show(c.JSON, orderWithHistory{Order: order, History: history.Data}, describeOrderWithHistory)
}

type orderCancelCommand struct {
	orderArgs `embed:""`
}

func (*orderCancelCommand) Help() string {
	return "Example:\n\n  seckill order cancel ord_01JNB3V5G0000020Q4T8W2XK7M"
}

func (c *orderCancelCommand) Run(ctx context.Context) error {
	return callAndShow(&c.adminFlags, func(client *openapi.Client) (*http.Response, error) {
		return client.AdminCancelOrder(ctx, c.Order)
	}, describeOrder)
}

//nolint:lll // A struct tag cannot be split.
type orderRefundCommand struct {
	Restock   bool `xor:"units" required:"" help:"Put its units back on sale, even if an earlier refund wrote them off."`
	WriteOff  bool `xor:"units" required:"" help:"Do not sell its units again."`
	orderArgs `embed:""`
}

func (*orderRefundCommand) Help() string {
	return "Example:\n\n  seckill order refund ord_01JNB3V5G0000020Q4T8W2XK7M --restock"
}

func (c *orderRefundCommand) Run(ctx context.Context) error {
	return callAndShow(&c.adminFlags, func(client *openapi.Client) (*http.Response, error) {
		return client.RefundOrder(ctx, c.Order, openapi.RefundRequest{Restock: &c.Restock})
	}, func(out *table, order openapi.Order) {
		describeOrder(out, order)
		// The service refuses a choice that it cannot apply, so the flag says what happened to the units.
		if c.Restock {
			out.row("units\t%d back on sale", order.Quantity)
		} else {
			out.row("units\t%d written off", order.Quantity)
		}
	})
}

type orderRefundedCommand struct {
	orderArgs `embed:""`
	Payment   string `arg:"" help:"The payment's id."`
}

func (*orderRefundedCommand) Help() string {
	return "Example:\n\n  seckill order refunded ord_01JNB3V5G0000020Q4T8W2XK7M pay-1"
}

func (c *orderRefundedCommand) Run(ctx context.Context) error {
	return callAndShow(&c.adminFlags, func(client *openapi.Client) (*http.Response, error) {
		return client.MarkRefunded(ctx, c.Order, openapi.PaymentNotice{PaymentID: c.Payment})
	}, describeOrder)
}
