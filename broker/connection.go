package broker

import (
	"context"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

const (
	// dialTimeout covers the handshake and the declarations, which are slow for a new quorum queue.
	dialTimeout = 10 * time.Second
	// handshakeTimeout outlasts the three seconds of silence with which RabbitMQ refuses a login.
	handshakeTimeout = 5 * time.Second
	heartbeat        = 5 * time.Second
	// maxReturns is more than can be in flight, so the library's reader never blocks on returns.
	maxReturns = 4096
	// closeTimeout is how long a connection may take to close politely.
	closeTimeout = 500 * time.Millisecond
)

// A connection has one channel, on which the queues have been declared. After any error it is ended and replaced.
// That is simpler than repairing it, and no message can be acknowledged by a stale tag.
type connection struct {
	client  *amqp.Connection
	channel *amqp.Channel
	names   names

	// alive is cancelled, with the reason, once the connection must no longer be used.
	alive context.Context //nolint:containedctx // it is the connection's own lifetime
	end   context.CancelCauseFunc

	// returns receives the messages that reached no queue. Only publishEvents drains it. On other connections,
	// one such message makes every later send fail.
	returns chan amqp.Return
	// blocked is set while RabbitMQ is under a memory or disk alarm.
	blocked atomic.Bool

	socket net.Conn
	// callMu allows one call at a time on the channel, because the library would mix up concurrent replies.
	callMu sync.Mutex
	// delayDeclaredAt maps a delay to the time when its queue was last declared.
	delayDeclaredAt sync.Map
}

// withNewConnection runs a call on a connection of its own. When that connection closes, RabbitMQ requeues
// whatever the call has not acknowledged.
func (b *Broker) withNewConnection(ctx context.Context, purpose string, call func(*connection) error) error {
	conn, err := b.dial(ctx, purpose)
	if err != nil {
		return err
	}
	defer conn.close()
	stopWatching := context.AfterFunc(ctx, conn.abort)
	defer stopWatching()
	return call(conn)
}

// dial tries each node once, beginning with the last one that worked.
func (b *Broker) dial(ctx context.Context, purpose string) (*connection, error) {
	var lastErr error
	for range b.urls {
		node := b.node.Load()
		url := b.urls[node%uint32(len(b.urls))]
		conn, err := b.dialNode(ctx, url, purpose)
		if err == nil {
			return conn, nil
		}
		lastErr = err
		b.node.CompareAndSwap(node, node+1)
	}
	return nil, lastErr
}

func (b *Broker) dialNode(ctx context.Context, url, purpose string) (*connection, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()

	// The library takes no context, so the socket is closed if ctx ends before this function returns.
	conn := &connection{}
	stopWatching := func() bool { return false }
	defer func() { stopWatching() }()
	openSocket := func(network, addr string) (net.Conn, error) {
		dialer := net.Dialer{Timeout: time.Second}
		socket, err := dialer.DialContext(ctx, network, addr)
		if err != nil {
			return nil, err
		}
		conn.socket = socket
		stopWatching = context.AfterFunc(ctx, conn.abort)
		// The library clears this deadline after the handshake.
		return socket, socket.SetDeadline(time.Now().Add(handshakeTimeout))
	}

	properties := amqp.NewConnectionProperties()
	properties.SetClientConnectionName(b.config.Process + " " + purpose)
	config := amqp.Config{Heartbeat: heartbeat, Properties: properties, Locale: "en_US", Dial: openSocket}
	var err error
	conn.client, err = amqp.DialConfig(url, config)
	if err != nil {
		return nil, err
	}
	if err := conn.prepare(b.config); err != nil {
		conn.abort()
		return nil, err
	}
	conn.alive, conn.end = context.WithCancelCause(context.Background())
	closed := conn.channel.NotifyClose(make(chan *amqp.Error, 1))
	blocking := conn.client.NotifyBlocked(make(chan amqp.Blocking, 16))
	go conn.watch(closed, blocking)
	return conn, nil
}

// prepare opens the channel, declares the queues and turns on publisher confirms.
func (conn *connection) prepare(config Config) (err error) {
	conn.names, err = claimNames(conn.client, config)
	if err != nil {
		return err
	}
	conn.channel, err = conn.client.Channel()
	if err != nil {
		return err
	}
	conn.returns = conn.channel.NotifyReturn(make(chan amqp.Return, maxReturns))
	if err := conn.declareTopology(); err != nil {
		return err
	}
	return conn.channel.Confirm(false)
}

func (conn *connection) watch(closed <-chan *amqp.Error, blocking <-chan amqp.Blocking) {
	for {
		select {
		case reason, ok := <-closed:
			if !ok {
				reason = amqp.ErrClosed
			}
			conn.end(reason)
			return
		case notice := <-blocking:
			conn.blocked.Store(notice.Active)
		}
	}
}

// abort closes the socket, which is the only thing that frees a call stuck in the library.
func (conn *connection) abort() { _ = conn.socket.Close() }

// abortSoonAfter aborts the connection a second after ctx ends, in case a call hangs in the library.
func (conn *connection) abortSoonAfter(ctx context.Context) (stop func() bool) {
	return context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, conn.abort) })
}

// close tries the closing handshake first, so that RabbitMQ logs no warning.
func (conn *connection) close() {
	conn.end(errors.New("closed"))
	timer := time.AfterFunc(closeTimeout, conn.abort)
	defer timer.Stop()
	_ = conn.client.Close()
	conn.abort()
}
