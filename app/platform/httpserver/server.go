// Package httpserver serves an http.Handler on fasthttp, and bounds the connections and the memory that clients can
// take. In a sold-out crowd, net/http would spend a fifth of the process's time on each request's goroutine, context
// and allocations.
//
// The http.ResponseWriter that a handler gets is an *Exchange, which has the methods for large responses and streams.
package httpserver

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/valyala/fasthttp"
)

const (
	readTimeout  = 10 * time.Second
	writeTimeout = 30 * time.Second
	// idleTimeout is longer than the 600 s of Google's load balancers. If we closed first, a request that was on its
	// way would fail.
	idleTimeout = 620 * time.Second
)

// Config says what to serve.
type Config struct {
	Handler http.Handler
	// RequestTimeout is the deadline of a request's context. A client that hangs up does not end that context, so
	// work is not stopped halfway.
	RequestTimeout time.Duration
	// DrainTimeout is how long the requests in flight may take once the server stops.
	DrainTimeout time.Duration
	// Upload is optional.
	Upload *Upload
	// DescribeFault makes the response to a request that cannot be given to the Handler.
	DescribeFault func(Fault) (contentType string, body []byte)
	Log           *slog.Logger
}

// Serve serves a listener from Listen until ctx ends, and then lets the requests in flight finish.
func Serve(ctx context.Context, listener net.Listener, config Config) error {
	transport := newTransport(config)
	failed := make(chan error, 1)
	go func() { failed <- transport.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}

	drainCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), config.DrainTimeout)
	defer cancel()
	_ = transport.ShutdownWithContext(drainCtx) // If time runs out, only slow clients are left.
	_ = listener.Close()                        // The transport may not have begun to serve it.
	return nil
}

// A server has fasthttp's callbacks, and what all requests share.
type server struct {
	config    Config
	budget    *budget
	deadlines deadlines
	exchanges sync.Pool
}

func newTransport(config Config) *fasthttp.Server {
	s := &server{config: config, budget: newBudget(), deadlines: deadlines{timeout: config.RequestTimeout}}
	s.exchanges.New = func() any { return newExchange(s) }
	return &fasthttp.Server{
		Handler:        s.handle,
		HeaderReceived: s.limitBody,
		ConnState:      s.trackConnection,
		ErrorHandler:   s.refuse,

		// With this, a connection has a read buffer only while a request is arriving, and keeps no body after its
		// response. A connection on which no request begins is also closed without a response. A browser would take
		// one for the response to its next request.
		ReduceMemoryUsage: true,
		ReadBufferSize:    MaxHeaderBytes,
		ReadTimeout:       readTimeout,
		WriteTimeout:      writeTimeout,
		IdleTimeout:       idleTimeout,
		CloseOnShutdown:   true,
		KeepHijackedConns: true,

		DisablePreParseMultipartForm: true,
		NoDefaultServerHeader:        true,
		NoDefaultContentType:         true,
		SecureErrorLogMessage:        true,
		Logger:                       slog.NewLogLogger(config.Log.Handler(), slog.LevelDebug),
	}
}

func (s *server) handle(raw *fasthttp.RequestCtx) {
	x := s.exchanges.Get().(*Exchange)
	defer s.exchanges.Put(x)
	if err := x.begin(raw); err != nil {
		s.refuse(raw, err)
		return
	}
	s.config.Handler.ServeHTTP(x, &x.request)
	x.WriteHeader(http.StatusOK) // The handler may have written nothing.
}

func (s *server) trackConnection(c net.Conn, state fasthttp.ConnState) {
	switch state {
	case fasthttp.StateActive:
		c.(*conn).markActive()
	case fasthttp.StateIdle, fasthttp.StateClosed:
		s.budget.finishSending(c.(*conn))
	default:
	}
}
