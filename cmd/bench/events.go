package main

import (
	"context"
	"net"

	"github.com/valyala/fasthttp"
)

// startEventReceiver stands in for the shop, and accepts every event.
func startEventReceiver() (url string, stop func(), err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	// Serve returns when stop closes the listener.
	go func() { _ = fasthttp.Serve(listener, func(*fasthttp.RequestCtx) {}) }()
	return "http://" + listener.Addr().String(), func() { _ = listener.Close() }, nil
}

// awaitEventsSent waits until every event has been delivered to the shop and published to the exchange.
func (t *trial) awaitEventsSent(ctx context.Context) error {
	const allSent = `SELECT NOT EXISTS (SELECT 1 FROM order_events WHERE delivery = 'pending')
		AND NOT EXISTS (SELECT 1 FROM order_events WHERE announce_at IS NOT NULL)`
	return t.awaitCount(ctx, allSent, 1)
}
