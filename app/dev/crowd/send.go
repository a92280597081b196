package crowd

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"syscall"
	"time"

	"github.com/valyala/fasthttp"
	"golang.org/x/sys/unix"
)

const maxResponseBytes = 2048

// An exchange is the one request that a connection of Send has in flight, and as much of its response as has arrived.
type exchange struct {
	sentAt   time.Time
	received []byte
}

// Send sends small, prebuilt requests to a plain-HTTP target as fast as it can. Like wrk, it polls all its
// connections from one thread, which takes less processor time than a goroutine for each.
func Send(ctx context.Context, target Target, connections int, requests [][]byte) (*Tally, error) {
	sockets, err := dialRaw(ctx, target.addr, min(connections, len(requests)))
	defer func() {
		for _, fd := range sockets {
			_ = unix.Close(fd)
		}
	}()
	if err != nil {
		return nil, err
	}

	s := &sender{
		unsent:    requests,
		polled:    make([]unix.PollFd, len(sockets)),
		exchanges: make([]exchange, len(sockets)),
		parser:    bufio.NewReader(nil),
	}
	s.tally.latencies = make([]time.Duration, 0, len(requests))
	began := time.Now()
	for i, fd := range sockets {
		s.polled[i] = unix.PollFd{Fd: int32(fd), Events: unix.POLLIN}
		s.exchanges[i].received = make([]byte, 0, maxResponseBytes)
		err = errors.Join(err, s.sendNext(i, time.Now()))
	}
	for err == nil && s.tally.Total() < len(requests) {
		err = errors.Join(s.poll(), ctx.Err())
	}
	s.tally.Elapsed = time.Since(began)
	return &s.tally, err
}

type sender struct {
	unsent    [][]byte
	polled    []unix.PollFd
	exchanges []exchange
	tally     Tally

	unparsed bytes.Reader
	parser   *bufio.Reader
	response fasthttp.Response
}

func (s *sender) poll() error {
	ready, err := unix.Poll(s.polled, int(responseTimeout.Milliseconds()))
	switch {
	case errors.Is(err, unix.EINTR):
		return nil
	case err != nil:
		return err
	case ready == 0:
		return fmt.Errorf("no response within %s", responseTimeout)
	}
	for i := range s.polled {
		if s.polled[i].Revents != 0 {
			if err := s.receive(i); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *sender) receive(i int) error {
	e := &s.exchanges[i]
	free := e.received[len(e.received):cap(e.received)]
	n, err := unix.Read(int(s.polled[i].Fd), free)
	if n <= 0 {
		return errors.Join(errors.New("a connection ended, or its response was too long"), err)
	}
	e.received = e.received[:len(e.received)+n]
	s.unparsed.Reset(e.received)
	s.parser.Reset(&s.unparsed)
	if s.response.Read(s.parser) != nil {
		return nil //nolint:nilerr // The rest of the response has not arrived yet.
	}
	now := time.Now()
	s.tally.Add(Response{Status: s.response.StatusCode(), Body: s.response.Body(), Latency: now.Sub(e.sentAt)})
	return s.sendNext(i, now)
}

func (s *sender) sendNext(i int, now time.Time) error {
	if len(s.unsent) == 0 {
		s.polled[i].Fd = -1 // Poll skips a negative descriptor.
		return nil
	}
	s.exchanges[i] = exchange{sentAt: now, received: s.exchanges[i].received[:0]}
	_, err := unix.Write(int(s.polled[i].Fd), s.unsent[0])
	s.unsent = s.unsent[1:]
	return err
}

// dialRaw returns sockets that Go's own poller does not watch. After an error, it returns those that it has opened.
func dialRaw(ctx context.Context, addr string, count int) ([]int, error) {
	var sockets []int
	for range count {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", addr)
		if err != nil {
			return sockets, err
		}
		fd, err := duplicateSocket(conn.(syscall.Conn))
		_ = conn.Close() // The duplicate keeps the connection open.
		if err != nil {
			return sockets, err
		}
		sockets = append(sockets, fd)
	}
	return sockets, nil
}

func duplicateSocket(conn syscall.Conn) (int, error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return 0, err
	}
	var fd int
	var dupErr error
	err = raw.Control(func(original uintptr) { fd, dupErr = unix.Dup(int(original)) })
	return fd, errors.Join(err, dupErr)
}
