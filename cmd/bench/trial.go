package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"time"

	"seckill/app/dev/crowd"
	"seckill/app/dev/servers"
)

// settleTime lets the servers finish cleaning up after the previous trial, which would slow this one.
const settleTime = 3 * time.Second

// A trial is one run of one service, with a new process, database and virtual host.
type trial struct {
	servers.Tenant
	listen, opsListen, jwtSecret string
	stock                        int

	process  *servers.Process
	db       *sql.DB
	target   crowd.Target
	requests [][]byte // by shopper
}

// withTrial starts a service, opens its sale, builds a request for each shopper, and calls use.
// It then removes the process and its data.
func (b *bench) withTrial(ctx context.Context, s service, shoppers, stock int, use func(*trial) error) (err error) {
	b.trialCount++
	tenant, err := b.stack.AddTenant(ctx, fmt.Sprint("run", b.trialCount))
	if err != nil {
		return err
	}
	addrs, err := servers.FreeAddrs(2)
	if err != nil {
		return err
	}
	t := &trial{Tenant: tenant, listen: addrs[0], opsListen: addrs[1], jwtSecret: b.jwtSecret, stock: stock}
	args, env := s.command(t)
	t.process = &servers.Process{
		Name:    s.name(),
		Command: append([]string{filepath.Join(b.binDir, s.name())}, args...),
		Env:     env,
		LogFile: filepath.Join(b.stack.Dir, t.Name+".log"),
		Probe:   servers.ProbeHTTP("http://" + t.listen + "/readyz"),
	}
	defer func() { err = errors.Join(err, b.cleanUp(ctx, t)) }()

	if err := t.process.Start(ctx); err != nil {
		return err
	}
	if err := b.prepare(ctx, s, t, shoppers); err != nil {
		return err
	}
	defer t.db.Close()
	runtime.GC() // Collect now, and not during the measurement.
	time.Sleep(settleTime)
	return use(t)
}

func (b *bench) prepare(ctx context.Context, s service, t *trial, shoppers int) error {
	method, path, err := s.open(ctx, t)
	if err != nil {
		return err
	}
	if t.target, err = crowd.NewTarget("http://" + t.listen); err != nil {
		return err
	}
	if t.db, err = sql.Open("mysql", t.MySQLDSN); err != nil {
		return err
	}

	ours, isSeckill := s.(*seckill)
	token := b.token
	if isSeckill && ours.signIn != nil {
		if token, err = ours.signIn(ctx, t, shoppers); err != nil {
			return err
		}
	}
	t.requests = t.buildRequests(shoppers, method, path, token, orderBody)
	if isSeckill && ours.extraSales > 0 {
		return b.spreadOverSales(ctx, ours, t)
	}
	return nil
}

func (b *bench) cleanUp(ctx context.Context, t *trial) error {
	t.process.Kill()
	return errors.Join(b.flushRedis(ctx), b.stack.DropTenant(ctx, t.Tenant))
}
