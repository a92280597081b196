package gate

import (
	"cmp"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
)

// The clients give up quickly and never retry, since their callers know what is safe to repeat.
// newClusterClient explains the one exception.
const (
	callTimeout  = time.Second
	noRetries    = -1 // go-redis reads 0 as its default
	dialAttempts = 1
	respVersion  = 2
	clientName   = "seckill"
)

// A redisClient is a client, together with what running scripts has revealed about its server.
type redisClient struct {
	redis.UniversalClient
	// refusesInfo means that scripts may not call INFO. It stays set, so that the denied command is not tried again.
	refusesInfo atomic.Bool
	// hidesShards means that one address leads to several shards, so a script may use only one sale's keys.
	hidesShards atomic.Bool
}

// cluster is nil unless the URL names a Redis Cluster.
func (c *redisClient) cluster() *redis.ClusterClient {
	cluster, _ := c.UniversalClient.(*redis.ClusterClient)
	return cluster
}

// newClient reads a redis:// or rediss:// URL, whose scheme may end in +sentinel or +cluster.
func newClient(url string) (redis.UniversalClient, error) {
	scheme, rest, _ := strings.Cut(url, "://")
	plainScheme, kind, _ := strings.Cut(scheme, "+")
	plainURL := plainScheme + "://" + rest
	switch kind {
	case "sentinel":
		return newSentinelClient(plainURL)
	case "cluster":
		return newClusterClient(plainURL)
	default:
		return newSingleClient(url)
	}
}

func newSingleClient(url string) (redis.UniversalClient, error) {
	o, err := redis.ParseURL(url)
	if err != nil {
		return nil, err
	}
	o.MaxRetries = noRetries
	o.DialerRetries = dialAttempts
	o.ContextTimeoutEnabled = true
	o.DialTimeout, o.PoolTimeout, o.ReadTimeout, o.WriteTimeout = callTimeout, callTimeout, callTimeout, callTimeout
	o.Protocol = respVersion
	o.DisableIdentity = true
	o.ClientName = clientName
	return redis.NewClient(o), nil
}

func newSentinelClient(url string) (redis.UniversalClient, error) {
	o, err := redis.ParseFailoverURL(url)
	if err != nil {
		return nil, err
	}
	if o.MasterName == "" {
		return nil, errors.New("needs ?master_name=, the name under which the Sentinels know the master")
	}
	o.Username = cmp.Or(o.Username, o.SentinelUsername)
	o.Password = cmp.Or(o.Password, o.SentinelPassword)
	o.MaxRetries = noRetries
	o.DialerRetries = dialAttempts
	o.ContextTimeoutEnabled = true
	o.DialTimeout, o.PoolTimeout, o.ReadTimeout, o.WriteTimeout = callTimeout, callTimeout, callTimeout, callTimeout
	o.Protocol = respVersion
	o.DisableIdentity = true
	o.ClientName = clientName
	if o.TLSConfig != nil {
		o.TLSConfig.ServerName = "" // each server is checked under its own name, not the first Sentinel's
	}
	return redis.NewFailoverClient(o), nil
}

// newClusterClient returns a client that may send a script twice, because following redirects turns retries on.
// The gate's scripts are safe to repeat.
func newClusterClient(url string) (redis.UniversalClient, error) {
	o, err := redis.ParseClusterURL(url)
	if err != nil {
		return nil, err
	}
	o.MaxRetries = noRetries
	o.DialerRetries = dialAttempts
	o.ContextTimeoutEnabled = true
	o.DialTimeout, o.PoolTimeout, o.ReadTimeout, o.WriteTimeout = callTimeout, callTimeout, callTimeout, callTimeout
	o.Protocol = respVersion
	o.DisableIdentity = true
	o.ClientName = clientName
	o.ClusterStateReloadInterval = time.Second // a master that hangs gives no other sign of its failover
	if o.TLSConfig != nil && o.TLSConfig.ServerName != "" {
		o.Dialer = clusterTLS{config: o.TLSConfig, seeds: o.Addrs}.dial
	}
	return redis.NewClusterClient(o), nil
}
