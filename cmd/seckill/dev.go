package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"slices"

	"github.com/alecthomas/kong"

	"seckill/app"
	"seckill/app/dev/servers"
	"seckill/app/platform/webhook"
)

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
	return "Data and secrets are kept in the folder dev under SECKILL_HOME, which is ~/.seckill by default. Delete it to start afresh. " +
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
		profile.Addresses = servers.Addresses{}
		_ = profile.Save(dir)
	}()
	return c.serve(ctx, log, stack, &profile)
}

// applyDefaults suits the settings that the user left alone to a trial, which sends no SMS and feeds no shop.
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

// prepare finds the servers, and makes the secrets on the first run.
func (c *devCommand) prepare(ctx context.Context, dir string) (profile servers.Profile, programs servers.Programs, err error) {
	if profile, err = servers.LoadProfile(dir); err != nil {
		return profile, programs, err
	}
	if profile.Servers != "" && c.Servers != servers.Auto && c.Servers != profile.Servers {
		return profile, programs, fmt.Errorf("the data in %s was made by the %s servers; delete that folder, or set SECKILL_HOME to another", dir, profile.Servers)
	}
	if programs, err = servers.Provide(ctx, cmp.Or(profile.Servers, c.Servers), os.Stdout); err != nil {
		return profile, programs, err
	}
	if profile.Servers == "" {
		profile = servers.Profile{
			Servers: programs.Set, Password: rand.Text(), AdminKey: rand.Text(), JWTSecret: rand.Text() + rand.Text(),
			WebhookSecret: webhook.GenerateSecret(), SigningSecret: webhook.GenerateSecret(),
		}
	}
	profile.Addresses = servers.Addresses{}
	return profile, programs, profile.Save(dir)
}

func (c *devCommand) serve(ctx context.Context, log *slog.Logger, stack *servers.Stack, profile *servers.Profile) error {
	tenant, err := stack.AddTenant(ctx, "seckill")
	if err != nil {
		return err
	}
	free, err := servers.FreeAddrs(2)
	if err != nil {
		return err
	}
	config := app.Config{
		Role: app.RoleAll, Connections: c.Connections, Storefront: c.Storefront, Edge: c.Edge, Limits: c.Limits,
		Listen:    cmp.Or(c.Listen, ifFree("127.0.0.1:8080"), free[0]),
		OpsListen: cmp.Or(c.OpsListen, ifFree("127.0.0.1:9464"), free[1]),
		RedisURL:  tenant.RedisURL, AMQPURL: tenant.AMQPURL, MySQLDSN: tenant.MySQLDSN,
		AdminKey: profile.AdminKey, JWTSecret: profile.JWTSecret, RabbitMQUIURL: "http://" + stack.ManagementAddr,
	}
	config.WebhookSecret, config.SigningSecret = cmp.Or(c.WebhookSecret, profile.WebhookSecret), cmp.Or(c.SigningSecret, profile.SigningSecret)
	profile.Addresses = servers.Addresses{
		URL: "http://" + dialable(config.Listen), RedisURL: tenant.RedisURL, AMQPURL: tenant.AMQPURL, ManagementURL: config.RabbitMQUIURL, MySQLDSN: tenant.MySQLDSN,
	}

	sandboxed := config.CheckoutURL == "" && config.StripeKey == ""
	if sandboxed {
		sandboxURL, stopSandbox, err := startSandbox(&config, profile.URL)
		if err != nil {
			return err
		}
		defer stopSandbox()
		config.CheckoutURL = sandboxURL + "/checkout"
	}

	if config.SMSURL == "" {
		smsURL, stopPrinting, err := startLocal(func(string) http.Handler { return http.HandlerFunc(printCode) })
		if err != nil {
			return err
		}
		defer stopPrinting()
		config.SMSURL = smsURL
	}

	serving, stop := context.WithCancel(ctx)
	defer stop()
	var welcomeErr error
	err = app.Run(serving, config, log, func() {
		if welcomeErr = welcome(serving, stack, profile, &config, sandboxed); welcomeErr != nil {
			stop()
		}
	})
	return errors.Join(err, welcomeErr)
}

func ifFree(addr string) string {
	if servers.IsFree(addr) {
		return addr
	}
	return ""
}

// dialable turns a listening address such as :8080 into one that a client can use.
func dialable(addr string) string {
	if host, port, err := net.SplitHostPort(addr); err == nil && (host == "" || net.ParseIP(host).IsUnspecified()) {
		return net.JoinHostPort("127.0.0.1", port)
	}
	return addr
}
