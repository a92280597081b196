package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"text/tabwriter"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/redis/go-redis/v9"
)

func (b *bench) redis() *redis.Client {
	return redis.NewClient(&redis.Options{Addr: b.stack.RedisAddr, Password: b.stack.Password, Protocol: 2})
}

// describeServers asks the servers themselves, since their durability decides what the rates are worth.
func (b *bench) describeServers(ctx context.Context) error {
	client := b.redis()
	defer client.Close()
	info := client.InfoMap(ctx, "server")
	appending, redisErr := client.ConfigGet(ctx, "append*").Result()

	// Not from the management API, whose overview can fail in a node's first seconds.
	rabbit, err := amqp.Dial(b.stack.AMQPURL(""))
	if err != nil {
		return err
	}
	defer rabbit.Close()

	db, err := sql.Open("mysql", b.stack.MySQLDSN(""))
	if err != nil {
		return err
	}
	defer db.Close()
	var version, flush, binlog string
	mysqlErr := db.QueryRowContext(ctx, "SELECT VERSION(), @@innodb_flush_log_at_trx_commit, @@log_bin").Scan(&version, &flush, &binlog)
	if err := errors.Join(info.Err(), redisErr, mysqlErr); err != nil {
		return err
	}

	fmt.Printf("%d cores, shared by the servers, the service and the load; %s; %d connections\n", runtime.NumCPU(), runtime.Version(), b.Connections)
	fmt.Printf("Redis %s: appendonly %s, appendfsync %s\n", info.Item("Server", "redis_version"), appending["appendonly"], appending["appendfsync"])
	fmt.Printf("RabbitMQ %s: seckill waits for confirms from quorum queues; the baseline uses classic queues and no confirms\n", rabbit.Properties["version"])
	fmt.Printf("MySQL %s: innodb_flush_log_at_trx_commit %s, log_bin %s\n\n", version, flush, binlog)
	return nil
}

func (b *bench) report(ample, scarce comparison, million result) {
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(out, "\nMedians of %d\tbaseline\tseckill\tratio\n", b.Runs)
	row := func(name string, c comparison, figure func(result) float64) {
		ours := median(c.product, figure)
		if b.SkipBaseline {
			fmt.Fprintf(out, "%s\t\t%.1f\t\n", name, ours)
			return
		}
		theirs := median(c.baseline, figure)
		fmt.Fprintf(out, "%s\t%.1f\t%.1f\t%.2fx\n", name, theirs, ours, ours/theirs)
	}
	row("Orders accepted a second, ample stock", ample, func(r result) float64 { return r.accepted })
	row("Orders recorded a second, first request to last row", ample, func(r result) float64 { return r.recorded })
	row(fmt.Sprintf("Answers a second, %d units and a crowd", b.Units), scarce, func(r result) float64 { return r.answered })
	row("p99 latency while accepting, ms", ample, func(r result) float64 { return millis(r.p99) })
	for i, part := range cpuParts {
		row("µs of processor time for an order: "+part, ample, func(r result) float64 { return r.cpu[i] })
	}
	for i, part := range cpuParts {
		row("µs for a sold-out answer: "+part, scarce, func(r result) float64 { return r.cpu[i] })
	}
	_ = out.Flush()
	if million.peakBytes > 0 {
		fmt.Printf("\nPeak memory of the process over %d shoppers' orders and their audit: %d MB\n", b.Million, million.peakBytes/1e6)
	}
}

func median[T any](results []T, figure func(T) float64) float64 {
	figures := make([]float64, len(results))
	for i, r := range results {
		figures[i] = figure(r)
	}
	slices.Sort(figures)
	return (figures[(len(figures)-1)/2] + figures[len(figures)/2]) / 2
}

func millis(d time.Duration) float64 { return d.Seconds() * 1000 }
