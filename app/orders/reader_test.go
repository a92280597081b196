package orders_test

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/testapp"
	"seckill/app/dev/testenv"
	"seckill/app/gate"
	"seckill/app/ledger"
	"seckill/app/orders"
	"seckill/app/sale"
)

func statusesByID(list []sale.Order) map[sale.OrderID]sale.Status {
	statuses := map[sale.OrderID]sale.Status{}
	for _, order := range list {
		statuses[order.ID] = order.Status
	}
	return statuses
}

func TestAnOrderIsMissingOnlyIfBothStoresSaySo(t *testing.T) {
	app := testapp.New(t)
	id := app.CreateSale(2)
	recorded, queued := app.UnpaidOrder(id, "ann"), app.QueuedOrder(id, "bob")
	readError := func(reader *orders.Reader, orderID sale.OrderID) error {
		_, err := reader.Order(t.Context(), orderID)
		return err
	}
	unknown := sale.NewOrderID(id, time.Now(), app.Env.Random)

	assert.ErrorIs(t, readError(app.OrderReader, unknown), sale.ErrNoSuchOrder)
	_, err := app.OrderReader.OwnOrder(t.Context(), queued.Shopper, recorded.ID)
	assert.ErrorIs(t, err, sale.ErrNoSuchOrder, "it is another shopper's")

	app.Faulty.Fail(testapp.LedgerOrders)
	withoutLedger := orders.New(app.FaultyOrdersConfig()).Reader
	assert.NoError(t, readError(withoutLedger, queued.ID))
	assert.ErrorIs(t, readError(withoutLedger, recorded.ID), testapp.ErrDown)

	app.LoseGate(id)
	assert.NoError(t, readError(app.OrderReader, recorded.ID))
	assert.ErrorIs(t, readError(app.OrderReader, queued.ID), gate.ErrClosed, "the broker may have it")
}

func TestAnOrderThatIsRecordedDuringAReadIsFound(t *testing.T) {
	app := testapp.New(t)
	queued := app.QueuedOrder(app.CreateSale(1), "ann")
	config := app.FaultyOrdersConfig()
	config.Ledger = recordsAfterReading{Ledger: config.Ledger, recorder: app.Orders.Recorder, order: queued}

	order, err := orders.New(config).Reader.Order(t.Context(), queued.ID)

	require.NoError(t, err)
	assert.Equal(t, queued.ID, order.ID)
}

// recordsAfterReading moves an order from the gate to the ledger just after the ledger was read.
type recordsAfterReading struct {
	orders.Ledger
	recorder *orders.Recorder
	order    *sale.Order
}

func (l recordsAfterReading) Orders(ctx context.Context, id sale.ID, orderIDs []sale.OrderID) ([]sale.Order, error) {
	found, readErr := l.Ledger.Orders(ctx, id, orderIDs)
	_, recordErr := l.recorder.RecordOne(ctx, l.order)
	return found, errors.Join(readErr, recordErr)
}

func TestThePagesOfASaleListEachOrderOnceNewestFirst(t *testing.T) {
	app := testapp.New(t)
	id := app.CreateSale(5)
	made := []*sale.Order{
		app.QueuedOrder(id, "ann"), app.UnpaidOrder(id, "bob"), app.QueuedOrder(id, "cyd"),
		app.UnpaidOrder(id, "dee"), app.QueuedOrder(id, "eve"),
	}
	// Both stores have this order for now.
	_, err := app.Ledger.Record(t.Context(), made[2:3], ledger.Wait)
	require.NoError(t, err)

	var listed []sale.Order
	page := ledger.OrderPage{Limit: 2}
	for _, wantLength := range []int{2, 2, 1} {
		found, err := app.OrderReader.OrdersOfSale(t.Context(), id, page)
		require.NoError(t, err)
		require.Len(t, found, wantLength)
		listed = append(listed, found...)
		page.After = found[len(found)-1].ID
	}

	assert.Equal(t, map[sale.OrderID]sale.Status{
		made[0].ID: sale.Queued, made[1].ID: sale.Unpaid, made[2].ID: sale.Unpaid,
		made[3].ID: sale.Unpaid, made[4].ID: sale.Queued,
	}, statusesByID(listed))
	assert.True(t, slices.IsSortedFunc(listed, func(a, b sale.Order) int { return cmp.Compare(b.ID, a.ID) }))
}

func TestAShoppersListAndASearchIncludeHerQueuedOrders(t *testing.T) {
	app := testapp.New(t)
	name, page := testenv.UniqueName(), ledger.OrderPage{Limit: 10}
	paid, queued := app.PaidOrder(app.CreateSale(1), name), app.QueuedOrder(app.CreateSale(2), name)
	app.QueuedOrder(queued.ID.Sale(), "bob")
	both := map[sale.OrderID]sale.Status{paid.ID: sale.Paid, queued.ID: sale.Queued}
	search := func(text string, shopperIDs ...string) map[sale.OrderID]sale.Status {
		found, err := app.OrderReader.FindOrders(t.Context(), text, shopperIDs, page)
		require.NoError(t, err)
		return statusesByID(found)
	}

	own, err := app.OrderReader.OrdersOfShopper(t.Context(), testapp.Shopper(name), page)
	require.NoError(t, err)
	assert.Equal(t, both, statusesByID(own))
	assert.Equal(t, both, search(name, name))
	assert.Equal(t, map[sale.OrderID]sale.Status{queued.ID: sale.Queued}, search(string(queued.ID)))
	assert.Equal(t, map[sale.OrderID]sale.Status{paid.ID: sale.Paid}, search(testapp.Payment(paid).ID, "nobody"))
}
