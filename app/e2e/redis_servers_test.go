package e2e

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"math/big"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/servers"
)

// A server is one more process of a server's program, beside those of the stack.
type server struct {
	*servers.Process
	addr, port string
}

func freePorts(t *testing.T, count int) (ports []string) {
	addrs, err := servers.FreeAddrs(count)
	require.NoError(t, err)
	for _, addr := range addrs {
		_, port, _ := net.SplitHostPort(addr)
		ports = append(ports, port)
	}
	return ports
}

func writeLines(t *testing.T, dir, name string, lines ...string) string {
	path := filepath.Join(dir, name)
	require.NoError(t, os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600))
	return path
}

func startServer(t *testing.T, port string, process *servers.Process) server {
	process.LogFile = filepath.Join(process.Dir, "log")
	t.Cleanup(process.Kill)
	require.NoError(t, process.Start(t.Context()))
	return server{process, "127.0.0.1:" + port, port}
}

func redisAt(t *testing.T, addr string) *redis.Client {
	client := redis.NewClient(&redis.Options{Addr: addr, Password: stack.Password, Protocol: 2})
	t.Cleanup(func() { _ = client.Close() })
	return client
}

// startRedis starts a Sentinel if its settings are those of one.
func startRedis(t *testing.T, settings ...string) server {
	dir, port := t.TempDir(), freePorts(t, 1)[0]
	command := []string{stack.Redis.Command[0], writeLines(t, dir, "redis.conf", append(settings, "bind 127.0.0.1", "port "+port, "requirepass "+stack.Password)...)}
	if strings.HasPrefix(settings[0], "sentinel") {
		command = append(command, "--sentinel")
	}
	client := redisAt(t, "127.0.0.1:"+port)
	return startServer(t, port, &servers.Process{Name: "Redis", Command: command, Dir: dir, Probe: func(ctx context.Context) error { return client.Ping(ctx).Err() }})
}

func replicating() []string {
	return []string{"masterauth " + stack.Password, "appendonly yes", "repl-diskless-sync-delay 0", "repl-ping-replica-period 1"}
}

func awaitReplica(t *testing.T, replica server) {
	client := redisAt(t, replica.addr)
	eventually(t, "the replica follows", func() bool {
		return client.InfoMap(t.Context(), "replication").Item("Replication", "master_link_status") == "up"
	})
}

func useRedis(url string, client redis.UniversalClient) func(*shop) {
	return func(s *shop) {
		shared := s.redis
		s.config.RedisURL, s.redis = url, client
		s.t.Cleanup(func() { s.redis = shared; _ = client.Close() })
	}
}

// tell gives a Redis server a command that must succeed.
func (s server) tell(t *testing.T, command ...any) {
	t.Helper()
	require.NoError(t, redisAt(t, s.addr).Do(t.Context(), command...).Err())
}

// url signs in as one of the server's ACL users, or with the empty name as its default user.
func (s server) url(user string) string {
	return "redis://" + user + ":" + stack.Password + "@" + s.addr
}

// aclUser is the line of redis.conf for a user with the stack's password.
func aclUser(name, rules string) string {
	return "user " + name + " on >" + stack.Password + " " + rules
}

// startLoneShard starts a Redis cluster whose one node has every slot.
func startLoneShard(t *testing.T, settings ...string) server {
	node := startRedis(t, append(settings, "cluster-enabled yes", "cluster-port "+freePorts(t, 1)[0])...)
	node.tell(t, "CLUSTER", "ADDSLOTSRANGE", 0, 16383)
	awaitCluster(t, node)
	return node
}

func awaitCluster(t *testing.T, node server) {
	client := redisAt(t, node.addr)
	eventually(t, "the cluster serves", func() bool {
		return strings.Contains(client.ClusterInfo(t.Context()).Val(), "cluster_state:ok")
	})
}

// selfSigned writes a certificate for a host name or address, which is also its own authority, and its key.
func selfSigned(t *testing.T, host string) (certificate, key string) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
	}
	template.Subject.CommonName = rand.Text()
	if ip := net.ParseIP(host); ip != nil {
		template.IPAddresses = []net.IP{ip}
	} else {
		template.DNSNames = []string{host}
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	require.NoError(t, err)
	encoded, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	dir := t.TempDir()
	return writeLines(t, dir, "certificate.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}))),
		writeLines(t, dir, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded})))
}
