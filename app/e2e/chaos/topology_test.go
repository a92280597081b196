//go:build chaos

package chaos

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/e2e/harness"
)

// runFault injects one fault under the chaos crowd and its checker, and prints a row of the manual's table.
func runFault(t *testing.T, r *run, name string, traits trait, inject func(injector)) {
	scheduled := scheduledFault{
		fault: fault{name: name, traits: traits, inject: func(s injector, _ time.Duration) { inject(s) }},
	}
	o := r.execute(1, harness.Timeout, scheduled)
	assertPromisesKept(t, o, scheduled)
	fmt.Printf("| %s | %s | %.1f s | %.1f s | %d | %d | %d | %d | %d |\n",
		name, o.purchases, o.slowest.Seconds(), o.recovery.Seconds(), o.Orders, o.Lost, o.Rejected,
		o.Oversold, o.Stranded)
}

func awaitPromotion(s injector, replica harness.Server) {
	client := harness.RedisClient(s.t, replica.Addr)
	harness.Eventually(s.t, "the replica is master", func() bool {
		return client.InfoMap(s.t.Context(), "replication").Item("Replication", "role") == "master"
	})
}

func TestTopologySentinel(t *testing.T) {
	master := harness.StartRedis(t, harness.ReplicationSettings()...)
	replica := harness.StartRedis(t, append(harness.ReplicationSettings(), "replicaof 127.0.0.1 "+master.Port)...)
	awaitReplica(t, replica)
	var sentinels []string
	for range 3 {
		sentinels = append(sentinels,
			harness.StartRedis(t, "sentinel monitor drops 127.0.0.1 "+master.Port+" 2",
				"sentinel auth-pass drops "+harness.Stack.Password,
				"sentinel down-after-milliseconds drops 1000", "sentinel failover-timeout drops 3000").Addr)
	}
	for _, addr := range sentinels {
		client := harness.RedisClient(t, addr)
		harness.Eventually(t, "the Sentinels know each other", func() bool {
			return strings.Contains(client.Info(t.Context(), "sentinel").Val(), "slaves=1,sentinels=3")
		})
	}
	r := newRun(t, harness.Program(t), harness.UseRedis(
		fmt.Sprintf("redis+sentinel://:%s@%s?master_name=drops&addr=%s&addr=%s", harness.Stack.Password, sentinels[0],
			sentinels[1], sentinels[2]),
		redis.NewFailoverClient(&redis.FailoverOptions{
			MasterName: "drops", SentinelAddrs: sentinels, Password: harness.Stack.Password,
			SentinelPassword: harness.Stack.Password,
		})))
	runFault(t, r, "Sentinel: master killed, its replica behind", losesRedisWrites, func(s injector) {
		loseLastWrites(s, master, replica)
		awaitPromotion(s, replica)
	})
}

// loseLastWrites kills a master that has confirmed writes which its replica will never get.
func loseLastWrites(s injector, master, replica harness.Server) {
	replica.Signal(syscall.SIGSTOP)
	defer replica.Signal(syscall.SIGCONT)
	require.NoError(s.t,
		harness.RedisClient(s.t, master.Addr).ClientKillByFilter(s.t.Context(), "TYPE", "replica").Err())
	cut := time.Now()
	harness.Eventually(s.t, "the master has sold on its own", func() bool {
		return len(s.exchangesDuring(span{cut, time.Now()}, "probe")) > 10
	})
	master.Kill()
}

func TestTopologyRedisCluster(t *testing.T) {
	var nodes []harness.Server

	for range 6 {
		node := harness.StartRedis(t,
			append(harness.ReplicationSettings(), "cluster-enabled yes", "cluster-node-timeout 1500",
				"cluster-require-full-coverage no", "cluster-port "+harness.FreePorts(t, 1)[0])...)
		nodes = append(nodes, node)
	}
	addrs := make([]string, len(nodes))
	for i, node := range nodes {
		addrs[i] = node.Addr
	}
	createCluster(t, addrs, "--cluster-replicas", "1")
	for _, replica := range nodes[3:] {
		awaitReplica(t, replica)
	}
	cluster := redis.NewClusterClient(&redis.ClusterOptions{
		Addrs: addrs, Password: harness.Stack.Password, ClusterStateReloadInterval: time.Second,
	})
	r := newRun(t, harness.Program(t),
		harness.UseRedis(fmt.Sprintf("redis+cluster://:%s@%s?addr=%s&addr=%s", harness.Stack.Password, addrs[0],
			addrs[1], addrs[2]), cluster))

	masterOf := func(saleID string) string {
		master, err := cluster.MasterForKey(t.Context(), "{"+saleID+"}")
		require.NoError(t, err)
		return master.Options().Addr
	}
	masters := map[string]bool{masterOf(r.hot): true, masterOf(r.ample): true, masterOf(r.drawn): true}
	require.Greater(t, len(masters), 1, "the sales should be on several shards")
	master := nodes[slices.Index(addrs, masterOf(r.ample))]
	replica := nodes[slices.IndexFunc(nodes, func(node harness.Server) bool {
		return harness.RedisClient(t, node.Addr).InfoMap(t.Context(), "replication").
			Item("Replication", "master_port") == master.Port
	})]
	runFault(t, r, "Cluster of three shards: a master killed, its replica behind", losesRedisWrites, func(s injector) {
		loseLastWrites(s, master, replica)
		awaitPromotion(s, replica)
	})
}

func TestTopologyRabbitMQCluster(t *testing.T) {
	peers := []string{"cluster_formation.peer_discovery_backend = classic_config"}
	for i := range 3 {
		peers = append(peers, fmt.Sprintf("cluster_formation.classic_config.nodes.%d = node%[1]d@localhost", i))
	}
	// The first node forms the cluster alone, and each of the others finds it there.
	nodes := []harness.Server{
		startRabbitMQ(t, "node0"), startRabbitMQ(t, "node1", peers...), startRabbitMQ(t, "node2", peers...),
	}
	r := newRun(t, harness.Program(t), func(s *harness.Shop) {
		s.Config.AMQPURL = amqpURL("amqp", nodes[0].Port) + "," + amqpURL("amqp",
			nodes[1].Port) + "," + amqpURL("amqp", nodes[2].Port)
		s.Tenant.AMQPURL = amqpURL("amqp", nodes[0].Port)
	})
	queues := func(from harness.Server) string {
		joined := filepath.Join(filepath.Dir(from.Command[0]), "rabbitmqctl")
		ctl := exec.Command(joined, "-s", "list_queues", "name", "leader", "members")
		ctl.Env = from.Env
		output, err := ctl.CombinedOutput()
		require.NoError(t, err, "%s", output)
		return string(output)
	}
	_, row, _ := strings.Cut(queues(nodes[0]), "seckill.create\t")
	row, _, _ = strings.Cut(row, "\n")
	require.Equal(t, 1+3, strings.Count(row, "@localhost"), "a leader and three members: %s", row)
	leader := slices.IndexFunc(nodes, func(node harness.Server) bool { return strings.HasPrefix(row, node.Name) })
	r.Tenant.AMQPURL = amqpURL("amqp", nodes[(leader+1)%3].Port)

	runFault(t, r, "Three RabbitMQ nodes: the create queue's leader killed", 0, func(s injector) {
		nodes[leader].Kill()
		backstopped := func() (total int) {
			for _, n := range slices.Concat(s.apis, s.workers) {
				total += n.BackstopCount(s.t, "direct_record") + n.BackstopCount(s.t, "replay")
			}
			return total
		}
		since := time.Now()
		before := backstopped()
		harness.Eventually(s.t, "orders have gone by the broker alone for five seconds", func() bool {
			if now := backstopped(); now != before {
				since = time.Now()
				before = now
			}
			return time.Since(since) > 5*time.Second
		})
	})
}

// startBalancer starts a load balancer that uses only the ready processes, and retries nothing. It returns its URL.
func startBalancer(t *testing.T, nodes []*harness.Node) string {
	var ready atomic.Pointer[[]*harness.Node]
	var turn atomic.Int64
	ready.Store(&nodes)
	ctx, stop := context.WithCancel(t.Context())
	t.Cleanup(stop)
	go func() {
		for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
			passing := slices.DeleteFunc(slices.Clone(nodes), func(n *harness.Node) bool {
				return n.Process.Probe(ctx) != nil
			})
			ready.Store(&passing)
		}
	}()
	balancer := httptest.NewServer(&httputil.ReverseProxy{
		Transport: &http.Transport{MaxIdleConnsPerHost: 64},
		Rewrite: func(request *httputil.ProxyRequest) {
			if choice := *ready.Load(); len(choice) > 0 {
				target, _ := url.Parse(choice[turn.Add(1)%int64(len(choice))].URL)
				request.SetURL(target)
			}
		},
	})
	t.Cleanup(balancer.Close)
	return balancer.URL
}

func TestTopologyRollingRestart(t *testing.T) {
	r := newRun(t, harness.Program(t), func(s *harness.Shop) { s.Env = []string{"SECKILL_DRAIN_DELAY=1s"} })
	front := startBalancer(t, r.apis)
	runFault(t, r, "Rolling restart of two API and two worker processes", 0, func(s injector) {
		var stopped atomic.Bool
		var shoppers sync.WaitGroup
		var accepted, failed atomic.Int64
		for range 16 {
			shopper := s.newActor(0, nil)
			shopper.conn.Target = mustTarget(s.t, front)
			shoppers.Go(func() {
				defer shopper.conn.Close()
				for !stopped.Load() {
					if _, ok := shopper.buy("balanced", s.ample, rand.Text(), "{}"); ok {
						accepted.Add(1)
					} else {
						failed.Add(1)
					}
				}
			})
		}
		for _, n := range slices.Concat(s.apis, s.workers) {
			s.signal(n, syscall.SIGTERM, 0, func() {})
			before := accepted.Load()
			harness.Eventually(s.t, "the balancer has had time to see it", func() bool {
				return accepted.Load() > before+500
			})
		}
		stopped.Store(true)
		shoppers.Wait()
		assert.Zero(s.t, failed.Load())
		fmt.Printf("Through a balancer that repeats nothing, %d orders were accepted and %d failed\n",
			accepted.Load(), failed.Load())
	})
}

func TestTopologyTLS(t *testing.T) {
	certificate, key := harness.SelfSignedCertificate(t, "127.0.0.1")
	ports := harness.FreePorts(t, 2)
	redisServer := harness.StartRedis(t, "tls-port "+ports[0], "tls-cert-file "+certificate, "tls-key-file "+key,
		"tls-auth-clients no")
	rabbit := startRabbitMQ(t, "secure", "listeners.ssl.1 = 127.0.0.1:"+ports[1], "ssl_options.verify = verify_none",
		"ssl_options.cacertfile = "+certificate, "ssl_options.certfile = "+certificate, "ssl_options.keyfile = "+key)
	plain := harness.Stack.MySQL.Command
	restartMySQL := func(command []string) {
		require.True(t, harness.Stack.MySQL.Stop())
		harness.Stack.MySQL.Command = command
		require.NoError(t, harness.Stack.MySQL.Start(context.Background()))
	}
	restartMySQL(append(slices.Clone(plain), "--ssl-cert="+certificate, "--ssl-key="+key))
	t.Cleanup(func() { restartMySQL(plain) })

	r := newRun(t, harness.Program(t),
		harness.UseRedis("rediss://:"+harness.Stack.Password+"@"+net.JoinHostPort("127.0.0.1", ports[0]),
			harness.RedisClient(t, redisServer.Addr)), func(s *harness.Shop) {
			s.Config.AMQPURL, s.Tenant.AMQPURL = amqpURL("amqps", ports[1]), amqpURL("amqp", rabbit.Port)
			s.Config.MySQLDSN, s.Env = s.Config.MySQLDSN+"?tls=true", []string{"SSL_CERT_FILE=" + certificate}
		})
	for _, server := range []string{"mysql", "redis", "rabbitmq"} {
		assert.Equal(t, 1, r.apis[0].Metric(t, `seckill_server_up{server="`+server+`"}`), server)
	}

	r.Env = nil
	untrusting := r.Launch(harness.Program(t), "worker").Process
	harness.Eventually(t, "a process that does not trust the certificate says so", func() bool {
		return strings.Contains(untrusting.LogTail(), "unknown authority")
	})
	untrusting.Kill()

	runFault(t, r, "TLS to all three: Redis killed and restarted", losesRedisWrites, func(s injector) {
		restart(redisServer.Process)(s, 0)
	})
}
