//go:build chaos

package chaos

import (
	"net/http"
	"time"

	"seckill/app/e2e/harness"
)

const (
	// longerThanLeases is longer than the rebuild's lease, the migration's, and MySQL's wait for a silent client.
	longerThanLeases = 8 * time.Second
	shortOutage      = 4 * time.Second
	longOutage       = 30 * time.Second
)

// allFaults lists the faults under the names that docs/reference/promises.md uses. A seed picks from it by position.
func allFaults() []fault {
	return append(processFaults(), []fault{
		{
			name: "Redis killed and restarted", target: onRedis, traits: losesRedisWrites,
			inject: restart(harness.Stack.Redis),
		},
		{
			name: "RabbitMQ killed and restarted", target: onRabbitMQ,
			inject: restart(harness.Stack.RabbitMQ),
		},
		{
			name: "MySQL killed and restarted", target: onMySQL, traits: stalls,
			inject: restart(harness.Stack.MySQL),
		},
		{
			name: "Redis frozen", target: onRedis, fullOutage: longOutage,
			inject: freeze(harness.Stack.Redis),
		},
		{
			name: "RabbitMQ frozen", target: onRabbitMQ, fullOutage: longOutage,
			inject: freeze(harness.Stack.RabbitMQ),
		},
		{
			name: "MySQL frozen", target: onMySQL, traits: stalls, fullOutage: longOutage,
			inject: freeze(harness.Stack.MySQL),
		},
		{
			name: "Redis flushed", target: onRedis, traits: losesRedisWrites,
			inject: injector.flushRedis,
		},
		{
			name: "Redis restored from an old snapshot", target: onRedis, traits: losesRedisWrites,
			fullOutage: shortOutage, inject: injector.restoreRedis,
		},
		{
			name: "Redis out of memory", target: onRedis, fullOutage: shortOutage,
			inject: injector.exhaustRedisMemory,
		},
		{
			name: "RabbitMQ wiped", target: onRabbitMQ, traits: losesMessages,
			inject: injector.wipeRabbitMQ,
		},
		{
			name: "RabbitMQ under a memory alarm", target: onRabbitMQ, fullOutage: shortOutage,
			inject: func(s injector, d time.Duration) { s.underMemoryAlarm(func() { time.Sleep(d) }) },
		},
		{
			name: "API and worker terminated under that alarm", target: onRabbitMQ | onAPI | onWorkers,
			inject: injector.terminateUnderMemoryAlarm,
		},
		{
			name: "Queues purged", target: onWorkers | onAPI | onRedis | onRabbitMQ, traits: losesMessages,
			fullOutage: time.Second, inject: injector.purgeQueues,
		},
		{
			name: "Queues deleted", target: onRabbitMQ, traits: losesMessages,
			inject: injector.deleteQueues,
		},
		{
			name: "Messages doubled", target: onRabbitMQ, fullOutage: shortOutage,
			inject: rewriteMessages(0, func(body []byte) [][]byte { return [][]byte{body, body} }),
		},
		{
			name: "Messages late", target: onRabbitMQ, traits: losesMessages, fullOutage: shortOutage,
			inject: rewriteMessages(1, func(body []byte) [][]byte { return [][]byte{body} }),
		},
		{
			name: "Messages unreadable", target: onRabbitMQ, traits: losesMessages, fullOutage: shortOutage,
			inject: rewriteMessages(0, func(body []byte) [][]byte { return [][]byte{body[1:]} }),
		},
		{
			name: "MySQL deadlocks", target: onMySQL, fullOutage: shortOutage,
			inject: injector.deadlock,
		},
		{
			name: "A sale's row is locked", target: onMySQL, fullOutage: longerThanLeases,
			inject: injector.lockHotSale,
		},
		{
			name: "A row locked and another sale's keys lost", target: onMySQL | onRedis, traits: losesRedisWrites,
			fullOutage: longerThanLeases, inject: injector.lockAndLoseKeys,
		},
		{
			name: "Commit replies lost", target: onMySQL, fullOutage: shortOutage,
			inject: disturbReplies(mysqlProxy, harness.MySQLStatement("COMMIT"), 0),
		},
		{
			name: "Script replies dropped", target: onRedis, fullOutage: shortOutage,
			inject: disturbReplies(redisProxy, "evalsha", 0),
		},
		{
			name: "Script replies delayed", target: onRedis, fullOutage: shortOutage,
			inject: disturbReplies(redisProxy, "evalsha", 1500*time.Millisecond),
		},
		{
			name: "Confirms dropped", target: onRabbitMQ, fullOutage: shortOutage,
			inject: disturbReplies(rabbitMQProxy, "orders.create", 0),
		},
		{
			name: "Confirms delayed", target: onRabbitMQ, fullOutage: shortOutage,
			inject: disturbReplies(rabbitMQProxy, "orders.create", 1500*time.Millisecond),
		},
		{
			name: "Pay, cancel and expiry racing", target: onAPI, fullOutage: shortOutage,
			inject: injector.race,
		},
		{
			name: "Payments before their orders' rows", target: onWorkers | onAPI | onRedis,
			fullOutage: 2 * time.Second, inject: injector.payEarly,
		},
		{
			name: "Stripe down", target: onStripe, fullOutage: shortOutage,
			inject: func(s injector, d time.Duration) { s.failStripe(&s.stripe.Down, d) },
		},
		{
			name: "Stripe's responses lost", target: onStripe, fullOutage: shortOutage,
			inject: func(s injector, d time.Duration) { s.failStripe(&s.stripe.LosesResponses, d) },
		},
		{
			name: "Event receiver failing", target: onReceiver, fullOutage: shortOutage,
			inject: failReceiver(http.StatusInternalServerError),
		},
		{
			name: "Event receiver hanging", target: onReceiver, fullOutage: shortOutage,
			inject: failReceiver(0),
		},
		{
			name: "Deadlines extended", target: onAPI, fullOutage: shortOutage,
			inject: injector.extendDeadlines,
		},
	}...)
}

func mysqlProxy(p harness.Proxies) *harness.Proxy { return p.MySQL }

func redisProxy(p harness.Proxies) *harness.Proxy { return p.Redis }

func rabbitMQProxy(p harness.Proxies) *harness.Proxy { return p.RabbitMQ }
