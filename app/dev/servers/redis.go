package servers

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"path/filepath"
)

// RedisURL is the value for SECKILL_REDIS_URL.
func (s *Stack) RedisURL() string { return "redis://:" + s.Password + "@" + s.RedisAddr }

func (s *Stack) startRedis(ctx context.Context) error {
	dir, err := s.writeConfig("redis", map[string][]string{"redis.conf": {
		"bind 127.0.0.1",
		"port " + port(s.RedisAddr),
		"requirepass " + s.Password,
		"appendonly yes",
		"appendfsync everysec",
		`save ""`,
		"maxmemory-policy noeviction",
	}})
	if err != nil {
		return err
	}
	s.Redis = &Process{
		Name:    "Redis",
		Command: []string{s.Programs.redis, "./redis.conf"},
		Dir:     dir,
		LogFile: filepath.Join(s.Dir, "redis.log"),
		Probe:   s.pingRedis,
	}
	return s.Redis.Start(ctx)
}

// pingRedis speaks the protocol itself, because the client library logs each refused dial.
func (s *Stack) pingRedis(ctx context.Context) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", s.RedisAddr)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	fmt.Fprintf(conn, "AUTH %s\r\nPING\r\n", s.Password)
	replies := bufio.NewScanner(conn)
	replies.Scan() // Skip the reply to AUTH.
	if replies.Scan() && replies.Text() == "+PONG" {
		return nil
	}
	return fmt.Errorf("the reply to PING was %q", replies.Text())
}
