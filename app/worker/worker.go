// Package worker runs background loops. It knows how to repeat, pace and log work, but not what the work is:
// each loop lives with its use case, and app/usecases/loops.go lists them all.
//
// Every loop may run in any number of processes at once.
package worker

import (
	"context"
	"sync"
	"time"

	"seckill/app/platform"
)

// QueryTimeout bounds a query with which a loop finds work, or saves its result.
const QueryTimeout = 3 * time.Second

// A Loop runs until its context ends. Work that this cuts short is done again by another process.
type Loop func(context.Context)

// Run runs loops side by side, and returns when all have stopped.
func Run(ctx context.Context, loops ...Loop) {
	var running sync.WaitGroup
	for _, loop := range loops {
		running.Go(func() { loop(ctx) })
	}
	running.Wait()
}

// Every runs a pass at once, and then at each interval. A series of failures is logged when it begins and ends.
func Every(
	ctx context.Context, env platform.Env, name string, interval time.Duration, pass func(context.Context) error,
) {
	failing := false
	for {
		began := env.Now()
		err := env.Metrics.Recover(name, func() error { return pass(ctx) })
		switch {
		case ctx.Err() != nil:
			return
		case err != nil && !failing:
			env.Log.Warn("a loop is failing and will keep trying", "loop", name, "error", err)
		case err == nil && failing:
			env.Log.Info("a loop works again", "loop", name)
		}
		failing = err != nil
		if env.Sleep(ctx, interval-env.Since(began)) != nil {
			return
		}
	}
}

// RestartOnPanic returns a loop that starts again a second after each panic.
func RestartOnPanic(env platform.Env, name string, loop Loop) Loop {
	return func(ctx context.Context) {
		for {
			panicErr := env.Metrics.Recover(name, func() error {
				loop(ctx)
				return nil
			})
			if panicErr == nil || env.Sleep(ctx, time.Second) != nil {
				return
			}
		}
	}
}
