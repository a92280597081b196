package ledger

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/sale"
)

func TestApply(t *testing.T) {
	db := newDatabase(t)
	type (
		command  = func(*sale.Order) sale.Command
		payments = []sale.PaymentStatus
		events   = []sale.EventType
	)
	var (
		restock  = func(o *sale.Order) sale.Command { return refund(o, true) }
		writeOff = func(o *sale.Order) sale.Command { return refund(o, false) }
	)
	underpay := func(o *sale.Order) sale.Command {
		c := pay(o)
		c.Payment.Amount--
		return c
	}
	cancelAsBob := func(o *sale.Order) sale.Command {
		return sale.Command{Action: sale.Cancel, OrderID: o.ID, Shopper: shopper("bob")}
	}
	confirmRefund := func(o *sale.Order) sale.Command {
		c := pay(o)
		c.Action = sale.PaymentWasRefunded
		return c
	}

	// Each case applies its commands to an unpaid order of one unit, in a transaction each.
	for _, test := range []struct {
		name     string
		commands []command
		// refusal is for the last command.
		refusal       sale.Code
		status        sale.Status
		payments      payments
		events        events
		used, revenue int64
		releases      int
	}{
		{
			name: "a payment pays once", commands: []command{pay, pay},
			status: sale.Paid, payments: payments{sale.PaymentApplied}, events: events{sale.OrderPaid},
			used: 1, revenue: testPrice,
		},
		{
			name: "a wrong amount is owed back", commands: []command{underpay},
			status: sale.Unpaid, payments: payments{sale.PaymentRefundDue}, events: events{sale.RefundIsDue}, used: 1,
		},
		{
			name: "a cancel frees the unit once", commands: []command{cancel, cancel},
			status: sale.Cancelled, events: events{sale.OrderCancelled}, releases: 1,
		},
		{
			name: "another shopper cannot cancel", commands: []command{cancelAsBob}, refusal: sale.CodeNotFound,
			status: sale.Unpaid, used: 1,
		},
		{
			name: "a paid order cannot be cancelled", commands: []command{pay, cancel},
			refusal: sale.CodeNotCancellable,
			status:  sale.Paid, payments: payments{sale.PaymentApplied}, events: events{sale.OrderPaid},
			used: 1, revenue: testPrice,
		},
		{
			name: "a payment after a cancel is owed back", commands: []command{cancel, pay},
			status: sale.Cancelled, payments: payments{sale.PaymentRefundDue},
			events: events{sale.OrderCancelled, sale.RefundIsDue}, releases: 1,
		},
		{
			name: "an unpaid order cannot be refunded", commands: []command{restock}, refusal: sale.CodeNotRefundable,
			status: sale.Unpaid, used: 1,
		},
		{
			name: "a refund restocks the unit", commands: []command{pay, restock, confirmRefund},
			status: sale.Refunded, payments: payments{sale.PaymentRefunded},
			events: events{sale.OrderPaid, sale.OrderRefunded, sale.RefundIsDue, sale.RefundWasMade}, releases: 1,
		},
		{
			name: "a refund writes the unit off", commands: []command{pay, writeOff},
			status: sale.Refunded, payments: payments{sale.PaymentRefundDue},
			events: events{sale.OrderPaid, sale.OrderRefunded, sale.RefundIsDue}, used: 1, releases: 1,
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			f := newFixture(t, db, 1)
			order := f.unpaid("ann")
			var last CommandResult
			for _, command := range test.commands {
				last = f.apply(command(order)).Results[0]
			}
			if test.refusal == "" {
				assert.NoError(t, last.Refusal)
			} else {
				assert.Equal(t, test.refusal, sale.CodeOf(last.Refusal))
			}
			assert.Equal(t, test.status, last.Order.Status)
			assert.Equal(t, test.status, f.stored(order).Status)
			assert.Equal(t, test.payments, f.paymentStatuses(order))
			assert.Equal(t, test.events, f.history(order))
			assert.Equal(t, test.used, f.item().Used)
			assert.Equal(t, test.revenue, f.item().Revenue)
			assert.Len(t, f.pendingReleases().Orders, test.releases)
			f.assertCountersMatchOrders()
		})
	}

	t.Run("each result has the order after its own command", func(t *testing.T) {
		f := newFixture(t, db, 1)
		order := f.unpaid("ann")
		results := f.apply(pay(order), restock(order), cancel(f.queued("bob", 1))).Results
		assert.Equal(t, sale.Paid, results[0].Order.Status)
		assert.Equal(t, sale.Refunded, results[1].Order.Status)
		assert.Equal(t, CommandResult{Refusal: sale.ErrNoSuchOrder}, results[2])
	})

	t.Run("a payment for an unknown sale is stored", func(t *testing.T) {
		f := newFixture(t, db, 1)
		report := pay(queuedOrder(9999, "ann", 1, f.random))
		_, err := f.Apply(t.Context(), 9999, []sale.Command{report}, Wait)
		require.NoError(t, err)
		payment, err := f.Payment(t.Context(), report.Payment.PaymentKey)
		require.NoError(t, err)
		assert.Equal(t, sale.PaymentUnmatched, payment.Status)
	})

	t.Run("one payment id cannot pay two orders", func(t *testing.T) {
		f := newFixture(t, db, 2)
		first, second := f.unpaid("ann"), f.unpaid("bob")
		f.apply(pay(first))
		reused := pay(second)
		reused.Payment.ID = pay(first).Payment.ID
		f.apply(reused)

		assert.Equal(t, sale.Unpaid, f.stored(second).Status)
		reused.Payment.Reuse = sale.ReuseFor(second.ID)
		payment, err := f.Payment(t.Context(), reused.Payment.PaymentKey)
		require.NoError(t, err)
		assert.Equal(t, sale.PaymentUnmatched, payment.Status)
	})

	t.Run("a release is pending until it is deleted", func(t *testing.T) {
		f := newFixture(t, db, 2)
		first, second := f.unpaid("ann"), f.unpaid("bob")
		applied := f.apply(cancel(first)).Releases
		f.apply(cancel(second))
		require.NoError(t, f.DeleteReleases(t.Context(), applied))

		pending := f.pendingReleases()
		assert.Equal(t, []sale.Order{{
			ID: second.ID, Shopper: second.Shopper, SKU: testSKU, Quantity: 1, Generation: 1, Status: sale.Cancelled,
			CreatedAt: second.CreatedAt, ExpiresAt: second.ExpiresAt, CancelledAt: f.stored(second).CancelledAt,
		}}, pending.Orders)
		sales, err := f.SalesWithPendingReleases(t.Context())
		require.NoError(t, err)
		assert.Contains(t, sales, f.saleID)

		require.NoError(t, f.DeleteReleases(t.Context(), pending))
		hasRelease, err := f.HasPendingRelease(t.Context(), f.saleID, "")
		require.NoError(t, err)
		assert.False(t, hasRelease)
	})

	t.Run("many releases are read a page at a time", func(t *testing.T) {
		f := newFixture(t, db, 1)
		for range maxReleaseRows + 1 {
			f.apply(cancel(f.unpaid("ann")))
		}
		page := f.pendingReleases()
		assert.True(t, page.More)
		require.NoError(t, f.DeleteReleases(t.Context(), page))
		assert.Len(t, f.pendingReleases().Orders, 1)
		assert.False(t, f.pendingReleases().More)
	})
}
