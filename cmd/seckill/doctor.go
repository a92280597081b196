package main

import (
	"context"
	"errors"

	"seckill/app/doctor"
)

var errDanger = errors.New("the promises are in danger on these servers")

//nolint:lll // A struct tag cannot be split.
type doctorCommand struct {
	RedisURL      string `name:"redis-url" env:"SECKILL_REDIS_URL" help:"redis:// or rediss:// URL."`
	AMQPURL       string `name:"amqp-url" env:"SECKILL_AMQP_URL" help:"amqp:// or amqps:// URL."`
	MySQLDSN      string `name:"mysql-dsn" env:"SECKILL_MYSQL_DSN" help:"user:password@tcp(host:3306)/database."`
	ManagementURL string `name:"management-url" placeholder:"URL" help:"RabbitMQ's management UI, for its policies, alarms and clock. It is sent the AMQP user and password."`
	JSON          bool   `name:"json" help:"Print JSON."`
}

func (*doctorCommand) Help() string {
	return "It changes nothing on the servers, and says how to fix what it finds. " +
		"It exits with 1 if any finding has the level danger. " +
		"With no settings it checks the servers of seckill dev.\n\n" +
		"Examples:\n\n  seckill doctor\n  seckill doctor --management-url http://rabbitmq:15672 --json"
}

func (c *doctorCommand) Run(ctx context.Context) error {
	servers := doctor.Servers{
		RedisURL: c.RedisURL, AMQPURL: c.AMQPURL, MySQLDSN: c.MySQLDSN, ManagementURL: c.ManagementURL,
	}
	// The servers of `seckill dev` are used only if nothing is set. A report on a mixture would mislead.
	if servers == (doctor.Servers{}) {
		dev := runningDevProfile()
		servers = doctor.Servers{
			RedisURL: dev.RedisURL, AMQPURL: dev.AMQPURL, MySQLDSN: dev.MySQLDSN, ManagementURL: dev.ManagementURL,
		}
	}
	if servers.RedisURL == "" || servers.AMQPURL == "" || servers.MySQLDSN == "" {
		return badUsage("set SECKILL_REDIS_URL, SECKILL_AMQP_URL and SECKILL_MYSQL_DSN, " +
			"or start seckill dev and set nothing")
	}
	report := doctor.Run(ctx, servers)
	if err := show(c.JSON, report, describeFindings); err != nil || report.OK {
		return err
	}
	return errDanger
}

func describeFindings(out *table, report doctor.Report) {
	for _, f := range report.Findings {
		out.row("%s\t%s\t%s\t%s", f.Level, f.Subject, f.Check, printable(f.Found))
	}
	for _, f := range report.Findings {
		if f.Level != doctor.Fine {
			out.row("\n%s: %s, %s\n  %s", f.Level, f.Subject, f.Check, f.Fix)
		}
	}
}
