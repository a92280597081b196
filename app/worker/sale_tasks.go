package worker

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"seckill/app/platform"
	"seckill/app/sale"
)

// SaleTasks runs a loop's work for many sales side by side, so that a slow or locked sale delays no other.
// Each sale has at most one task at a time.
type SaleTasks struct {
	env     platform.Env
	loop    string
	running errgroup.Group
	// busy has the id of each sale whose task is running.
	busy     sync.Map
	warnings rate.Sometimes
}

// NewSaleTasks allows atOnce tasks to run together. The loop's name appears in the log.
func NewSaleTasks(env platform.Env, loop string, atOnce int) *SaleTasks {
	t := &SaleTasks{env: env, loop: loop, warnings: rate.Sometimes{First: 10, Interval: time.Minute}}
	t.running.SetLimit(atOnce)
	return t
}

// Start waits until there is room, and starts the task. It does nothing if the sale has a task running.
func (t *SaleTasks) Start(ctx context.Context, id sale.ID, task func(context.Context) error) {
	if _, isRunning := t.busy.LoadOrStore(id, true); isRunning {
		return
	}
	t.running.Go(func() error {
		defer t.busy.Delete(id)
		err := t.env.Metrics.Recover(t.loop, func() error { return task(ctx) })
		if err != nil && ctx.Err() == nil {
			t.warnings.Do(func() {
				t.env.Log.Warn("work on a sale failed and will be tried again",
					"loop", t.loop, "sale_id", id, "error", err)
			})
		}
		return nil
	})
}

// Wait returns when no task is running.
func (t *SaleTasks) Wait() { _ = t.running.Wait() }
