//go:build chaos

package chaos

import (
	"context"
	"database/sql"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/servers"
	"seckill/app/e2e/checker"
	"seckill/app/e2e/harness"
)

// A target is the set of parts that a fault needs to itself. Faults on different parts may overlap.
type target int

const (
	onAPI target = 1 << iota
	onWorkers
	onRedis
	onRabbitMQ
	onMySQL
	onStripe
	onReceiver
	targetCount = iota
)

// A trait says how a fault combines with others.
type trait int

const (
	losesRedisWrites trait = 1 << iota
	losesMessages
	// stalls freezes a process or takes MySQL down.
	stalls
)

// A fault is one way to break the system.
type fault struct {
	name   string
	target target
	traits trait
	// fullOutage is how long the outage lasts in TestChaosFaults.
	fullOutage time.Duration
	// inject returns once the cause is gone. It fails the test unless the fault really took effect.
	inject func(s injector, outage time.Duration)
}

// An injector is a run with the subtest of one fault.
type injector struct {
	*run
	t *testing.T
}

// mayReject reports whether accepted orders may be rejected: Redis loses writes, and a process or MySQL stalls.
func mayReject(schedule []scheduledFault) bool {
	var all trait
	for _, scheduled := range schedule {
		all |= scheduled.traits
	}
	return all&losesRedisWrites != 0 && all&stalls != 0
}

func restart(server *servers.Process) func(injector, time.Duration) {
	return func(s injector, _ time.Duration) {
		server.Kill()
		s.keepsSelling(server, func() { require.NoError(s.t, server.Start(context.Background())) })
	}
}

// freeze leaves the connections open and silent, which is harder to notice than a refusal.
func freeze(server *servers.Process) func(injector, time.Duration) {
	return func(s injector, outage time.Duration) {
		server.Signal(syscall.SIGSTOP)
		defer server.Signal(syscall.SIGCONT)
		s.keepsSelling(server, func() { time.Sleep(outage) })
	}
}

// keepsSelling checks that selling goes on during an outage of MySQL or RabbitMQ, if that is the only fault.
func (s injector) keepsSelling(server *servers.Process, outage func()) {
	began := time.Now()
	outage()
	if server != harness.Stack.Redis && s.singleFault && time.Since(began) > 2*time.Second {
		accepted := 0
		for _, e := range s.exchangesDuring(span{began.Add(time.Since(began) / 2), time.Now()}, "probe") {
			if e.status == http.StatusAccepted {
				accepted++
			}
		}
		assert.Positive(s.t, accepted, "no order was accepted without %s", server.Name)
	}
}

func (s injector) flushRedis(time.Duration) {
	require.NoError(s.t, s.Redis.FlushAll(s.t.Context()).Err())
}

func (s injector) restoreRedis(age time.Duration) {
	data := filepath.Join(harness.Stack.Redis.Dir, "appendonlydir")
	snapshot := filepath.Join(harness.Stack.Redis.Dir, "snapshot")
	harness.Stack.Redis.Signal(syscall.SIGSTOP)
	err := os.CopyFS(snapshot, os.DirFS(data))
	harness.Stack.Redis.Signal(syscall.SIGCONT)
	require.NoError(s.t, err)
	time.Sleep(age)
	harness.Stack.Redis.Kill()
	assert.NoError(s.t, os.RemoveAll(data))
	assert.NoError(s.t, os.Rename(snapshot, data))
	require.NoError(s.t, harness.Stack.Redis.Start(context.Background()))
}

func (s injector) exhaustRedisMemory(outage time.Duration) {
	ctx := s.t.Context()
	require.NoError(s.t, s.Redis.ConfigSet(ctx, "maxmemory", "1").Err())
	defer func() { require.NoError(s.t, s.Redis.ConfigSet(ctx, "maxmemory", "0").Err()) }()
	require.ErrorContains(s.t, s.Redis.Set(ctx, "anything", 1, 0).Err(), "OOM")
	time.Sleep(outage)
}

func (s injector) wipeRabbitMQ(time.Duration) {
	s.checker.Routes = []checker.Route{checker.ByURL} // the subscriber's queue goes too
	harness.Stack.RabbitMQ.Kill()
	assert.NoError(s.t, os.RemoveAll(filepath.Join(harness.Stack.RabbitMQ.Dir, "data")))
	require.NoError(s.t, harness.Stack.RabbitMQ.Start(context.Background()))
	harness.Eventually(s.t, "the virtual host is back", func() bool {
		_, err := harness.Stack.AddTenant(s.t.Context(), s.Tenant.Name)
		return err == nil
	})
}

func (s injector) underMemoryAlarm(meanwhile func()) {
	require.NoError(s.t, harness.Stack.Rabbitmqctl(s.t.Context(), "set_vm_memory_high_watermark", "0"))
	defer func() {
		require.NoError(s.t, harness.Stack.Rabbitmqctl(s.t.Context(), "set_vm_memory_high_watermark", "0.4"))
	}()
	harness.Eventually(s.t, "the alarm is on", func() bool {
		_, err := harness.Stack.Manage(s.t.Context(), http.MethodGet, "health/checks/alarms", "")
		return err != nil && strings.Contains(err.Error(), "503 Service Unavailable")
	})
	s.keepsSelling(harness.Stack.RabbitMQ, meanwhile)
}

func (s injector) terminateUnderMemoryAlarm(time.Duration) {
	s.underMemoryAlarm(func() {
		before := s.apis[0].BackstopCount(s.t, "direct_record")
		harness.Eventually(s.t, "a publisher is blocked", func() bool {
			return s.apis[0].BackstopCount(s.t, "direct_record") > before
		})
		s.signal(s.apis[0], syscall.SIGTERM, 0, func() {})
		s.signal(s.workers[0], syscall.SIGTERM, 0, func() {})
	})
}

var queuesWithOrders = []string{"seckill.create", "seckill.retry", "seckill.delay.1s", "seckill.timeout"}

func (s injector) deleteOnEachQueue(suffix string) {
	for _, queue := range queuesWithOrders {
		_, err := harness.Stack.Manage(s.t.Context(), http.MethodDelete, "queues/"+s.Tenant.Name+"/"+queue+suffix, "")
		require.NoError(s.t, err)
	}
}

// purgeQueues stops the workers first, or there would be nothing to purge.
func (s injector) purgeQueues(gathering time.Duration) {
	s.withoutWorkers(func() {
		time.Sleep(gathering)
		s.awaitQueues()
		harness.Eventually(s.t, "messages have gathered", func() bool { return s.QueueDepth("seckill.create") > 0 })
		s.deleteOnEachQueue("/contents")
	})
}

func (s injector) deleteQueues(time.Duration) {
	s.awaitQueues()
	s.deleteOnEachQueue("")
}

// awaitQueues waits until the queues exist. An earlier fault may have deleted them.
func (s injector) awaitQueues() {
	harness.Eventually(s.t, "the queues exist", func() bool {
		for _, queue := range queuesWithOrders {
			if _, err := harness.Stack.Manage(s.t.Context(), http.MethodGet, "queues/"+s.Tenant.Name+"/"+queue,
				""); err != nil {
				return false
			}
		}
		return true
	})
}

// rewriteMessages takes create messages before the workers do, and publishes the changed ones outagesLate outages
// later.
func rewriteMessages(outagesLate int, change func(body []byte) [][]byte) func(injector, time.Duration) {
	return func(s injector, outage time.Duration) {
		var taken []amqp.Delivery
		harness.Eventually(s.t, "messages were taken", func() bool {
			taken = s.intercept(outage)
			return len(taken) > 0
		})
		time.Sleep(time.Duration(outagesLate) * outage)
		s.WithChannel(func(channel *amqp.Channel) error {
			for _, message := range taken {
				for _, body := range change(message.Body) {
					if err := channel.Publish("", message.RoutingKey, false, false,
						amqp.Publishing{Body: body}); err != nil {
						return err
					}
				}
			}
			return channel.Close()
		})
	}
}

func (s injector) intercept(duration time.Duration) (taken []amqp.Delivery) {
	conn, err := amqp.Dial(s.Tenant.AMQPURL)
	require.NoError(s.t, err)
	defer conn.Close()
	channel, err := conn.Channel()
	require.NoError(s.t, err)
	ctx, cancel := context.WithTimeout(s.t.Context(), duration)
	defer cancel()
	deliveries, err := channel.ConsumeWithContext(ctx, "seckill.create", "", true, false, false, false, nil)
	if err != nil {
		return nil // an earlier fault has deleted the queue
	}
	for delivery := range deliveries {
		taken = append(taken, delivery)
	}
	return taken
}

// deadlock takes the locks in the wrong order, in a transaction so large that MySQL rolls back the other one.
func (s injector) deadlock(outage time.Duration) {
	const counter = "SELECT `count` FROM information_schema.INNODB_METRICS WHERE name = 'lock_deadlocks'"
	s.Exec("CREATE TABLE IF NOT EXISTS ballast (n BIGINT)")
	before := s.Count(counter)
	until := time.Now().Add(outage)
	harness.Eventually(s.t, "MySQL has seen deadlocks", func() bool {
		tx, err := s.DB.BeginTx(s.t.Context(), &sql.TxOptions{Isolation: sql.LevelReadCommitted})
		require.NoError(s.t, err)
		for _, statement := range []string{
			"INSERT INTO ballast (n) VALUES (0)" + strings.Repeat(",(0)", 500),
			"SELECT 1 FROM items WHERE sale_id = 1 FOR UPDATE", "DO SLEEP(0.03)",
			"SELECT 1 FROM sales WHERE id = 1 FOR UPDATE",
		} {
			_, _ = tx.Exec(statement) // it may be the victim after all
		}
		_ = tx.Rollback()
		return time.Now().After(until) && s.Count(counter) > before
	})
}

// disturbReplies drops a few replies every tenth of a second. With a delay, it delays them instead.
func disturbReplies(
	proxy func(harness.Proxies) *harness.Proxy, on string, delay time.Duration,
) func(injector, time.Duration) {
	return func(s injector, outage time.Duration) {
		p := proxy(s.proxies)
		defer p.Restore()
		before := p.MatchCount()
		until := time.Now().Add(outage)
		harness.Eventually(s.t, fmt.Sprintf("replies to %s were dropped or delayed", on), func() bool {
			p.Apply(&harness.Rule{On: on, Times: 2, DropReply: delay == 0, DelayReply: delay})
			time.Sleep(100 * time.Millisecond)
			return time.Now().After(until) && p.MatchCount() > before
		})
	}
}

// race makes every buyer pay and cancel at the deadline, until payment, cancellation and expiry have each won.
func (s injector) race(outage time.Duration) {
	s.racing.Store(true)
	defer s.racing.Store(false)
	time.Sleep(outage)
	harness.Eventually(s.t, "each has won a race", func() bool {
		var ends int
		// The error is ignored, since another fault may have taken MySQL down.
		_ = s.DB.QueryRow(`SELECT COUNT(DISTINCT o.status) FROM payments p
			JOIN orders o ON o.sale_id = 1 AND o.id = p.order_id
			WHERE p.id LIKE 'late-%' AND o.status IN ('paid', 'cancelled', 'expired')`).Scan(&ends)
		return ends == 3
	})
}

// payEarly stops the workers, so that no order has a row when its first payment arrives.
func (s injector) payEarly(outage time.Duration) {
	s.withoutWorkers(func() {
		time.Sleep(outage)
		const paid = `seckill_order_events_total{type="order.paid"}`
		before := s.apis[0].Metric(s.t, paid)
		harness.Eventually(s.t, "an order has been paid", func() bool { return s.apis[0].Metric(s.t, paid) > before })
	})
}
