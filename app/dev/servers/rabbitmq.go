package servers

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	amqp "github.com/rabbitmq/amqp091-go"
)

// AMQPURL is the value for SECKILL_AMQP_URL. The empty name is the default virtual host.
func (s *Stack) AMQPURL(vhost string) string {
	return "amqp://" + User + ":" + s.Password + "@" + s.AMQPAddr + "/" + vhost
}

func (s *Stack) startRabbitMQ(ctx context.Context, epmdAddr, distributionAddr string) error {
	dir, err := s.writeConfig("rabbitmq", map[string][]string{
		"enabled_plugins":   {"[rabbitmq_management]."},
		"rabbitmq-env.conf": nil,
		"rabbitmq.conf": {
			"listeners.tcp.1 = " + s.AMQPAddr,
			"management.tcp.ip = 127.0.0.1",
			"management.tcp.port = " + port(s.ManagementAddr),
			"default_user = " + User,
			"default_pass = " + s.Password,
			"collect_statistics_interval = 1000",
		},
	})
	if err != nil {
		return err
	}
	env := []string{
		"PATH=" + filepath.Dir(s.Programs.epmd) + string(os.PathListSeparator) + os.Getenv("PATH"),
		"HOME=" + dir,
		"LANG=C.UTF-8",
		"ERL_EPMD_ADDRESS=127.0.0.1",
		"ERL_EPMD_PORT=" + port(epmdAddr),
		"RABBITMQ_NODENAME=seckill@localhost",
		"RABBITMQ_DIST_PORT=" + port(distributionAddr),
		"RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS=-kernel inet_dist_use_interface {127,0,0,1}",
		"RABBITMQ_CTL_ERL_ARGS=-kernel inet_dist_use_interface {127,0,0,1}",
		"RABBITMQ_CONF_ENV_FILE=" + filepath.Join(dir, "rabbitmq-env.conf"),
		"RABBITMQ_CONFIG_FILE=" + filepath.Join(dir, "rabbitmq.conf"),
		"RABBITMQ_ADVANCED_CONFIG_FILE=" + filepath.Join(dir, "advanced.config"),
		"RABBITMQ_ENABLED_PLUGINS_FILE=" + filepath.Join(dir, "enabled_plugins"),
		"RABBITMQ_MNESIA_BASE=" + filepath.Join(dir, "data"),
		"RABBITMQ_LOG_BASE=" + dir,
		"RABBITMQ_LOGS=-",
		// The start script then replaces itself with the server, so that signals reach it.
		"RUNNING_UNDER_SYSTEMD=true",
	}
	logFile := filepath.Join(s.Dir, "rabbitmq.log")

	// Start Erlang's port mapper here. Otherwise Erlang starts it as a daemon, which would outlive the stack.
	s.epmd = &Process{
		Name:    "epmd",
		Command: []string{s.Programs.epmd},
		Env:     env,
		Dir:     dir,
		LogFile: logFile,
		Probe: func(ctx context.Context) error {
			conn, err := new(net.Dialer).DialContext(ctx, "tcp", epmdAddr)
			if err != nil {
				return err
			}
			return conn.Close()
		},
	}
	if err := s.epmd.Start(ctx); err != nil {
		return err
	}
	s.RabbitMQ = &Process{
		Name:    "RabbitMQ",
		Command: []string{s.Programs.rabbitmq},
		Env:     env,
		Dir:     dir,
		LogFile: logFile,
		Probe: func(ctx context.Context) error {
			conn, err := amqp.Dial(s.AMQPURL(""))
			if err != nil {
				return err
			}
			defer conn.Close()
			_, err = s.Manage(ctx, http.MethodGet, "whoami", "")
			return err
		},
	}
	return s.RabbitMQ.Start(ctx)
}

// Manage calls the API behind RabbitMQ's management UI.
func (s *Stack) Manage(ctx context.Context, method, path, body string) ([]byte, error) {
	url := "http://" + s.ManagementAddr + "/api/" + path
	request, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.SetBasicAuth(User, s.Password)
	request.Header.Set("Content-Type", "application/json")
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	responseBody, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s %s: %s: %s", method, path, response.Status, responseBody)
	}
	return responseBody, err
}

// Rabbitmqctl runs RabbitMQ's own tool against the private node.
func (s *Stack) Rabbitmqctl(ctx context.Context, args ...string) error {
	cmd := exec.CommandContext(ctx, filepath.Join(filepath.Dir(s.Programs.rabbitmq), "rabbitmqctl"), args...)
	cmd.Env, cmd.Dir = s.RabbitMQ.Env, s.RabbitMQ.Dir
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("rabbitmqctl %s: %w: %s", args[0], err, output)
	}
	return nil
}
