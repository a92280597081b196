package main

import (
	"context"
	"errors"

	"seckill/app/openapi"
)

type statusCommand struct {
	adminFlags `embed:""`
}

func (*statusCommand) Help() string { return "Example:\n\n  seckill status" }

func (c *statusCommand) Run(ctx context.Context) error {
	client, err := c.connect()
	if err != nil {
		return err
	}
	status, err := openapi.Decode[openapi.Status](client.GetStatus(ctx))
	if err != nil {
		return err
	}
	if err := show(c.JSON, status, describeStatus); err != nil || len(status.Needs) == 0 {
		return err
	}
	return errors.New("something needs a person")
}

func describeStatus(out *table, status openapi.Status) {
	if len(status.Needs) == 0 {
		out.row("All is well. The service is version %s.", printable(status.Version))
	}
	for _, need := range status.Needs {
		out.row("%s\t%s", need.Kind, printable(need.Detail))
	}
}
