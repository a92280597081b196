// Package doctor checks that the three servers are set up safely for seckill. It changes nothing on them.
package doctor

import (
	"context"
	"slices"
	"sync"
	"time"

	"seckill/broker"
)

// timeout is longer than the three seconds for which RabbitMQ stays silent before it refuses a login.
const timeout = 8 * time.Second

// Servers has the addresses of the servers to check.
type Servers struct {
	RedisURL, AMQPURL, MySQLDSN string
	// ManagementURL may be empty. It is sent the user and password of AMQPURL.
	ManagementURL string
}

// Run checks all three servers at once. If one is down, the others are still checked.
func Run(ctx context.Context, servers Servers) Report {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	redis := &checklist{subject: "Redis"}
	rabbitmq := &checklist{subject: "RabbitMQ"}
	mysql := &checklist{subject: "MySQL"}

	var checks sync.WaitGroup
	checks.Go(func() { checkRedis(ctx, redis, servers.RedisURL) })
	checks.Go(func() {
		for _, node := range broker.SplitURLs(servers.AMQPURL) {
			checkRabbitMQ(ctx, rabbitmq, node, servers.ManagementURL)
		}
	})
	checks.Go(func() { checkMySQL(ctx, mysql, servers.MySQLDSN) })
	checks.Wait()

	clocks := compareClocks(redis.clock, rabbitmq.clock, mysql.clock)
	findings := slices.Concat(redis.findings, rabbitmq.findings, mysql.findings, clocks)
	inDanger := slices.ContainsFunc(findings, func(f Finding) bool { return f.Level == Danger })
	return Report{OK: !inDanger, Findings: findings}
}
