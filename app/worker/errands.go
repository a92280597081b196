package worker

import (
	"context"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"seckill/app/ledger"
)

const (
	errandInterval = 200 * time.Millisecond
	// errandTimeout bounds one call to the outside. Its lease leaves time to note how it went.
	errandTimeout = 10 * time.Second
	errandLease   = errandTimeout + 2*time.Second
	// failurePause keeps a place taken after a failure, so that a dead receiver costs few tries a second.
	failurePause = time.Second
)

// errands runs the calls that the ledger says are due, so many at once. A slow one holds up only its own place.
func errands[T any](
	ctx context.Context, w *worker, name string, places int,
	claim func(context.Context, ledger.Claim) ([]T, error), run func(context.Context, *T) error,
) {
	taken := make(chan struct{}, places)
	complaints := rate.Sometimes{Interval: time.Minute}
	var running sync.WaitGroup
	defer running.Wait()

	start := func(errand *T) {
		defer func() { <-taken }()
		limited, cancel := context.WithTimeout(ctx, errandTimeout)
		defer cancel()
		err := run(limited, errand)
		if w.Metrics.Errand(name, err == nil); err != nil && ctx.Err() == nil {
			complaints.Do(func() { w.Log.Warn("a call failed and will be tried again", "loop", name, "error", err) })
			sleep(ctx, failurePause)
		}
	}
	w.every(ctx, name, errandInterval, func(ctx context.Context) error {
		for {
			taken <- struct{}{} // waits for a free place
			<-taken
			querying, cancel := context.WithTimeout(ctx, queryTimeout)
			due, err := claim(querying, ledger.Claim{Limit: places - len(taken), Lease: errandLease})
			cancel()
			if len(due) == 0 {
				return err
			}
			for i := range due {
				taken <- struct{}{}
				running.Go(func() { start(&due[i]) })
			}
		}
	})
}

func sleep(ctx context.Context, duration time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
}
