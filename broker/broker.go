// Package broker carries messages through RabbitMQ: work to do now, timeout messages that arrive after a delay,
// and events for subscribers. It knows nothing of orders.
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

	amqp "github.com/rabbitmq/amqp091-go"
)

// ErrUnavailable means that there is no usable connection just now.
var ErrUnavailable = errors.New("RabbitMQ is unavailable")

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

// A Broker keeps a connection for publishing, and gives each consumer its own. Under a memory or disk alarm
// RabbitMQ stops reading from connections that publish, and consumers must go on.
type Broker struct {
	config Config
	urls   []string
	// node, modulo the number of urls, is the node to dial next. It rises whenever a node cannot be reached.
	node atomic.Uint32
	// publishing is nil while there is no connection for publishing.
	publishing atomic.Pointer[connection]

	stop    context.CancelFunc
	stopped sync.WaitGroup
}

var urlSeparator = regexp.MustCompile(`\s*,\s*(amqps?://)`)

// SplitURLs reads a list of URLs. A comma in a password is left alone.
func SplitURLs(list string) []string {
	return strings.Split(urlSeparator.ReplaceAllString(list, "\n$1"), "\n")
}

// hasCode reports whether err is an AMQP error with one of the codes.
func hasCode(err error, codes ...int) bool {
	amqpErr, ok := errors.AsType[*amqp.Error](err)
	return ok && slices.Contains(codes, amqpErr.Code)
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
	if hasCode(err, amqp.AccessRefused, amqp.NotAllowed) {
		return nil, err
	}
	// After any other error first is nil, and keepConnected dials again.
	b.publishing.Store(first)

	ctx, b.stop = context.WithCancel(context.WithoutCancel(ctx))
	b.stopped.Go(func() {
		b.keepConnected(ctx, "publisher", first, func(ctx context.Context, conn *connection) error {
			b.publishing.Store(conn)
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

// Backlog counts the messages in a queue that no consumer has been given yet.
func (b *Broker) Backlog(ctx context.Context, queue Queue) (int, error) {
	var info amqp.Queue
	inspect := func(conn *connection) (err error) {
		info, err = conn.inspect(conn.names.queue(queue))
		return err
	}
	var err error
	if b.Connected() {
		err = b.withPublisher(ctx, inspect)
	} else {
		// Under a memory or disk alarm, RabbitMQ still serves a connection that has not published.
		err = b.withNewConnection(ctx, "backlog", inspect)
	}
	if err != nil {
		return 0, fmt.Errorf("inspect the %s queue: %w", queue, err)
	}
	return info.Messages, nil
}
