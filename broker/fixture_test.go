package broker

import (
	"context"
	"log/slog"
	"sync"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	installation = "ours"
	// waitLimit is long, because a busy machine is slow to declare quorum queues.
	waitLimit    = 30 * time.Second
	pollInterval = 10 * time.Millisecond
)

// A fixture is a broker on a virtual host of its own. Its methods fail the test on an unexpected error.
type fixture struct {
	t      *testing.T
	url    string
	broker *Broker
	// channel lets a test act as an operator or a subscriber.
	channel *amqp.Channel
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	t.Parallel()
	return connect(t, testenv.AMQPURL(t), installation)
}

func connect(t *testing.T, url, installation string) *fixture {
	t.Helper()
	f := &fixture{t: t, url: url, broker: open(t, url, installation)}
	f.waitFor("a connection", f.broker.Connected)

	conn, err := amqp.Dial(url)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	f.channel, err = conn.Channel()
	require.NoError(t, err)
	return f
}

func configFor(url, installation string) Config {
	return Config{URL: url, Installation: installation, Process: "test", Log: slog.New(slog.DiscardHandler)}
}

func open(t *testing.T, url, installation string) *Broker {
	t.Helper()
	b, err := Open(t.Context(), configFor(url, installation))
	require.NoError(t, err)
	t.Cleanup(b.Close)
	return b
}

func (f *fixture) waitFor(what string, condition func() bool) {
	f.t.Helper()
	require.Eventually(f.t, condition, waitLimit, pollInterval, "waiting for %s", what)
}

func (f *fixture) waitForBacklog(queue Queue, want int) {
	f.t.Helper()
	f.waitFor("the backlog of "+string(queue), func() bool {
		backlog, err := f.broker.Backlog(f.t.Context(), queue)
		return err == nil && backlog == want
	})
}

func (f *fixture) publish(messages ...Message) {
	f.t.Helper()
	require.NoError(f.t, f.broker.Publish(f.t.Context(), messages...))
}

// publishWork publishes to the Create queue.
func (f *fixture) publishWork(bodies ...string) {
	f.t.Helper()
	var messages []Message
	for _, body := range bodies {
		messages = append(messages, Message{Body: []byte(body)})
	}
	f.publish(messages...)
}

// get waits for a queue's next message, and does not acknowledge it.
func (f *fixture) get(queue string) amqp.Delivery {
	f.t.Helper()
	var delivery amqp.Delivery
	var err error
	f.waitFor("a message in "+queue, func() (found bool) {
		delivery, found, err = f.channel.Get(queue, false)
		return found || err != nil
	})
	require.NoError(f.t, err)
	return delivery
}

// background runs a loop until the test ends. The function that it returns stops the loop sooner, and waits for it.
func (f *fixture) background(loop func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(f.t.Context())
	var running sync.WaitGroup
	running.Go(func() { loop(ctx) })
	stop = func() {
		cancel()
		running.Wait()
	}
	f.t.Cleanup(stop)
	return stop
}

// A testConsumer reports what happens to its messages.
type testConsumer struct {
	// handled receives each body of the batches that were handled without an error.
	handled chan string
	parked  chan struct{}
	stop    func()
}

func accept(context.Context, []string) error { return nil }

func (f *fixture) consume(queue Queue, handle func(ctx context.Context, bodies []string) error) *testConsumer {
	c := &testConsumer{handled: make(chan string, 1000), parked: make(chan struct{}, 1000)}
	consumer := Consumer{
		Queue:      queue,
		Name:       "consumer",
		BatchDelay: func() time.Duration { return 0 },
		OnPark:     func() { c.parked <- struct{}{} },
		Handle: func(ctx context.Context, bodies [][]byte) error {
			var texts []string
			for _, body := range bodies {
				texts = append(texts, string(body))
			}
			if err := handle(ctx, texts); err != nil {
				return err
			}
			for _, text := range texts {
				c.handled <- text
			}
			return nil
		},
	}
	c.stop = f.background(func(ctx context.Context) { f.broker.Consume(ctx, consumer) })
	return c
}

// receive waits for so many values.
func receive[T any](t *testing.T, from <-chan T, count int) []T {
	t.Helper()
	var values []T
	timeUp := time.After(waitLimit)
	for len(values) < count {
		select {
		case value := <-from:
			values = append(values, value)
		case <-timeUp:
			require.FailNow(t, "too few values", "wanted %d, got %v", count, values)
		}
	}
	return values
}
