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

	"seckill/app/platform"
	"seckill/app/platform/httpserver"
	"seckill/app/reconcile"
)

const maxOpsConnections = 64

// An opsServer serves metrics, profiles and health checks in every role. It starts before the stores are open.
type opsServer struct {
	server *http.Server
	// monitor is nil while the process is starting or stopping.
	monitor atomic.Pointer[reconcile.Monitor]
}

func startOps(ctx context.Context, addr string, env platform.Env) (*opsServer, error) {
	listener, err := httpserver.Listen(ctx, addr, maxOpsConnections)
	if err != nil {
		return nil, err
	}
	o := &opsServer{}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(env.Metrics.Registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /debug/pprof/", pprof.Index)
	mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("GET /debug/pprof/trace", pprof.Trace)
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", o.ready)

	o.server = &http.Server{
		Handler:           mux,
		ReadHeaderTimeout: 5 * time.Second,
		ErrorLog:          slog.NewLogLogger(env.Log.Handler(), slog.LevelWarn),
	}
	go func() { _ = o.server.Serve(listener) }() // This ends when the server is closed.
	return o, nil
}

func (o *opsServer) ready(w http.ResponseWriter, r *http.Request) {
	monitor := o.monitor.Load()
	if monitor == nil {
		http.Error(w, "starting or stopping", http.StatusServiceUnavailable)
		return
	}
	if err := monitor.Ready(r.Context()); err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}

func (o *opsServer) close() { _ = o.server.Close() }
