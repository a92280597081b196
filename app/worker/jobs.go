package worker

import (
	"context"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"seckill/app/ledger"
	"seckill/app/platform"
	"seckill/app/sale"
)

const (
	// JobInterval is how often a loop looks for jobs that are due.
	JobInterval = 200 * time.Millisecond
	// JobTimeout is the shortest timeout that Standard Webhooks advises.
	JobTimeout = 15 * time.Second
	// A claimed job starts within startWithin, or not at all.
	startWithin = 2 * time.Second
	// jobLease leaves a second in which to save the job's result.
	jobLease = startWithin + JobTimeout + time.Second
	// failurePause keeps a runner idle after a failure, so that a dead receiver gets few tries a second.
	failurePause = time.Second
)

// Jobs is a loop of calls to the outside, such as refunds, which the ledger stores until they succeed.
type Jobs[Job any] struct {
	// Name labels the loop's metrics and log lines.
	Name string
	// Runners is how many jobs run at once. A slow job delays only its own runner.
	Runners  int
	Settings ledger.WorkerSettings
	Throttle Throttle

	Claim   func(context.Context, ledger.Claim) ([]Job, error)
	Do      func(context.Context, *Job) error
	OrderID func(*Job) sale.OrderID
}

// Run claims the jobs that are due and does them, until ctx ends.
func (j Jobs[Job]) Run(ctx context.Context, env platform.Env) {
	queue := make(chan *Job)
	warnings := &rate.Sometimes{Interval: time.Minute}
	var runners sync.WaitGroup
	for range j.Runners {
		runners.Go(func() {
			for job := range queue {
				j.runOne(ctx, env, job, warnings)
			}
		})
	}
	j.claimInto(ctx, env, queue)
	close(queue)
	runners.Wait()
}

func (j Jobs[Job]) runOne(ctx context.Context, env platform.Env, job *Job, warnings *rate.Sometimes) {
	jobCtx, cancel := env.WithTimeout(ctx, JobTimeout)
	err := env.Metrics.Recover(j.Name, func() error { return j.Do(jobCtx, job) })
	cancel()
	env.Metrics.CountJob(j.Name, err == nil)
	if err == nil || ctx.Err() != nil {
		return
	}
	warnings.Do(func() {
		env.Log.Warn("a call failed and will be tried again", "loop", j.Name, "order_id", j.OrderID(job), "error", err)
	})
	_ = env.Sleep(ctx, failurePause)
}

// claimInto claims more jobs at a time while they go quickly, since each claim costs a transaction.
func (j Jobs[Job]) claimInto(ctx context.Context, env platform.Env, queue chan<- *Job) {
	limit := j.Runners
	Every(ctx, env, j.Name, JobInterval, func(ctx context.Context) error {
		for {
			queryCtx, cancel := env.WithTimeout(ctx, QueryTimeout)
			due, err := j.Claim(queryCtx, ledger.Claim{Limit: j.Throttle(limit), Lease: jobLease, By: j.Settings})
			cancel()
			if err != nil {
				return err
			}
			isFull := len(due) == limit

			began := env.Now()
			enqueue(ctx, env, due, queue)
			if env.Since(began) > startWithin/4 {
				limit = max(j.Runners, limit/4)
			} else if isFull {
				limit = min(2*limit, ledger.MaxBatch)
			}
			if !isFull {
				return nil
			}
		}
	})
}

// enqueue gives up after startWithin. The jobs that are left are claimed again when their lease is over.
func enqueue[Job any](ctx context.Context, env platform.Env, due []Job, queue chan<- *Job) {
	ctx, cancel := env.WithTimeout(ctx, startWithin)
	defer cancel()
	for i := 0; i < len(due) && ctx.Err() == nil; i++ {
		select {
		case queue <- &due[i]:
		case <-ctx.Done():
		}
	}
}
