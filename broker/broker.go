// Package broker carries messages through RabbitMQ: work to do now, alarms that ring after a delay, and announcements.
// It knows nothing of orders.
package broker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	amqp "github.com/rabbitmq/amqp091-go"
)

// ErrAway means that there is no usable connection just now.
var ErrAway = errors.New("RabbitMQ is away")

// Config says which broker to use, and who is asking.
type Config struct {
	// URL may list several nodes of a cluster, with commas between.
	URL string
	// Installation keeps this database's messages apart from those of another on the same virtual host.
	Installation string
	// Process names the connections in the management UI.
	Process string
	Log     *slog.Logger
}

// A Broker keeps a connection for publishing, and gives each consumer its own:
// RabbitMQ stops reading from publishers under an alarm, and consumers must go on.
type Broker struct {
	config Config
	urls   []string
	// node counts on through urls whenever one cannot be reached.
	node       atomic.Uint32
	publishing atomic.Pointer[session]

	stop    context.CancelFunc
	stopped sync.WaitGroup
}

var nextURL = regexp.MustCompile(`\s*,\s*(amqps?://)`)

// SplitURLs reads a list of URLs. A comma in a password is left alone.
func SplitURLs(list string) []string {
	return strings.Split(nextURL.ReplaceAllString(list, "\n$1"), "\n")
}

func isRefusal(err error, codes ...int) bool {
	refusal, ok := errors.AsType[*amqp.Error](err)
	return ok && slices.Contains(codes, refusal.Code)
}

// Open connects, and keeps redialling until Close. It fails only if waiting would not help.
func Open(ctx context.Context, config Config) (*Broker, error) {
	b := &Broker{config: config, urls: SplitURLs(config.URL)}
	for _, url := range b.urls {
		if _, err := amqp.ParseURI(url); err != nil {
			return nil, err
		}
	}
	b.node.Store(rand.Uint32()) // so that the processes spread over the nodes
	first, err := b.dial(ctx, "publisher")
	if isRefusal(err, amqp.AccessRefused, amqp.NotAllowed) {
		return nil, err
	}
	b.publishing.Store(first)

	ctx, b.stop = context.WithCancel(context.WithoutCancel(ctx))
	b.stopped.Go(func() {
		b.keepConnected(ctx, "publisher", first, func(ctx context.Context, s *session) error {
			b.publishing.Store(s)
			defer b.publishing.Store(nil)
			<-ctx.Done()
			return nil
		})
	})
	return b, nil
}

// Close drops the publishing connection.
func (b *Broker) Close() {
	b.stop()
	b.stopped.Wait()
}

// Connected reports whether a message could be published just now.
func (b *Broker) Connected() bool {
	_, err := b.publisher()
	return err == nil
}

// keepConnected runs use on one session after another until ctx ends. Its context ends with the session.
func (b *Broker) keepConnected(ctx context.Context, purpose string, s *session, use func(context.Context, *session) error) {
	log := b.config.Log.With("connection", purpose)
	for {
		if s != nil {
			using, cancel := context.WithCancel(ctx)
			stopWatching := context.AfterFunc(s.alive, cancel)
			s.end(use(using, s))
			stopWatching()
			cancel()
			s.close()
			if ctx.Err() == nil {
				log.Warn("lost RabbitMQ", "error", context.Cause(s.alive))
			}
		}
		// A session that fails at once must not turn this into a busy loop.
		select {
		case <-ctx.Done():
			return
		case <-time.After(50 * time.Millisecond):
		}
		s, _ = persist(ctx, log, "cannot reach RabbitMQ", func() (*session, error) { return b.dial(ctx, purpose) })
		if s != nil {
			log.Debug("connected to RabbitMQ")
		}
	}
}

// persist tries until it succeeds, the error is permanent or ctx ends, and logs only the first failure.
func persist[T any](ctx context.Context, log *slog.Logger, complaint string, try func() (T, error)) (T, error) {
	var once sync.Once
	return backoff.Retry(ctx, try,
		backoff.WithBackOff(&backoff.ExponentialBackOff{
			InitialInterval: 50 * time.Millisecond, MaxInterval: 500 * time.Millisecond, Multiplier: 2, RandomizationFactor: 0.3,
		}),
		backoff.WithMaxElapsedTime(0),
		backoff.WithNotify(func(err error, _ time.Duration) {
			once.Do(func() { log.Warn(complaint+"; will keep trying", "error", err) })
		}))
}

// Backlog counts the messages in a queue that no consumer has been given yet.
func (b *Broker) Backlog(ctx context.Context, queue Queue) (int, error) {
	var info amqp.Queue
	inspect := func(s *session) (err error) {
		info, err = s.inspect(s.names.queue(queue))
		return err
	}
	var err error
	if b.Connected() {
		err = b.withPublisher(ctx, inspect)
	} else { // under an alarm, only a connection that has not published is heard
		err = b.withOwnSession(ctx, "backlog", inspect)
	}
	if err != nil {
		return 0, fmt.Errorf("inspect the %s queue: %w", queue, err)
	}
	return info.Messages, nil
}

// withOwnSession runs a call on a connection of its own, whose end returns whatever was not acknowledged.
func (b *Broker) withOwnSession(ctx context.Context, purpose string, call func(*session) error) error {
	s, err := b.dial(ctx, purpose)
	if err != nil {
		return err
	}
	defer s.close()
	defer context.AfterFunc(ctx, s.cut)()
	return call(s)
}
