package ledger

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/platform/database"
	"seckill/app/sale"
)

func TestRecord(t *testing.T) {
	db := newDatabase(t)
	t.Run("keeps the stock and the limit per shopper", func(t *testing.T) { testRecordLimits(t, db) })
	t.Run("revives", func(t *testing.T) { testRevivals(t, db) })

	t.Run("stores every field", func(t *testing.T) {
		f := newFixture(t, db, 3)
		order := f.queued("ann", 2)
		order.Metadata, order.RequestKey = `{"note":"it's 秒杀"}`, sale.NewRequestKey("key")
		result := f.record(order)

		want := *order
		want.Status, want.Version = sale.Unpaid, 1
		assert.Equal(t, want, f.stored(order))
		assert.Equal(t, &want, result.Orders[order.ID])
	})

	t.Run("stores the orders of several sales, and skips an unknown sale", func(t *testing.T) {
		first, second := newFixture(t, db, 3), newFixture(t, db, 3)
		duplicate := second.unpaid("bob")
		unknown := queuedOrder(9999, "ann", 1, first.random)
		result := first.record(first.queued("ann", 1), unknown, second.queued("ann", 2), duplicate)

		assert.Equal(t, 2, result.Added)
		assert.Len(t, result.Orders, 3)
		assert.Equal(t, []*sale.Order{unknown}, result.Skipped)
		assert.EqualValues(t, 1, first.item().Used)
		assert.EqualValues(t, 3, second.item().Used)
	})

	t.Run("refuses a batch of one unknown sale", func(t *testing.T) {
		f := newFixture(t, db, 1)
		_, err := f.Record(t.Context(), []*sale.Order{queuedOrder(9999, "ann", 1, f.random)}, Wait)
		assert.ErrorIs(t, err, sale.ErrNoSuchSale)
	})

	t.Run("applies payments that arrived before their orders", func(t *testing.T) {
		f := newFixture(t, db, 3)
		orders := []*sale.Order{f.queued("ann", 1), f.queued("bob", 1), f.queued("cat", 1)}
		f.apply(pay(orders[0]), pay(orders[1]), pay(orders[2]))
		f.record(orders...)
		assert.EqualValues(t, 3, f.item().Sold)
		f.assertCountersMatchOrders()
	})

	t.Run("pays a free order", func(t *testing.T) {
		f := newFixture(t, db, 1)
		order := f.queued("ann", 1)
		order.Amount = 0
		f.record(order)
		assert.Equal(t, sale.Paid, f.stored(order).Status)
	})

	t.Run("marks the gate stale after an order that its load missed", func(t *testing.T) {
		f := newFixture(t, db, 1)
		f.rebuildGate()
		f.unpaid("ann")
		assert.True(t, f.sale().Stale)
	})

	t.Run("does not oversell with two writers", func(t *testing.T) {
		f := newFixture(t, db, 15)
		writer := func(name string) func() {
			return func() {
				for i := range 10 {
					_, err := f.Record(t.Context(), []*sale.Order{f.queued(fmt.Sprint(name, i), 1)}, Wait)
					assert.NoError(t, err)
				}
			}
		}
		together(writer("a"), writer("b"))
		assert.EqualValues(t, 15, f.item().Used)
		assert.EqualValues(t, 20, f.item().Recorded)
		f.assertCountersMatchOrders()
	})

	t.Run("sends no statement that it does not need", func(t *testing.T) {
		f := newFixture(t, db, 5)
		late := f.expired("ann")
		f.apply(pay(late))

		// It reads the sale and the early payments, and writes the orders and the counters.
		selects, inserts := countStatements(f, func() { f.record(f.queued("bob", 1), f.queued("cat", 1)) })
		assert.Equal(t, [2]int{2, 2}, [2]int{selects, inserts}, "new orders")
		// It reads the sale, the order and its shopper's live orders, and inserts the event and the counters.
		selects, inserts = countStatements(f, func() { f.record(revivalOf(late)) })
		assert.Equal(t, [2]int{3, 2}, [2]int{selects, inserts}, "a revival")
	})
}

// countStatements counts what MySQL receives during work, including statements that fail.
func countStatements(f *fixture, work func()) (selects, inserts int) {
	f.db.SetMaxOpenConns(1) // The counts are per connection.
	defer f.db.SetMaxOpenConns(8)
	count := func(name string) (value int) {
		row := f.db.QueryRowContext(f.t.Context(), "SHOW SESSION STATUS LIKE '"+name+"'")
		require.NoError(f.t, row.Scan(&name, &value))
		return value
	}
	selects, inserts = count("Com_select"), count("Com_insert")
	work()
	return count("Com_select") - selects, count("Com_insert") - inserts
}

func testRecordLimits(t *testing.T, db *database.DB) {
	// Each case starts with a stock of 3, of which Ann has ordered 2.
	for _, test := range []struct {
		name      string
		batch     func(f *fixture, anns *sale.Order) []*sale.Order
		want      []sale.Status
		wantAdded int
		wantUsed  int64
		// A rejection shows that the gate has drifted.
		wantStale bool
	}{
		{
			name:  "a new order",
			batch: func(f *fixture, _ *sale.Order) []*sale.Order { return []*sale.Order{f.queued("bob", 1)} },
			want:  []sale.Status{sale.Unpaid}, wantAdded: 1, wantUsed: 3,
		},
		{
			name:  "a duplicate",
			batch: func(_ *fixture, anns *sale.Order) []*sale.Order { return []*sale.Order{anns} },
			want:  []sale.Status{sale.Unpaid}, wantUsed: 2,
		},
		{
			name: "an order twice in one batch",
			batch: func(f *fixture, _ *sale.Order) []*sale.Order {
				order := f.queued("bob", 1)
				return []*sale.Order{order, order}
			},
			want: []sale.Status{sale.Unpaid, sale.Unpaid}, wantAdded: 1, wantUsed: 3,
		},
		{
			name:  "a duplicate before the last unit",
			batch: func(f *fixture, anns *sale.Order) []*sale.Order { return []*sale.Order{anns, f.queued("bob", 1)} },
			want:  []sale.Status{sale.Unpaid, sale.Unpaid}, wantAdded: 1, wantUsed: 3,
		},
		{
			name: "more than the stock",
			batch: func(f *fixture, _ *sale.Order) []*sale.Order {
				return []*sale.Order{f.queued("bob", 2), f.queued("cat", 1)}
			},
			want: []sale.Status{sale.Rejected, sale.Unpaid}, wantAdded: 2, wantUsed: 3, wantStale: true,
		},
		{
			name:  "a shopper's second order",
			batch: func(f *fixture, _ *sale.Order) []*sale.Order { return []*sale.Order{f.queued("ann", 1)} },
			want:  []sale.Status{sale.Rejected}, wantAdded: 1, wantUsed: 2, wantStale: true,
		},
		{
			name: "a shopper's second order does not take the last unit from another shopper",
			batch: func(f *fixture, _ *sale.Order) []*sale.Order {
				return []*sale.Order{f.queued("ann", 1), f.queued("bob", 1)}
			},
			want: []sale.Status{sale.Rejected, sale.Unpaid}, wantAdded: 2, wantUsed: 3, wantStale: true,
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			f := newFixture(t, db, 3)
			anns := f.queued("ann", 2)
			f.record(anns)
			batch := test.batch(f, anns)
			result := f.record(batch...)

			for i, order := range batch {
				assert.Equal(t, test.want[i], result.Orders[order.ID].Status)
				assert.Equal(t, test.want[i], f.stored(order).Status)
				hasRelease, err := f.HasPendingRelease(t.Context(), f.saleID, order.ID)
				require.NoError(t, err)
				assert.Equal(t, test.want[i] == sale.Rejected, hasRelease)
			}
			assert.Equal(t, test.wantAdded, result.Added)
			assert.Equal(t, test.wantUsed, f.item().Used)
			assert.Equal(t, test.wantStale, f.sale().Stale)
			f.assertCountersMatchOrders()
		})
	}
}

// revivalOf returns what the gate queues when it gives an expired order its units again.
func revivalOf(order *sale.Order) *sale.Order {
	revival := *order
	revival.Generation++
	return &revival
}

func testRevivals(t *testing.T, db *database.DB) {
	// Each case starts with a stock of 2, and an order of Ann's that was paid after it expired.
	for _, test := range []struct {
		name        string
		meanwhile   func(f *fixture, revival *sale.Order)
		want        sale.Status
		wantPayment sale.PaymentStatus
		wantUsed    int64
	}{
		{"an order whose units are free", func(*fixture, *sale.Order) {}, sale.Paid, sale.PaymentApplied, 1},
		{
			"only once", func(f *fixture, revival *sale.Order) { f.record(revival) },
			sale.Paid, sale.PaymentApplied, 1,
		},
		{
			"in a batch with a new order",
			func(f *fixture, revival *sale.Order) { f.record(f.queued("bob", 1), revival) },
			sale.Paid, sale.PaymentApplied, 2,
		},
		{
			"not if the units are sold", func(f *fixture, _ *sale.Order) { f.record(f.queued("bob", 2)) },
			sale.Expired, sale.PaymentRefundDue, 2,
		},
		{
			"not if the shopper has ordered again", func(f *fixture, _ *sale.Order) { f.unpaid("ann") },
			sale.Expired, sale.PaymentRefundDue, 1,
		},
		{
			"not if the gate has been rebuilt since", func(f *fixture, _ *sale.Order) { f.rebuildGate() },
			sale.Expired, sale.PaymentPending, 0,
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			f := newFixture(t, db, 2)
			order := f.expired("ann")
			f.apply(pay(order))
			test.meanwhile(f, revivalOf(order))

			assert.Zero(t, f.record(revivalOf(order)).Added)
			assert.Equal(t, test.want, f.stored(order).Status)
			assert.EqualValues(t, 2, f.stored(order).Generation)
			assert.Equal(t, []sale.PaymentStatus{test.wantPayment}, f.paymentStatuses(order))
			assert.Equal(t, test.wantUsed, f.item().Used)
			f.assertCountersMatchOrders()
		})
	}

	t.Run("an order that is not stored as a new order", func(t *testing.T) {
		f := newFixture(t, db, 1)
		order := f.queued("ann", 1)
		assert.Equal(t, 1, f.record(revivalOf(order)).Added)
		assert.Equal(t, sale.Unpaid, f.stored(order).Status)
	})
}
