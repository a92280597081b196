package servers

import (
	"context"
	"errors"
	"net/http"
)

// A Tenant is one installation's share of a stack: its own database and virtual host, and the common Redis.
type Tenant struct {
	Name, RedisURL, AMQPURL, MySQLDSN string
}

// Env is the settings that point `seckill serve` at the tenant.
func (t Tenant) Env() []string {
	return []string{
		"SECKILL_REDIS_URL=" + t.RedisURL,
		"SECKILL_AMQP_URL=" + t.AMQPURL,
		"SECKILL_MYSQL_DSN=" + t.MySQLDSN,
	}
}

// AddTenant makes a database and a virtual host of that name, unless they exist.
func (s *Stack) AddTenant(ctx context.Context, name string) (Tenant, error) {
	err := errors.Join(s.AddVirtualHost(ctx, name), s.AddDatabase(ctx, name))
	return Tenant{Name: name, RedisURL: s.RedisURL(), AMQPURL: s.AMQPURL(name), MySQLDSN: s.MySQLDSN(name)}, err
}

// DropTenant removes a tenant's database and virtual host.
func (s *Stack) DropTenant(ctx context.Context, t Tenant) error {
	return errors.Join(s.DropVirtualHost(ctx, t.Name), s.DropDatabase(ctx, t.Name))
}

// AddVirtualHost makes a virtual host in RabbitMQ, unless it exists.
func (s *Stack) AddVirtualHost(ctx context.Context, name string) error {
	if _, err := s.Manage(ctx, http.MethodPut, "vhosts/"+name, "{}"); err != nil {
		return err
	}
	const allowAll = `{"configure":".*","write":".*","read":".*"}`
	_, err := s.Manage(ctx, http.MethodPut, "permissions/"+name+"/"+User, allowAll)
	return err
}

// DropVirtualHost removes a virtual host and its queues.
func (s *Stack) DropVirtualHost(ctx context.Context, name string) error {
	_, err := s.Manage(ctx, http.MethodDelete, "vhosts/"+name, "")
	return err
}

// AddDatabase makes a database in MySQL, unless it exists.
func (s *Stack) AddDatabase(ctx context.Context, name string) error {
	return s.execSQL(ctx, "CREATE DATABASE IF NOT EXISTS `"+name+"`")
}

// DropDatabase removes a database and its tables.
func (s *Stack) DropDatabase(ctx context.Context, name string) error {
	return s.execSQL(ctx, "DROP DATABASE `"+name+"`")
}
