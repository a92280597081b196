package ledger

import (
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/testenv"
	"seckill/app/platform/clock"
	"seckill/app/platform/database"
	"seckill/app/platform/random"
	"seckill/app/sale"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	testSKU   = "phone"
	testPrice = 500
)

// A fixture is a ledger and one open sale in it. Its helpers fail the test on any error.
type fixture struct {
	*Ledger
	t      *testing.T
	saleID sale.ID
}

// newDatabase makes the test parallel, and gives it a database that its subtests share.
func newDatabase(t *testing.T) *database.DB {
	t.Parallel()
	return testenv.Database(t)
}

// newSale returns a sale of one item that started an hour ago.
func newSale(stock int64) *sale.Sale {
	start := time.Now().UTC().Truncate(time.Second).Add(-time.Hour)
	return &sale.Sale{
		Title: "Launch", Currency: "CNY", Mode: sale.Race, MaxQuantity: 5, PaymentWindow: time.Minute, Revision: 1,
		VisibleAt: start, StartsAt: start, EndsAt: start.Add(2 * time.Hour),
		Items: []sale.Item{{SKU: testSKU, Name: "Phone", Price: testPrice, Stock: stock}},
	}
}

// newFixture stores a sale whose gate is loaded, at epoch 1.
func newFixture(t *testing.T, db *database.DB, stock int64, changes ...func(*sale.Sale)) *fixture {
	t.Helper()
	s := newSale(stock)
	for _, change := range changes {
		change(s)
	}
	f := &fixture{Ledger: New(db, clock.System, random.Seeded(1)), t: t}
	var err error
	f.saleID, err = f.CreateSale(t.Context(), s, Idempotency{})
	require.NoError(t, err)
	f.rebuildGate()
	return f
}

// rebuildGate takes the sale through a rebuild, to its next epoch.
func (f *fixture) rebuildGate() {
	f.t.Helper()
	s := f.sale()
	require.NoError(f.t, f.BeginRebuild(f.t.Context(), s, s.Epoch+1, 0))
	require.NoError(f.t, f.MarkLoading(f.t.Context(), s.ID, s.Epoch+1))
}

func (f *fixture) sale() *StoredSale {
	f.t.Helper()
	s, err := f.Sale(f.t.Context(), f.saleID)
	require.NoError(f.t, err)
	return s
}

func (f *fixture) item() sale.Item { return f.sale().Items[0] }

func shopper(name string) sale.Shopper { return sale.Shopper{Source: sale.SourceJWT, ID: name} }

func queuedOrder(id sale.ID, name string, quantity int64, source rand.Source) *sale.Order {
	now := time.Now().UTC().Truncate(time.Millisecond)
	return &sale.Order{
		ID: sale.NewOrderID(id, now, source), Shopper: shopper(name), SKU: testSKU,
		Quantity: quantity, Amount: quantity * testPrice, Currency: "CNY",
		CreatedAt: now, ExpiresAt: now.Add(time.Hour), Epoch: 1, Status: sale.Queued, Generation: 1,
	}
}

// queued returns an order as the gate would queue it.
func (f *fixture) queued(name string, quantity int64) *sale.Order {
	return queuedOrder(f.saleID, name, quantity, f.random)
}

// overdue returns a queued order of one unit whose deadline has passed.
func (f *fixture) overdue(name string) *sale.Order {
	order := f.queued(name, 1)
	order.ExpiresAt = order.CreatedAt.Add(-10 * time.Second)
	return order
}

func (f *fixture) record(orders ...*sale.Order) RecordResult {
	f.t.Helper()
	result, err := f.Record(f.t.Context(), orders, Wait)
	require.NoError(f.t, err)
	return result
}

// unpaid records an order of one unit.
func (f *fixture) unpaid(name string) *sale.Order {
	order := f.queued(name, 1)
	f.record(order)
	return order
}

// expired records an order of one unit, and expires it.
func (f *fixture) expired(name string) *sale.Order {
	order := f.overdue(name)
	f.record(order)
	f.expire(order)
	return order
}

func (f *fixture) expire(orders ...*sale.Order) ApplyResult {
	f.t.Helper()
	result, err := f.ExpireOrders(f.t.Context(), f.saleID, idsOf(orders), Wait)
	require.NoError(f.t, err)
	return result
}

func (f *fixture) apply(commands ...sale.Command) ApplyResult {
	f.t.Helper()
	result, err := f.Apply(f.t.Context(), f.saleID, commands, Wait)
	require.NoError(f.t, err)
	return result
}

// stored reads an order back from MySQL.
func (f *fixture) stored(order *sale.Order) sale.Order {
	f.t.Helper()
	orders, err := f.Orders(f.t.Context(), order.ID.Sale(), []sale.OrderID{order.ID})
	require.NoError(f.t, err)
	require.Len(f.t, orders, 1)
	return orders[0]
}

func (f *fixture) history(order *sale.Order) []sale.EventType {
	f.t.Helper()
	events, err := f.EventsOfOrder(f.t.Context(), order.ID)
	require.NoError(f.t, err)
	var types []sale.EventType
	for _, event := range events {
		types = append(types, event.Type)
	}
	return types
}

func (f *fixture) paymentStatuses(order *sale.Order) []sale.PaymentStatus {
	var statuses []sale.PaymentStatus
	for _, payment := range f.stored(order).Payments {
		statuses = append(statuses, payment.Status)
	}
	return statuses
}

func (f *fixture) pendingReleases() Releases {
	f.t.Helper()
	pending, err := f.PendingReleases(f.t.Context(), f.saleID)
	require.NoError(f.t, err)
	return pending
}

func (f *fixture) exec(statement string, args ...any) {
	f.t.Helper()
	_, err := database.Exec(f.t.Context(), f.db, statement, args...)
	require.NoError(f.t, err)
}

// holdSaleRow locks the sale's row in another transaction, until release is called or the test ends.
func (f *fixture) holdSaleRow() (release func()) {
	f.t.Helper()
	tx, err := f.db.BeginTx(f.t.Context(), nil)
	require.NoError(f.t, err)
	_, err = tx.ExecContext(f.t.Context(), "UPDATE sales SET paused = paused WHERE id = ?", f.saleID)
	require.NoError(f.t, err)
	return func() { assert.NoError(f.t, tx.Rollback()) }
}

// awaitLockingRead returns once a statement in this database is trying to lock a sale.
func (f *fixture) awaitLockingRead() {
	f.t.Helper()
	require.Eventually(f.t, func() bool {
		found, err := selectValue[bool](f.t.Context(), f.db, `SELECT 1 FROM information_schema.processlist
			WHERE db = DATABASE() AND id <> CONNECTION_ID() AND info LIKE '%FOR UPDATE'`)
		return err == nil && found
	}, 5*time.Second, 2*time.Millisecond)
}

// assertCountersMatchOrders checks the item's counters against the sums of its orders and payments.
func (f *fixture) assertCountersMatchOrders() {
	f.t.Helper()
	totals, err := f.Totals(f.t.Context(), f.saleID, time.Hour)
	require.NoError(f.t, err)
	sums := totals[0]
	assert.Equal(f.t, sums.Unpaid+sums.Paid+sums.WrittenOff, sums.Used, "used")
	assert.Equal(f.t, sums.Paid, sums.Sold, "sold")
	assert.Equal(f.t, sums.WrittenOff, sums.Lost, "lost")
	mismatches, err := f.PaymentMismatches(f.t.Context(), f.saleID, 10)
	require.NoError(f.t, err)
	assert.Empty(f.t, mismatches)
}

func idsOf(orders []*sale.Order) []sale.OrderID {
	ids := make([]sale.OrderID, len(orders))
	for i, order := range orders {
		ids[i] = order.ID
	}
	return ids
}

// pay reports a payment of the order's amount. Calling it again repeats the same report.
func pay(order *sale.Order) sale.Command {
	return sale.Command{Action: sale.PaymentSucceeded, OrderID: order.ID, Payment: sale.Payment{
		PaymentKey: sale.PaymentKey{Provider: sale.ProviderShop, ID: "pay_" + string(order.ID)},
		OrderID:    order.ID, Amount: order.Amount, Currency: order.Currency,
	}}
}

func cancel(order *sale.Order) sale.Command {
	return sale.Command{Action: sale.Cancel, OrderID: order.ID}
}

func refund(order *sale.Order, restock bool) sale.Command {
	return sale.Command{Action: sale.Refund, OrderID: order.ID, Restock: restock}
}

// together runs the functions at once, and waits for them all.
func together(functions ...func()) {
	var running sync.WaitGroup
	for _, function := range functions {
		running.Go(function)
	}
	running.Wait()
}
