package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"runtime"
	"strconv"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/redis/go-redis/v9"
)

func (b *bench) newRedisClient() *redis.Client {
	return redis.NewClient(&redis.Options{Addr: b.stack.RedisAddr, Password: b.stack.Password, Protocol: 2})
}

func (b *bench) flushRedis(ctx context.Context) error {
	client := b.newRedisClient()
	defer client.Close()
	return client.FlushAll(ctx).Err()
}

func (b *bench) redisBytes(ctx context.Context) float64 {
	client := b.newRedisClient()
	defer client.Close()
	used, _ := strconv.ParseFloat(client.InfoMap(ctx, "memory").Item("Memory", "used_memory"), 64)
	return used
}

// describeServers prints the servers' versions and durability settings, without which the rates mean little.
func (b *bench) describeServers(ctx context.Context) error {
	fmt.Printf("%d cores, shared by the servers, the service and the load; %s; %d connections\n",
		runtime.NumCPU(), runtime.Version(), b.Connections)
	err := errors.Join(b.describeRedis(ctx), b.describeRabbitMQ(), b.describeMySQL(ctx))
	fmt.Println()
	return err
}

func (b *bench) describeRedis(ctx context.Context) error {
	client := b.newRedisClient()
	defer client.Close()
	info := client.InfoMap(ctx, "server")
	settings, err := client.ConfigGet(ctx, "append*").Result()
	if err := errors.Join(info.Err(), err); err != nil {
		return err
	}
	fmt.Printf("Redis %s: appendonly %s, appendfsync %s\n",
		info.Item("Server", "redis_version"), settings["appendonly"], settings["appendfsync"])
	return nil
}

// describeRabbitMQ uses AMQP, because the management API's overview can fail in a node's first seconds.
func (b *bench) describeRabbitMQ() error {
	conn, err := amqp.Dial(b.stack.AMQPURL(""))
	if err != nil {
		return err
	}
	defer conn.Close()
	fmt.Printf("RabbitMQ %s: seckill waits for confirms from quorum queues; "+
		"the baseline uses classic queues and no confirms\n", conn.Properties["version"])
	return nil
}

func (b *bench) describeMySQL(ctx context.Context) error {
	db, err := sql.Open("mysql", b.stack.MySQLDSN(""))
	if err != nil {
		return err
	}
	defer db.Close()
	var version, flush, binlog string
	row := db.QueryRowContext(ctx, "SELECT VERSION(), @@innodb_flush_log_at_trx_commit, @@log_bin")
	if err := row.Scan(&version, &flush, &binlog); err != nil {
		return err
	}
	fmt.Printf("MySQL %s: innodb_flush_log_at_trx_commit %s, log_bin %s\n", version, flush, binlog)
	return nil
}
