//go:build chaos

package e2e

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"

	"seckill/app/dev/servers"
)

// startRabbitMQ starts a node that shares the stack's port mapper and cookie.
func startRabbitMQ(t *testing.T, name string, settings ...string) server {
	dir, ports := t.TempDir(), freePorts(t, 2)
	env := slices.Concat(stack.RabbitMQ.Env, []string{
		"RABBITMQ_NODENAME=" + name + "@localhost", "RABBITMQ_DIST_PORT=" + ports[1], "RABBITMQ_MNESIA_BASE=" + filepath.Join(dir, "data"), "RABBITMQ_LOG_BASE=" + dir,
		"RABBITMQ_ENABLED_PLUGINS_FILE=" + writeLines(t, dir, "enabled_plugins", "[]."),
		"RABBITMQ_CONFIG_FILE=" + writeLines(t, dir, "rabbitmq.conf",
			append(settings, "listeners.tcp.1 = 127.0.0.1:"+ports[0], "default_user = "+servers.User, "default_pass = "+stack.Password)...),
	})
	return startServer(t, ports[0], &servers.Process{Name: name, Command: stack.RabbitMQ.Command, Env: env, Dir: dir, Probe: func(context.Context) error {
		conn, err := amqp.Dial(amqpURL("amqp", ports[0]))
		if err != nil {
			return err
		}
		return conn.Close()
	}})
}

func amqpURL(scheme, port string) string {
	return fmt.Sprintf("%s://%s:%s@127.0.0.1:%s/", scheme, servers.User, stack.Password, port)
}
