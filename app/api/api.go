// Package api serves the HTTP API that the OpenAPI file describes.
package api

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"
	"golang.org/x/time/rate"

	"seckill/app/audience"
	"seckill/app/auth"
	"seckill/app/checkout"
	"seckill/app/login"
	"seckill/app/metrics"
	"seckill/app/openapi"
	"seckill/app/payment"
	"seckill/app/sale"
	"seckill/app/web"
	"seckill/app/webhook"
	"seckill/broker"
)

// drainTimeout is longer than any purchase or payment takes, and leaves time to exit within ten seconds.
const drainTimeout = 6 * time.Second

// Config is what the handlers work with.
type Config struct {
	Checkout *checkout.Service
	Broker   *broker.Broker
	Auth     *auth.Verifier
	Audience *audience.Audience
	// Login is nil if phone login is off.
	Login *login.Service
	// Storefront needs only the fields that come from settings.
	Storefront openapi.Storefront
	// WebhookSecret is nil to turn the payment webhook off.
	WebhookSecret *webhook.Secret
	StripeEvents  payment.StripeEvents
	// ShopperRate and TotalRate are purchase attempts a second. The burst is twice the rate.
	ShopperRate, TotalRate float64
	// AddressRate is zero for no limit. An address is read from X-Forwarded-For only behind TrustedProxies.
	AddressRate    float64
	TrustedProxies []netip.Prefix
	CORSOrigins    []string
	Metrics        *metrics.Metrics
	Log            *slog.Logger
}

type server struct {
	Config
	shoppers *buckets[sale.Shopper]
	// gestures are follows, likes and check-ins, which must not use up the tokens for a purchase.
	gestures *buckets[sale.Shopper]
	copies   copies
	// addresses is nil if there is no such limit.
	addresses *buckets[netip.Addr]
	total     *rate.Limiter
	// outages keeps a crowd's failures from flooding the log.
	outages rate.Sometimes
	// onStop has a function called when the process begins to drain.
	onStop func(func()) (cancel func() bool)
}

// Serve answers on the listener until ctx ends, and then lets the requests in flight finish.
func Serve(ctx context.Context, listener net.Listener, config Config) error {
	transport := newTransport(newHandler(ctx, config), config.Log)
	transport.HeaderReceived = admitImports(config.Auth)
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
		Config:   config,
		shoppers: newBuckets[sale.Shopper](config.ShopperRate, burst(config.ShopperRate)),
		gestures: newBuckets[sale.Shopper](gestureRate, burst(gestureRate)),
		copies:   newCopies(),
		total:    rate.NewLimiter(rate.Limit(config.TotalRate), burst(config.TotalRate)),
		onStop:   func(f func()) func() bool { return context.AfterFunc(ctx, f) },
		outages:  rate.Sometimes{Interval: time.Second},
	}
	if config.AddressRate > 0 {
		s.addresses = newBuckets[netip.Addr](config.AddressRate, burst(config.AddressRate))
	}
	e := echo.New()
	e.Use(s.serve)
	if len(config.CORSOrigins) > 0 {
		e.Use(allowOrigins(config.CORSOrigins))
	}
	openapi.RegisterHandlers(e, s)
	web.Register(e)
	e.GET("/openapi.yaml", func(c echo.Context) error { return c.Blob(http.StatusOK, "application/yaml", openapi.Spec) })
	return e
}

func burst(perSecond float64) int { return max(1, int(2*perSecond)) }

// serve wraps every handler: it guards the admin routes, turns errors into problems, and measures.
func (s *server) serve(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		began := time.Now()
		if c.Request().Method == http.MethodGet {
			c.Response().Header()[echo.HeaderCacheControl] = noStore // or a CDN might keep a 404, or one shopper's answer
		}
		if err := s.guarded(c, next); err != nil && !c.Response().Committed {
			refusal := refusalOf(err)
			if refusal.Code == sale.CodeUnavailable {
				s.outages.Do(func() { s.Log.Warn("answering 503", "route", c.Path(), "error", err) })
			}
			writeProblem(c.Response(), refusal)
		}
		s.Metrics.Requests.WithLabelValues(methodLabel(c.Request().Method), cmp.Or(c.Path(), "other"), statusLabel(c.Response().Status)).
			Observe(time.Since(began).Seconds())
		return nil
	}
}

func (s *server) guarded(c echo.Context, next echo.HandlerFunc) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			s.Log.Error("a handler panicked", "route", c.Path(), "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
			err = sale.Refuse(sale.CodeInternal, "the request failed inside the service")
		}
	}()
	if strings.HasPrefix(c.Path(), "/v1/admin/") {
		if err := s.Auth.Admin(authorization(c)); err != nil {
			return err
		}
	}
	return next(c)
}

func authorization(c echo.Context) string { return c.Request().Header.Get(echo.HeaderAuthorization) }

func (s *server) shopper(c echo.Context) (sale.Shopper, error) {
	who, err := s.Auth.Shopper(answering(c), authorization(c), time.Now())
	return who.Shopper, err
}

// visitor is a shopper or, without a token, someone with no id.
func (s *server) visitor(c echo.Context) (auth.Identity, error) {
	if authorization(c) == "" {
		return auth.Identity{}, nil
	}
	return s.Auth.Shopper(answering(c), authorization(c), time.Now())
}

// methodLabel keeps a caller from choosing a label, and with it our memory.
func methodLabel(method string) string {
	switch method {
	case http.MethodPost, http.MethodGet, http.MethodPut, http.MethodPatch, http.MethodDelete:
		return method
	default:
		return "other"
	}
}

// statusLabel spares the commonest answers an allocation.
func statusLabel(status int) string {
	switch status {
	case http.StatusAccepted:
		return "202"
	case http.StatusOK:
		return "200"
	case http.StatusConflict:
		return "409"
	default:
		return strconv.Itoa(status)
	}
}

func (s *server) Health(c echo.Context) error { return done(c) }

func (s *server) Ready(c echo.Context) error {
	if err := s.Checkout.Ready(answering(c)); err != nil {
		return err
	}
	return done(c)
}
