package harness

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
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/servers"
)

// A Server is a server process that one test starts for itself.
type Server struct {
	*servers.Process
	Addr, Port string
}

// FreePorts returns ports on which nothing listens.
func FreePorts(t *testing.T, count int) (ports []string) {
	addrs, err := servers.FreeAddrs(count)
	require.NoError(t, err)
	for _, addr := range addrs {
		_, port, _ := net.SplitHostPort(addr)
		ports = append(ports, port)
	}
	return ports
}

// WriteLines writes a file, and returns its path.
func WriteLines(t *testing.T, dir, name string, lines ...string) string {
	path := filepath.Join(dir, name)
	require.NoError(t, os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600))
	return path
}

// StartServer starts a process, waits until it serves, and kills it after the test.
func StartServer(t *testing.T, port string, process *servers.Process) Server {
	process.LogFile = filepath.Join(process.Dir, "log")
	t.Cleanup(process.Kill)
	require.NoError(t, process.Start(t.Context()))
	return Server{process, "127.0.0.1:" + port, port}
}

// redisProgram finds the path of redis-server. Only a stack that has been started shows it, and a shared one does not.
var redisProgram = sync.OnceValues(func() (string, error) {
	private, err := startPrivate(servers.Redis)
	if err != nil {
		return "", err
	}
	private.Kill()
	return private.Redis.Command[0], nil
})

// StartRedis starts a Redis with these lines of redis.conf. If the first is a Sentinel's, it starts a Sentinel.
func StartRedis(t *testing.T, settings ...string) Server {
	path, err := redisProgram()
	require.NoError(t, err)
	dir := t.TempDir()
	port := FreePorts(t, 1)[0]
	lines := slices.Concat(settings, []string{"bind 127.0.0.1", "port " + port, "requirepass " + Stack.Password})
	command := []string{path, WriteLines(t, dir, "redis.conf", lines...)}
	if strings.HasPrefix(settings[0], "sentinel") {
		command = append(command, "--sentinel")
	}
	client := RedisClient(t, "127.0.0.1:"+port)
	ping := func(ctx context.Context) error { return client.Ping(ctx).Err() }
	return StartServer(t, port, &servers.Process{Name: "Redis", Command: command, Dir: dir, Probe: ping})
}

// ReplicationSettings returns the lines of redis.conf that a master and its replica need.
func ReplicationSettings() []string {
	return []string{
		"masterauth " + Stack.Password, "appendonly yes", "repl-diskless-sync-delay 0", "repl-ping-replica-period 1",
	}
}

// RedisClient connects to a Redis until the test ends.
func RedisClient(t *testing.T, addr string) *redis.Client {
	client := redis.NewClient(&redis.Options{Addr: addr, Password: Stack.Password, Protocol: 2})
	t.Cleanup(func() { _ = client.Close() })
	return client
}

// UseRedis returns a function that moves a shop to another Redis. The service gets the URL, and the test the client.
func UseRedis(url string, client redis.UniversalClient) func(*Shop) {
	return func(s *Shop) {
		shared := s.Redis
		s.Config.RedisURL, s.Redis = url, client
		s.T.Cleanup(func() {
			s.Redis = shared
			_ = client.Close()
		})
	}
}

// Do sends a Redis server a command that must succeed.
func (s Server) Do(t *testing.T, command ...any) {
	t.Helper()
	require.NoError(t, RedisClient(t, s.Addr).Do(t.Context(), command...).Err())
}

// URL is a Redis URL for one of the server's ACL users. The empty name is the default user.
func (s Server) URL(user string) string {
	return "redis://" + user + ":" + Stack.Password + "@" + s.Addr
}

// SelfSignedCertificate writes a certificate for a host name or address, and its key. It returns their paths.
func SelfSignedCertificate(t *testing.T, host string) (certificate, key string) {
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
	certificatePEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})
	keyPEM := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded})
	certificate = WriteLines(t, dir, "certificate.pem", string(certificatePEM))
	key = WriteLines(t, dir, "key.pem", string(keyPEM))
	return certificate, key
}
