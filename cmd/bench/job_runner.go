package main

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"seckill/app/dev/servers"
)

// A jobRunner drives a trial that has no worker, so each job's work piles up until timeWorker starts one.
// After the first error, its methods do nothing.
type jobRunner struct {
	bench         *bench
	trial         *trial
	service       *seckill
	n             int // the N in the names of the timings
	webhookSecret string
	timings       *jobTimings
	err           error
}

func (r *jobRunner) step(do func() error) {
	if r.err == nil {
		r.err = do()
	}
}

func (r *jobRunner) send(ctx context.Context, requests [][]byte, wantStatus string) {
	r.step(func() error {
		_, err := r.bench.sendExpecting(ctx, r.trial, requests, wantStatus)
		return err
	})
}

func (r *jobRunner) pay(ctx context.Context, orderIDs []string) {
	callbacks := make([][]byte, len(orderIDs))
	for i, orderID := range orderIDs {
		callbacks[i] = gatewayCallback(r.trial.target, r.webhookSecret, "", orderID)
	}
	r.send(ctx, callbacks, "200")
}

func (r *jobRunner) flushRedis(ctx context.Context) {
	r.step(func() error { return r.bench.flushRedis(ctx) })
}

func (r *jobRunner) selectIDs(ctx context.Context, query string) []string {
	var ids []string
	if r.err == nil {
		ids, r.err = r.trial.selectIDs(ctx, query)
	}
	return ids
}

// timeCommand times a seckill command. workload says how much it has to work through.
func (r *jobRunner) timeCommand(ctx context.Context, workload string, args ...string) {
	// The name must be the same at each size.
	generalise := strings.NewReplacer(" "+r.service.saleID, "", r.bench.stack.Dir+"/", "", fmt.Sprint(3*r.n), "3N")
	name := generalise.Replace(strings.Join(args, " "))
	r.step(func() error {
		var stderr strings.Builder
		cmd := exec.CommandContext(ctx, r.trial.process.Command[0], args...)
		cmd.Env = []string{"SECKILL_URL=http://" + r.trial.listen, "SECKILL_ADMIN_KEY=" + r.service.adminKey}
		cmd.Stderr = &stderr
		took, err := timed(cmd.Run)
		if err != nil {
			return fmt.Errorf("%s: %w: %s", name, err, &stderr)
		}
		r.timings.add(name+": "+workload, took)
		return nil
	})
}

// timeWorker starts a worker, and times it until the query returns the number wanted.
// It stops the worker once every event has been sent.
func (r *jobRunner) timeWorker(ctx context.Context, name, query string, want int, env ...string) {
	r.step(func() error {
		addrs, err := servers.FreeAddrs(1)
		if err != nil {
			return err
		}
		api := r.trial.process
		worker := &servers.Process{
			Name:    "worker",
			Command: api.Command,
			Env:     slices.Concat(api.Env, env, []string{"SECKILL_ROLE=worker", "SECKILL_OPS_LISTEN=" + addrs[0]}),
			LogFile: api.LogFile,
			Probe:   servers.ProbeHTTP("http://" + addrs[0] + "/readyz"),
		}
		defer worker.Stop()
		took, err := timed(func() error {
			if err := worker.Start(ctx); err != nil {
				return err
			}
			return r.trial.awaitCount(ctx, query, want)
		})
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		r.timings.add(name, took)
		return r.trial.awaitEventsSent(ctx)
	})
}
