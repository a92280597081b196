// Package app wires the service together. Only commands and tests import it.
package app

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"seckill/app/api"
	"seckill/app/auth"
	"seckill/app/checkout"
	"seckill/app/metrics"
	"seckill/app/payment"
	"seckill/app/worker"
)

// drainTimeout is longer than any purchase or payment takes, and leaves time to exit within ten seconds.
const drainTimeout = 6 * time.Second

// heapFloorBytes is allocated and never touched, so it takes no memory. The live heap is otherwise so small
// that the collector would run dozens of times a second, and a higher GOGC would multiply a large heap too.
const heapFloorBytes = 32 << 20

// Run serves until ctx ends, and then drains. It calls onReady once it can take work.
func Run(ctx context.Context, config Config, log *slog.Logger, onReady func()) error {
	secrets, err := config.check()
	if err != nil {
		return err
	}
	defer runtime.KeepAlive(make([]byte, heapFloorBytes))
	measured := metrics.New()
	ops, err := startOps(ctx, config.OpsListen, measured, log)
	if err != nil {
		return badSetting("SECKILL_OPS_LISTEN", err)
	}
	defer ops.close()

	stores, err := openStores(ctx, &config, log)
	if ctx.Err() != nil && err != nil {
		return nil // told to stop while starting
	} else if err != nil {
		return err
	}
	defer stores.close()

	var provider checkout.Provider
	if config.CheckoutURL != "" {
		provider = payment.Gateway{URL: config.CheckoutURL, Secret: secrets.signing}.StartCheckout
	}
	service := checkout.New(checkout.Config{
		Gate: stores.gate, Ledger: stores.ledger, Broker: stores.broker, Provider: provider, Metrics: measured, Log: log,
	})

	group, ctx := errgroup.WithContext(ctx)
	if config.Role != RoleWorker {
		listener, err := api.Listen(ctx, config.Listen, config.MaxConnections)
		if err != nil {
			return badSetting("SECKILL_LISTEN", err)
		}
		server := newServer(log, api.New(api.Config{
			Checkout: service, Broker: stores.broker, WebhookSecret: secrets.webhook,
			Auth:        auth.NewVerifier(auth.Config{AdminKey: config.AdminKey, JWTSecret: config.JWTSecret}),
			ShopperRate: config.RateShopper, TotalRate: config.RateTotal, Metrics: measured, Log: log,
		}))
		group.Go(func() error { return serveUntilDone(ctx, server, listener) })
	}
	if config.Role != RoleAPI {
		group.Go(func() error {
			worker.Run(ctx, worker.Config{
				Checkout: service, Ledger: stores.ledger, Broker: stores.broker, SweepDelay: config.SweepDelay, Metrics: measured, Log: log,
			})
			return nil
		})
	}

	ops.service.Store(service)
	context.AfterFunc(ctx, func() { ops.service.Store(nil) })
	onReady()
	return group.Wait()
}

func newServer(log *slog.Logger, handler http.Handler) *http.Server {
	return &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 5 * time.Second,
		ReadTimeout:       10 * time.Second,
		WriteTimeout:      5 * time.Minute, // an audit or a profile may take long
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    16 << 10,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
}

// serveUntilDone lets the requests in flight finish.
func serveUntilDone(ctx context.Context, server *http.Server, listener net.Listener) error {
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	if err := server.Shutdown(draining); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close() // only slow clients are left
}
