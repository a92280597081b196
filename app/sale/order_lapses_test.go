package sale_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"seckill/app/sale"
)

func TestLapsesCountTheTimeThatUnitsWereHeldUnpaid(t *testing.T) {
	cancelledAfter := func(held time.Duration) sale.Order {
		return sale.Order{
			Status:      sale.Cancelled,
			CreatedAt:   start,
			ExpiresAt:   start.Add(time.Hour),
			CancelledAt: start.Add(held),
		}
	}
	tests := map[string]struct {
		order sale.Order
		want  sale.Lapses
	}{
		"paid in time":                 {sale.Order{Status: sale.Paid, Generation: 1}, 0},
		"expired":                      {sale.Order{Status: sale.Expired, Generation: 1}, sale.OneLapse},
		"revived":                      {sale.Order{Status: sale.Paid, Generation: 2}, sale.OneLapse},
		"expired offer":                {sale.Order{Status: sale.Expired, Offered: true}, 0},
		"cancelled after a quarter":    {cancelledAfter(15 * time.Minute), sale.OneLapse / 4},
		"cancelled after the deadline": {cancelledAfter(2 * time.Hour), sale.OneLapse},
		"cancelled by a slower clock":  {cancelledAfter(-time.Second), 0},
	}
	for name, test := range tests {
		assert.Equal(t, test.want, test.order.Lapses(), name)
	}
}
