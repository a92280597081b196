package main

import "seckill/app"

type versionCommand struct {
	JSON bool `name:"json" help:"Print JSON."`
}

func (*versionCommand) Help() string { return "Example:\n\n  seckill version" }

func (c *versionCommand) Run() error {
	return show(c.JSON, map[string]string{"version": app.Version()}, func(out *table, _ map[string]string) {
		out.row("seckill %s", app.Version())
	})
}
