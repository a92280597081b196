package sale_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"seckill/app/sale"
)

func TestReportsEndTheSameInAnyOrderAndNumber(t *testing.T) {
	order := sale.Order{ID: "order", SKU: sku, Quantity: 1, Amount: price, Currency: "CNY"}
	key := sale.PaymentKey{ID: "pay"}
	report := func(action sale.Action, amount, second int64) sale.Command {
		payment := sale.Payment{PaymentKey: key, OrderID: order.ID, Amount: amount, Currency: "CNY"}
		if second > 0 {
			payment.RefundUpdatedAt = time.Unix(second, 0)
		}
		return sale.Command{Action: action, OrderID: order.ID, Payment: payment}
	}
	paid := report(sale.PaymentSucceeded, price, 0)
	refund := func(total, second int64) sale.Command { return report(sale.PaymentWasRefunded, total, second) }
	failure := func(amount, totalNow, second int64) sale.Command {
		c := report(sale.RefundFailed, amount, second)
		c.Payment.FailedRefund = "refund"
		c.Payment.Refunded = totalNow
		return c
	}
	pending := func(second int64) sale.Command { return report(sale.RefundPending, price, second) }
	markRefunded := sale.Command{Action: sale.MarkRefunded, OrderID: order.ID, Payment: paid.Payment}

	type commands = []sale.Command
	type outcome struct {
		order    sale.Status
		payment  sale.PaymentStatus
		refunded int64
	}
	tests := map[string]struct {
		// A failed or pending refund says too little to be stored before its payment, so those cases
		// put the payment first.
		first, shuffled commands
		want            outcome
	}{
		"in parts": {
			shuffled: commands{paid, refund(30, 0), refund(50, 0)},
			want:     outcome{order: sale.Paid, payment: sale.PaymentApplied, refunded: 50},
		},
		"in full": {
			shuffled: commands{paid, refund(price, 0)},
			want:     outcome{order: sale.Refunded, payment: sale.PaymentRefunded, refunded: price},
		},
		"a part, then the rest": {
			shuffled: commands{paid, refund(30, 1), refund(price, 2)},
			want:     outcome{order: sale.Refunded, payment: sale.PaymentRefunded, refunded: price},
		},
		"failed": {
			first:    commands{paid},
			shuffled: commands{paid, refund(price, 1), failure(price, 0, 1)},
			want:     outcome{order: sale.Refunded, payment: sale.PaymentRefundDue, refunded: 0},
		},
		"the rest failed": {
			first:    commands{paid},
			shuffled: commands{refund(70, 1), refund(price, 2), failure(30, 70, 3), failure(30, 70, 4)},
			want:     outcome{order: sale.Refunded, payment: sale.PaymentRefundDue, refunded: 70},
		},
		"a part failed": {
			first:    commands{paid},
			shuffled: commands{refund(30, 1), failure(30, 20, 2), refund(20, 3)},
			want:     outcome{order: sale.Paid, payment: sale.PaymentApplied, refunded: 20},
		},
		"failed, then paid by hand": {
			first:    commands{paid, failure(price, 0, 2), markRefunded},
			shuffled: commands{refund(price, 1), failure(price, 0, 9)},
			want:     outcome{order: sale.Refunded, payment: sale.PaymentRefunded, refunded: price},
		},
		"failed, then made again": {
			first:    commands{paid},
			shuffled: commands{refund(price, 1), failure(price, 0, 2), refund(price, 3)},
			want:     outcome{order: sale.Refunded, payment: sale.PaymentRefunded, refunded: price},
		},
		"pending": {
			first:    commands{paid},
			shuffled: commands{paid, pending(1)},
			want:     outcome{order: sale.Refunded, payment: sale.PaymentRefundDue, refunded: 0},
		},
		"pending, then made": {
			first:    commands{paid},
			shuffled: commands{pending(1), refund(price, 2)},
			want:     outcome{order: sale.Refunded, payment: sale.PaymentRefunded, refunded: price},
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			rng := rand.New(rand.NewPCG(1, 1))
			for range 200 {
				reports := slices.Repeat(test.shuffled, 2)
				rng.Shuffle(len(reports), func(i, j int) { reports[i], reports[j] = reports[j], reports[i] })
				s := sale.Sale{Items: []sale.Item{{SKU: sku, Stock: 1}}}
				aggregate := sale.NewAggregate(&s, time.Time{}, nil, nil)
				aggregate.AddOrders([]*sale.Order{&order})
				for _, command := range slices.Concat(test.first, reports) {
					require.NoError(t, aggregate.Apply(command))
				}

				after := aggregate.Order(order.ID)
				require.Len(t, after.Payments, 1)
				payment := after.Payments[0]
				got := outcome{order: after.Status, payment: payment.Status, refunded: payment.Refunded}
				require.Equal(t, test.want, got, "%+v", reports)
				require.EqualValues(t, price, payment.Amount)
				require.EqualValues(t, 1, aggregate.Sale.Items[0].Used, "the unit is sold or written off")
			}
		})
	}
}
