package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"os"
	"slices"

	"github.com/alecthomas/kong"

	"seckill/app"
	"seckill/app/dev/servers"
	"seckill/app/platform/webhook"
)

//nolint:lll // A struct tag cannot be split.
type devCommand struct {
	Servers         servers.Set `env:"SECKILL_SERVERS" default:"auto" enum:"auto,system,conda" help:"Where the servers come from: auto, system or conda."`
	Listen          string      `env:"SECKILL_LISTEN" help:"Address of the API. The default is 127.0.0.1:8080, or a free port."`
	OpsListen       string      `env:"SECKILL_OPS_LISTEN" help:"Address of metrics, profiles and health. The default is 127.0.0.1:9464, or a free port."`
	app.Connections `embed:""`
	app.Storefront  `embed:""`
	app.Edge        `embed:""`
	app.Limits      `embed:""`
}

func (*devCommand) Help() string {
	return "Data and secrets are kept in the folder dev under SECKILL_HOME, which is ~/.seckill by default. " +
		"Delete it to start afresh. " +
		"A sandbox takes the payments, unless a checkout URL or a Stripe key is set. " +
		"Unless an SMS URL is set, login codes are printed, and by default any country's numbers work. " +
		"Unless an events URL is set, no events are required by default.\n\n" +
		"Example:\n\n  seckill dev --listen 127.0.0.1:9000"
}

func (c *devCommand) Run(ctx context.Context, log *slog.Logger, parsed *kong.Context) error {
	c.applyDefaults(parsed)
	dir, err := servers.DevDir()
	if err != nil {
		return err
	}
	unlock, err := servers.LockDevDir(dir)
	if err != nil {
		return err
	}
	defer unlock()

	profile, programs, err := c.prepare(ctx, dir)
	if err != nil {
		return err
	}
	fmt.Println("Starting Redis, RabbitMQ and MySQL in", dir)
	stack, err := servers.Start(ctx, servers.Config{Programs: programs, Dir: dir, Password: profile.Password})
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	defer func() {
		fmt.Println("Stopping the servers. The data stays in", dir)
		stack.Stop()
	}()
	defer func() {
		// Without addresses, the profile tells the other commands that nothing is running.
		profile.Addresses = servers.Addresses{}
		_ = profile.Save(dir)
	}()
	return c.serve(ctx, log, stack, &profile)
}

// applyDefaults relaxes two settings, unless the user has set them, because a demo has no SMS endpoint
// and no shop to receive events.
func (c *devCommand) applyDefaults(parsed *kong.Context) {
	if c.SMSURL == "" && len(c.PhoneCountries) == 0 {
		c.PhoneCountries = []string{"all"}
	}
	hasFlag := slices.ContainsFunc(parsed.Path, func(step *kong.Path) bool {
		return step.Flag != nil && step.Flag.Name == "events-required"
	})
	if c.EventsURL == "" && !hasFlag && os.Getenv("SECKILL_EVENTS_REQUIRED") == "" {
		c.EventsRequired = []string{"none"}
	}
}

// prepare finds the servers' programs. On the first run, it also makes the secrets.
func (c *devCommand) prepare(ctx context.Context, dir string) (servers.Profile, servers.Programs, error) {
	var programs servers.Programs
	profile, err := servers.LoadProfile(dir)
	if err != nil {
		return profile, programs, err
	}
	isFirstRun := profile.Servers == ""
	if !isFirstRun && c.Servers != servers.Auto && c.Servers != profile.Servers {
		return profile, programs, fmt.Errorf("the data in %s was made by the %s servers; "+
			"delete that folder, or set SECKILL_HOME to another", dir, profile.Servers)
	}
	if programs, err = servers.Provide(ctx, cmp.Or(profile.Servers, c.Servers), os.Stdout); err != nil {
		return profile, programs, err
	}
	if isFirstRun {
		profile = servers.Profile{
			Servers:       programs.Set,
			Password:      rand.Text(),
			AdminKey:      rand.Text(),
			JWTSecret:     rand.Text() + rand.Text(),
			WebhookSecret: webhook.GenerateSecret(),
			SigningSecret: webhook.GenerateSecret(),
		}
	}
	profile.Addresses = servers.Addresses{}
	return profile, programs, profile.Save(dir)
}
