package httpserver

import (
	"bytes"
	"context"
	"errors"
	"net"
	"os"
	"time"

	"github.com/valyala/fasthttp"
)

const streamWriteTimeout = 10 * time.Second

// A Stream is a response body that is written bit by bit, and ends when its connection closes.
//
// One goroutine serves a stream. It waits by reading from the connection, which notices a client that hangs up.
// Wake ends that read early, and is the only method that other goroutines may call.
type Stream struct {
	server *server
	conn   *conn
	// unexpected receives a byte from a client that should send nothing.
	unexpected [1]byte
}

// Stream sends the headers after the handler returns, and then calls writeBody in a new goroutine. It closes the
// connection when writeBody returns. It does not call writeBody for HEAD, or if the connection has already failed.
func (x *Exchange) Stream(writeBody func(*Stream)) {
	header := &x.raw.Response.Header
	header.SetConnectionClose()
	header.Del(fasthttp.HeaderContentLength)
	head := bytes.Clone(header.Header())
	wantsBody := !x.raw.IsHead()

	stream := &Stream{server: x.server, conn: x.conn()}
	stream.conn.stopReadingAhead()
	serve := func() {
		defer stream.conn.Close()
		_ = stream.Write(head) // If this fails, so does the body's first write.
		if wantsBody {
			writeBody(stream)
		}
	}
	x.raw.HijackSetNoResponse(true)
	// Returning at once gives fasthttp its buffers back. They would be half of a stream's memory.
	x.raw.Hijack(func(net.Conn) { go serve() })
}

// Context has the deadline of a request that begins now.
func (s *Stream) Context() context.Context { return s.server.deadlines.template().Context() }

// Write sends the parts together, without a copy.
func (s *Stream) Write(parts ...[]byte) error {
	s.conn.markActive()
	_ = s.conn.SetWriteDeadline(time.Now().Add(streamWriteTimeout)) // If this fails, so does the write.
	buffers := net.Buffers(parts)
	_, err := buffers.WriteTo(s.conn.TCPConn)
	return err
}

// Hold counts a payload's memory until Release. It returns ErrNoMemory if there is no room.
func (s *Stream) Hold(payload *Payload) error { return s.server.budget.startSending(s.conn, payload) }

// Release ends a Hold.
func (s *Stream) Release() { s.server.budget.finishSending(s.conn) }

// WakeAfter sets the time at which the next Wait returns. It cancels earlier calls of Wake, so call it before you
// look for changes.
func (s *Stream) WakeAfter(duration time.Duration) {
	_ = s.conn.SetReadDeadline(time.Now().Add(duration))
}

// Wake makes the current or the next Wait return at once.
func (s *Stream) Wake() {
	longAgo := time.Unix(1, 0)
	_ = s.conn.SetReadDeadline(longAgo)
}

// Wait returns true when the stream is woken, and false if the client has hung up or has sent anything.
func (s *Stream) Wait() bool {
	_, err := s.conn.Read(s.unexpected[:])
	return errors.Is(err, os.ErrDeadlineExceeded)
}
