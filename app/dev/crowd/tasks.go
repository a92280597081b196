package crowd

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// RunTasks opens the connections, and then runs the tasks 0 to count-1, each on whichever connection is free.
// A task adds to the tally the responses that should count. The first error ends the rush.
func RunTasks(
	ctx context.Context, target Target, connections, count int, task func(conn *Conn, tally *Tally, i int) error,
) (*Tally, error) {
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
	var started atomic.Int64
	var workers sync.WaitGroup
	began := time.Now()
	for i := range conns {
		workers.Go(func() {
			for ctx.Err() == nil {
				next := int(started.Add(1)) - 1
				if next >= count {
					return
				}
				if err := task(&conns[i], &tallies[i], next); err != nil {
					stop(err)
				}
			}
		})
	}
	workers.Wait()

	total := &Tally{Elapsed: time.Since(began)}
	for i := range tallies {
		total.Merge(&tallies[i])
	}
	return total, context.Cause(ctx)
}
