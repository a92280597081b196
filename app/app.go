// Package app turns settings into a running process. Only commands and tests import it.
package app

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"seckill/app/platform"
	"seckill/app/platform/metrics"
	"seckill/app/usecases"
	"seckill/app/worker"
)

// heapFloorBytes is allocated and never touched, so it takes no memory. Without it the live heap is so small that
// the collector would run dozens of times a second. A higher GOGC would multiply a large heap too.
const heapFloorBytes = 32 << 20

// Run serves until ctx ends, and then drains. It calls onReady once it can take work.
func Run(ctx context.Context, config Config, log *slog.Logger, onReady func()) error {
	parsed, err := config.parse()
	if err != nil {
		return err
	}
	defer runtime.KeepAlive(make([]byte, heapFloorBytes))
	env := platform.NewEnv(log)

	ops, err := startOps(ctx, config.OpsListen, env)
	if err != nil {
		return badSetting("SECKILL_OPS_LISTEN", err)
	}
	defer ops.close()

	stores, err := openStores(ctx, &config, env)
	if err != nil && ctx.Err() != nil {
		return nil // The process was told to stop while it was starting.
	}
	if err != nil {
		return err
	}
	defer stores.close()

	p := &process{config: &config, parsed: &parsed, env: env, stores: stores}
	p.useCases = usecases.New(env, stores.Stores, p.useCaseSettings())
	return p.run(ctx, ops, onReady)
}

// A process has its settings parsed and its stores open.
type process struct {
	config   *Config
	parsed   *parsedConfig
	env      platform.Env
	stores   *stores
	useCases *usecases.UseCases
}

func (p *process) useCaseSettings() usecases.Settings {
	providers, offered := p.config.providers(p.parsed.signingSecret, p.stores.installation)
	return usecases.Settings{
		Providers:         providers,
		Offered:           offered,
		EventsURL:         p.config.EventsURL,
		SigningSecret:     p.parsed.signingSecret,
		RequiredEvents:    p.config.requiredEvents(),
		DeliveryRetention: p.config.DeliveryRetention,
		SweepDelay:        p.config.SweepDelay,
		Zone:              p.parsed.zone,
		WorkerName:        processName(),
		Worker:            p.config.workerSettings(),
	}
}

// run starts the API and the loops, as the role says. The stopping context ends when the process is told to stop.
func (p *process) run(stopping context.Context, ops *opsServer, onReady func()) error {
	stopStats := p.useCases.Stats.Start()
	defer stopStats()
	background := context.WithoutCancel(stopping)
	p.env.Metrics.ReportHealth(func() metrics.Health { return *p.useCases.Monitor.Health(background) })

	// The work goes on for DrainDelay, since a load balancer needs a moment to see that this process is stopping.
	ctx, drain := context.WithCancel(background)
	defer drain()
	unregister := context.AfterFunc(stopping, func() { time.AfterFunc(p.config.DrainDelay, drain) })
	defer unregister()

	group, ctx := errgroup.WithContext(ctx)
	if p.config.Role != RoleWorker {
		if err := p.startAPI(ctx, group, stopping.Done()); err != nil {
			return err
		}
	}
	if p.config.Role != RoleAPI {
		startLoops(ctx, group, p.useCases.Loops()...)
	}

	ops.monitor.Store(p.useCases.Monitor)
	context.AfterFunc(stopping, func() { ops.monitor.Store(nil) })
	onReady()
	return group.Wait()
}

func startLoops(ctx context.Context, group *errgroup.Group, loops ...worker.Loop) {
	group.Go(func() error {
		worker.Run(ctx, loops...)
		return nil
	})
}

// processName is only shown to operators.
func processName() string {
	host, _ := os.Hostname()
	return fmt.Sprintf("%s:%d", host, os.Getpid())
}
