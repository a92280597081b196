//go:build chaos

package e2e

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"math/big"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"seckill/app/devstack"
)

// A server is one more process of a server's program, beside those of the stack.
type server struct {
	*devstack.Process
	addr, port string
}

func freePorts(t *testing.T, count int) (ports []string) {
	addrs, err := devstack.FreeAddrs(count)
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

func startServer(t *testing.T, port string, process *devstack.Process) server {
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
	return startServer(t, port, &devstack.Process{Name: "Redis", Command: command, Dir: dir, Probe: func(ctx context.Context) error { return client.Ping(ctx).Err() }})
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

// startRabbitMQ starts a node that shares the stack's port mapper and cookie.
func startRabbitMQ(t *testing.T, name string, settings ...string) server {
	dir, ports := t.TempDir(), freePorts(t, 2)
	env := slices.Concat(stack.RabbitMQ.Env, []string{
		"RABBITMQ_NODENAME=" + name + "@localhost", "RABBITMQ_DIST_PORT=" + ports[1], "RABBITMQ_MNESIA_BASE=" + filepath.Join(dir, "data"), "RABBITMQ_LOG_BASE=" + dir,
		"RABBITMQ_ENABLED_PLUGINS_FILE=" + writeLines(t, dir, "enabled_plugins", "[]."),
		"RABBITMQ_CONFIG_FILE=" + writeLines(t, dir, "rabbitmq.conf",
			append(settings, "listeners.tcp.1 = 127.0.0.1:"+ports[0], "default_user = "+devstack.User, "default_pass = "+stack.Password)...),
	})
	return startServer(t, ports[0], &devstack.Process{Name: name, Command: stack.RabbitMQ.Command, Env: env, Dir: dir, Probe: func(context.Context) error {
		conn, err := amqp.Dial(amqpURL("amqp", ports[0]))
		if err != nil {
			return err
		}
		return conn.Close()
	}})
}

func amqpURL(scheme, port string) string {
	return fmt.Sprintf("%s://%s:%s@127.0.0.1:%s/", scheme, devstack.User, stack.Password, port)
}

// selfSigned writes a certificate for 127.0.0.1, which is also its own authority, and its key.
func selfSigned(t *testing.T) (certificate, key string) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
	}
	template.Subject.CommonName = "127.0.0.1"
	signed, err := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	require.NoError(t, err)
	encoded, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	dir := t.TempDir()
	return writeLines(t, dir, "certificate.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}))),
		writeLines(t, dir, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded})))
}
