package httpserver

import (
	"bytes"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/valyala/fasthttp"
	"github.com/valyala/fasthttp/fasthttpadaptor"
)

// BenchmarkExchange measures what HTTP costs for a small POST with a fixed response, on the loopback interface.
// Its client allocates nothing.
func BenchmarkExchange(b *testing.B) {
	contentType, body := []string{"application/problem+json"}, []byte(`{"status":409,"code":"sold_out"}`)
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header()["Content-Type"] = contentType
		w.WriteHeader(http.StatusConflict)
		_, _ = w.Write(body)
	})

	b.Run("exchange", func(b *testing.B) {
		postRepeatedly(b, startServer(b, 10, handler), body)
	})
	b.Run("net-http", func(b *testing.B) {
		server := httptest.NewServer(handler)
		b.Cleanup(server.Close)
		postRepeatedly(b, server.Listener.Addr().String(), body)
	})
	b.Run("fasthttpadaptor", func(b *testing.B) {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(b, err)
		b.Cleanup(func() { _ = listener.Close() })
		go func() { _ = fasthttp.Serve(listener, fasthttpadaptor.NewFastHTTPHandler(handler)) }()
		postRepeatedly(b, listener.Addr().String(), body)
	})
}

func postRepeatedly(b *testing.B, addr string, wantBody []byte) {
	socket := dial(b, addr)
	require.NoError(b, socket.SetDeadline(time.Time{}))
	request, response := []byte(typicalPost), make([]byte, 4096)
	b.ReportAllocs()
	for b.Loop() {
		_, _ = socket.Write(request) // If this fails, so does the read.
		size, err := socket.Read(response)
		if err != nil || !bytes.HasSuffix(response[:size], wantBody) {
			b.Fatalf("got %q, %v", response[:size], err)
		}
	}
}
