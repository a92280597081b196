//go:build chaos

package chaos

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"

	"seckill/app"
	"seckill/app/e2e/harness"
)

// startShards starts a cluster of three masters. Its timeout is so long that no master counts as failed during a test.
func startShards(t *testing.T) (shards []harness.Server, cluster *redis.ClusterClient) {
	var addrs []string
	for range 3 {
		shard := harness.StartRedis(t, "cluster-enabled yes", "cluster-node-timeout 600000",
			"cluster-port "+harness.FreePorts(t, 1)[0])
		shards, addrs = append(shards, shard), append(addrs, shard.Addr)
	}
	createCluster(t, addrs)
	for _, addr := range addrs {
		client := harness.RedisClient(t, addr)
		harness.Eventually(t, "the cluster is up", func() bool {
			return strings.Contains(client.ClusterInfo(t.Context()).Val(), "cluster_state:ok")
		})
	}
	return shards, redis.NewClusterClient(&redis.ClusterOptions{Addrs: addrs, Password: harness.Stack.Password})
}

func TestTopologyHungShardFailsOnlyItsOwnLoginSessions(t *testing.T) {
	shards, cluster := startShards(t)
	s := harness.NewShop(t)
	harness.UseRedis(fmt.Sprintf("redis+cluster://:%s@%s", harness.Stack.Password, shards[0].Addr), cluster)(s)
	gateway := s.WithSMS()
	s.Start(app.RoleAPI)

	// A new session is on this shard if the number of sessions there has grown.
	hung := harness.RedisClient(t, shards[2].Addr)
	var onHung, onHealthy []string
	for i := 0; len(onHung) < 3 || len(onHealthy) < 6; i++ {
		token := s.SignIn(gateway, harness.PhoneNumber(i)).Token
		if len(hung.Keys(t.Context(), "*:session:*").Val()) > len(onHung) {
			onHung = append(onHung, token)
		} else {
			onHealthy = append(onHealthy, token)
		}
	}

	shards[2].Signal(syscall.SIGSTOP)
	defer shards[2].Signal(syscall.SIGCONT)
	const rounds = 3
	var roundsDone atomic.Int64
	statuses := harness.Concurrently(len(onHung)+len(onHealthy), func(i int) (response harness.Response) {
		if i < len(onHung) {
			for range rounds {
				response = s.WhoIs(onHung[i])
				roundsDone.Add(1)
			}
			return response
		}
		for {
			response = s.WhoIs(onHealthy[i-len(onHung)])
			if response.Status != http.StatusOK || roundsDone.Load() == int64(rounds*len(onHung)) {
				return response
			}
		}
	})
	assert.Equal(t, map[int]int{http.StatusOK: len(onHealthy), http.StatusServiceUnavailable: len(onHung)}, statuses)

	shards[2].Signal(syscall.SIGCONT)
	harness.Eventually(t, "the shard's sessions are back", func() bool {
		return s.WhoIs(onHung[0]).Status == http.StatusOK
	})
}
