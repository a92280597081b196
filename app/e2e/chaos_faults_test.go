//go:build chaos

package e2e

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
	// stalls freezes a process or takes MySQL away.
	stalls
)

// A fault returns from strike once its cause is gone, and fails the test unless it really struck.
type fault struct {
	name   string
	target target
	traits trait
	// full is the outage at full length.
	full   time.Duration
	strike func(s striker, outage time.Duration)
}

// A striker is a run as one fault sees it.
type striker struct {
	*run
	t *testing.T
}

// mayReject is true where Redis loses writes while a process is frozen or MySQL is away.
func mayReject(schedule []blow) bool {
	var all trait
	for _, b := range schedule {
		all |= b.traits
	}
	return all&losesRedisWrites != 0 && all&stalls != 0
}

const (
	// pastEveryLease is longer than the rebuild's lease, the migration's, and MySQL's wait for a silent client.
	pastEveryLease = 8 * time.Second
	aWhile         = 4 * time.Second
	longAway       = 30 * time.Second
)

var faults = func() []fault {
	all := []fault{
		{"Redis killed and restarted", onRedis, losesRedisWrites, 0, restart(func() *servers.Process { return stack.Redis })},
		{"RabbitMQ killed and restarted", onRabbitMQ, 0, 0, restart(func() *servers.Process { return stack.RabbitMQ })},
		{"MySQL killed and restarted", onMySQL, stalls, 0, restart(func() *servers.Process { return stack.MySQL })},
		{"Redis away", onRedis, 0, longAway, freeze(func() *servers.Process { return stack.Redis })},
		{"RabbitMQ away", onRabbitMQ, 0, longAway, freeze(func() *servers.Process { return stack.RabbitMQ })},
		{"MySQL away", onMySQL, stalls, longAway, freeze(func() *servers.Process { return stack.MySQL })},

		{"Redis flushed", onRedis, losesRedisWrites, 0, striker.flushRedis},
		{"Redis restored from an old snapshot", onRedis, losesRedisWrites, aWhile, striker.restoreRedis},
		{"Redis out of memory", onRedis, 0, aWhile, striker.starveRedis},

		{"RabbitMQ wiped", onRabbitMQ, losesMessages, 0, striker.wipeRabbitMQ},
		{"RabbitMQ under a memory alarm", onRabbitMQ, 0, aWhile, func(s striker, d time.Duration) { s.underAlarm(func() { time.Sleep(d) }) }},
		{"API and worker terminated under that alarm", onRabbitMQ | onAPI | onWorkers, 0, 0, striker.terminateUnderAlarm},
		{"Queues purged", onWorkers | onAPI | onRedis | onRabbitMQ, losesMessages, time.Second, striker.purgeQueues},
		{"Queues deleted", onRabbitMQ, losesMessages, 0, striker.deleteQueues},
		{"Messages doubled", onRabbitMQ, 0, aWhile, tamper(0, func(body []byte) [][]byte { return [][]byte{body, body} })},
		{"Messages late", onRabbitMQ, losesMessages, aWhile, tamper(1, func(body []byte) [][]byte { return [][]byte{body} })},
		{"Messages unreadable", onRabbitMQ, losesMessages, aWhile, tamper(0, func(body []byte) [][]byte { return [][]byte{body[1:]} })},

		{"MySQL deadlocks", onMySQL, 0, aWhile, striker.deadlock},
		{"A sale's row is locked", onMySQL, 0, pastEveryLease, striker.lockHotSale},
		{"A row locked and another sale's keys lost", onMySQL | onRedis, losesRedisWrites, pastEveryLease, striker.lockAndLoseKeys},
		{"Commit replies lost", onMySQL, 0, aWhile, spoil(func(w wires) *proxy { return w.mysql }, statement("COMMIT"), 0)},
		{"Script replies dropped", onRedis, 0, aWhile, spoil(func(w wires) *proxy { return w.redisWire }, "evalsha", 0)},
		{"Script replies delayed", onRedis, 0, aWhile, spoil(func(w wires) *proxy { return w.redisWire }, "evalsha", 1500*time.Millisecond)},
		{"Confirms dropped", onRabbitMQ, 0, aWhile, spoil(func(w wires) *proxy { return w.rabbitmq }, "orders.create", 0)},
		{"Confirms delayed", onRabbitMQ, 0, aWhile, spoil(func(w wires) *proxy { return w.rabbitmq }, "orders.create", 1500*time.Millisecond)},

		{"Pay, cancel and expiry racing", onAPI, 0, aWhile, striker.race},
		{"Payments before their orders' rows", onWorkers | onAPI | onRedis, 0, 2 * time.Second, striker.payEarly},
		{"Stripe away", onStripe, 0, aWhile, func(s striker, d time.Duration) { s.failStripe(&s.stripe.down, d) }},
		{"Stripe's answers lost", onStripe, 0, aWhile, func(s striker, d time.Duration) { s.failStripe(&s.stripe.forgetful, d) }},
		{"Event receiver failing", onReceiver, 0, aWhile, failReceiver(http.StatusInternalServerError)},
		{"Event receiver hanging", onReceiver, 0, aWhile, failReceiver(0)},
		{"Deadlines extended", onAPI, 0, aWhile, striker.extendDeadlines},
	}
	return append(processFaults(), all...)
}()

func restart(server func() *servers.Process) func(striker, time.Duration) {
	return func(s striker, _ time.Duration) {
		server().Kill()
		s.keepsSelling(server(), func() { require.NoError(s.t, server().Start(context.Background())) })
	}
}

// freeze leaves the connections open and silent, which is harder to notice than a refusal.
func freeze(server func() *servers.Process) func(striker, time.Duration) {
	return func(s striker, outage time.Duration) {
		server().Signal(syscall.SIGSTOP)
		defer server().Signal(syscall.SIGCONT)
		s.keepsSelling(server(), func() { time.Sleep(outage) })
	}
}

// keepsSelling holds a lone outage of MySQL or RabbitMQ to its promise.
func (s striker) keepsSelling(server *servers.Process, outage func()) {
	began := time.Now()
	outage()
	if server != stack.Redis && s.single && time.Since(began) > 2*time.Second {
		accepted := 0
		for _, e := range s.seen(span{began.Add(time.Since(began) / 2), time.Now()}, "probe") {
			if e.status == http.StatusAccepted {
				accepted++
			}
		}
		assert.Positive(s.t, accepted, "no order was accepted without %s", server.Name)
	}
}

func (s striker) flushRedis(time.Duration) {
	require.NoError(s.t, s.redis.FlushAll(s.t.Context()).Err())
}

func (s striker) restoreRedis(age time.Duration) {
	data, snapshot := filepath.Join(stack.Redis.Dir, "appendonlydir"), filepath.Join(stack.Redis.Dir, "snapshot")
	stack.Redis.Signal(syscall.SIGSTOP)
	err := os.CopyFS(snapshot, os.DirFS(data))
	stack.Redis.Signal(syscall.SIGCONT)
	require.NoError(s.t, err)
	time.Sleep(age)
	stack.Redis.Kill()
	assert.NoError(s.t, os.RemoveAll(data))
	assert.NoError(s.t, os.Rename(snapshot, data))
	require.NoError(s.t, stack.Redis.Start(context.Background()))
}

func (s striker) starveRedis(outage time.Duration) {
	ctx := s.t.Context()
	require.NoError(s.t, s.redis.ConfigSet(ctx, "maxmemory", "1").Err())
	defer func() { require.NoError(s.t, s.redis.ConfigSet(ctx, "maxmemory", "0").Err()) }()
	require.ErrorContains(s.t, s.redis.Set(ctx, "anything", 1, 0).Err(), "OOM")
	time.Sleep(outage)
}

func (s striker) wipeRabbitMQ(time.Duration) {
	s.checker.Routes = []checker.Route{checker.ByURL} // the subscriber's queue goes too
	stack.RabbitMQ.Kill()
	assert.NoError(s.t, os.RemoveAll(filepath.Join(stack.RabbitMQ.Dir, "data")))
	require.NoError(s.t, stack.RabbitMQ.Start(context.Background()))
	eventually(s.t, "the virtual host is back", func() bool {
		_, err := stack.AddTenant(s.t.Context(), s.tenant.Name)
		return err == nil
	})
}

func (s striker) underAlarm(meanwhile func()) {
	require.NoError(s.t, stack.Rabbitmqctl(s.t.Context(), "set_vm_memory_high_watermark", "0"))
	defer func() { require.NoError(s.t, stack.Rabbitmqctl(s.t.Context(), "set_vm_memory_high_watermark", "0.4")) }()
	eventually(s.t, "the alarm is on", func() bool {
		_, err := stack.Manage(s.t.Context(), http.MethodGet, "health/checks/alarms", "")
		return err != nil && strings.Contains(err.Error(), "503 Service Unavailable")
	})
	s.keepsSelling(stack.RabbitMQ, meanwhile)
}

func (s striker) terminateUnderAlarm(time.Duration) {
	s.underAlarm(func() {
		before := s.apis[0].backstop(s.t, "direct_record")
		eventually(s.t, "a publisher is blocked", func() bool { return s.apis[0].backstop(s.t, "direct_record") > before })
		s.signal(s.apis[0], syscall.SIGTERM, 0, func() {})
		s.signal(s.workers[0], syscall.SIGTERM, 0, func() {})
	})
}

var queuesWithOrders = []string{"seckill.create", "seckill.retry", "seckill.delay.1s", "seckill.timeout"}

func (s striker) manageQueues(suffix string) {
	for _, queue := range queuesWithOrders {
		_, err := stack.Manage(s.t.Context(), http.MethodDelete, "queues/"+s.tenant.Name+"/"+queue+suffix, "")
		require.NoError(s.t, err)
	}
}

// purgeQueues stops the workers first, or there would be nothing to purge.
func (s striker) purgeQueues(gathering time.Duration) {
	s.withoutWorkers(func() {
		time.Sleep(gathering)
		s.awaitQueues()
		eventually(s.t, "messages have gathered", func() bool { return s.depth("seckill.create") > 0 })
		s.manageQueues("/contents")
	})
}

func (s striker) deleteQueues(time.Duration) {
	s.awaitQueues()
	s.manageQueues("")
}

// awaitQueues is for when an earlier fault has removed them.
func (s striker) awaitQueues() {
	eventually(s.t, "the queues exist", func() bool {
		for _, queue := range queuesWithOrders {
			if _, err := stack.Manage(s.t.Context(), http.MethodGet, "queues/"+s.tenant.Name+"/"+queue, ""); err != nil {
				return false
			}
		}
		return true
	})
}

// tamper competes with the workers for messages, and puts back what change makes of them, so many outages later.
func tamper(outagesLate int, change func(body []byte) [][]byte) func(striker, time.Duration) {
	return func(s striker, outage time.Duration) {
		var taken []amqp.Delivery
		eventually(s.t, "messages were taken", func() bool {
			taken = s.intercept(outage)
			return len(taken) > 0
		})
		time.Sleep(time.Duration(outagesLate) * outage)
		s.withChannel(func(channel *amqp.Channel) error {
			for _, message := range taken {
				for _, body := range change(message.Body) {
					if err := channel.Publish("", message.RoutingKey, false, false, amqp.Publishing{Body: body}); err != nil {
						return err
					}
				}
			}
			return channel.Close()
		})
	}
}

func (s striker) intercept(duration time.Duration) (taken []amqp.Delivery) {
	conn, err := amqp.Dial(s.tenant.AMQPURL)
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

// deadlock takes the locks in the wrong order, in a transaction too heavy to be chosen as the victim.
func (s striker) deadlock(outage time.Duration) {
	const counter = "SELECT `count` FROM information_schema.INNODB_METRICS WHERE name = 'lock_deadlocks'"
	s.exec("CREATE TABLE IF NOT EXISTS ballast (n BIGINT)")
	before, until := s.count(counter), time.Now().Add(outage)
	eventually(s.t, "MySQL has seen deadlocks", func() bool {
		tx, err := s.db.BeginTx(s.t.Context(), &sql.TxOptions{Isolation: sql.LevelReadCommitted})
		require.NoError(s.t, err)
		for _, statement := range []string{
			"INSERT INTO ballast (n) VALUES (0)" + strings.Repeat(",(0)", 500),
			"SELECT 1 FROM items WHERE sale_id = 1 FOR UPDATE", "DO SLEEP(0.03)", "SELECT 1 FROM sales WHERE id = 1 FOR UPDATE",
		} {
			_, _ = tx.Exec(statement) // it may be the victim after all
		}
		_ = tx.Rollback()
		return time.Now().After(until) && s.count(counter) > before
	})
}

// spoil drops, or with a delay delays, a few replies every tenth of a second.
func spoil(wire func(wires) *proxy, on string, delay time.Duration) func(striker, time.Duration) {
	return func(s striker, outage time.Duration) {
		p := wire(s.wires)
		defer p.heal()
		before, until := p.struck.Load(), time.Now().Add(outage)
		eventually(s.t, fmt.Sprintf("replies to %s were spoiled", on), func() bool {
			p.apply(&rule{on: on, times: 2, dropReply: delay == 0, delayReply: delay})
			time.Sleep(100 * time.Millisecond)
			return time.Now().After(until) && p.struck.Load() > before
		})
	}
}

// race has every winner pay and cancel at the deadline, until each of the three has won some orders.
func (s striker) race(outage time.Duration) {
	s.racing.Store(true)
	defer s.racing.Store(false)
	time.Sleep(outage)
	eventually(s.t, "each has won a race", func() bool {
		var ends int
		_ = s.db.QueryRow(`SELECT COUNT(DISTINCT o.status) FROM payments p JOIN orders o ON o.sale_id = 1 AND o.id = p.order_id
			WHERE p.id LIKE 'late-%' AND o.status IN ('paid', 'cancelled', 'expired')`).Scan(&ends) // another fault may have MySQL
		return ends == 3
	})
}

// payEarly stops the workers, so that no order has a row when its first payment arrives.
func (s striker) payEarly(outage time.Duration) {
	s.withoutWorkers(func() {
		time.Sleep(outage)
		const paid = `seckill_order_events_total{type="order.paid"}`
		before := s.apis[0].metric(s.t, paid)
		eventually(s.t, "an order has been paid", func() bool { return s.apis[0].metric(s.t, paid) > before })
	})
}
