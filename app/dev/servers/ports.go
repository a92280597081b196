package servers

import (
	"errors"
	"math/rand/v2"
	"net"
	"strconv"
	"sync/atomic"
)

// Ports come from below the range that systems give to outgoing connections. Otherwise such a connection
// could take a port before its server binds it, or while the server restarts.
const (
	firstPort = 10_000
	portCount = 22_000
)

var (
	portOffset = rand.Int64N(portCount)
	portsTried atomic.Int64
)

// FreeAddrs returns n loopback addresses on which nothing listens, and which it has not returned before.
func FreeAddrs(n int) ([]string, error) {
	var addrs []string
	for tries := 0; len(addrs) < n; tries++ {
		if tries == portCount {
			return nil, errors.New("found no free port on 127.0.0.1")
		}
		candidate := firstPort + (portOffset+portsTried.Add(1))%portCount
		addr := "127.0.0.1:" + strconv.FormatInt(candidate, 10)
		if IsFree(addr) {
			addrs = append(addrs, addr)
		}
	}
	return addrs, nil
}

// IsFree reports whether a server could listen on the address.
func IsFree(addr string) bool {
	listener, err := net.Listen("tcp", addr)
	return err == nil && listener.Close() == nil
}

func port(addr string) string {
	_, port, _ := net.SplitHostPort(addr)
	return port
}
