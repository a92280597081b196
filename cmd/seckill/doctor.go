package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"seckill/app/devstack"
	"seckill/app/doctor"
)

var errDanger = errors.New("the promises are in danger on these servers")

type doctorCommand struct {
	RedisURL      string `name:"redis-url" env:"SECKILL_REDIS_URL" help:"redis:// or rediss:// URL."`
	AMQPURL       string `name:"amqp-url" env:"SECKILL_AMQP_URL" help:"amqp:// or amqps:// URL."`
	MySQLDSN      string `name:"mysql-dsn" env:"SECKILL_MYSQL_DSN" help:"user:password@tcp(host:3306)/database."`
	ManagementURL string `name:"management-url" placeholder:"URL" help:"RabbitMQ's management UI, for its policies, alarms and clock. It is sent the AMQP user and password."`
	JSON          bool   `name:"json" help:"Print JSON."`
}

func (*doctorCommand) Help() string {
	return `It changes nothing, says how to fix what it finds, and exits with 1 if that endangers the promises. With no settings it checks the servers of seckill dev.

Example:

  seckill doctor
  seckill doctor --management-url http://rabbitmq:15672 --json`
}

func (c *doctorCommand) Run(ctx context.Context) error {
	servers := doctor.Servers{RedisURL: c.RedisURL, AMQPURL: c.AMQPURL, MySQLDSN: c.MySQLDSN, ManagementURL: c.ManagementURL}
	if servers == (doctor.Servers{}) { // never a mixture, which would pass for the health of one installation
		servers = devServers()
	}
	if servers.RedisURL == "" || servers.AMQPURL == "" || servers.MySQLDSN == "" {
		return errors.New("set SECKILL_REDIS_URL, SECKILL_AMQP_URL and SECKILL_MYSQL_DSN, or start seckill dev and set nothing")
	}
	report := doctor.Examine(ctx, servers)
	if err := show(&operator{JSON: c.JSON}, report, describeFindings); err != nil || report.OK {
		return err
	}
	return errDanger
}

func describeFindings(out *table, report doctor.Report) {
	for _, f := range report.Findings {
		out.row("%s\t%s\t%s\t%s", f.Level, f.Subject, f.Check, plain(f.Found))
	}
	for _, f := range report.Findings {
		if f.Level != doctor.Fine {
			out.row("\n%s: %s, %s\n  %s", f.Level, f.Subject, f.Check, f.Fix)
		}
	}
}

// devServers reads the ports of a running `seckill dev` from its servers' own settings.
func devServers() doctor.Servers {
	dev := runningDev()
	dir, err := devstack.DevDir()
	if err != nil || dev.URL == "" {
		return doctor.Servers{}
	}
	address := func(server, beforePort string) string {
		settings, _ := os.ReadFile(filepath.Join(dir, server, server+".conf"))
		_, rest, _ := strings.Cut(string(settings), beforePort)
		port, _, _ := strings.Cut(rest, "\n")
		return "127.0.0.1:" + port
	}
	stack := devstack.Stack{
		Config: devstack.Config{Password: dev.Password}, RedisAddr: address("redis", "port "), AMQPAddr: address("rabbitmq", "listeners.tcp.1 = 127.0.0.1:"),
	}
	return doctor.Servers{
		RedisURL: stack.RedisURL(), AMQPURL: stack.AMQPURL("seckill"), MySQLDSN: dev.MySQLDSN,
		ManagementURL: "http://" + address("rabbitmq", "management.tcp.port = "),
	}
}
