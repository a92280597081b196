package gate

import (
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// This test covers probe.lua.

func TestCheckLeavesNoKeysAndSparesRealSales(t *testing.T) {
	f := openSale(t)
	f.buy(hats("ann", 1))

	require.NoError(t, f.gate.Check(f.ctx, slog.New(slog.DiscardHandler)))

	probeKeys, err := f.gate.redis.Keys(f.ctx, f.gate.prefix+"probe:*").Result()
	require.NoError(t, err)
	assert.Empty(t, probeKeys)
	assert.Equal(t, 1, f.usedHats())
	assert.True(t, f.gate.ReadsRunID())
}
