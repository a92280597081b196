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
	order := sale.Order{ID: "order", SKU: "42", Quantity: 1, Amount: price, Currency: "CNY"}
	report := func(action sale.Action, amount, second int64) sale.Command {
		payment := sale.Payment{PaymentKey: sale.PaymentKey{ID: "pay"}, OrderID: order.ID, Amount: amount, Currency: "CNY"}
		if second > 0 {
			payment.RefundNewsAt = time.Unix(second, 0)
		}
		return sale.Command{Action: action, OrderID: order.ID, Payment: payment}
	}
	paid := report(sale.PaymentSucceeded, price, 0)
	refund := func(total, second int64) sale.Command { return report(sale.PaymentWasRefunded, total, second) }
	bounce := func(amount, totalNow, second int64) sale.Command {
		c := report(sale.RefundFailed, amount, second)
		c.Payment.FailedRefund, c.Payment.Refunded = "refund", totalNow
		return c
	}
	type outcome struct {
		order          sale.Status
		payment        sale.PaymentStatus
		refunded, used int64
	}

	dice := rand.New(rand.NewPCG(1, 1))
	for name, c := range map[string]struct {
		// A failure says too little to be stored ahead of its payment, so those cases keep the payment first.
		first, shuffled []sale.Command
		want            outcome
	}{
		"in parts":        {nil, []sale.Command{paid, refund(30, 0), refund(50, 0)}, outcome{sale.Paid, sale.PaymentApplied, 50, 1}},
		"in full":         {nil, []sale.Command{paid, refund(price, 0)}, outcome{sale.Refunded, sale.PaymentRefunded, price, 1}},
		"part, then rest": {nil, []sale.Command{paid, refund(30, 1), refund(price, 2)}, outcome{sale.Refunded, sale.PaymentRefunded, price, 1}},
		"bounced": {[]sale.Command{paid}, []sale.Command{paid, refund(price, 1), bounce(price, 0, 1)},
			outcome{sale.Refunded, sale.PaymentRefundDue, 0, 1}},
		"the rest bounced": {[]sale.Command{paid}, []sale.Command{refund(70, 1), refund(price, 2), bounce(30, 70, 3), bounce(30, 70, 4)},
			outcome{sale.Refunded, sale.PaymentRefundDue, 70, 1}},
		"a part bounced": {[]sale.Command{paid}, []sale.Command{refund(30, 1), bounce(30, 20, 2), refund(20, 3)},
			outcome{sale.Paid, sale.PaymentApplied, 20, 1}},
		"bounced, then paid by hand": {[]sale.Command{paid, bounce(price, 0, 2), {Action: sale.MarkRefunded, OrderID: order.ID, Payment: paid.Payment}},
			[]sale.Command{refund(price, 1), bounce(price, 0, 9)}, outcome{sale.Refunded, sale.PaymentRefunded, price, 1}},
		"bounced, then made again": {[]sale.Command{paid}, []sale.Command{refund(price, 1), bounce(price, 0, 2), refund(price, 3)},
			outcome{sale.Refunded, sale.PaymentRefunded, price, 1}},
	} {
		for range 200 {
			commands := slices.Repeat(c.shuffled, 2)
			dice.Shuffle(len(commands), func(i, j int) { commands[i], commands[j] = commands[j], commands[i] })
			book := sale.NewBook(&sale.Sale{Items: []sale.Item{{SKU: "42", Stock: 1}}}, time.Time{}, nil, nil)
			book.Place([]*sale.Order{&order})
			for _, command := range slices.Concat(c.first, commands) {
				require.NoError(t, book.Apply(command))
			}
			got := book.Order(order.ID)
			require.Len(t, got.Payments, 1)
			require.EqualValues(t, price, got.Payments[0].Amount)
			require.Equal(t, c.want, outcome{got.Status, got.Payments[0].Status, got.Payments[0].Refunded, book.Sale.Items[0].Used}, "%s: %+v", name, commands)
		}
	}
}
