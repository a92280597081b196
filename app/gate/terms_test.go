package gate

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/sale"
)

// These tests cover set_terms.lua and narrow_terms.lua.

func TestSetTermsTakesOnlyALaterVersion(t *testing.T) {
	for version, wantStock := range map[int64]int64{2: 10, 3: 10, 4: 99, 10: 99} {
		f := openSale(t)
		f.buy(hats("ann", 1))
		f.sale.TermsVersion = version
		f.sale.Items[0].Stock = 99

		require.NoError(t, f.gate.SetTerms(f.ctx, f.sale))

		want := sale.Item{SKU: hat, Price: 250, Stock: wantStock, Used: 1}
		assert.Equal(t, want, f.status().Item(hat), "version %d", version)
		assert.Equal(t, max(3, version), f.status().TermsVersion)
	}
}

func TestSetTermsLeavesAnUnloadedGateAlone(t *testing.T) {
	f := unloadedSale(t)
	f.change()
	assert.Zero(t, f.keyCount())
}

func TestDeletedSaleAdmitsNobody(t *testing.T) {
	f := openSale(t)
	f.change(func(s *sale.Sale) { s.Deleted = true })
	assert.Equal(t, Decision{Err: ErrClosed}, f.admit(hats("ann", 1)))
}

func TestNarrowTermsCutsAllTheStockOrNone(t *testing.T) {
	for name, c := range map[string]struct {
		version, scarves int64
		freeze           bool
		want             error
	}{
		"down to the units in use": {version: 4, scarves: 2},
		"the same version again":   {version: 3, scarves: 2},
		"below the units in use":   {version: 4, scarves: 1, want: sale.StockInUse(scarf, 2)},
		"a freeze after an order":  {version: 4, scarves: 1, freeze: true, want: sale.ErrHasOrders},
		"an earlier version":       {version: 2, scarves: 1, freeze: true, want: ErrClosed},
	} {
		t.Run(name, func(t *testing.T) {
			f := openSale(t, withScarf)
			f.buy(sale.Attempt{Shopper: shopper("ann"), SKU: scarf, Quantity: 2})
			narrowed := f.sale.Clone()
			narrowed.TermsVersion = c.version
			narrowed.Items[0].Stock = 7
			narrowed.Items[1].Stock = c.scarves

			require.Equal(t, c.want, f.gate.NarrowTerms(f.ctx, &narrowed, c.freeze))

			want, status := &narrowed, f.status()
			if c.want != nil {
				want = f.sale
			}
			assert.Equal(t, want.TermsVersion, status.TermsVersion)
			assert.Equal(t, want.Items[0].Stock, status.Item(hat).Stock)
			assert.Equal(t, want.Items[1].Stock, status.Item(scarf).Stock)
		})
	}
}

func TestFreezeLastsUntilTheNextTerms(t *testing.T) {
	f := openSale(t)
	require.NoError(t, f.gate.NarrowTerms(f.ctx, f.sale, true))
	assert.Equal(t, Decision{Err: ErrClosed}, f.admit(hats("ann", 1)))
	f.change()
	f.buy(hats("ann", 1))
}
