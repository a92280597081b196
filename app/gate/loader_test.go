package gate

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/sale"
)

// These tests cover close_gate.lua, load_holds.lua, open_gate.lua and drop_gate.lua.

func TestBeginLoadingKeepsOnlyTheQueuedOrders(t *testing.T) {
	f := openSale(t, maxLapses(1))
	f.release(expired(f.buy(hats("ann", 1))))
	f.buy(hats("bob", 1))

	loader := f.beginLoading(firstEpoch + 1)

	status := f.status()
	assert.False(t, status.Open)
	assert.EqualValues(t, firstEpoch+1, status.Epoch)
	assert.Zero(t, status.Holds)
	assert.Zero(t, f.usedHats())
	assert.EqualValues(t, 1, status.Queued)

	require.NoError(t, loader.Open(f.ctx, f.sale))
	assert.EqualValues(t, firstEpoch+1, f.buy(hats("ann", 1)).Epoch, "the lapse is gone too")
}

func TestEarlierEpochCannotCloseTheGate(t *testing.T) {
	f := openSale(t)
	_, err := f.gate.BeginLoading(f.ctx, f.sale.ID, firstEpoch-1)
	assert.ErrorIs(t, err, ErrClosed)
	assert.True(t, f.status().Open)
}

func TestLoadStopsOnceItNoLongerOwnsTheGate(t *testing.T) {
	for name, interrupt := range map[string]func(*fixture){
		"a later load has begun":   func(f *fixture) { f.beginLoading(firstEpoch + 1) },
		"Redis has restarted":      func(f *fixture) { f.setField("state", "loading_on", "another run_id") },
		"Redis has lost the state": func(f *fixture) { f.deleteHash("state") },
	} {
		t.Run(name, func(t *testing.T) {
			f := unloadedSale(t)
			loader := f.beginLoading(firstEpoch)
			interrupt(f)

			assert.ErrorIs(t, loader.Add(f.ctx, []sale.Order{f.ledgerOrder("ann", 1, sale.Paid)}), ErrClosed)
			assert.ErrorIs(t, loader.Open(f.ctx, f.sale), ErrClosed)
			assert.False(t, f.status().Open)
			assert.Zero(t, f.gate.redis.HLen(f.ctx, f.gate.holdsKey(f.sale.ID)).Val())
		})
	}
}

func TestRepeatedOpenDoesNotResetTheCounts(t *testing.T) {
	f := unloadedSale(t)
	loader := f.beginLoading(firstEpoch)
	require.NoError(t, loader.Add(f.ctx, []sale.Order{f.ledgerOrder("ann", 1, sale.Paid)}))
	require.NoError(t, loader.Open(f.ctx, f.sale))
	f.buy(hats("bob", 2))

	assert.ErrorIs(t, loader.Open(f.ctx, f.sale), ErrClosed)
	assert.Equal(t, 3, f.usedHats())
}

func TestLoadRestoresWhatTheLedgerKnows(t *testing.T) {
	f := unloadedSale(t, maxLapses(2), func(s *sale.Sale) { s.Items[0].Recorded, s.Items[0].Closed = 6, 4 })
	paid := f.ledgerOrder("ann", 1, sale.Paid)
	writtenOff := refunded(f.ledgerOrder("bob", 2, sale.Paid), true)
	keyed := f.ledgerOrder("cat", 3, sale.Expired)
	keyed.RequestKey = "key"

	loader := f.beginLoading(firstEpoch)
	require.NoError(t, loader.Add(f.ctx, []sale.Order{f.ledgerOrder("dan", 1, sale.Expired), paid, keyed}))
	require.NoError(t, loader.Add(f.ctx, []sale.Order{writtenOff}))
	require.NoError(t, loader.Add(f.ctx, []sale.Order{f.ledgerOrder("dan", 1, sale.Expired)}))
	require.NoError(t, loader.Open(f.ctx, f.sale))

	assert.Equal(t, 3, f.usedHats())
	assert.EqualValues(t, 10, f.status().Activity)
	assert.EqualValues(t, 1, f.status().Holds)
	assert.Equal(t, Decision{HeldOrder: paid.ID}, f.admit(hats("ann", 1)))
	assert.Equal(t, Decision{HeldOrder: keyed.ID}, f.admit(withKey(hats("cat", 1), "key")))
	assert.Equal(t, Decision{Refusal: sale.ErrTooManyLapses}, f.admit(hats("dan", 1)))
	assert.Equal(t, 1, f.release(refunded(writtenOff, false)))
	assert.Equal(t, 1, f.usedHats())
}

// A cluster's client may send a script again when it loses the response.
func TestAChunkThatIsSentTwiceCountsItsLapsesOnce(t *testing.T) {
	f := unloadedSale(t, maxLapses(2))
	loading := f.beginLoading(firstEpoch).(*loader)
	args := loading.count([]sale.Order{f.ledgerOrder("ann", 1, sale.Expired)})
	for range 2 {
		require.NoError(t, loading.gate.run(f.ctx, loadHoldsScript, f.sale.ID, args...).Err())
	}
	require.NoError(t, loading.Open(f.ctx, f.sale))

	assert.NoError(t, f.admit(hats("ann", 1)).Refusal)
}

func TestLoadKeepsEveryUnitForAWaitingLine(t *testing.T) {
	f := openSale(t, stock(1), func(s *sale.Sale) { s.Items[0].Waiting = 4 })
	assert.Equal(t, sale.ErrSoldOut, f.admit(hats("ann", 1)).Refusal)
}

func TestDropKeepsAGateThatIsStillNeeded(t *testing.T) {
	for name, c := range map[string]struct {
		settled, queued, laterTerms, laterEpoch bool
		wantResult, wantKeys                    bool
	}{
		"far off":                      {wantResult: true},
		"far off, with a queued order": {queued: true, wantKeys: true},
		"far off, with later terms":    {laterTerms: true, wantKeys: true},
		"settled":                      {settled: true, queued: true, laterTerms: true, wantResult: true},
		"loaded again since":           {settled: true, laterEpoch: true, wantResult: true, wantKeys: true},
	} {
		t.Run(name, func(t *testing.T) {
			f := openSale(t)
			f.release(expired(f.buy(hats("ann", 1))))
			seen := f.sale.Clone()
			seen.Settled = c.settled
			if c.queued {
				f.buy(hats("bob", 1))
			}
			if c.laterTerms {
				f.change()
			}
			if c.laterEpoch {
				f.load(firstEpoch + 1)
			}

			result, err := f.gate.Drop(f.ctx, &seen, firstEpoch)

			require.NoError(t, err)
			assert.Equal(t, c.wantResult, result)
			assert.Equal(t, c.wantKeys, f.keyCount() > 0)
		})
	}
}
