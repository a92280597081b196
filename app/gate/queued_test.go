package gate

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/sale"
)

// These tests cover read_queued.lua and read_queued_of.lua, and the plain commands on queued orders.

func TestQueuedFindsOrdersWhetherOrNotTheGateIsOpen(t *testing.T) {
	f := openSale(t)
	recorded, queued := f.buy(hats("ann", 1)), f.buy(hats("bob", 2))
	require.NoError(t, f.gate.ClearQueued(f.ctx, []*sale.Order{&recorded}))
	ids := []sale.OrderID{recorded.ID, f.newOrderID(), queued.ID}

	for _, wantOpen := range []bool{true, false} {
		orders, open, err := f.gate.Queued(f.ctx, f.sale.ID, ids)
		require.NoError(t, err)
		assert.Equal(t, []sale.Order{queued}, orders)
		assert.Equal(t, wantOpen, open)
		f.simulateRestart()
	}
}

func TestQueuedOfCollectsEachShoppersOrdersFromTheReadableSales(t *testing.T) {
	first := openSale(t)
	second, damaged := addSale(t, first.gate, 2), addSale(t, first.gate, 3)
	second.load(firstEpoch)
	damaged.load(firstEpoch)
	anns := []sale.Order{first.buy(hats("ann", 1)), second.buy(hats("ann", 2))}
	unreadable := damaged.buy(hats("ann", 1))
	damaged.setField("queued", holdOf(&unreadable), "cut short")
	recorded := first.buy(hats("bob", 1))
	require.NoError(t, first.gate.ClearQueued(t.Context(), []*sale.Order{&recorded}))
	first.buy(hats("cat", 1))

	ann, bob := shopper("ann"), shopper("bob")
	found := first.gate.QueuedOf(t.Context(), []sale.ID{1, 3, 2, 4}, []sale.Shopper{ann, bob, ann})

	assert.Equal(t, map[sale.Shopper][]sale.Order{ann: anns, bob: nil}, found)
}

func TestClearQueuedForgetsOnlyTheGivenGeneration(t *testing.T) {
	f := openSale(t)
	order := f.buy(hats("ann", 1))
	f.release(expired(order))
	revived := f.revive(order).Order

	require.NoError(t, f.gate.ClearQueued(f.ctx, []*sale.Order{&order}))

	for generation, want := range map[int64]bool{1: false, 2: true} {
		queued, err := f.gate.IsQueued(f.ctx, f.sale.ID, Hold{OrderID: order.ID, Generation: generation})
		require.NoError(t, err)
		assert.Equal(t, want, queued, "generation %d", generation)
	}
	var scanned []*sale.Order
	require.NoError(t, f.gate.ScanQueued(f.ctx, f.sale.ID, func(orders []*sale.Order) error {
		scanned = append(scanned, orders...)
		return nil
	}))
	assert.Equal(t, []*sale.Order{revived}, scanned)
}
