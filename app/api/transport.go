package api

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"sync"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/valyala/fasthttp"

	"seckill/app/sale"
)

const (
	maxHeaderBytes = 8 << 10
	maxBodyBytes   = 64 << 10
)

// newTransport serves an http.Handler on fasthttp. What net/http spends on each request, in a goroutine,
// a context and allocations, is a fifth of the process's time in a sold-out crowd.
func newTransport(handler http.Handler, log *slog.Logger) *fasthttp.Server {
	exchanges := sync.Pool{New: func() any { return &exchange{requestHeader: http.Header{}, responseHeader: http.Header{}} }}
	return &fasthttp.Server{
		Handler: func(wire *fasthttp.RequestCtx) {
			x := exchanges.Get().(*exchange)
			x.begin(wire)
			handler.ServeHTTP(x, &x.request)
			exchanges.Put(x)
		},
		ErrorHandler:       refuseUnreadable,
		ReadBufferSize:     maxHeaderBytes,
		MaxRequestBodySize: maxBodyBytes,
		ReadTimeout:        10 * time.Second,
		WriteTimeout:       30 * time.Second,
		IdleTimeout:        2 * time.Minute,
		CloseOnShutdown:    true,
		KeepHijackedConns:  true,

		DisablePreParseMultipartForm: true,
		NoDefaultServerHeader:        true,
		NoDefaultContentType:         true,
		SecureErrorLogMessage:        true,
		Logger:                       slog.NewLogLogger(log.Handler(), slog.LevelDebug),
	}
}

// An exchange is one request and its response in the shapes of net/http. It is reused, so handlers
// must not keep the request or its body. Its strings are copies, and may be kept.
type exchange struct {
	wire *fasthttp.RequestCtx
	// moment is nil until the request needs a deadline.
	moment *moment

	request       http.Request
	url           url.URL
	body          requestBody
	requestHeader http.Header
	headerValues  []string

	responseHeader http.Header
}

// A requestBody has arrived whole before its handler starts.
type requestBody struct{ bytes.Buffer }

func (*requestBody) Close() error { return nil }

func (x *exchange) begin(wire *fasthttp.RequestCtx) {
	clear(x.requestHeader)
	clear(x.responseHeader)
	x.moment, x.headerValues = nil, x.headerValues[:0]
	for name, value := range wire.Request.Header.All() {
		if earlier, repeated := x.requestHeader[string(name)]; repeated {
			x.requestHeader[string(name)] = append(earlier, string(value))
			continue
		}
		x.headerValues = append(x.headerValues, string(value))
		last := len(x.headerValues)
		x.requestHeader[string(name)] = x.headerValues[last-1 : last : last]
	}
	x.wire, x.body.Buffer = wire, *bytes.NewBuffer(wire.Request.Body())
	x.url = url.URL{Path: string(wire.URI().Path()), RawQuery: string(wire.URI().QueryString())}
	x.request = http.Request{Method: string(wire.Method()), URL: &x.url, Header: x.requestHeader, Body: &x.body}
}

func (x *exchange) Header() http.Header { return x.responseHeader }

func (x *exchange) WriteHeader(status int) {
	x.wire.SetStatusCode(status)
	for name, values := range x.responseHeader {
		for _, value := range values {
			x.wire.Response.Header.Add(name, value)
		}
	}
}

func (x *exchange) Write(data []byte) (int, error) { return x.wire.Write(data) }

func exchangeOf(c echo.Context) *exchange { return c.Response().Writer.(*exchange) }

func (x *exchange) peer() netip.Addr { return x.wire.RemoteAddr().(*net.TCPAddr).AddrPort().Addr() }

// takeOver sends the header and leaves the body to a function, which has the connection until it returns, and
// is not called if that has failed already. The end of the connection marks the end of the body.
func (x *exchange) takeOver(body func(net.Conn)) {
	x.wire.Response.Header.SetConnectionClose()
	x.wire.Response.Header.Del(fasthttp.HeaderContentLength)
	head, socket := bytes.Clone(x.wire.Response.Header.Header()), x.wire.Conn()
	x.wire.HijackSetNoResponse(true)
	x.wire.Hijack(func(net.Conn) {
		go func() { // returning gives fasthttp its buffers back, which are half of what a stream would cost
			defer socket.Close()
			_ = socket.SetWriteDeadline(time.Now().Add(streamWriteTimeout))
			_, _ = socket.Write(head) // if this fails, so does the body's first write
			body(socket)
		}()
	})
}

// refuseUnreadable answers a request that never got as far as a handler.
func refuseUnreadable(wire *fasthttp.RequestCtx, err error) {
	refusal := sale.Invalid("request", "is not well-formed HTTP")
	if _, overflowed := errors.AsType[*fasthttp.ErrSmallBuffer](err); overflowed {
		refusal = sale.Refuse(sale.CodeTooLarge, fmt.Sprintf("the URL and headers are larger than %d bytes", maxHeaderBytes))
	} else if errors.Is(err, fasthttp.ErrBodyTooLarge) {
		refusal = sale.Refuse(sale.CodeTooLarge, fmt.Sprintf("the body is larger than %d bytes, or %d for an import with the right admin key", maxBodyBytes, maxImportBytes))
	} else if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		refusal = sale.Invalid("request", "did not arrive in time")
	}
	if c, ours := wire.Conn().(*conn); ours {
		c.lingers = true
	}
	writeProblem(&exchange{wire: wire, responseHeader: http.Header{}}, refusalOf(refusal))
}
