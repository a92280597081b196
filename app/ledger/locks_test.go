package ledger

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/sale"
)

func TestRecordInABusySale(t *testing.T) {
	db := newDatabase(t)

	// recordBehindLock holds the sale's row until Record is waiting for it.
	recordBehindLock := func(f *fixture, release func(), onBusy OnBusy) error {
		done := make(chan error, 1)
		go func() {
			_, err := f.Record(f.t.Context(), []*sale.Order{f.queued("ann", 1)}, onBusy)
			done <- err
		}()
		f.awaitLockingRead()
		release()
		return <-done
	}

	t.Run("Wait stores the order once the row is free", func(t *testing.T) {
		f := newFixture(t, db, 1)
		require.NoError(t, recordBehindLock(f, f.holdSaleRow(), Wait))
		assert.EqualValues(t, 1, f.item().Used)
	})

	t.Run("a batch of several sales skips the busy one", func(t *testing.T) {
		busy, free := newFixture(t, db, 1), newFixture(t, db, 1)
		defer busy.holdSaleRow()()
		skipped := busy.queued("ann", 1)
		result := free.record(skipped, free.queued("ann", 1))
		assert.Equal(t, []*sale.Order{skipped}, result.Skipped)
		assert.EqualValues(t, 0, busy.item().Used)
		assert.EqualValues(t, 1, free.item().Used)
	})

	t.Run("SkipBusy gives up until the row is free", func(t *testing.T) {
		f := newFixture(t, db, 1)
		batch := []*sale.Order{f.queued("ann", 1)}
		release := f.holdSaleRow()
		for range 3 {
			_, err := f.Record(t.Context(), batch, SkipBusy)
			require.ErrorIs(t, err, ErrBusy)
		}
		release()
		// The first try's query is still waiting in MySQL. It gets the row for a moment, until its connection ends.
		require.EventuallyWithT(t, func(c *assert.CollectT) {
			_, err := f.Record(t.Context(), batch, SkipBusy)
			assert.NoError(c, err)
		}, time.Minute, 10*time.Millisecond)
		assert.EqualValues(t, 1, f.item().Used)
	})

	t.Run("SkipBusy waits if other writers are making progress", func(t *testing.T) {
		f := newFixture(t, db, 2)
		f.busySales.Store(f.saleID, progressOf(f.sale()))
		f.unpaid("bob")
		require.NoError(t, recordBehindLock(f, f.holdSaleRow(), SkipBusy))
		assert.EqualValues(t, 2, f.item().Used)
	})
}
