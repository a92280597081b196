package audience

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/sale"
)

// feedOf runs the fan-out, and then reads a whole feed in pages of one entry.
func (f fixture) feedOf(shopper sale.Shopper) []sale.ID {
	f.t.Helper()
	require.NoError(f.t, f.FanOut(f.t.Context()))
	var sales []sale.ID
	var below int64
	for {
		page, err := f.Feed(f.t.Context(), shopper, below, 1)
		require.NoError(f.t, err)
		if len(page) == 0 {
			return sales
		}
		sales = append(sales, page[0].SaleID)
		below = page[0].Number
	}
}

func TestAFeedHasTheVisibleSalesOfFollowedShopsNewestFirst(t *testing.T) {
	f := newFixture(t)
	shop := f.addShop(ann)
	older, newer := f.addSale(shop), f.addSale(shop)
	f.editSale(f.addSale(shop), "test", true)
	f.editSale(f.addSale(shop), "ends_at", time.Now().Add(-time.Minute))
	f.editSale(f.addSale(shop), "visible_at", time.Now().Add(time.Hour))
	assert.Equal(t, []sale.ID{newer.ID, older.ID}, f.feedOf(ann))
	assert.Empty(t, f.feedOf(bob))

	f.editSale(older, "title", "Edited")
	assert.Equal(t, []sale.ID{newer.ID, older.ID}, f.feedOf(ann), "an edit does not push a sale again")
}

func TestAHiddenSaleIsPushedWhenItBecomesVisible(t *testing.T) {
	f := newFixture(t)
	s := f.addSale(f.addShop(ann))
	f.editSale(s, "visible_at", time.Now().Add(time.Hour))
	require.Empty(t, f.feedOf(ann))

	// The fan-out follows MySQL's clock, so the test moves the stored times back.
	f.exec("UPDATE sales SET visible_at = visible_at - INTERVAL 2 HOUR")
	f.exec("UPDATE feed_checks SET due_at = due_at - INTERVAL 2 HOUR")
	assert.Equal(t, []sale.ID{s.ID}, f.feedOf(ann))
}

func TestASaleThatMovesToAnotherShopMovesToItsFollowers(t *testing.T) {
	f := newFixture(t)
	s := f.addSale(f.addShop(ann))
	require.Equal(t, []sale.ID{s.ID}, f.feedOf(ann))

	f.editSale(s, "shop_id", f.addShop(bob).ID)
	assert.Empty(t, f.feedOf(ann))
	assert.Equal(t, []sale.ID{s.ID}, f.feedOf(bob))
}

func TestSeveralWorkersReachEveryFollowerOfALargeShop(t *testing.T) {
	f := newFixture(t)
	shop := f.addShop()
	follows := make([]reaction, followersPerStep+1)
	for i := range follows {
		follows[i] = reaction{shopper: fmt.Sprint(i), on: true}
	}
	_, err := f.saveReactions(t.Context(), followersOf(shop.ID), follows)
	require.NoError(t, err)
	f.addSale(shop)

	var workers sync.WaitGroup
	for range 3 {
		workers.Go(func() { assert.NoError(t, f.FanOut(t.Context())) })
	}
	workers.Wait()
	var entries int
	require.NoError(t, f.db.GetContext(t.Context(), &entries, "SELECT COUNT(*) FROM feeds"))
	assert.Equal(t, len(follows), entries)
}
