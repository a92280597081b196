// Package crowd is the load driver behind rehearse, the benchmark and the chaos tests.
// It shares the machine with what it measures, so it writes ready-made bytes to plain connections.
package crowd

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/valyala/fasthttp"
)

const answerPatience = 15 * time.Second

// A Target is a service to send requests to.
type Target struct {
	host, addr, pathPrefix string
	tls                    bool
}

// NewTarget reads a base URL.
func NewTarget(baseURL string) (Target, error) {
	u, err := url.Parse(baseURL)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return Target{}, fmt.Errorf("%q is not an http:// or https:// URL", baseURL)
	}
	return Target{
		host: u.Host, addr: net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), u.Scheme)),
		pathPrefix: strings.TrimSuffix(u.EscapedPath(), "/"), tls: u.Scheme == "https",
	}, nil
}

// Request makes the bytes of a request with a bearer token.
func (t Target) Request(method, path, token, body string) []byte {
	return t.request(method, path, "Authorization: Bearer "+token+"\r\n", body)
}

// RequestWith makes the bytes of a request with other headers.
func (t Target) RequestWith(method, path string, header http.Header, body string) []byte {
	var lines strings.Builder
	_ = header.Write(&lines) // a Builder takes all
	return t.request(method, path, lines.String(), body)
}

func (t Target) request(method, path, headerLines, body string) []byte {
	return []byte(method + " " + t.pathPrefix + path + " HTTP/1.1\r\nHost: " + t.host + "\r\n" + headerLines +
		"Content-Length: " + strconv.Itoa(len(body)) + "\r\n\r\n" + body)
}

// An Answer is what came back.
type Answer struct {
	// Status is zero if nothing did, and Err then says why.
	Status int
	Err    error
	// Body is valid until the connection's next request.
	Body    []byte
	Latency time.Duration
}

// Code returns a problem's code, or nothing. It looks without parsing, which would cost more than the request.
func (a Answer) Code() []byte {
	if a.Status < http.StatusBadRequest {
		return nil
	}
	_, rest, _ := bytes.Cut(a.Body, []byte(`"code":"`))
	code, _, _ := bytes.Cut(rest, []byte(`"`))
	return code
}

// Retryable reports whether the request was shed, or its outcome is unknown.
func (a Answer) Retryable() bool {
	return a.Status == 0 || a.Status == http.StatusTooManyRequests || a.Status >= http.StatusInternalServerError
}

// A Conn is one keep-alive connection, which dials again after a failure.
type Conn struct {
	Target
	socket     net.Conn
	reader     *bufio.Reader
	response   fasthttp.Response
	deadlineAt time.Time
}

// Dial connects ahead of the first request, which otherwise does it.
func (c *Conn) Dial() (err error) {
	dialer := &net.Dialer{Timeout: answerPatience}
	var socket net.Conn
	if c.tls {
		socket, err = tls.DialWithDialer(dialer, "tcp", c.addr, nil)
	} else {
		socket, err = dialer.Dial("tcp", c.addr)
	}
	if err == nil {
		c.socket, c.reader, c.deadlineAt = socket, bufio.NewReader(socket), time.Time{}
	}
	return err
}

// Do sends a request and waits for its answer.
func (c *Conn) Do(request []byte) Answer {
	began := time.Now()
	if err := c.roundTrip(request, began); err != nil {
		c.Close()
		return Answer{Err: err, Latency: time.Since(began)}
	}
	if c.response.ConnectionClose() {
		c.Close()
	}
	return Answer{Status: c.response.StatusCode(), Body: c.response.Body(), Latency: time.Since(began)}
}

func (c *Conn) roundTrip(request []byte, now time.Time) error {
	if c.socket == nil {
		if err := c.Dial(); err != nil {
			return err
		}
	}
	// Once a second is enough, and spares most requests a timer.
	if now.Sub(c.deadlineAt) > time.Second {
		c.deadlineAt = now
		if err := c.socket.SetDeadline(now.Add(answerPatience)); err != nil {
			return err
		}
	}
	if _, err := c.socket.Write(request); err != nil {
		return err
	}
	return c.response.Read(c.reader)
}

// Close hangs up.
func (c *Conn) Close() {
	if c.socket != nil {
		_ = c.socket.Close()
		c.socket = nil
	}
}
