package httpserver

import (
	"bufio"
	"cmp"
	"context"
	"net"
	"slices"
	"sync"
	"syscall"
	"time"
)

// reservedFiles are left for the process's own connections, such as those to its databases.
const reservedFiles = 256

// Listen keeps up to limit connections open, or as many as the process may open. When it is full, it closes those
// that have gone longest without a new request or a response. So slow and idle clients cannot keep others out.
func Listen(ctx context.Context, addr string, limit int) (net.Listener, error) {
	inner, err := new(net.ListenConfig).Listen(ctx, "tcp", addr)
	if err != nil {
		return nil, err
	}
	return &listener{
		TCPListener: inner.(*net.TCPListener),
		limit:       withinFileLimit(limit),
		start:       time.Now(),
		open:        map[*conn]struct{}{},
	}, nil
}

func withinFileLimit(connections int) int {
	var files syscall.Rlimit
	err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files)
	if err != nil || files.Cur >= uint64(connections+reservedFiles) {
		return connections
	}
	return max(int(files.Cur)-reservedFiles, int(files.Cur)/2)
}

type listener struct {
	*net.TCPListener
	limit int
	// start is the zero of each connection's activeAt.
	start time.Time

	mu   sync.Mutex
	open map[*conn]struct{}
}

func (l *listener) Accept() (net.Conn, error) {
	socket, err := l.AcceptTCP()
	if err != nil {
		return nil, err
	}
	c := &conn{
		TCPConn:    socket,
		listener:   l,
		reader:     bufio.NewReaderSize(socket, readAheadBytes),
		remoteAddr: socket.RemoteAddr().String(),
	}
	c.markActive()

	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.open) >= l.limit {
		l.evictLeastActive()
	}
	l.open[c] = struct{}{}
	return c, nil
}

// evictLeastActive closes a twentieth of the connections at once, which spreads the cost of the sort.
func (l *listener) evictLeastActive() {
	// The times are copied, since they may change during the sort.
	type candidate struct {
		conn     *conn
		activeAt int64
	}
	candidates := make([]candidate, 0, len(l.open))
	for c := range l.open {
		candidates = append(candidates, candidate{conn: c, activeAt: c.activeAt.Load()})
	}
	slices.SortFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.activeAt, b.activeAt) })
	for _, evicted := range candidates[:1+len(candidates)/20] {
		delete(l.open, evicted.conn)
		_ = evicted.conn.TCPConn.Close()
	}
}

func (l *listener) forget(c *conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.open, c)
}
