package gate

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/sale"
)

// These tests cover prelude.lua and store_process_ids.lua.

func TestGateThatMayHaveLostWritesIsClosedToEveryScript(t *testing.T) {
	faults := map[string]func(*fixture){
		"a restart":       (*fixture).simulateRestart,
		"lost state":      func(f *fixture) { f.deleteHash("state") },
		"lost holds":      func(f *fixture) { f.deleteHash("holds") },
		"a load half run": func(f *fixture) { f.beginLoading(firstEpoch + 1) },
	}
	for name, fault := range faults {
		for _, refusesInfo := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s, INFO refused: %t", name, refusesInfo), func(t *testing.T) {
				f := unloadedSale(t)
				f.gate.redis.refusesInfo.Store(refusesInfo)
				f.load(firstEpoch)
				order, before := f.buy(hats("ann", 1)), f.status()
				id := f.sale.ID

				fault(f)

				assert.Equal(t, Decision{Err: ErrClosed}, f.admit(hats("bob", 1)))
				_, err := f.gate.AdmitRevivals(f.ctx, id, []sale.Order{order})
				assert.ErrorIs(t, err, ErrClosed)
				_, err = f.gate.Release(f.ctx, id, []sale.Order{expired(order)})
				assert.ErrorIs(t, err, ErrClosed)
				assert.ErrorIs(t, f.gate.NarrowTerms(f.ctx, f.sale, false), ErrClosed)
				assert.ErrorIs(t, f.gate.SetLine(f.ctx, id, 1, before, nil), ErrClosed)
				assert.ErrorIs(t, f.gate.run(f.ctx, storeProcessIDsScript, id).Err(), ErrClosed)
				assert.False(t, f.status().Open)
			})
		}
	}
}

func TestStatusesRestoresTheAddressForClientsWithoutInfo(t *testing.T) {
	f := openSale(t)
	isOpenWithoutInfo := func() bool {
		f.gate.redis.refusesInfo.Store(true)
		defer f.gate.redis.refusesInfo.Store(false)
		return f.status().Open
	}
	f.setField("holds", addressField, "the address before SCRIPT FLUSH")
	require.True(t, f.status().Open)
	require.False(t, isOpenWithoutInfo())

	_, err := f.gate.Statuses(f.ctx, []sale.ID{f.sale.ID})

	require.NoError(t, err)
	assert.True(t, isOpenWithoutInfo())
}

func TestStatusesAddsTheRunIDToAGateOpenedWithoutInfo(t *testing.T) {
	f := unloadedSale(t)
	f.gate.redis.refusesInfo.Store(true)
	f.load(firstEpoch)
	f.gate.redis.refusesInfo.Store(false)
	require.Empty(t, f.status().fields["open_on"])

	_, err := f.gate.Statuses(f.ctx, []sale.ID{f.sale.ID})

	require.NoError(t, err)
	assert.Regexp(t, "^[0-9a-f]{40}$", f.status().fields["open_on"])
}
