//go:build chaos

package e2e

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

	"seckill/app/dev/servers"
)

// playOn strikes one fault under the chaos crowd and its checker, and prints a row of the manual's table.
func playOn(t *testing.T, r *run, name string, traits trait, strike func(striker)) {
	b := blow{fault: fault{name: name, traits: traits, strike: func(s striker, _ time.Duration) { strike(s) }}}
	o := r.play(1, patience, b)
	requireKept(t, o, b)
	fmt.Printf("| %s | %s | %.1f s | %.1f s | %d | %d | %d | %d | %d |\n",
		name, o.saw, o.slowest.Seconds(), o.recovery.Seconds(), o.Orders, o.Lost, o.Rejected, o.Oversold, o.Stranded)
}

func awaitPromotion(s striker, replica server) {
	client := redisAt(s.t, replica.addr)
	eventually(s.t, "the replica is master", func() bool {
		return client.InfoMap(s.t.Context(), "replication").Item("Replication", "role") == "master"
	})
}

func TestTopologySentinel(t *testing.T) {
	master := startRedis(t, replicating()...)
	replica := startRedis(t, append(replicating(), "replicaof 127.0.0.1 "+master.port)...)
	awaitReplica(t, replica)
	var sentinels []string
	for range 3 {
		sentinels = append(sentinels, startRedis(t, "sentinel monitor drops 127.0.0.1 "+master.port+" 2", "sentinel auth-pass drops "+stack.Password,
			"sentinel down-after-milliseconds drops 1000", "sentinel failover-timeout drops 3000").addr)
	}
	for _, addr := range sentinels {
		client := redisAt(t, addr)
		eventually(t, "the Sentinels know each other", func() bool {
			return strings.Contains(client.Info(t.Context(), "sentinel").Val(), "slaves=1,sentinels=3")
		})
	}
	r := newRun(t, program(t), useRedis(
		fmt.Sprintf("redis+sentinel://:%s@%s?master_name=drops&addr=%s&addr=%s", stack.Password, sentinels[0], sentinels[1], sentinels[2]),
		redis.NewFailoverClient(&redis.FailoverOptions{MasterName: "drops", SentinelAddrs: sentinels, Password: stack.Password, SentinelPassword: stack.Password})))
	playOn(t, r, "Sentinel: master killed, its replica behind", losesRedisWrites, func(s striker) {
		loseLastWrites(s, master, replica)
		awaitPromotion(s, replica)
	})
}

// loseLastWrites kills a master that has answered writes which its replica will never get.
func loseLastWrites(s striker, master, replica server) {
	replica.Signal(syscall.SIGSTOP)
	defer replica.Signal(syscall.SIGCONT)
	require.NoError(s.t, redisAt(s.t, master.addr).ClientKillByFilter(s.t.Context(), "TYPE", "replica").Err())
	cut := time.Now()
	eventually(s.t, "the master has sold on its own", func() bool { return len(s.seen(span{cut, time.Now()}, "probe")) > 10 })
	master.Kill()
}

func TestTopologyRedisCluster(t *testing.T) {
	var nodes []server
	create := []string{"-a", stack.Password, "--cluster", "create", "--cluster-replicas", "1", "--cluster-yes"}
	for range 6 {
		node := startRedis(t, append(replicating(), "cluster-enabled yes", "cluster-node-timeout 1500", "cluster-require-full-coverage no", "cluster-port "+freePorts(t, 1)[0])...)
		nodes = append(nodes, node)
	}
	addrs := make([]string, len(nodes))
	for i, node := range nodes {
		addrs[i] = node.addr
	}
	output, err := exec.Command(filepath.Join(filepath.Dir(stack.Redis.Command[0]), "redis-cli"), slices.Insert(create, 4, addrs...)...).CombinedOutput()
	require.NoError(t, err, "%s", output)
	for _, replica := range nodes[3:] {
		awaitReplica(t, replica)
	}
	cluster := redis.NewClusterClient(&redis.ClusterOptions{Addrs: addrs, Password: stack.Password, ClusterStateReloadInterval: time.Second})
	r := newRun(t, program(t), useRedis(fmt.Sprintf("redis+cluster://:%s@%s?addr=%s&addr=%s", stack.Password, addrs[0], addrs[1], addrs[2]), cluster))

	masterOf := func(saleID string) string {
		master, err := cluster.MasterForKey(t.Context(), "{"+saleID+"}")
		require.NoError(t, err)
		return master.Options().Addr
	}
	require.Greater(t, len(map[string]bool{masterOf(r.hot): true, masterOf(r.ample): true, masterOf(r.drawn): true}), 1, "the sales should be on several shards")
	master := nodes[slices.Index(addrs, masterOf(r.ample))]
	replica := nodes[slices.IndexFunc(nodes, func(node server) bool {
		return redisAt(t, node.addr).InfoMap(t.Context(), "replication").Item("Replication", "master_port") == master.port
	})]
	playOn(t, r, "Cluster of three shards: a master killed, its replica behind", losesRedisWrites, func(s striker) {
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
	nodes := []server{startRabbitMQ(t, "node0"), startRabbitMQ(t, "node1", peers...), startRabbitMQ(t, "node2", peers...)}
	r := newRun(t, program(t), func(s *shop) {
		s.config.AMQPURL = amqpURL("amqp", nodes[0].port) + "," + amqpURL("amqp", nodes[1].port) + "," + amqpURL("amqp", nodes[2].port)
		s.tenant.AMQPURL = amqpURL("amqp", nodes[0].port)
	})
	queues := func(from server) string {
		ctl := exec.Command(filepath.Join(filepath.Dir(from.Command[0]), "rabbitmqctl"), "-s", "list_queues", "name", "leader", "members")
		ctl.Env = from.Env
		output, err := ctl.CombinedOutput()
		require.NoError(t, err, "%s", output)
		return string(output)
	}
	_, row, _ := strings.Cut(queues(nodes[0]), "seckill.create\t")
	row, _, _ = strings.Cut(row, "\n")
	require.Equal(t, 1+3, strings.Count(row, "@localhost"), "a leader and three members: %s", row)
	leader := slices.IndexFunc(nodes, func(node server) bool { return strings.HasPrefix(row, node.Name) })
	r.tenant.AMQPURL = amqpURL("amqp", nodes[(leader+1)%3].port)

	playOn(t, r, "Three RabbitMQ nodes: the create queue's leader killed", 0, func(s striker) {
		nodes[leader].Kill()
		backstopped := func() (total int) {
			for _, n := range slices.Concat(s.apis, s.workers) {
				total += n.backstop(s.t, "direct_record") + n.backstop(s.t, "replay")
			}
			return total
		}
		since, before := time.Now(), backstopped()
		eventually(s.t, "orders have gone by the broker alone for five seconds", func() bool {
			if now := backstopped(); now != before {
				since, before = time.Now(), now
			}
			return time.Since(since) > 5*time.Second
		})
	})
}

// startBalancer sends each request to one of the processes that were ready at its last look, and repeats none.
func startBalancer(t *testing.T, nodes []*node) string {
	var ready atomic.Pointer[[]*node]
	var turn atomic.Int64
	ready.Store(&nodes)
	ctx, stop := context.WithCancel(t.Context())
	t.Cleanup(stop)
	go func() {
		for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
			ready.Store(new(slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool { return n.process.Probe(ctx) != nil })))
		}
	}()
	balancer := httptest.NewServer(&httputil.ReverseProxy{
		Transport: &http.Transport{MaxIdleConnsPerHost: 64},
		Rewrite: func(request *httputil.ProxyRequest) {
			if choice := *ready.Load(); len(choice) > 0 {
				target, _ := url.Parse(choice[turn.Add(1)%int64(len(choice))].url)
				request.SetURL(target)
			}
		},
	})
	t.Cleanup(balancer.Close)
	return balancer.URL
}

func TestTopologyRollingRestart(t *testing.T) {
	r := newRun(t, program(t), func(s *shop) { s.env = []string{"SECKILL_DRAIN_DELAY=1s"} })
	front := startBalancer(t, r.apis)
	playOn(t, r, "Rolling restart of two API and two worker processes", 0, func(s striker) {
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
			eventually(s.t, "the balancer has had time to see it", func() bool { return accepted.Load() > before+500 })
		}
		stopped.Store(true)
		shoppers.Wait()
		assert.Zero(s.t, failed.Load())
		fmt.Printf("Through a balancer that repeats nothing, %d orders were accepted and %d failed\n", accepted.Load(), failed.Load())
	})
}

func TestTopologyTLS(t *testing.T) {
	certificate, key := selfSigned(t, "127.0.0.1")
	ports := freePorts(t, 2)
	redisServer := startRedis(t, "tls-port "+ports[0], "tls-cert-file "+certificate, "tls-key-file "+key, "tls-auth-clients no")
	rabbit := startRabbitMQ(t, "secure", "listeners.ssl.1 = 127.0.0.1:"+ports[1], "ssl_options.verify = verify_none",
		"ssl_options.cacertfile = "+certificate, "ssl_options.certfile = "+certificate, "ssl_options.keyfile = "+key)
	plain := stack.MySQL.Command
	restartMySQL := func(command []string) {
		require.True(t, stack.MySQL.Stop())
		stack.MySQL.Command = command
		require.NoError(t, stack.MySQL.Start(context.Background()))
	}
	restartMySQL(append(slices.Clone(plain), "--ssl-cert="+certificate, "--ssl-key="+key))
	t.Cleanup(func() { restartMySQL(plain) })

	r := newRun(t, program(t), useRedis("rediss://:"+stack.Password+"@"+net.JoinHostPort("127.0.0.1", ports[0]), redisAt(t, redisServer.addr)), func(s *shop) {
		s.config.AMQPURL, s.tenant.AMQPURL = amqpURL("amqps", ports[1]), amqpURL("amqp", rabbit.port)
		s.config.MySQLDSN, s.env = s.config.MySQLDSN+"?tls=true", []string{"SSL_CERT_FILE=" + certificate}
	})
	for _, server := range []string{"mysql", "redis", "rabbitmq"} {
		assert.Equal(t, 1, r.apis[0].metric(t, `seckill_server_up{server="`+server+`"}`), server)
	}

	r.env = nil
	distrustful := r.launch(program(t), "worker").process
	eventually(t, "a process that does not trust the certificate says so", func() bool { return strings.Contains(distrustful.LogTail(), "unknown authority") })
	distrustful.Kill()

	playOn(t, r, "TLS to all three: Redis killed and restarted", losesRedisWrites, func(s striker) {
		restart(func() *servers.Process { return redisServer.Process })(s, 0)
	})
}
