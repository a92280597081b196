package harness

import (
	"bytes"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// A Proxy stands between the service and one server, and injects faults. It picks requests by their content.
type Proxy struct {
	Addr, Server string
	rule         atomic.Pointer[Rule]
	// matches counts the requests that a rule has matched.
	matches atomic.Int64

	mu      sync.Mutex
	clients map[net.Conn]bool
}

// A Rule says which fault to inject into which requests.
type Rule struct {
	// On is the text that a request must contain. The empty text matches every request.
	On string
	// Times limits the rule to so many requests, if it is positive.
	Times int64
	// Refuse closes the connection before the request arrives. DropReply does so after the server has acted on it.
	Refuse, DropReply bool
	// Hold keeps the request back until the channel is closed. HoldReply does the same to the reply.
	Hold, HoldReply <-chan struct{}
	DelayReply      time.Duration

	used atomic.Int64
}

// MySQLStatement returns the bytes that a request for a statement contains. They begin with the command byte, so that
// COMMIT does not match the READ COMMITTED that each new connection sends.
func MySQLStatement(sql string) string { return "\x03" + sql }

// NewProxy starts a proxy to a server's address. It passes everything on until a rule is applied.
func NewProxy(t testing.TB, server string) *Proxy {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	p := &Proxy{Addr: listener.Addr().String(), Server: server, clients: map[net.Conn]bool{}}
	t.Cleanup(func() {
		_ = listener.Close()
		p.CloseConnections()
	})
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go p.serve(client)
		}
	}()
	return p
}

// Proxies has a proxy for each of the three servers.
type Proxies struct{ Redis, RabbitMQ, MySQL *Proxy }

// UseProxies makes the nodes that start afterwards reach the servers through proxies.
func (s *Shop) UseProxies() Proxies {
	proxies := Proxies{
		Redis:    NewProxy(s.T, s.Servers.RedisAddr),
		RabbitMQ: NewProxy(s.T, s.Servers.AMQPAddr),
		MySQL:    NewProxy(s.T, s.Servers.MySQLAddr),
	}
	s.Config.RedisURL = strings.Replace(s.Tenant.RedisURL, proxies.Redis.Server, proxies.Redis.Addr, 1)
	s.Config.AMQPURL = strings.Replace(s.Tenant.AMQPURL, proxies.RabbitMQ.Server, proxies.RabbitMQ.Addr, 1)
	s.Config.MySQLDSN = strings.Replace(s.Tenant.MySQLDSN, proxies.MySQL.Server, proxies.MySQL.Addr, 1)
	return proxies
}

// Apply replaces the proxy's rule.
func (p *Proxy) Apply(r *Rule) { p.rule.Store(r) }

// Restore removes the proxy's rule.
func (p *Proxy) Restore() { p.rule.Store(nil) }

// TakeDown makes the server unreachable until Restore.
func (p *Proxy) TakeDown() {
	p.Apply(&Rule{Refuse: true})
	p.CloseConnections()
}

// CloseConnections closes every open connection.
func (p *Proxy) CloseConnections() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for conn := range p.clients {
		_ = conn.Close()
	}
}

// AwaitMatch waits until a rule has matched a request.
func (p *Proxy) AwaitMatch(t testing.TB) {
	t.Helper()
	Eventually(t, "the proxy's rule has matched", func() bool { return p.matches.Load() > 0 })
}

// MatchCount says how many requests a rule has matched so far.
func (p *Proxy) MatchCount() int64 { return p.matches.Load() }

// Connections counts the clients whose requests may still reach the server.
func (p *Proxy) Connections() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.clients)
}

func (p *Proxy) match(request []byte) *Rule {
	r := p.rule.Load()
	if r == nil || !bytes.Contains(request, []byte(r.On)) {
		return nil
	}
	if r.Times > 0 && r.used.Add(1) > r.Times {
		return nil
	}
	p.matches.Add(1)
	return r
}

// serve relays one client's connection.
func (p *Proxy) serve(client net.Conn) {
	defer client.Close()
	server, err := net.Dial("tcp", p.Server)
	if err != nil {
		return
	}
	defer server.Close()
	p.mu.Lock()
	p.clients[client] = true
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.clients, client)
	}()

	var awaitingReply atomic.Pointer[Rule]
	go func() {
		defer client.Close()
		relay(server, client, func([]byte) bool {
			r := awaitingReply.Swap(nil)
			if r == nil {
				return true
			}
			time.Sleep(r.DelayReply)
			if r.HoldReply != nil {
				<-r.HoldReply
			}
			return !r.DropReply
		})
	}()
	relay(client, server, func(request []byte) bool {
		r := p.match(request)
		if r == nil {
			return true
		}
		if r.Hold != nil {
			<-r.Hold
		}
		awaitingReply.Store(r)
		return !r.Refuse
	})
}

// relay copies bytes until a connection ends or pass returns false.
func relay(from, to net.Conn, pass func([]byte) bool) {
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil || !pass(buffer[:n]) {
			return
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}
