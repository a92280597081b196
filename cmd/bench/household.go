package main

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"seckill/app/dev/servers"
)

// A household is a trial with no worker, so that each loop's work piles up until one is started. Its first error ends it.
type household struct {
	*bench
	*trial
	product *product
	size    int
	secret  string
	note    func(name string, took time.Duration)
	err     error
}

func (h *household) try(step func() error) {
	if h.err == nil {
		h.err = step()
	}
}

func (h *household) call(ctx context.Context, requests [][]byte, status string) {
	h.try(func() error {
		_, err := h.send(ctx, h.trial, requests, status)
		return err
	})
}

func (h *household) pay(ctx context.Context, orderIDs []string) {
	callbacks := make([][]byte, len(orderIDs))
	for i, orderID := range orderIDs {
		callbacks[i] = gatewayCallback(h.target, h.secret, "", orderID)
	}
	h.call(ctx, callbacks, "200")
}

func (h *household) loseRedis(ctx context.Context) {
	client := h.redis()
	defer client.Close()
	h.try(func() error { return client.FlushAll(ctx).Err() })
}

func (h *household) command(ctx context.Context, about string, args ...string) {
	h.try(func() error {
		var complaint strings.Builder
		cmd := exec.CommandContext(ctx, h.process.Command[0], args...)
		cmd.Env, cmd.Stderr = []string{"SECKILL_URL=http://" + h.listen, "SECKILL_ADMIN_KEY=" + h.product.adminKey}, &complaint
		took, err := timed(cmd.Run)
		name := strings.NewReplacer(" "+h.product.saleID, "", h.stack.Dir+"/", "", fmt.Sprint(3*h.size), "3N").Replace(strings.Join(args, " "))
		if h.note(name+": "+about, took); err != nil {
			return fmt.Errorf("%s: %w: %s", name, err, &complaint)
		}
		return nil
	})
}

// loop starts a worker, and times it until a query reaches a number. It stops the worker once that has sent every event.
func (h *household) loop(ctx context.Context, name, query string, want int, env ...string) {
	h.try(func() error {
		addrs, err := servers.FreeAddrs(1)
		if err != nil {
			return err
		}
		worker := &servers.Process{
			Name: "worker", Command: h.process.Command, LogFile: h.process.LogFile, Probe: servers.ProbeHTTP("http://" + addrs[0] + "/readyz"),
			Env: slices.Concat(h.process.Env, env, []string{"SECKILL_ROLE=worker", "SECKILL_OPS_LISTEN=" + addrs[0]}),
		}
		defer worker.Stop()
		took, err := timed(func() error {
			if err := worker.Start(ctx); err != nil {
				return err
			}
			return awaitRows(ctx, h.db, query, want)
		})
		if h.note(name, took); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return awaitRows(ctx, h.db, allEventsOut, 1)
	})
}
