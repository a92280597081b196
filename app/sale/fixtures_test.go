package sale_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"seckill/app/platform/random"
	"seckill/app/sale"
)

const (
	sku   = "42"
	price = 100
)

var start = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

// validChange makes a sale of one item that lasts an hour from start.
func validChange() sale.Change {
	return sale.Change{
		Title:    new("Trainers"),
		Currency: new("CNY"),
		StartsAt: new(start),
		EndsAt:   new(start.Add(time.Hour)),
		Items:    []sale.ItemChange{newItem(sku)},
	}
}

func newItem(sku string) sale.ItemChange {
	return sale.ItemChange{SKU: sku, Price: new(int64(price)), Stock: new(int64(10))}
}

func validSale(t *testing.T) sale.Sale {
	s, err := sale.New(validChange(), start, random.Seeded(1))
	require.NoError(t, err)
	return s
}

// codeOf is sale.CodeOf, but gives the empty code for no error.
func codeOf(err error) sale.Code {
	if err == nil {
		return ""
	}
	return sale.CodeOf(err)
}
