package platform

import (
	"context"
	"time"
)

const (
	// RequestTimeout is a request's deadline. It leaves room to respond within three seconds.
	RequestTimeout = 2700 * time.Millisecond
	// ReadTimeout bounds one read from one store, so that a request has time left for the other store.
	ReadTimeout = time.Second
	// StepTimeout bounds one step of background work.
	StepTimeout = 5 * time.Second
	// LongTimeout bounds a request that has to read or change a whole sale.
	LongTimeout = 2 * time.Minute
)

// FullBatch is the most rows that one step reads or writes.
const FullBatch = 1000

// StepContext bounds one step of background work.
func (e Env) StepContext(ctx context.Context) (context.Context, context.CancelFunc) {
	return e.WithTimeout(ctx, StepTimeout)
}

// LongContext replaces a request's deadline with LongTimeout.
func (e Env) LongContext(ctx context.Context) (context.Context, context.CancelFunc) {
	return e.WithTimeout(context.WithoutCancel(ctx), LongTimeout)
}

// CleanupContext gives time to store the fact of a failure, even if the failure was that ctx ended.
func (e Env) CleanupContext(ctx context.Context) (context.Context, context.CancelFunc) {
	return e.WithTimeout(context.WithoutCancel(ctx), ReadTimeout)
}

// RepeatWhileFull repeats a step for as long as it handles a FullBatch, and returns the total of its counts.
// Each step has its own timeout.
func (e Env) RepeatWhileFull(ctx context.Context, step func(context.Context) (int, error)) (total int, err error) {
	for {
		stepCtx, cancel := e.StepContext(ctx)
		count, err := step(stepCtx)
		cancel()
		total += count
		if err != nil || count < FullBatch {
			return total, err
		}
	}
}
