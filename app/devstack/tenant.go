package devstack

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"os"
)

// A Tenant is one installation's share of a stack: its own database and virtual host, and the common Redis.
type Tenant struct {
	Name, RedisURL, AMQPURL, MySQLDSN string
}

// Env is the settings that point `seckill serve` at the tenant.
func (t Tenant) Env() []string {
	return []string{"SECKILL_REDIS_URL=" + t.RedisURL, "SECKILL_AMQP_URL=" + t.AMQPURL, "SECKILL_MYSQL_DSN=" + t.MySQLDSN}
}

// AddTenant makes a database and a virtual host of that name, unless they exist.
func (s *Stack) AddTenant(ctx context.Context, name string) (Tenant, error) {
	_, vhostErr := s.Manage(ctx, http.MethodPut, "vhosts/"+name, "{}")
	_, grantErr := s.Manage(ctx, http.MethodPut, "permissions/"+name+"/"+User, `{"configure":".*","write":".*","read":".*"}`)
	err := errors.Join(vhostErr, grantErr, s.execSQL(ctx, "CREATE DATABASE IF NOT EXISTS `"+name+"`"))
	return Tenant{Name: name, RedisURL: s.RedisURL(), AMQPURL: s.AMQPURL(name), MySQLDSN: s.MySQLDSN(name)}, err
}

// DropTenant removes a tenant's database and virtual host.
func (s *Stack) DropTenant(ctx context.Context, t Tenant) error {
	_, err := s.Manage(ctx, http.MethodDelete, "vhosts/"+t.Name, "")
	return errors.Join(err, s.execSQL(ctx, "DROP DATABASE `"+t.Name+"`"))
}

// StartTemporary starts the set that SECKILL_SERVERS names, in a folder that discard removes again.
func StartTemporary(ctx context.Context, out io.Writer) (stack *Stack, discard func(), err error) {
	programs, err := Provide(ctx, Set(os.Getenv("SECKILL_SERVERS")), out)
	if err != nil {
		return nil, nil, err
	}
	dir, err := os.MkdirTemp("", "seckill-")
	if err != nil {
		return nil, nil, err
	}
	stack, err = Start(ctx, Config{Programs: programs, Dir: dir, Password: rand.Text()})
	if err != nil {
		return nil, nil, errors.Join(err, os.RemoveAll(dir))
	}
	return stack, func() {
		stack.Kill()
		_ = os.RemoveAll(dir)
	}, nil
}
