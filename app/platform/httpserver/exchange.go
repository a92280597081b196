package httpserver

import (
	"bytes"
	"context"
	"net"
	"net/http"
	"net/netip"
	"net/url"

	"github.com/valyala/fasthttp"
)

// An Exchange is one request and its response, in the types of net/http. It is reused, so a handler must not keep
// the request or its body. The request's strings are copies, and may be kept.
type Exchange struct {
	server *server
	raw    *fasthttp.RequestCtx

	request       http.Request
	url           url.URL
	body          requestBody
	requestHeader http.Header
	// headerNames are kept for the next request, which usually has the same names in the same order.
	headerNames []headerName
	// headerValues backs the slices in requestHeader, so that they need no allocation each.
	headerValues []string

	responseHeader http.Header
	wroteHeader    bool
}

func newExchange(s *server) *Exchange {
	return &Exchange{server: s, requestHeader: http.Header{}, responseHeader: http.Header{}}
}

// A requestBody has arrived whole before its handler starts.
type requestBody struct{ bytes.Buffer }

func (*requestBody) Close() error { return nil }

// Body returns the request's body without a copy.
func (x *Exchange) Body() []byte { return x.body.Bytes() }

// Peer is the address at the other end of the connection, which may be a proxy's. See ClientAddress.
func (x *Exchange) Peer() netip.Addr { return x.raw.RemoteAddr().(*net.TCPAddr).AddrPort().Addr() }

func (x *Exchange) conn() *conn { return x.raw.Conn().(*conn) }

// Header implements http.ResponseWriter.
func (x *Exchange) Header() http.Header { return x.responseHeader }

// WriteHeader implements http.ResponseWriter.
func (x *Exchange) WriteHeader(status int) {
	if x.wroteHeader {
		return
	}
	x.wroteHeader = true
	x.raw.SetStatusCode(status)
	for name, values := range x.responseHeader {
		for _, value := range values {
			x.raw.Response.Header.Add(name, value)
		}
	}
}

// Write implements http.ResponseWriter. It only buffers the data, which is sent after the handler returns.
func (x *Exchange) Write(data []byte) (int, error) {
	x.WriteHeader(http.StatusOK)
	return x.raw.Write(data)
}

// SetBody sets the response's whole body without a copy. The data must never change afterwards.
func (x *Exchange) SetBody(data []byte) { x.raw.Response.SetBodyRaw(data) }

// Reserve waits for the memory to build a response of up to about size bytes. It returns ErrNoMemory if ctx ends
// first.
func (x *Exchange) Reserve(ctx context.Context, size int) (release func(), err error) {
	return x.server.budget.reserve(ctx, size)
}

// Hold counts a payload's memory until the response has been sent. It returns ErrNoMemory if there is no room.
func (x *Exchange) Hold(payload *Payload) error {
	return x.server.budget.startSending(x.conn(), payload)
}
