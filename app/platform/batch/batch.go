// Package batch merges concurrent calls. A flash sale has one hot Redis key and one hot MySQL row, so more
// connections do not make it faster. Fewer and larger operations do.
package batch

import (
	"context"
	"errors"
	"sync"
	"time"

	"seckill/app/platform/clock"
)

// ErrFull is returned at once when too many calls are waiting.
var ErrFull = errors.New("too many requests are waiting")

// Config bounds a Group.
type Config struct {
	// MaxSize is the most calls in one batch.
	MaxSize int
	// MaxWaiting is the most calls in unfinished batches, over all keys.
	MaxWaiting int
	// Timeout runs from a batch's first call, so time spent in the queue counts.
	Timeout time.Duration
	// Pause, if set, says how long to wait for more calls after a batch that was not full.
	Pause func() time.Duration
	// Around and Clock are required.
	Around Around
	Clock  clock.Clock
}

// An Around wraps the run of each batch, to measure the batch or to turn its panic into an error.
type Around func(size int, run func() error) error

// A Func handles a batch, and returns one output for each input or an error for them all.
type Func[K comparable, In, Out any] func(ctx context.Context, key K, inputs []In) ([]Out, error)

// A Group runs one batch at a time for each key. Calls that arrive meanwhile go together in the next,
// in arrival order. Without a Pause, a lone call waits for nothing.
type Group[K comparable, In, Out any] struct {
	config Config
	run    Func[K, In, Out]

	mu sync.Mutex
	// queues has the batches that have not started. A key is present for as long as its goroutine runs.
	queues  map[K][]*batch[In, Out]
	waiting int
}

type batch[In, Out any] struct {
	inputs   []In
	deadline time.Time
	result[Out]
}

type result[Out any] struct {
	done    chan struct{}
	outputs []Out
	err     error
}

// A Call is an input that has been added to a batch.
type Call[Out any] struct {
	// result is nil if too many calls were waiting.
	*result[Out]
	index int
}

// New returns a group that hands its batches to run.
func New[K comparable, In, Out any](config Config, run Func[K, In, Out]) *Group[K, In, Out] {
	return &Group[K, In, Out]{config: config, run: run, queues: map[K][]*batch[In, Out]{}}
}

// Do adds an input to the key's next batch and returns its output.
func (g *Group[K, In, Out]) Do(ctx context.Context, key K, input In) (Out, error) {
	return g.Add(key, input).Wait(ctx)
}

// Wait returns the call's output. If ctx ends first, the input may still run.
func (c Call[Out]) Wait(ctx context.Context) (output Out, err error) {
	if c.result == nil {
		return output, ErrFull
	}
	select {
	case <-c.done:
	case <-ctx.Done():
		return output, ctx.Err()
	}
	if c.err != nil {
		return output, c.err
	}
	return c.outputs[c.index], nil
}

// Waiting counts the calls whose batch, or the pause after it, is not over.
func (g *Group[K, In, Out]) Waiting() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.waiting
}

// Add adds an input to the key's next batch, and returns at once.
func (g *Group[K, In, Out]) Add(key K, input In) Call[Out] {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.waiting >= g.config.MaxWaiting {
		return Call[Out]{}
	}
	g.waiting++

	queue, running := g.queues[key]
	if len(queue) == 0 || len(queue[len(queue)-1].inputs) >= g.config.MaxSize {
		queue = append(queue, g.newBatch())
		g.queues[key] = queue
	}
	if !running {
		go g.drain(key)
	}
	b := queue[len(queue)-1]
	b.inputs = append(b.inputs, input)
	return Call[Out]{result: &b.result, index: len(b.inputs) - 1}
}

// newBatch needs g.mu.
func (g *Group[K, In, Out]) newBatch() *batch[In, Out] {
	// The number of waiting calls is a good estimate of how large the batch will grow.
	capacity := min(g.waiting, g.config.MaxSize)
	return &batch[In, Out]{
		inputs:   make([]In, 0, capacity),
		deadline: g.config.Clock.Now().Add(g.config.Timeout),
		result:   result[Out]{done: make(chan struct{})},
	}
}

// drain runs a key's batches one after another, until its queue is empty.
func (g *Group[K, In, Out]) drain(key K) {
	b := g.next(key, 0)
	for b != nil {
		b.err = g.runBatch(key, b)
		close(b.done)
		if g.config.Pause != nil && len(b.inputs) < g.config.MaxSize {
			_ = g.config.Clock.Sleep(context.Background(), g.config.Pause()) // This context never ends.
		}
		b = g.next(key, len(b.inputs))
	}
}

// runBatch skips a batch whose deadline has passed in the queue.
func (g *Group[K, In, Out]) runBatch(key K, b *batch[In, Out]) error {
	ctx, cancel := g.config.Clock.WithDeadline(context.Background(), b.deadline)
	defer cancel()
	if err := ctx.Err(); err != nil {
		return err
	}
	return g.config.Around(len(b.inputs), func() (err error) {
		b.outputs, err = g.run(ctx, key, b.inputs)
		return err
	})
}

// next stops counting the calls that have finished, and takes the key's next batch. If there is none,
// it removes the key and returns nil.
func (g *Group[K, In, Out]) next(key K, finished int) *batch[In, Out] {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.waiting -= finished
	queue := g.queues[key]
	if len(queue) == 0 {
		delete(g.queues, key)
		return nil
	}
	b := queue[0]
	queue[0] = nil
	g.queues[key] = queue[1:]
	return b
}
