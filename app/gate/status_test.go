package gate

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/sale"
)

// These tests cover read_status.lua.

func TestStatusOfAnUnloadedGateIsClosedAndEmpty(t *testing.T) {
	status := unloadedSale(t).status()
	assert.WithinDuration(t, time.Now(), status.Now, time.Minute)
	assert.Equal(t, &Status{Now: status.Now, fields: status.fields}, status)
}

func TestBacklogAgeIsThatOfTheOldestQueuedOrder(t *testing.T) {
	f := openSale(t)
	f.buy(hats("ann", 1))
	assert.False(t, f.status().MayHaveQueuedFor(time.Hour))

	createdAt := time.UnixMilli(f.status().Now.Add(-time.Hour).UnixMilli())
	f.setField("queued", "old:1", fmt.Sprintf("2:5\n%d\n60\n0\nCNY\n250\nhat\n1\n\n\njwt:bob", createdAt.UnixMilli()))

	status := f.status()
	assert.Equal(t, status.Now.Sub(createdAt), status.BacklogAge)
	assert.True(t, status.MayHaveQueuedFor(time.Hour))
}

func TestBacklogLargerThanTheSampleMayBeOfAnyAge(t *testing.T) {
	f := openSale(t, stock(100))
	for i := range sampleSize + 1 {
		require.False(t, f.status().MayHaveQueuedFor(time.Hour))
		f.buy(hats(fmt.Sprint(i), 1))
	}
	assert.True(t, f.status().MayHaveQueuedFor(time.Hour))
}

func TestStatusesReturnsTheReadableSalesBesideTheError(t *testing.T) {
	f := openSale(t)
	damaged := addSale(t, f.gate, 2)
	require.NoError(t, f.gate.redis.Set(f.ctx, f.gate.queuedKey(damaged.sale.ID), "not a hash", 0).Err())

	statuses, err := f.gate.Statuses(f.ctx, []sale.ID{1, 2, 3})

	assert.ErrorContains(t, err, "read_status.lua")
	require.Len(t, statuses, 2)
	assert.True(t, statuses[1].Open)
	assert.False(t, statuses[3].Open)
}
