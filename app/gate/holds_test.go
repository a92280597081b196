package gate

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/sale"
)

// These tests cover recover_stock.lua, and the reads of holds.

func TestReleaseEndsTheHoldAndFreesItsUnitsOnce(t *testing.T) {
	f := openSale(t)
	order := expired(f.buy(hats("ann", 2)))
	f.buy(hats("bob", 3))
	before := f.status()

	assert.Equal(t, 1, f.release(order, order))
	after := f.status()
	assert.EqualValues(t, 1, after.Holds)
	assert.EqualValues(t, 1, after.Queued)
	assert.Greater(t, after.Activity, before.Activity)

	assert.Zero(t, f.release(order))
	assert.Equal(t, after.Activity, f.status().Activity)
	assert.Equal(t, 3, f.usedHats())
}

func TestLateReleaseLeavesANewerHoldAlone(t *testing.T) {
	for name, holdAgain := range map[string]func(*fixture, sale.Order){
		"a new order":       func(f *fixture, _ sale.Order) { f.buy(hats("ann", 2)) },
		"a next generation": func(f *fixture, order sale.Order) { f.revive(order) },
	} {
		t.Run(name, func(t *testing.T) {
			f := openSale(t)
			order := expired(f.buy(hats("ann", 2)))
			f.release(order)
			holdAgain(f, order)

			assert.Zero(t, f.release(order))
			assert.Equal(t, 2, f.usedHats())
			assert.EqualValues(t, 1, f.status().Holds)
		})
	}
}

func TestWrittenOffUnitsStayUsedUntilRestocked(t *testing.T) {
	const writeOff, restock = true, false
	for name, c := range map[string]struct {
		calls       [][]bool
		wantChanged []int
		wantUsed    int
	}{
		"written off":           {[][]bool{{writeOff}, {writeOff}}, []int{1, 0}, 3},
		"restocked later":       {[][]bool{{writeOff}, {restock}, {restock}}, []int{1, 1, 0}, 1},
		"restocked in one call": {[][]bool{{writeOff, restock, restock}}, []int{2}, 1},
		"a late write-off":      {[][]bool{{restock}, {writeOff}, {restock}}, []int{1, 0, 0}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			f := openSale(t)
			order := f.buy(hats("ann", 2))
			f.buy(hats("bob", 1))
			var changed []int
			for _, call := range c.calls {
				var orders []sale.Order
				for _, writtenOff := range call {
					orders = append(orders, refunded(order, writtenOff))
				}
				changed = append(changed, f.release(orders...))
			}
			assert.Equal(t, c.wantChanged, changed)
			assert.Equal(t, c.wantUsed, f.usedHats())
			assert.EqualValues(t, 1, f.status().Holds)
		})
	}
}

func TestCancelledOrdersAddUpToALapse(t *testing.T) {
	f := openSale(t, maxLapses(1))
	// In floating point, 0.7 + 0.2 + 0.1 is less than 1.
	for _, tenths := range []time.Duration{7, 2, 1} {
		order := cancelledAfter(f.buy(hats("ann", 1)), tenths)
		f.release(order)
		f.release(order)
	}
	decisions := f.admitAll(hats("bob", 1), hats("ann", 1))
	assert.Equal(t, []error{nil, sale.ErrTooManyLapses}, refusalsOf(decisions))
}

func TestRevivedOrderLapsesOnlyOnce(t *testing.T) {
	f := openSale(t, maxLapses(2))
	order := expired(f.buy(hats("ann", 1)))
	f.release(order)
	require.Equal(t, 1, f.release(expired(*f.revive(order).Order)))

	f.release(expired(f.buy(hats("ann", 1))))
	assert.Equal(t, sale.ErrTooManyLapses, f.admit(hats("ann", 1)).Refusal)
}

func TestHoldsOfHasAnEmptyHoldForAShopperWithNoOrder(t *testing.T) {
	f := openSale(t)
	order := f.buy(hats("ann", 1))
	holds, err := f.gate.HoldsOf(f.ctx, f.sale.ID, []sale.Shopper{shopper("bob"), shopper("ann")})
	require.NoError(t, err)
	assert.Equal(t, []Hold{
		{Shopper: shopper("bob")},
		{Shopper: shopper("ann"), OrderID: order.ID, Generation: 1},
	}, holds)
}

func TestScanHoldsVisitsEveryPage(t *testing.T) {
	f := unloadedSale(t)
	loader := f.beginLoading(firstEpoch)
	want := map[Hold]bool{}
	for chunk := range 3 {
		orders := make([]sale.Order, MaxBatch)
		for i := range orders {
			orders[i] = f.ledgerOrder(fmt.Sprint(chunk, ":", i), 1, sale.Paid)
			want[Hold{Shopper: orders[i].Shopper, OrderID: orders[i].ID, Generation: 1}] = true
		}
		require.NoError(t, loader.Add(f.ctx, orders))
	}
	require.NoError(t, loader.Open(f.ctx, f.sale))

	visited := map[Hold]bool{}
	require.NoError(t, f.gate.ScanHolds(f.ctx, f.sale.ID, func(holds []Hold) error {
		for _, hold := range holds {
			visited[hold] = true
		}
		return nil
	}))
	assert.Equal(t, want, visited)
}
