// Package servers starts private copies of Redis, RabbitMQ and MySQL on free loopback ports,
// for `seckill dev`, the tests and the benchmark.
package servers

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
)

// User is the account on RabbitMQ and MySQL.
const User = "seckill"

// A Kind is one of the three servers.
type Kind int

// The kinds.
const (
	Redis Kind = iota
	RabbitMQ
	MySQL
)

// Config says which servers to start, and where.
type Config struct {
	Programs Programs
	// Dir holds settings, logs and data. A later start in the same folder finds the data again.
	Dir string
	// Password guards all three servers. It must be letters and digits, and the same at each start.
	Password string
	// Only names the servers to start. If it is empty, all three start.
	Only []Kind
}

// A Stack is the three running servers.
type Stack struct {
	Redis, RabbitMQ, MySQL *Process

	RedisAddr, AMQPAddr, ManagementAddr, MySQLAddr string

	Config
	epmd *Process
}

// Start returns once the servers respond.
func Start(ctx context.Context, config Config) (*Stack, error) {
	addrs, err := FreeAddrs(6)
	if err != nil {
		return nil, err
	}
	s := &Stack{
		Config:         config,
		RedisAddr:      addrs[0],
		AMQPAddr:       addrs[1],
		ManagementAddr: addrs[2],
		MySQLAddr:      addrs[3],
	}

	group, ctx := errgroup.WithContext(ctx)
	for kind, start := range map[Kind]func() error{
		Redis:    func() error { return s.startRedis(ctx) },
		RabbitMQ: func() error { return s.startRabbitMQ(ctx, addrs[4], addrs[5]) },
		MySQL:    func() error { return s.startMySQL(ctx) },
	} {
		if len(config.Only) == 0 || slices.Contains(config.Only, kind) {
			group.Go(start)
		}
	}
	if err := group.Wait(); err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

// Stop shuts the servers down cleanly.
func (s *Stack) Stop() { s.endAll(func(p *Process) { p.Stop() }) }

// Kill ends the servers at once, for data that is not worth keeping.
func (s *Stack) Kill() { s.endAll((*Process).Kill) }

func (s *Stack) endAll(end func(*Process)) {
	var servers sync.WaitGroup
	for _, server := range []*Process{s.Redis, s.RabbitMQ, s.MySQL} {
		if server != nil {
			servers.Go(func() { end(server) })
		}
	}
	servers.Wait()
	if s.epmd != nil {
		s.epmd.Kill()
	}
}

// writeConfig makes a server's folder, writes its settings files there, and returns the folder.
// files has the lines of each file, by its name.
func (s *Stack) writeConfig(server string, files map[string][]string) (string, error) {
	dir := filepath.Join(s.Dir, server)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	for name, lines := range files {
		content := strings.Join(lines, "\n") + "\n"
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			return "", err
		}
	}
	return dir, nil
}
