package app

import (
	"context"

	"golang.org/x/sync/errgroup"

	"seckill/app/api"
	"seckill/app/auth"
	"seckill/app/login"
	"seckill/app/openapi"
	"seckill/app/payments/stripe"
	"seckill/app/platform/httpserver"
	"seckill/app/platform/webhook"
	"seckill/app/worker"
)

// startAPI listens, and adds to the group the server and the loops that keep its cached data fresh.
func (p *process) startAPI(ctx context.Context, group *errgroup.Group, stopping <-chan struct{}) error {
	blocklist := p.useCases.Orders.Blocklist
	if err := blocklist.Load(ctx); err != nil {
		return err
	}
	listener, err := httpserver.Listen(ctx, p.config.Listen, p.config.MaxConnections)
	if err != nil {
		return badSetting("SECKILL_LISTEN", err)
	}

	startLoops(ctx, group, worker.RestartOnPanic(p.env, "api", blocklist.Follow))
	identityProvider := p.newIdentityProvider()
	if identityProvider != nil {
		startLoops(ctx, group, worker.RestartOnPanic(p.env, "api", identityProvider.RefreshKeys))
	}

	config := p.apiConfig(identityProvider, stopping)
	p.env.Metrics.ServesAPI.Set(1)
	group.Go(func() error { return api.Serve(ctx, listener, config) })
	return nil
}

func (p *process) apiConfig(identityProvider *auth.Provider, stopping <-chan struct{}) api.Config {
	c := p.config
	phoneLogin := p.newPhoneLogin()
	return api.Config{
		Env:      p.env,
		UseCases: p.useCases,
		Broker:   p.stores.Broker,
		Login:    phoneLogin,
		Auth: auth.NewVerifier(auth.Config{
			AdminKeys:  []string{c.AdminKey, c.SecondAdminKey},
			ReadKey:    c.ReadKey,
			JWTSecrets: []string{c.JWTSecret, c.SecondJWTSecret},
			Sessions:   phoneLogin,
			Provider:   identityProvider,
		}),
		WebhookSecret: p.parsed.webhookSecret,
		StripeEvents: stripe.Events{
			Secrets:      webhook.SplitSecrets(c.StripeWebhookSecret),
			Installation: p.stores.installation,
		},
		Storefront:     openapi.Storefront{Name: c.Name, TimeZone: p.parsed.zone.String(), SignInURL: c.SignInURL},
		Version:        Version(),
		RabbitMQUIURL:  c.RabbitMQUIURL,
		Stopping:       stopping,
		ShopperRate:    c.RateShopper,
		TotalRate:      c.RateTotal,
		AddressRate:    c.RateAddress,
		TrustedProxies: p.parsed.proxies,
		CORSOrigins:    p.parsed.origins,
	}
}

// newIdentityProvider returns nil if the shop has set none.
func (p *process) newIdentityProvider() *auth.Provider {
	c := p.config
	if c.JWKSURL == "" {
		return nil
	}
	return auth.NewProvider(auth.ProviderConfig{
		JWKSURL: c.JWKSURL, Issuer: c.JWKSIssuer, Audience: c.JWKSAudience, Log: p.env.Log,
	})
}

// newPhoneLogin returns nil if phone login is off.
func (p *process) newPhoneLogin() *login.Service {
	c := p.config
	if c.SMSURL == "" {
		return nil
	}
	redis, keyPrefix := p.stores.Gate.Keyspace()
	return login.New(login.Config{
		Env: p.env, Redis: redis, KeyPrefix: keyPrefix, DB: p.stores.SecondaryDB,
		SMSURL: c.SMSURL, Signing: p.parsed.signingSecret, Numbers: c.phoneNumbers(),
		DailyCap: c.SMSDailyCap, HourlyPerCaller: c.SMSPerAddress, Zone: p.parsed.zone, SessionIdle: c.SessionIdle,
	})
}
