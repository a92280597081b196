package main

import (
	"context"
	"log/slog"

	"seckill/app"
)

type migrateCommand struct {
	MySQLDSN string `name:"mysql-dsn" env:"SECKILL_MYSQL_DSN" help:"user:password@tcp(host:3306)/database."`
	JSON     bool   `name:"json" help:"Print JSON."`
}

func (*migrateCommand) Help() string {
	return "Example:\n\n  seckill migrate --mysql-dsn 'seckill:password@tcp(127.0.0.1:3306)/seckill'"
}

func (c *migrateCommand) Run(ctx context.Context, log *slog.Logger) error {
	if c.MySQLDSN == "" {
		c.MySQLDSN = runningDevProfile().MySQLDSN
	}
	if c.MySQLDSN == "" {
		return badUsage("set SECKILL_MYSQL_DSN, or start seckill dev")
	}
	applied, err := app.Migrate(ctx, c.MySQLDSN, log)
	if err != nil {
		return err
	}
	return show(c.JSON, map[string]int{"applied": applied}, func(out *table, _ map[string]int) {
		out.row("The schema is up to date; %d migrations were applied.", applied)
	})
}
