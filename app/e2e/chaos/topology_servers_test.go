//go:build chaos

package chaos

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/servers"
	"seckill/app/e2e/harness"
)

func awaitReplica(t *testing.T, replica harness.Server) {
	client := harness.RedisClient(t, replica.Addr)
	harness.Eventually(t, "the replica follows", func() bool {
		return client.InfoMap(t.Context(), "replication").Item("Replication", "master_link_status") == "up"
	})
}

// startRabbitMQ starts a node that shares the stack's port mapper and cookie.
func startRabbitMQ(t *testing.T, name string, settings ...string) harness.Server {
	dir := t.TempDir()
	ports := harness.FreePorts(t, 2)
	env := slices.Concat(harness.Stack.RabbitMQ.Env, []string{
		"RABBITMQ_NODENAME=" + name + "@localhost", "RABBITMQ_DIST_PORT=" + ports[1],
		"RABBITMQ_MNESIA_BASE=" + filepath.Join(dir, "data"), "RABBITMQ_LOG_BASE=" + dir,
		"RABBITMQ_ENABLED_PLUGINS_FILE=" + harness.WriteLines(t, dir, "enabled_plugins", "[]."),
		"RABBITMQ_CONFIG_FILE=" + harness.WriteLines(t, dir, "rabbitmq.conf",
			append(settings, "listeners.tcp.1 = 127.0.0.1:"+ports[0], "default_user = "+servers.User,
				"default_pass = "+harness.Stack.Password)...),
	})
	return harness.StartServer(t, ports[0], &servers.Process{
		Name: name, Command: harness.Stack.RabbitMQ.Command, Env: env, Dir: dir, Probe: func(context.Context) error {
			conn, err := amqp.Dial(amqpURL("amqp", ports[0]))
			if err != nil {
				return err
			}
			return conn.Close()
		},
	})
}

func amqpURL(scheme, port string) string {
	return fmt.Sprintf("%s://%s:%s@127.0.0.1:%s/", scheme, servers.User, harness.Stack.Password, port)
}

// createCluster joins running Redis servers into a cluster.
func createCluster(t *testing.T, addrs []string, options ...string) {
	redisCLI := filepath.Join(filepath.Dir(harness.Stack.Redis.Command[0]), "redis-cli")
	args := slices.Concat([]string{"-a", harness.Stack.Password, "--cluster", "create"}, addrs, options)
	output, err := exec.Command(redisCLI, append(args, "--cluster-yes")...).CombinedOutput()
	require.NoError(t, err, "%s", output)
}
