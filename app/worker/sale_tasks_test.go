package worker

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"seckill/app/sale"
)

func TestEachSaleHasOneTaskAtATimeAndOnlySomeRunAtOnce(t *testing.T) {
	onFakeTime(t, func(t *testing.T, h *harness) {
		tasks := NewSaleTasks(h.env, "test", 2)
		var mu sync.Mutex
		starts := map[sale.ID][]int64{}
		start := func(id sale.ID, takes time.Duration) {
			tasks.Start(t.Context(), id, func(ctx context.Context) error {
				mu.Lock()
				starts[id] = append(starts[id], h.millis())
				mu.Unlock()
				return h.env.Sleep(ctx, takes)
			})
		}

		start(1, time.Minute)
		start(1, time.Minute)
		start(2, time.Second)
		start(3, time.Second)
		tasks.Wait()
		start(1, 0)
		tasks.Wait()

		assert.Equal(t, map[sale.ID][]int64{1: {0, 60_000}, 2: {0}, 3: {1000}}, starts)
	})
}

func TestATaskThatPanicsIsLoggedAndFreesItsSale(t *testing.T) {
	onFakeTime(t, func(t *testing.T, h *harness) {
		tasks := NewSaleTasks(h.env, "test", 1)

		for range 2 {
			tasks.Start(t.Context(), 1, func(context.Context) error { panic("a bad row") })
			tasks.Wait()
		}

		assert.Equal(t, 2, h.logged("work on a sale failed"))
	})
}
