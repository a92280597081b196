package httpserver

import (
	"io"
	"net"
	"sync/atomic"
	"time"
)

const (
	// readAheadBytes holds an ordinary request. fasthttp waits for a request by reading one byte, so without this
	// buffer every request would cost a second system call.
	readAheadBytes = 4 << 10
	// discardTimeout is how long Close reads the rest of a refused request.
	discardTimeout = time.Second
)

// A conn is a connection that a listener has accepted.
type conn struct {
	*net.TCPConn
	listener   *listener
	reader     io.Reader
	remoteAddr string
	// activeAt is when the connection was accepted, began a request or was written to. Later bytes of a request do
	// not count, or a client could keep its connection by sending a byte now and then.
	activeAt atomic.Int64
	// hasUnreadData is set after a refusal that may have left part of the request unread.
	hasUnreadData bool
	// transfer is set while a large response is being sent. It belongs to the goroutine that writes.
	transfer *transfer
}

func (c *conn) markActive() { c.activeAt.Store(int64(time.Since(c.listener.start))) }

func (c *conn) Read(data []byte) (int, error) { return c.reader.Read(data) }

// stopReadingAhead frees the buffer of a connection that will carry no more requests.
func (c *conn) stopReadingAhead() { c.reader = c.TCPConn }

func (c *conn) Write(data []byte) (int, error) {
	c.markActive()
	return c.TCPConn.Write(data)
}

// abort ends a blocked write, and also frees the data that the kernel holds for it.
func (c *conn) abort() {
	_ = c.SetLinger(0)
	_ = c.TCPConn.Close()
}

func (c *conn) Close() error {
	if c.hasUnreadData {
		// Closing with unread data resets the connection, and the client would lose our response.
		_ = c.CloseWrite()
		_ = c.SetReadDeadline(time.Now().Add(discardTimeout))
		_, _ = io.Copy(io.Discard, c.TCPConn)
	}
	c.listener.forget(c)
	return c.TCPConn.Close()
}
