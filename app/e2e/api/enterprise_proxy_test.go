package api

import (
	"bytes"
	"net"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"seckill/app/e2e/harness"
)

// hiddenInfo is the line of redis.conf that renames INFO. The enterpriseProxy knows the new name, and scripts do not.
const hiddenInfo = "rename-command INFO hush"

// An enterpriseProxy stands in for Redis Enterprise's proxy. Its clients' connections outlive the shard,
// it calls every shard standalone, and its INFO has no eviction policy.
type enterpriseProxy struct {
	addr  string
	shard atomic.Pointer[harness.Server]
}

func newEnterpriseProxy(t *testing.T, shard harness.Server) *enterpriseProxy {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	p := &enterpriseProxy{addr: listener.Addr().String()}
	p.shard.Store(&shard)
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

func (p *enterpriseProxy) url() string { return "redis://:" + harness.Stack.Password + "@" + p.addr }

func (p *enterpriseProxy) serve(client net.Conn) {
	defer client.Close()
	var shard net.Conn
	var lost atomic.Bool
	lost.Store(true)
	for buffer := make([]byte, 64<<10); ; {
		n, err := client.Read(buffer)
		if err == nil && lost.Swap(false) {
			if shard, err = p.dialShard(); err == nil {
				go func(shard net.Conn) {
					passReplies(shard, client)
					lost.Store(true)
				}(shard)
			}
		}
		if err != nil {
			break
		}
		_, _ = shard.Write(bytes.ReplaceAll(buffer[:n], []byte("\r\ninfo\r\n"), []byte("\r\nhush\r\n")))
	}
	if shard != nil {
		_ = shard.Close()
	}
}

func (p *enterpriseProxy) dialShard() (net.Conn, error) {
	shard, err := net.Dial("tcp", p.shard.Load().Addr)
	if err != nil {
		return nil, err
	}
	_, _ = shard.Write([]byte("AUTH " + harness.Stack.Password + "\r\n"))
	_, _ = shard.Read(make([]byte, len("+OK\r\n"))) // a failure shows at the next read
	return shard, nil
}

func passReplies(shard, client net.Conn) {
	defer shard.Close()
	for buffer := make([]byte, 64<<10); ; {
		n, err := shard.Read(buffer)
		if err != nil {
			return
		}
		// Within INFO's text, a replacement must keep the length.
		reply := bytes.ReplaceAll(buffer[:n], []byte("_mode:cluster"), []byte("_note:cluster"))
		reply = bytes.ReplaceAll(reply, []byte("maxmemory_policy:"), []byte("something_hidden:"))
		_, _ = client.Write(bytes.ReplaceAll(reply, []byte("$7\r\ncluster\r\n"), []byte("$10\r\nstandalone\r\n")))
	}
}
