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

// A line is one connection of Send, with at most one request in flight.
type line struct {
	sentAt   time.Time
	received []byte
}

// Send rushes a plain-HTTP target with small requests made beforehand. Like wrk it is one thread that
// polls its connections, which takes less of the machine than a goroutine for each.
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

	s := &sender{requests: requests, polled: make([]unix.PollFd, len(sockets)), lines: make([]line, len(sockets))}
	s.tally.latencies, s.parser = make([]time.Duration, 0, len(requests)), bufio.NewReader(nil)
	began := time.Now()
	for i, fd := range sockets {
		s.polled[i], s.lines[i].received = unix.PollFd{Fd: int32(fd), Events: unix.POLLIN}, make([]byte, 0, 2048)
		err = errors.Join(err, s.sendNext(i, time.Now()))
	}
	for err == nil && s.tally.Total() < len(requests) {
		err = errors.Join(s.poll(), ctx.Err())
	}
	s.tally.Elapsed = time.Since(began)
	return &s.tally, err
}

type sender struct {
	requests [][]byte
	polled   []unix.PollFd
	lines    []line
	tally    Tally

	unparsed bytes.Reader
	parser   *bufio.Reader
	response fasthttp.Response
}

func (s *sender) poll() error {
	switch ready, err := unix.Poll(s.polled, int(answerPatience.Milliseconds())); {
	case errors.Is(err, unix.EINTR):
		return nil
	case err != nil:
		return err
	case ready == 0:
		return fmt.Errorf("no answer within %s", answerPatience)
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
	l := &s.lines[i]
	n, err := unix.Read(int(s.polled[i].Fd), l.received[len(l.received):cap(l.received)])
	if n <= 0 {
		return errors.Join(errors.New("a connection ended, or its answer was too long"), err)
	}
	l.received = l.received[:len(l.received)+n]
	s.unparsed.Reset(l.received)
	s.parser.Reset(&s.unparsed)
	if s.response.Read(s.parser) != nil {
		return nil //nolint:nilerr // the rest of the answer is on its way
	}
	now := time.Now()
	s.tally.Add(Answer{Status: s.response.StatusCode(), Body: s.response.Body(), Latency: now.Sub(l.sentAt)})
	return s.sendNext(i, now)
}

func (s *sender) sendNext(i int, now time.Time) error {
	if len(s.requests) == 0 {
		s.polled[i].Fd = -1 // which poll passes over
		return nil
	}
	s.lines[i] = line{sentAt: now, received: s.lines[i].received[:0]}
	_, err := unix.Write(int(s.polled[i].Fd), s.requests[0])
	s.requests = s.requests[1:]
	return err
}

// dialRaw returns sockets that Go's own poller does not watch.
func dialRaw(ctx context.Context, addr string, count int) (sockets []int, err error) {
	for range count {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", addr)
		if err != nil {
			return sockets, err
		}
		raw, err := conn.(syscall.Conn).SyscallConn()
		var fd int
		if err == nil {
			controlErr := raw.Control(func(original uintptr) { fd, err = unix.Dup(int(original)) })
			err = errors.Join(controlErr, err)
		}
		if err := errors.Join(err, conn.Close()); err != nil {
			return sockets, err
		}
		sockets = append(sockets, fd)
	}
	return sockets, nil
}
