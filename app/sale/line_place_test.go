package sale_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"seckill/app/sale"
)

func TestPlaceOfTellsAShopperTheirStatusPriceAndTicket(t *testing.T) {
	ticket := sale.Ticket{7}
	entry := func(status sale.EntryStatus, joinedAtPrice int64) *sale.Entry {
		attempt := sale.Attempt{SKU: sku, Quantity: 2, Price: &joinedAtPrice}
		return &sale.Entry{Attempt: attempt, Number: 1, Ticket: ticket, Status: status, Version: 1}
	}
	place := func(status sale.EntryStatus, price int64, ticket sale.Ticket) sale.Place {
		return sale.Place{Status: status, SKU: sku, Quantity: 2, Price: price, Ticket: ticket}
	}
	var noTicket sale.Ticket
	waiting := entry(sale.EntryWaiting, price)
	race := validSale(t)
	ended := validSale(t)
	ended.EndsAt = start
	draw := validSale(t)
	draw.Mode = sale.Draw
	drawn := draw.Clone()
	drawn.Line = sale.Line{Drawn: true, DrawLength: 1, DrawVersion: 1}

	tests := map[string]struct {
		sale  sale.Sale
		entry *sale.Entry
		live  *sale.Order
		want  sale.Place
	}{
		"never joined": {sale: race, want: sale.Place{Status: sale.EntryNone}},
		"price rose":   {sale: race, entry: entry(sale.EntryWaiting, 80), want: place(sale.EntryWaiting, 80, noTicket)},
		"price fell": {
			sale: race, entry: entry(sale.EntryWaiting, 120), want: place(sale.EntryWaiting, price, noTicket),
		},
		"sale ended":      {sale: ended, entry: waiting, want: place(sale.EntryEnded, 0, noTicket)},
		"before the draw": {sale: draw, entry: waiting, want: place(sale.EntryEntered, price, ticket)},
		"after the draw":  {sale: drawn, entry: waiting, want: place(sale.EntryWaiting, price, ticket)},
		"left before the draw": {
			sale: drawn, entry: entry(sale.EntryLeft, price), want: place(sale.EntryLeft, 0, noTicket),
		},
		"has a live order": {
			sale:  drawn,
			entry: waiting,
			live:  &sale.Order{ID: "order", SKU: "43", Quantity: 1},
			want:  sale.Place{Status: sale.EntryOrdered, SKU: "43", Quantity: 1, OrderID: "order", Ticket: ticket},
		},
	}
	for name, test := range tests {
		assert.Equal(t, test.want, test.sale.PlaceOf(test.entry, test.live, start), name)
	}
}
