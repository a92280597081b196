package api

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/doctor"
	"seckill/app/e2e/harness"
	"seckill/app/sale"
)

const withoutDangerous = "~seckill:* +@all -@dangerous"

// shopOn prepares an installation on a Redis of its own, which the service reaches by url.
func shopOn(t *testing.T, redis harness.Server, url string) *harness.Shop {
	s := harness.NewShop(t)
	harness.UseRedis(url, harness.RedisClient(t, redis.Addr))(s)
	return s
}

func diagnoseRedis(s *harness.Shop) diagnosis {
	tenant := s.Tenant
	tenant.RedisURL = s.Config.RedisURL
	return diagnose(s.T, tenant, harness.Stack.Password)
}

// losesLastOrder sells two units of two, and makes Redis lose the second order while it keeps every key.
// No worker runs until the gate is seen to be closed, so only the scripts can have noticed.
func losesLastOrder(s *harness.Shop, stopSaving, crash func()) {
	t := s.T
	s.Start(app.RoleAPI)
	id := s.NewSale(2)
	s.Buy("ann", id)
	stopSaving()
	forgotten := s.Buy("bob", id)
	crash()
	require.Equal(t, "1", s.Redis.HGet(t.Context(), s.GateKey(id, "state"), "used:42").Val())

	harness.Eventually(t, "Redis is back, with the gate closed", func() bool {
		s.TryBuy("cyd", id).Unavailable()
		metrics := s.API.Metrics(t)
		return strings.Contains(metrics, "seckill_gates_closed 1") && strings.Contains(metrics, `up{server="redis"} 1`)
	})
	s.TryBuy("cyd", id).Unavailable()

	s.Start(app.RoleWorker)
	s.AwaitStatus(forgotten, sale.Unpaid)
	s.AwaitUnits(id, units{Unpaid: 2})
	s.TryBuy("cyd", id).Conflict(sale.CodeSoldOut)
}

func TestRedisRestartThatLosesWritesClosesTheGate(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func(*testing.T) (harness.Server, string){
		"with INFO": func(t *testing.T) (harness.Server, string) {
			redis := harness.StartRedis(t, `save ""`)
			return redis, redis.URL("")
		},
		"INFO denied": func(t *testing.T) (harness.Server, string) {
			redis := harness.StartRedis(t, `save ""`, aclUser("limited", withoutDangerous))
			return redis, redis.URL("limited")
		},
		"INFO refused in scripts, behind a proxy": func(t *testing.T) (harness.Server, string) {
			redis := harness.StartRedis(t, `save ""`, hiddenInfo)
			return redis, newEnterpriseProxy(t, redis).url()
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			redis, url := start(t)
			losesLastOrder(shopOn(t, redis, url), func() { redis.Do(t, "SAVE") }, func() {
				redis.Kill()
				require.NoError(t, redis.Start(t.Context()))
			})
		})
	}
}

func TestRedisFailoverBehindAProxyClosesTheGate(t *testing.T) {
	t.Parallel()
	master := harness.StartRedis(t, append(harness.ReplicationSettings(), hiddenInfo)...)
	replica := harness.StartRedis(t,
		append(harness.ReplicationSettings(), hiddenInfo, "replicaof 127.0.0.1 "+master.Port)...)
	proxy := newEnterpriseProxy(t, master)
	s := shopOn(t, replica, proxy.url())
	losesLastOrder(s, func() {
		require.NoError(t, harness.RedisClient(t, master.Addr).Set(t.Context(), "last write", 1, 0).Err())
		harness.Eventually(t, "the replica has caught up", func() bool {
			return s.Redis.Exists(t.Context(), "last write").Val() == 1
		})
		replica.Do(t, "REPLICAOF", "NO", "ONE")
	}, func() {
		proxy.shard.Store(&replica)
		master.Kill()
	})
}

func TestRedisShardsBehindAProxySellManySalesAtOnce(t *testing.T) {
	t.Parallel()
	shard := startLoneShard(t, hiddenInfo)
	s := shopOn(t, shard, newEnterpriseProxy(t, shard).url())
	diagnoseRedis(s).includes(t, diagnosis{
		"Redis scripts": doctor.Fine, "Redis run_id": doctor.Warning, "Redis maxmemory_policy": doctor.Unchecked,
	})
	s.Start(app.RoleAll)
	ids := []string{s.NewSale(20), s.NewSale(20), s.NewSale(20)}
	statuses := harness.Concurrently(60, func(i int) harness.Response { return s.TryBuy(fmt.Sprint(i), ids[i%3]) })
	assert.Equal(t, map[int]int{202: 60}, statuses)
}

// denials counts the commands that a server's ACL has refused.
func denials(t *testing.T, redis harness.Server) (count int64) {
	entries, err := harness.RedisClient(t, redis.Addr).ACLLog(t.Context(), 100).Result()
	require.NoError(t, err)
	for _, entry := range entries {
		count += entry.Count
	}
	return count
}

func TestRedisUsersWithAndWithoutInfoShareTheirGates(t *testing.T) {
	t.Parallel()
	for name, users := range map[string]struct{ api, worker string }{
		"the API lacks it": {"limited", ""}, "the worker lacks it": {"", "limited"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			redis := harness.StartRedis(t, aclUser("limited", withoutDangerous))
			s := shopOn(t, redis, redis.URL(users.api))
			s.Start(app.RoleAPI)
			id := s.NewSale(9)
			s.Config.RedisURL = redis.URL(users.worker)
			worker := s.Start(app.RoleWorker)
			deniedAtStart := denials(t, redis)

			s.AwaitStatus(s.Buy("ann", id), sale.Unpaid)
			assert.Zero(t, worker.Metric(t, "seckill_gate_rebuilds_total"))
			for shopper, disturb := range map[string]func(){
				"bob": func() { s.DeleteGate(id) },
				"cyd": func() { redis.Do(t, "SCRIPT", "FLUSH") },
				// This is how the first release marked an open gate.
				"dee": func() { redis.Do(t, "HSET", s.GateKey(id, "holds"), "", "") },
			} {
				disturb()
				s.AwaitStatus(s.BuyWhenOpen(shopper, id), sale.Unpaid)
			}
			s.AwaitUnits(id, units{Available: 5, Unpaid: 4})
			if rebuilds := worker.Metric(t, "seckill_gate_rebuilds_total"); users.worker == "" {
				assert.Equal(t, 1, rebuilds, "run_id shows that only the first upset lost anything")
			} else {
				assert.LessOrEqual(t, rebuilds, 3)
			}
			assert.Equal(t, deniedAtStart, denials(t, redis))
		})
	}
}

func TestRedisThatWithdrawsInfoFailsNoPurchase(t *testing.T) {
	t.Parallel()
	redis := harness.StartRedis(t, aclUser("shop", "~seckill:* +@all"))
	s := shopOn(t, redis, redis.URL("shop"))
	s.Start(app.RoleAPI)
	id := s.NewSale(20)
	redis.Do(t, "ACL", "SETUSER", "shop", "-@dangerous")
	for i := range 20 {
		s.Buy(fmt.Sprint(i), id)
	}
	assert.Less(t, denials(t, redis), int64(5))
	s.AsAdmin(http.MethodGet, "/sales/"+id+"/audit", nil).OK()
}

func TestRedisThatCannotRunTheScriptsIsRefused(t *testing.T) {
	t.Parallel()
	redis := harness.StartRedis(t, `save ""`)
	s := shopOn(t, redis, redis.URL("shop"))
	for rule, cause := range map[string]string{
		"-eval": "'eval'", "-evalsha": "'evalsha'", "-time": "TIME", "-hset": "HSET", "-hscan": "HSCAN",
		"resetkeys": "key",
	} {
		redis.Do(t, "ACL", "SETUSER", "shop", "on", ">"+harness.Stack.Password, "~*", "+@all", rule)
		config, _ := s.ConfigFor(app.RoleAll)
		err := startupError(t, config)
		require.ErrorContains(t, err, "SECKILL_REDIS_URL: Redis cannot run seckill's scripts", rule)
		require.ErrorContains(t, err, cause)
		assert.Equal(t, doctor.Danger, diagnoseRedis(s)["Redis scripts"], rule)
	}
	assert.Zero(t, s.Redis.DBSize(t.Context()).Val())
}

func TestRedisOfAnotherKindThanItsURLIsRefused(t *testing.T) {
	t.Parallel()
	limited := aclUser("limited", withoutDangerous)
	shard := startLoneShard(t, limited)
	plain := harness.StartRedis(t, limited)
	sentinel := harness.StartRedis(t, "sentinel monitor drops 127.0.0.1 "+plain.Port+" 2", limited)
	s := harness.NewShop(t)
	for _, user := range []string{"", "limited"} {
		for url, advice := range map[string]string{
			shard.URL(user):    "write it as redis+cluster://",
			sentinel.URL(user): "write it as redis+sentinel://",
			strings.Replace(plain.URL(user), "redis", "redis+cluster", 1): "write it as redis://",
		} {
			s.Config.RedisURL = url
			config, _ := s.ConfigFor(app.RoleAll)
			require.ErrorContains(t, startupError(t, config), advice)
			assert.Equal(t, doctor.Danger, diagnoseRedis(s)["Redis kind"], advice)
		}
	}
}

// The nodes announce themselves as 127.0.0.1, and the URL calls the first one localhost.
func TestRedisClusterCertificates(t *testing.T) {
	t.Parallel()
	first, firstKey := harness.SelfSignedCertificate(t, "localhost")
	own, ownKey := harness.SelfSignedCertificate(t, "127.0.0.1")
	misnamed, misnamedKey := harness.SelfSignedCertificate(t, "elsewhere.invalid")
	untrusted, untrustedKey := harness.SelfSignedCertificate(t, "127.0.0.1")
	var trusted []string
	for _, path := range []string{first, own, misnamed} {
		certificate, err := os.ReadFile(path)
		require.NoError(t, err)
		trusted = append(trusted, string(certificate))
	}
	authorities := harness.WriteLines(t, t.TempDir(), "authorities.pem", trusted...)

	ports := harness.FreePorts(t, 4)
	var nodes []harness.Server
	for i, slots := range [][2]int{{0, 8191}, {8192, 16383}} {
		nodes = append(nodes, harness.StartRedis(t, "cluster-enabled yes", "cluster-port "+ports[2+i],
			"tls-port "+ports[i],
			"tls-cluster yes", "tls-auth-clients no", "tls-ca-cert-file "+authorities,
			"tls-cert-file "+first, "tls-key-file "+firstKey))
		nodes[i].Do(t, "CLUSTER", "ADDSLOTSRANGE", slots[0], slots[1])
	}
	nodes[0].Do(t, "CLUSTER", "MEET", "127.0.0.1", ports[1], ports[3])
	awaitCluster(t, nodes[0])
	awaitCluster(t, nodes[1])

	s := harness.NewShop(t)
	s.Config.RedisURL = "rediss+cluster://:" + harness.Stack.Password + "@localhost:" + ports[0]
	s.Tenant.RedisURL, s.Env = s.Config.RedisURL, []string{"SSL_CERT_FILE=" + authorities}
	examineWith := func(certificate, key string) string {
		nodes[1].Do(t, "CONFIG", "SET", "tls-cert-file", certificate, "tls-key-file", key)
		stdout, _, _ := harness.RunSeckill(t, append(s.Tenant.Env(), s.Env...), "doctor")
		return stdout
	}
	assert.Regexp(t, `ok +Redis +scripts`, examineWith(first, firstKey))
	assert.Regexp(t, `danger +Redis +connection.*certificate`, examineWith(misnamed, misnamedKey))
	assert.Regexp(t, `danger +Redis +connection.*certificate`, examineWith(untrusted, untrustedKey))
	assert.Regexp(t, `ok +Redis +scripts`, examineWith(own, ownKey))

	s.Spawn(harness.Program(t), app.RoleAll)
	for range 4 {
		s.AwaitStatus(s.Buy("ann", s.NewSale(1)), sale.Unpaid)
	}
	for _, node := range nodes {
		assert.NotZero(t, harness.RedisClient(t, node.Addr).DBSize(t.Context()).
			Val(), "the sales should be on both shards")
	}

	// A certificate that has only a name will do if the URL has that name too.
	nodes[0].Do(t, "CONFIG", "SET", "tls-cert-file", own, "tls-key-file", ownKey)
	s.Tenant.RedisURL = "rediss+cluster://:" + harness.Stack.Password + "@127.0.0.1:" + ports[0]
	assert.Regexp(t, `danger +Redis +connection.*certificate`, examineWith(first, firstKey))
	s.Tenant.RedisURL += "?addr=localhost:" + ports[1]
	assert.Regexp(t, `ok +Redis +scripts`, examineWith(first, firstKey))
}
