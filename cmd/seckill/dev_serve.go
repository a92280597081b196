package main

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"

	"seckill/app"
	"seckill/app/dev/servers"
)

func (c *devCommand) serve(
	ctx context.Context, log *slog.Logger, stack *servers.Stack, profile *servers.Profile,
) error {
	config, err := c.serviceConfig(ctx, stack, profile)
	if err != nil {
		return err
	}
	profile.Addresses = servers.Addresses{
		URL:           "http://" + clientAddr(config.Listen),
		RedisURL:      config.RedisURL,
		AMQPURL:       config.AMQPURL,
		ManagementURL: config.RabbitMQUIURL,
		MySQLDSN:      config.MySQLDSN,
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
		smsURL, stopPrinting, err := startSMSStub()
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
		welcomeErr = welcome(serving, stack, profile, &config, sandboxed)
		if welcomeErr != nil {
			stop()
		}
	})
	return errors.Join(err, welcomeErr)
}

// serviceConfig combines the flags with the private servers' addresses and the profile's secrets.
func (c *devCommand) serviceConfig(
	ctx context.Context, stack *servers.Stack, profile *servers.Profile,
) (app.Config, error) {
	tenant, err := stack.AddTenant(ctx, "seckill")
	if err != nil {
		return app.Config{}, err
	}
	free, err := servers.FreeAddrs(2)
	if err != nil {
		return app.Config{}, err
	}
	config := app.Config{
		Role:          app.RoleAll,
		Connections:   c.Connections,
		Storefront:    c.Storefront,
		Edge:          c.Edge,
		Limits:        c.Limits,
		Listen:        cmp.Or(c.Listen, addrIfFree("127.0.0.1:8080"), free[0]),
		OpsListen:     cmp.Or(c.OpsListen, addrIfFree("127.0.0.1:9464"), free[1]),
		RedisURL:      tenant.RedisURL,
		AMQPURL:       tenant.AMQPURL,
		MySQLDSN:      tenant.MySQLDSN,
		AdminKey:      profile.AdminKey,
		JWTSecret:     profile.JWTSecret,
		RabbitMQUIURL: "http://" + stack.ManagementAddr,
	}
	config.WebhookSecret = cmp.Or(c.WebhookSecret, profile.WebhookSecret)
	config.SigningSecret = cmp.Or(c.SigningSecret, profile.SigningSecret)
	return config, nil
}

func addrIfFree(addr string) string {
	if servers.IsFree(addr) {
		return addr
	}
	return ""
}

// clientAddr turns a listening address such as :8080 into one that a client can use.
func clientAddr(addr string) string {
	host, port, err := net.SplitHostPort(addr)
	if err == nil && (host == "" || net.ParseIP(host).IsUnspecified()) {
		return net.JoinHostPort("127.0.0.1", port)
	}
	return addr
}
