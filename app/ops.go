package app

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/pprof"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"seckill/app/api"
	"seckill/app/checkout"
	"seckill/app/metrics"
)

const maxOpsConnections = 64

// ops serves metrics, profiles and health for every role, from before the stores are open.
type ops struct {
	server *http.Server
	// service is nil while the process starts or drains.
	service atomic.Pointer[checkout.Service]
}

func startOps(ctx context.Context, addr string, measured *metrics.Metrics, log *slog.Logger) (*ops, error) {
	listener, err := api.Listen(ctx, addr, maxOpsConnections)
	if err != nil {
		return nil, err
	}
	o := &ops{}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(measured.Registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /debug/pprof/", pprof.Index)
	mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("GET /debug/pprof/trace", pprof.Trace)
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", o.ready)
	o.server = &http.Server{Handler: mux, ReadHeaderTimeout: 5 * time.Second, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn)}
	go func() { _ = o.server.Serve(listener) }() // ends with close
	return o, nil
}

func (o *ops) ready(w http.ResponseWriter, r *http.Request) {
	service := o.service.Load()
	if service == nil {
		http.Error(w, "starting or stopping", http.StatusServiceUnavailable)
	} else if err := service.Ready(r.Context()); err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
	} else {
		fmt.Fprintln(w, "ok")
	}
}

func (o *ops) close() { _ = o.server.Close() }
