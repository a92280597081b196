package crowd

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// Rush opens the connections, and then plays the turns 0 to count-1, each on whichever connection is free.
// A turn adds to the tally the answers that should count. The first error ends the rush.
func Rush(ctx context.Context, target Target, connections, count int, turn func(c *Conn, tally *Tally, i int) error) (*Tally, error) {
	conns := make([]Conn, min(connections, count))
	for i := range conns {
		conns[i].Target = target
		if err := conns[i].Dial(); err != nil {
			return nil, err
		}
		defer conns[i].Close()
	}

	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	tallies := make([]Tally, len(conns))
	var next atomic.Int64
	var players sync.WaitGroup
	began := time.Now()
	for i := range conns {
		players.Go(func() {
			for n := int(next.Add(1)); n <= count && ctx.Err() == nil; n = int(next.Add(1)) {
				if err := turn(&conns[i], &tallies[i], n-1); err != nil {
					stop(err)
				}
			}
		})
	}
	players.Wait()

	total := &Tally{Elapsed: time.Since(began)}
	for i := range tallies {
		total.Merge(&tallies[i])
	}
	return total, context.Cause(ctx)
}
