package ledger

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/platform/database"
	"seckill/app/sale"
)

func requestWith(key string, content byte) Idempotency {
	return Idempotency{Key: key, Digest: bytes.Repeat([]byte{content}, 32)}
}

func editWith(change func(*sale.Sale)) Edit {
	return func(s *sale.Sale) (sale.Sale, error) {
		next := s.Clone()
		change(&next)
		return next, nil
	}
}

func TestSales(t *testing.T) {
	db := newDatabase(t)
	t.Run("settling", func(t *testing.T) { testSettle(t, db) })

	t.Run("a new sale keeps every field", func(t *testing.T) {
		f := newFixture(t, db, 1)
		shop, err := f.CreateShop(t.Context(), sale.Shop{Name: "Flagship"})
		require.NoError(t, err)
		want := newSale(3)
		want.ShopID, want.Description, want.ImageURL, want.Metadata = shop.ID, "Long text", "/a.png", `{"a":"b"}`
		want.OfferWindow, want.RequiredClaim, want.MaxLapses, want.Paused = 2*time.Minute, "member", 2, true
		want.Line.Seed = sale.Seed{1, 2, 3}
		want.Items = append(want.Items, sale.Item{SKU: "case", Price: 20, Stock: 7})
		f.saleID, err = f.CreateSale(t.Context(), want, Idempotency{})
		require.NoError(t, err)

		want.ID, want.TermsVersion = f.saleID, 1
		assert.Equal(t, *want, f.sale().Sale)
		assert.Equal(t, sale.CodeHasSales, sale.CodeOf(f.DeleteShop(t.Context(), shop.ID)))
	})

	t.Run("a sale of an unknown shop is refused", func(t *testing.T) {
		s := newSale(1)
		s.ShopID = 9999
		_, err := newFixture(t, db, 1).CreateSale(t.Context(), s, Idempotency{})
		assert.ErrorIs(t, err, sale.ErrUnknownShop)
	})

	t.Run("an idempotency key creates one sale", func(t *testing.T) {
		f := newFixture(t, db, 1)
		var ids [2]sale.ID
		create := func(i int) func() {
			return func() {
				var err error
				ids[i], err = f.CreateSale(t.Context(), newSale(1), requestWith("create", 1))
				assert.NoError(t, err)
			}
		}
		together(create(0), create(1))
		assert.Equal(t, ids[0], ids[1])
		_, err := f.CreateSale(t.Context(), newSale(1), requestWith("create", 2))
		assert.Equal(t, sale.CodeKeyReused, sale.CodeOf(err))
	})

	t.Run("an import stores all of its sales or none", func(t *testing.T) {
		f := newFixture(t, db, 1)
		good := sale.Import{Sale: *newSale(1), Key: "good", Digest: requestWith("", 1).Digest}
		bad := sale.Import{Sale: *newSale(1), Key: "bad", Digest: good.Digest}
		bad.ShopID = 9999
		results, err := f.ImportSales(t.Context(), []sale.Import{good, bad}, false)
		require.NoError(t, err)
		assert.Equal(t, []ImportResult{{}, {UnknownShop: true}}, results)

		for _, existed := range []bool{false, true} {
			results, err = f.ImportSales(t.Context(), []sale.Import{good}, false)
			require.NoError(t, err)
			assert.Equal(t, []ImportResult{{ID: f.saleID + 1, Existed: existed}}, results)
		}
	})

	t.Run("an edit keeps the counters, and stores its response", func(t *testing.T) {
		f := newFixture(t, db, 1)
		f.unpaid("ann")
		version := f.sale().TermsVersion
		request := &IdempotentRequest{
			Idempotency: requestWith("edit", 1),
			Response:    func(s *sale.Sale) ([]byte, error) { return []byte(s.Title), nil },
		}
		edit := editWith(func(s *sale.Sale) { s.Title, s.Items[0].Stock = "Second day", 9 })
		next, err := f.UpdateSale(t.Context(), f.saleID, version, edit, request, Wait)
		require.NoError(t, err)

		assert.Equal(t, next, f.sale().Sale)
		assert.Equal(t, version+1, next.TermsVersion)
		assert.EqualValues(t, 8, f.item().Available())
		response, err := f.SavedResponse(t.Context(), request.Idempotency)
		require.NoError(t, err)
		assert.Equal(t, "Second day", string(response))
	})

	t.Run("MySQL refuses a stock below the units in use", func(t *testing.T) {
		f := newFixture(t, db, 1)
		f.unpaid("ann")
		before := f.sale().Sale
		edit := editWith(func(s *sale.Sale) { s.Title, s.Items[0].Stock = "Cut", 0 })
		_, err := f.UpdateSale(t.Context(), f.saleID, before.TermsVersion, edit, nil, Wait)
		require.ErrorContains(t, err, "never_oversold")
		assert.Equal(t, before, f.sale().Sale)
	})

	for name, write := range map[string]func(f *fixture, seen *StoredSale) error{
		"edits": func(f *fixture, seen *StoredSale) error {
			_, err := f.UpdateSale(f.t.Context(), seen.ID, seen.TermsVersion, Unchanged, nil, Wait)
			return err
		},
		"narrowings": func(f *fixture, seen *StoredSale) error {
			return f.BeginNarrowing(f.t.Context(), seen.ID, seen.TermsVersion, time.Minute)
		},
		"rebuilds": func(f *fixture, seen *StoredSale) error {
			return f.BeginRebuild(f.t.Context(), seen, seen.Epoch+1, 0)
		},
	} {
		t.Run("only one of two "+name+" of the same version wins", func(t *testing.T) {
			f := newFixture(t, db, 1)
			seen := f.sale()
			var first, second error
			together(func() { first = write(f, seen) }, func() { second = write(f, seen) })
			assert.ElementsMatch(t, []error{nil, ErrSuperseded}, []error{first, second})
			assert.Equal(t, seen.TermsVersion+1, f.sale().TermsVersion)
		})
	}
}

func testSettle(t *testing.T, db *database.DB) {
	deleteReleases := func(f *fixture) { require.NoError(f.t, f.DeleteReleases(f.t.Context(), f.pendingReleases())) }
	settle := func(f *fixture) { require.NoError(f.t, f.Settle(f.t.Context(), f.sale(), Wait)) }

	for _, test := range []struct {
		name    string
		prepare func(f *fixture)
		want    bool
	}{
		{"a sale with only paid orders settles", func(f *fixture) { f.apply(pay(f.unpaid("ann"))) }, true},
		{"an unpaid order prevents it", func(f *fixture) { f.unpaid("ann") }, false},
		{"a pending release prevents it", func(f *fixture) { f.expired("ann") }, false},
		{"a pending payment prevents it", func(f *fixture) {
			f.apply(pay(f.expired("ann")))
			deleteReleases(f)
		}, false},
		{"a stale gate prevents it", func(f *fixture) {
			require.NoError(f.t, f.BeginRebuild(f.t.Context(), f.sale(), 2, 0))
		}, false},
	} {
		t.Run(test.name, func(t *testing.T) {
			f := newFixture(t, db, 1)
			test.prepare(f)
			settle(f)
			assert.Equal(t, test.want, f.sale().Settled)
		})
	}

	t.Run("a change since the caller's read prevents it", func(t *testing.T) {
		f := newFixture(t, db, 1)
		seen := f.sale()
		f.rebuildGate()
		require.NoError(t, f.Settle(t.Context(), seen, Wait))
		assert.False(t, f.sale().Settled)
	})

	t.Run("a late payment revives an order without the gate", func(t *testing.T) {
		f := newFixture(t, db, 2)
		anns, bobs := f.expired("ann"), f.expired("bob")
		f.apply(pay(f.unpaid("bob")))
		deleteReleases(f)
		settle(f)
		f.apply(pay(bobs), pay(anns))
		assert.Equal(t, sale.Paid, f.stored(anns).Status)
		assert.Equal(t, []sale.PaymentStatus{sale.PaymentRefundDue}, f.paymentStatuses(bobs), "Bob has another order")

		f.apply(refund(anns, true))
		assert.Empty(t, f.pendingReleases().Orders)
		f.assertCountersMatchOrders()
	})

	for name, reopen := range map[string]func(f *fixture){
		"a late order": func(f *fixture) { f.unpaid("ann") },
		"an edit with an end in the future": func(f *fixture) {
			_, err := f.UpdateSale(f.t.Context(), f.saleID, f.sale().TermsVersion, Unchanged, nil, Wait)
			require.NoError(f.t, err)
		},
	} {
		t.Run(name+" reopens the sale, and asks for a gate", func(t *testing.T) {
			f := newFixture(t, db, 1)
			settle(f)
			require.NoError(t, f.MarkGateDropped(t.Context(), f.sale(), Wait))
			gated, err := f.GatedIDs(t.Context(), Selling)
			require.NoError(t, err)
			assert.NotContains(t, gated, f.saleID)

			reopen(f)
			assert.True(t, f.sale().HasGate())
			assert.True(t, f.sale().Stale)
		})
	}
}
