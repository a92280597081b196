package main

import (
	"slices"
	"strings"

	"seckill/app/openapi"
	"seckill/app/sale"
)

func describeOrder(out *table, o openapi.Order) {
	out.row("order\t%s in %s", o.ID, o.SaleID)
	out.row("status\t%s, version %d", o.Status, o.Version)
	out.row("shopper\t%s (%s)", printable(o.ShopperID), o.ShopperSource)
	out.row("item\t%d × %s for %s", o.Quantity, o.SKU, sale.FormatAmount(o.Amount, o.Currency))
	out.row("deadline\t%s", localTime(o.ExpiresAt))
	if o.Metadata != "" {
		out.row("metadata\t%s", printable(string(o.Metadata)))
	}
	if o.Shipping != nil {
		out.row("ship to\t%s", printable(formatShipping(o.Shipping)))
	}
	for _, p := range o.Payments {
		out.row("payment\t%s (%s): %s, %s",
			printable(p.ID), p.Provider, sale.FormatAmount(p.Amount, p.Currency), p.Status)
	}
}

func describeOrderWithHistory(out *table, order orderWithHistory) {
	describeOrder(out, order.Order)
	out.row("\nWHEN\tWHAT\tBY\tVERSION\tPAYMENT")
	for _, entry := range order.History {
		out.row("%s\t%s\t%s\t%d\t%s",
			localTime(entry.At), entry.Type, entry.By, entry.Version, printable(entry.PaymentID))
	}
}

func formatShipping(shipping *openapi.Shipping) string {
	address := shipping.Address
	parts := []string{
		shipping.Name, address.Line1, address.Line2, address.City, address.State, address.PostalCode, address.Country,
		shipping.Phone, shipping.Email,
	}
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	return strings.Join(parts, ", ")
}
