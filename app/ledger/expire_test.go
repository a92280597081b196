package ledger

import (
	"fmt"
	"testing"
	"time"

	"github.com/jmoiron/sqlx"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/sale"
)

func TestExpireOrders(t *testing.T) {
	db := newDatabase(t)

	t.Run("closes only the orders that are due and unpaid", func(t *testing.T) {
		f := newFixture(t, db, 3)
		due, paid, early := f.overdue("ann"), f.overdue("bob"), f.queued("cat", 1)
		f.record(due, paid, early)
		f.apply(pay(paid))

		ids, err := f.DueOrders(t.Context(), f.saleID, 0, 10)
		require.NoError(t, err)
		assert.Equal(t, []sale.OrderID{due.ID}, ids)
		sales, err := f.SalesWithDueOrders(t.Context(), 0)
		require.NoError(t, err)
		assert.Equal(t, []sale.ID{f.saleID}, sales)
		overdue, err := f.Overdue(t.Context(), 10)
		require.NoError(t, err)
		assert.EqualValues(t, 1, overdue.Orders)
		assert.GreaterOrEqual(t, overdue.Longest, 10*time.Second)

		assert.Len(t, f.expire(due, paid, early).Releases.Orders, 1)
		assert.Equal(t, sale.Expired, f.stored(due).Status)
		assert.Equal(t, sale.Paid, f.stored(paid).Status)
		assert.Equal(t, sale.Unpaid, f.stored(early).Status)
		f.assertCountersMatchOrders()
	})

	t.Run("gives an order the sale's latest extension", func(t *testing.T) {
		f := newFixture(t, db, 1)
		order := f.overdue("ann")
		f.record(order)
		until := order.CreatedAt.Add(time.Hour)
		require.NoError(t, f.Extend(t.Context(), f.saleID, until))
		require.NoError(t, f.Extend(t.Context(), f.saleID, until.Add(-time.Minute)))
		f.expire(order)
		assert.Equal(t, until, f.stored(order).ExpiresAt)
		assert.Equal(t, []sale.EventType{sale.OrderExtended}, f.history(order))
	})

	t.Run("stores an event for each order of a large batch", func(t *testing.T) {
		f := newFixture(t, db, minEventsToCopy)
		orders := make([]*sale.Order, minEventsToCopy)
		for i := range orders {
			orders[i] = f.overdue(fmt.Sprint(i))
		}
		f.record(orders...)
		f.expire(orders...)
		events, err := f.EventLog(t.Context(), EventFilter{SaleID: f.saleID}, 0, MaxBatch)
		require.NoError(t, err)
		require.Len(t, events, len(orders))
		for _, event := range events {
			assert.Equal(t, sale.OrderExpired, event.Type)
			assert.Equal(t, sale.Expired, event.Order.Status)
			assert.Equal(t, DeliveryPending, event.Delivery)
		}
		assert.Zero(t, f.item().Used)
	})

	// The other writer changes the order after ExpireOrders has read it, and before it gets the sale's row.
	for _, test := range []struct {
		name       string
		other      func(*sale.Order) sale.Command
		want       sale.Status
		wantEvents []sale.EventType
	}{
		{"a payment", pay, sale.Paid, []sale.EventType{sale.OrderPaid}},
		{
			"another expiry",
			func(o *sale.Order) sale.Command { return sale.Command{Action: sale.Expire, OrderID: o.ID} },
			sale.Expired, []sale.EventType{sale.OrderExpired},
		},
	} {
		t.Run("starts again after a conflict with "+test.name, func(t *testing.T) {
			f := newFixture(t, db, 2)
			contested, other := f.overdue("ann"), f.overdue("bob")
			f.record(contested, other)
			expireDuring(f, test.other(contested), contested, other)

			assert.NotZero(t, f.lastConflictAt.Load())
			assert.Equal(t, test.want, f.stored(contested).Status)
			assert.Equal(t, test.wantEvents, f.history(contested))
			assert.Equal(t, []sale.EventType{sale.OrderExpired}, f.history(other))
			f.assertCountersMatchOrders()
		})
	}

	t.Run("sees a checkout as a conflict, although the version is the same", func(t *testing.T) {
		f := newFixture(t, db, 1)
		order := f.overdue("ann")
		f.record(order)
		read := f.stored(order)
		f.exec("UPDATE orders SET grace_seconds = 60 WHERE sale_id = ?", f.saleID)
		commands := []sale.Command{{Action: sale.Expire, OrderID: order.ID}}
		_, err := f.applyIfUnchanged(t.Context(), f.saleID, []sale.Order{read}, commands, Wait)
		require.ErrorIs(t, err, errVersionConflict)
		assert.Equal(t, sale.Unpaid, f.stored(order).Status)
	})
}

// expireDuring applies a command in a transaction that commits only once ExpireOrders is waiting for the sale's row.
func expireDuring(f *fixture, command sale.Command, orders ...*sale.Order) {
	ctx := f.t.Context()
	done := make(chan error, 1)
	require.NoError(f.t, f.withLockedSale(ctx, f.saleID, Wait, func(tx *sqlx.Conn, s *StoredSale) error {
		go func() {
			_, err := f.ExpireOrders(ctx, f.saleID, idsOf(orders), Wait)
			done <- err
		}()
		f.awaitLockingRead()
		commands := []sale.Command{command}
		aggregate, err := loadAggregate(ctx, tx, s, commands, false)
		require.NoError(f.t, err)
		_, err = applyAndSave(ctx, tx, &unitOfWork{stored: s, aggregate: aggregate}, commands)
		return err
	}))
	require.NoError(f.t, <-done)
}
