package api

import (
	"strings"
	"testing"

	"seckill/app/e2e/harness"
)

// aclUser is the line of redis.conf for a user with the stack's password.
func aclUser(name, rules string) string {
	return "user " + name + " on >" + harness.Stack.Password + " " + rules
}

// startLoneShard starts a Redis cluster whose one node has every slot.
func startLoneShard(t *testing.T, settings ...string) harness.Server {
	node := harness.StartRedis(t,
		append(settings, "cluster-enabled yes", "cluster-port "+harness.FreePorts(t, 1)[0])...)
	node.Do(t, "CLUSTER", "ADDSLOTSRANGE", 0, 16383)
	awaitCluster(t, node)
	return node
}

func awaitCluster(t *testing.T, node harness.Server) {
	client := harness.RedisClient(t, node.Addr)
	harness.Eventually(t, "the cluster serves", func() bool {
		return strings.Contains(client.ClusterInfo(t.Context()).Val(), "cluster_state:ok")
	})
}
