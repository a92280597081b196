// Package clock is the use cases' only way to read the time, to wait or to set a deadline, so that a test can
// control all three.
package clock

import (
	"context"
	"time"
)

// A Clock is safe for concurrent use.
type Clock interface {
	Now() time.Time
	Since(earlier time.Time) time.Duration
	// Sleep returns nil after the duration, or the context's error if the context ends first.
	Sleep(ctx context.Context, duration time.Duration) error
	WithTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc)
	WithDeadline(ctx context.Context, deadline time.Time) (context.Context, context.CancelFunc)
}

// System is the machine's clock.
var System Clock = system{}

type system struct{}

func (system) Now() time.Time { return time.Now() }

func (system) Since(earlier time.Time) time.Duration { return time.Since(earlier) }

func (system) Sleep(ctx context.Context, duration time.Duration) error {
	if duration <= 0 {
		return ctx.Err()
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(duration):
		return nil
	}
}

func (system) WithTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, timeout)
}

func (system) WithDeadline(ctx context.Context, deadline time.Time) (context.Context, context.CancelFunc) {
	return context.WithDeadline(ctx, deadline)
}
