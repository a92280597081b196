package main

import (
	"context"

	"seckill/app"
)

type serveCommand struct {
	app.Config `embed:""`
	logFlags   `embed:""`
}

func (*serveCommand) Help() string { return "Example:\n\n  seckill serve --role api --listen :8080" }

func (c *serveCommand) Run(ctx context.Context) error {
	log := c.logger()
	return app.Run(ctx, c.Config, log, func() {
		if c.Role != app.RoleWorker {
			log = log.With("api", c.Listen)
		}
		log.Info("serving", "version", app.Version(), "role", c.Role, "ops", c.OpsListen)
	})
}
