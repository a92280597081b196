// Package platform has what every use case is given by its process. Its subpackages are plumbing that knows nothing
// of sales or orders.
package platform

import (
	"log/slog"
	"math/rand/v2"
	"time"

	"seckill/app/platform/batch"
	"seckill/app/platform/clock"
	"seckill/app/platform/metrics"
	"seckill/app/platform/random"
	"seckill/app/platform/readcache"
)

// An Env is a process's clock, randomness, metrics and log.
type Env struct {
	clock.Clock
	// Random must be safe for concurrent use.
	Random  rand.Source
	Metrics *metrics.Metrics
	Log     *slog.Logger
}

// NewEnv returns the machine's clock, secure randomness and a new set of metrics.
func NewEnv(log *slog.Logger) Env {
	return Env{Clock: clock.System, Random: random.Secure, Metrics: metrics.New(log), Log: log}
}

// MaxWaiting is how many calls may wait in one stage. More are refused at once.
const MaxWaiting = 20_000

// Batching configures one stage of batched calls. The stage's name labels its metrics.
func (e Env) Batching(stage string, maxSize int, timeout time.Duration) batch.Config {
	return batch.Config{
		MaxSize: maxSize, MaxWaiting: MaxWaiting, Timeout: timeout,
		Around: e.Metrics.Batches(stage), Clock: e.Clock,
	}
}

// Caching configures a read cache. The name is logged if a load panics.
func (e Env) Caching(name string) readcache.Config {
	guard := func(load func() error) error { return e.Metrics.Recover(name, load) }
	return readcache.Config{Clock: e.Clock, Random: e.Random, Guard: guard}
}
