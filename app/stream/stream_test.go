package stream_test

import (
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/testapp"
	"seckill/app/sale"
	"seckill/app/stream"
)

// A viewer watches a sale through the faulty stores.
type viewer struct {
	app      *testapp.App
	watcher  *stream.Watcher
	notified atomic.Int64
}

func newHub(app *testapp.App) *stream.Hub {
	return stream.NewHub(app.Env, app.Faulty.Ledger, app.Faulty.Gate, app.LineReader)
}

func watch(t *testing.T, app *testapp.App, hub *stream.Hub, id sale.ID, name string) *viewer {
	v := &viewer{app: app}
	v.watcher = hub.Watch(id, testapp.Shopper(name), func() { v.notified.Add(1) })
	t.Cleanup(v.watcher.End)
	return v
}

func (v *viewer) await(what string, condition func(*stream.View) bool) {
	v.app.Await(what, func() bool {
		view, _ := v.watcher.View()
		return view != nil && condition(view)
	})
}

func (v *viewer) awaitAvailable(units int64) {
	v.await(fmt.Sprint(units, " units are shown"), func(view *stream.View) bool {
		return view.Sale.Items[0].Available() == units
	})
}

func (v *viewer) awaitOrder(status sale.Status) {
	v.await("the order is shown as "+string(status), func(view *stream.View) bool {
		return view.Order != nil && view.Order.Status == status
	})
}

func (v *viewer) awaitPosition(position int64) {
	v.await(fmt.Sprint("the position is ", position), func(view *stream.View) bool {
		return view.Place.Position == position
	})
}

func (v *viewer) hasEnded() bool {
	_, watching := v.watcher.View()
	return !watching
}

// awaitPolls returns once a whole poll has begun and ended after this call.
func awaitPolls(app *testapp.App) {
	before := app.Faulty.Count(testapp.GateStatus)
	app.Await("two polls have begun", func() bool { return app.Faulty.Count(testapp.GateStatus) >= before+2 })
}

func TestAnyoneSeesTheUnitsGoAndTheTermsChange(t *testing.T) {
	app := testapp.New(t)
	id := app.CreateSale(2)
	anonymous := watch(t, app, newHub(app), id, "")
	anonymous.awaitAvailable(2)

	app.QueuedOrder(id, "ann")
	anonymous.awaitAvailable(1)

	app.UpdateSale(id, sale.Change{Paused: new(true)})
	anonymous.await("the sale is shown as paused", func(view *stream.View) bool { return view.Sale.Paused })
}

func TestAShopperSeesHerOwnOrderBeingRecordedAndPaid(t *testing.T) {
	app := testapp.New(t)
	id, hub := app.CreateSale(2), newHub(app)
	ann, bob := watch(t, app, hub, id, "ann"), watch(t, app, hub, id, "bob")
	ann.awaitAvailable(2)

	// Recording changes nothing in the gate and leaves no event, so the poller must remember the queued order.
	order := app.QueuedOrder(id, "ann")
	awaitPolls(app)
	_, err := app.Orders.Recorder.RecordOne(t.Context(), order)
	require.NoError(t, err)
	ann.awaitOrder(sale.Unpaid)

	require.NoError(t, app.Orders.ApplyReport(t.Context(), sale.PaymentSucceeded, testapp.Payment(order)))
	ann.awaitOrder(sale.Paid)
	view, _ := bob.watcher.View()
	assert.Nil(t, view.Order)
}

func TestAShopperSeesHerselfMoveUpTheLine(t *testing.T) {
	app := testapp.New(t)
	id := app.CreateSale(1)
	app.UnpaidOrder(id, "holder")
	app.Join(id, "ann", 1)
	bob := watch(t, app, newHub(app), id, "bob")
	bob.awaitAvailable(0)

	app.Join(id, "bob", 1)
	bob.awaitPosition(2)

	_, err := app.Line.Leave(t.Context(), id, testapp.Shopper("ann"))
	require.NoError(t, err)
	bob.awaitPosition(1)
}

func TestAWatcherIsNotNotifiedWhileNothingChanges(t *testing.T) {
	app := testapp.New(t)
	id := app.CreateSale(2)
	app.UnpaidOrder(id, "ann")
	ann := watch(t, app, newHub(app), id, "ann")
	ann.awaitOrder(sale.Unpaid)

	awaitPolls(app)

	assert.EqualValues(t, 1, ann.notified.Load())
}

func TestUpdatesGoOnWhileRedisIsDownAndAfterMySQLWas(t *testing.T) {
	app := testapp.New(t)
	id := app.CreateSale(2)
	order := app.UnpaidOrder(id, "ann")
	app.Faulty.Fail(testapp.GateStatus)
	ann := watch(t, app, newHub(app), id, "ann")
	ann.awaitAvailable(1)

	app.Faulty.Fail(testapp.LedgerExistingSale)
	app.Cancel(order)
	awaitPolls(app)
	app.Faulty.Restore(testapp.LedgerExistingSale)

	ann.awaitOrder(sale.Cancelled)
	assert.False(t, ann.hasEnded())
}

func TestAStreamEndsWhenItsSaleIsDeletedOrHidden(t *testing.T) {
	app := testapp.New(t)
	deleted, hidden, hub := app.CreateSale(1), app.CreateSale(1), newHub(app)
	viewers := []*viewer{watch(t, app, hub, deleted, "ann"), watch(t, app, hub, hidden, "ann")}
	for _, v := range viewers {
		v.awaitAvailable(1)
	}

	require.NoError(t, app.Admin.DeleteSale(t.Context(), deleted))
	app.UpdateSale(hidden, sale.Change{VisibleAt: new(time.Now().Add(time.Hour))})

	for _, v := range viewers {
		app.Await("the stream ends", v.hasEnded)
	}
}

func TestAShoppersNinthStreamEndsHerOldest(t *testing.T) {
	app := testapp.New(t)
	id, hub := app.CreateSale(1), newHub(app)
	var viewers []*viewer
	for range 9 {
		viewers = append(viewers, watch(t, app, hub, id, "ann"))
	}

	app.Await("the oldest stream ends", viewers[0].hasEnded)

	assert.False(t, slices.ContainsFunc(viewers[1:], (*viewer).hasEnded))
}
