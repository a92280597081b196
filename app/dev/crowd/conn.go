// Package crowd is the load driver of `seckill rehearse`, the benchmark and the chaos tests.
// It shares the machine with what it measures, so it writes prebuilt requests to plain connections.
package crowd

import (
	"bufio"
	"crypto/tls"
	"net"
	"time"

	"github.com/valyala/fasthttp"
)

const responseTimeout = 15 * time.Second

// A Conn is one keep-alive connection, which dials again after a failure.
type Conn struct {
	Target
	socket        net.Conn
	reader        *bufio.Reader
	response      fasthttp.Response
	deadlineSetAt time.Time
}

// Dial connects in advance. Without it, the first request connects.
func (c *Conn) Dial() error {
	dialer := &net.Dialer{Timeout: responseTimeout}
	var socket net.Conn
	var err error
	if c.tls {
		socket, err = tls.DialWithDialer(dialer, "tcp", c.addr, nil)
	} else {
		socket, err = dialer.Dial("tcp", c.addr)
	}
	if err != nil {
		return err
	}
	c.socket = socket
	c.reader = bufio.NewReader(socket)
	c.deadlineSetAt = time.Time{}
	return nil
}

// Do sends a request and waits for its response.
func (c *Conn) Do(request []byte) Response {
	began := time.Now()
	if err := c.roundTrip(request, began); err != nil {
		c.Close()
		return Response{Err: err, Latency: time.Since(began)}
	}
	if c.response.ConnectionClose() {
		c.Close()
	}
	return Response{Status: c.response.StatusCode(), Body: c.response.Body(), Latency: time.Since(began)}
}

func (c *Conn) roundTrip(request []byte, now time.Time) error {
	if c.socket == nil {
		if err := c.Dial(); err != nil {
			return err
		}
	}
	// Moving the deadline resets a timer, so it is done only once a second.
	if now.Sub(c.deadlineSetAt) > time.Second {
		c.deadlineSetAt = now
		if err := c.socket.SetDeadline(now.Add(responseTimeout)); err != nil {
			return err
		}
	}
	if _, err := c.socket.Write(request); err != nil {
		return err
	}
	return c.response.Read(c.reader)
}

// Close closes the socket. A later request dials again.
func (c *Conn) Close() {
	if c.socket != nil {
		_ = c.socket.Close()
		c.socket = nil
	}
}
