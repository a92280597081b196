// Package api serves the HTTP API that the OpenAPI file describes.
//
// Each operation in that file is a method of server, in a file named for its noun. A handler reads the request, calls
// a use case and responds. If it returns an error, middleware.go turns that into a response. Start with buy.go.
package api

import (
	"context"
	"net"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"
	"golang.org/x/time/rate"

	"seckill/app/auth"
	"seckill/app/login"
	"seckill/app/openapi"
	"seckill/app/payments/stripe"
	"seckill/app/platform"
	"seckill/app/platform/httpserver"
	"seckill/app/platform/webhook"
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
	TrustedProxies httpserver.Proxies
	CORSOrigins    []string
}

// A server implements openapi.ServerInterface.
type server struct {
	Config
	limits    rateLimits
	responses responseCache
	// outageLog keeps a crowd's failures from flooding the log.
	outageLog rate.Sometimes
	// onDrain registers a function to be called when the process begins to drain.
	onDrain func(func()) (unregister func() bool)
}

// Serve serves a listener from httpserver.Listen until ctx ends, and then lets the requests in flight finish.
func Serve(ctx context.Context, listener net.Listener, config Config) error {
	s := &server{
		Config:    config,
		limits:    newRateLimits(&config),
		responses: newResponseCache(config.Clock),
		outageLog: rate.Sometimes{Interval: time.Second},
		onDrain:   func(f func()) func() bool { return context.AfterFunc(ctx, f) },
	}
	return httpserver.Serve(ctx, listener, httpserver.Config{
		Handler:        s.newRouter(),
		RequestTimeout: platform.RequestTimeout,
		DrainTimeout:   drainTimeout,
		Upload:         &httpserver.Upload{Path: importPath, MaxBytes: maxImportBytes, Allows: s.mayImport},
		DescribeFault:  describeFault,
		Log:            config.Log,
	})
}

func (s *server) newRouter() http.Handler {
	e := echo.New()
	routeHeadLikeGet(e)
	e.Use(s.middleware)
	if len(s.CORSOrigins) > 0 {
		e.Use(allowOrigins(s.CORSOrigins))
	}
	openapi.RegisterHandlers(e, s)
	web.Register(e, writeWithoutCopy)
	e.GET("/openapi.yaml", func(c echo.Context) error {
		return writeWithoutCopy(c, http.StatusOK, "application/yaml", openapi.Spec)
	})
	return e
}
