package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"seckill/app"
)

type serveCommand struct {
	app.Config `embed:""`
	logging    `embed:""`
}

func (c *serveCommand) Run(ctx context.Context) error {
	log := c.logger()
	return app.Run(ctx, c.Config, log, func() {
		if c.Role != app.RoleWorker {
			log = log.With("api", c.Listen)
		}
		log.Info("serving", "version", app.Version(), "role", c.Role, "ops", c.OpsListen)
	})
}

type migrateCommand struct {
	MySQLDSN string `name:"mysql-dsn" env:"SECKILL_MYSQL_DSN" help:"user:password@tcp(host:3306)/database."`
}

func (c *migrateCommand) Run(ctx context.Context, log *slog.Logger) error {
	if c.MySQLDSN == "" {
		c.MySQLDSN = runningDev().MySQLDSN
	}
	if c.MySQLDSN == "" {
		return errors.New("set SECKILL_MYSQL_DSN, or start seckill dev")
	}
	applied, err := app.Migrate(ctx, c.MySQLDSN, log)
	if err == nil {
		fmt.Printf("The schema is up to date; %d migrations were applied.\n", applied)
	}
	return err
}
