// Package api serves the HTTP API that the OpenAPI file describes.
package api

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"time"

	"github.com/labstack/echo/v4"
	"golang.org/x/time/rate"

	"seckill/app/auth"
	"seckill/app/login"
	"seckill/app/openapi"
	"seckill/app/payments/stripe"
	"seckill/app/platform"
	"seckill/app/platform/webhook"
	"seckill/app/sale"
	"seckill/app/usecases"
	"seckill/app/web"
	"seckill/broker"
)

// drainTimeout is longer than any purchase or payment takes, and leaves time to exit within ten seconds.
const drainTimeout = 6 * time.Second

// Config is what the handlers work with.
type Config struct {
	platform.Env
	*usecases.UseCases
	Broker *broker.Broker
	Auth   *auth.Verifier
	// Version and RabbitMQUIURL are shown to operators.
	Version, RabbitMQUIURL string
	// Stopping is closed when the process has been told to stop, which may be a while before it does.
	Stopping <-chan struct{}
	// Login is nil if phone login is off.
	Login *login.Service
	// Storefront needs only the fields that come from settings.
	Storefront openapi.Storefront
	// WebhookSecret is nil to turn the payment webhook off.
	WebhookSecret *webhook.Secret
	StripeEvents  stripe.Events
	// ShopperRate and TotalRate are purchase attempts a second. The burst is twice the rate.
	ShopperRate, TotalRate float64
	// AddressRate is zero for no limit. An address is read from X-Forwarded-For only behind TrustedProxies.
	AddressRate    float64
	TrustedProxies []netip.Prefix
	CORSOrigins    []string
}

type server struct {
	Config
	shoppers *buckets[sale.Shopper]
	// gestures are follows, likes and check-ins, which must not use up the tokens for a purchase.
	gestures *buckets[sale.Shopper]
	// checkouts keeps one shopper from flooding the payment provider.
	checkouts *buckets[sale.Shopper]
	copies    *copies
	// addresses is nil if there is no such limit.
	addresses *buckets[netip.Addr]
	total     *rate.Limiter
	// outages keeps a crowd's failures from flooding the log.
	outages rate.Sometimes
	// onStop has a function called when the process begins to drain.
	onStop func(func()) (cancel func() bool)
}

// Serve answers on a listener from Listen until ctx ends, and then lets the requests in flight finish.
func Serve(ctx context.Context, listener net.Listener, config Config) error {
	transport := newTransport(newHandler(ctx, config), admitImports(config.Auth), config.Log)
	failed := make(chan error, 1)
	go func() { failed <- transport.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	_ = transport.ShutdownWithContext(draining) // if time runs out, only slow clients are left
	_ = listener.Close()                        // in case Serve had not begun
	return nil
}

func newHandler(ctx context.Context, config Config) http.Handler {
	s := &server{
		Config:    config,
		shoppers:  newBuckets[sale.Shopper](config.ShopperRate, burst(config.ShopperRate)),
		gestures:  newBuckets[sale.Shopper](gestureRate, burst(gestureRate)),
		checkouts: newBuckets[sale.Shopper](config.ShopperRate, burst(config.ShopperRate)),
		copies:    newCopies(),
		total:     rate.NewLimiter(rate.Limit(config.TotalRate), burst(config.TotalRate)),
		onStop:    func(f func()) func() bool { return context.AfterFunc(ctx, f) },
		outages:   rate.Sometimes{Interval: time.Second},
	}
	if config.AddressRate > 0 {
		s.addresses = newBuckets[netip.Addr](config.AddressRate, burst(config.AddressRate))
	}
	e := echo.New()
	routeHeadLikeGet(e)
	e.Use(s.serve)
	if len(config.CORSOrigins) > 0 {
		e.Use(allowOrigins(config.CORSOrigins))
	}
	openapi.RegisterHandlers(e, s)
	web.Register(e, writeShared)
	e.GET("/openapi.yaml", func(c echo.Context) error {
		return writeShared(c, http.StatusOK, "application/yaml", openapi.Spec)
	})
	return e
}

func burst(perSecond float64) int { return max(1, int(2*perSecond)) }

func authorization(c echo.Context) string { return c.Request().Header.Get(echo.HeaderAuthorization) }

func (s *server) shopper(c echo.Context) (sale.Shopper, error) {
	who, err := s.Auth.Shopper(requestContext(c), authorization(c), time.Now())
	return who.Shopper, err
}

// visitor is a shopper or, without a token, someone with no id.
func (s *server) visitor(c echo.Context) (auth.Identity, error) {
	if authorization(c) == "" {
		return auth.Identity{}, nil
	}
	return s.Auth.Shopper(requestContext(c), authorization(c), time.Now())
}

func (s *server) Health(c echo.Context) error { return done(c) }

func (s *server) Ready(c echo.Context) error {
	select {
	case <-s.Stopping:
		return sale.Refuse(sale.CodeUnavailable, "this process is about to stop")
	default:
	}
	if err := s.Monitor.Ready(requestContext(c)); err != nil {
		return err
	}
	return done(c)
}
