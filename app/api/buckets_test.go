package api

import (
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/time/rate"

	"seckill/app/sale"
)

func TestShopperBucketsAgreeWithALimiterEach(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	buckets := newBuckets[sale.Shopper](4, burst(4))
	limiters := []*rate.Limiter{rate.NewLimiter(4, 8), rate.NewLimiter(4, 8), rate.NewLimiter(4, 8)}
	verdicts := map[bool]int{}
	for now, step := time.Now(), 0; step < 20_000; step++ {
		// Steps of 1/64 s keep the limiters' floating point exact.
		now = now.Add(time.Duration(dice.IntN(3)+dice.IntN(100)/99*dice.IntN(400)) * time.Second / 64)
		who := dice.IntN(len(limiters))
		allowed := buckets.allow(sale.Shopper{ID: strconv.Itoa(who)}, now)
		require.Equal(t, limiters[who].AllowN(now, 1), allowed, "step %d", step)
		verdicts[allowed]++
	}
	assert.Greater(t, min(verdicts[true], verdicts[false]), 1000)
}

func TestShopperBucketsStayBoundedAndRememberAScript(t *testing.T) {
	buckets, now := newBuckets[sale.Shopper](5, burst(5)), time.Now()
	allowed := 0
	for i := range 1_000_000 {
		buckets.allow(sale.Shopper{ID: strconv.Itoa(i)}, now)
		if i%10_000 == 0 && buckets.allow(sale.Shopper{ID: "script"}, now) {
			allowed++
		}
	}
	assert.Equal(t, 10, allowed)
	assert.LessOrEqual(t, len(buckets.young)+len(buckets.old), 2*maxBucketsPerGeneration)
}
