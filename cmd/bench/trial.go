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

const (
	orderBody = `{"sku":"42","quantity":1}`
	// rest lets the servers finish clearing away the run before, which would be charged to this one.
	rest = 3 * time.Second
)

// A trial is one run of one subject, with a new process, database and virtual host.
type trial struct {
	servers.Tenant
	listen, opsListen, jwtSecret string
	stock                        int

	process  *servers.Process
	db       *sql.DB
	target   crowd.Target
	requests [][]byte
}

// withTrial starts a subject, opens its sale, makes a request for each shopper, and clears it all away after use.
func (b *bench) withTrial(ctx context.Context, s subject, shoppers, stock int, use func(*trial) error) (err error) {
	b.tenants++
	tenant, tenantErr := b.stack.AddTenant(ctx, fmt.Sprint("run", b.tenants))
	addrs, addrsErr := servers.FreeAddrs(2)
	if err := errors.Join(tenantErr, addrsErr); err != nil {
		return err
	}
	t := &trial{Tenant: tenant, listen: addrs[0], opsListen: addrs[1], jwtSecret: b.jwtSecret, stock: stock}
	args, env := s.command(t)
	t.process = &servers.Process{
		Name: s.name(), Command: append([]string{filepath.Join(b.binDir, s.name())}, args...), Env: env,
		LogFile: filepath.Join(b.stack.Dir, t.Name+".log"), Probe: servers.ProbeHTTP("http://" + t.listen + "/readyz"),
	}
	defer func() { err = errors.Join(err, b.clear(ctx, t)) }()
	if err := t.process.Start(ctx); err != nil {
		return err
	}
	if err := b.prepare(ctx, s, t, shoppers); err != nil {
		return err
	}
	defer t.db.Close()
	runtime.GC() // now, and not while the clock runs
	time.Sleep(rest)
	return use(t)
}

func (b *bench) prepare(ctx context.Context, s subject, t *trial, shoppers int) error {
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
	token := b.token
	if p, ok := s.(*product); ok && p.signIn != nil {
		if token, err = p.signIn(ctx, t, shoppers); err != nil {
			return err
		}
	}
	t.requests = t.each(shoppers, method, path, token, orderBody)
	if p, ok := s.(*product); ok && p.moreSales > 0 {
		return b.spread(ctx, p, t)
	}
	return nil
}

func (b *bench) clear(ctx context.Context, t *trial) error {
	t.process.Kill()
	client := b.redis()
	defer client.Close()
	return errors.Join(client.FlushAll(ctx).Err(), b.stack.DropTenant(ctx, t.Tenant))
}
