package login

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"

	"github.com/redis/go-redis/v9"
)

// TokenPrefix tells a login session's token from a JWT.
const TokenPrefix = "ses_"

// sessionKey uses a digest of the token, so that someone who can read Redis cannot pass for a shopper.
func (s *Service) sessionKey(token string) string {
	digest := sha256.Sum256([]byte(token))
	return s.KeyPrefix + "session:" + base64.RawURLEncoding.EncodeToString(digest[:18])
}

// Begin starts a login session for a shopper who has proved who they are.
func (s *Service) Begin(ctx context.Context, shopperID string) (token string, err error) {
	token = TokenPrefix + rand.Text()
	if err := s.Redis.Set(ctx, s.sessionKey(token), shopperID, s.SessionIdle).Err(); err != nil {
		return "", fmt.Errorf("redis: %w", err)
	}
	return token, nil
}

// Resume returns the id of a token's shopper, and restarts the session's idle time. The id is empty
// if the token has no session. Resume always asks Redis, so a logout applies in every process at once.
func (s *Service) Resume(ctx context.Context, token string) (shopperID string, err error) {
	key := s.sessionKey(token)
	keyShard, err := s.shardOf(ctx, key)
	if err != nil {
		return "", fmt.Errorf("redis: %w", err)
	}
	read, err := s.sessionReads.Do(ctx, keyShard, key)
	if err != nil {
		return "", err
	}
	if err := read.Err(); err != nil && !errors.Is(err, redis.Nil) {
		return "", fmt.Errorf("redis: %w", err)
	}
	return read.Val(), nil
}

// A shard is the address of a cluster's master, or empty without a cluster.
// Each shard has its own batches of lookups, so that a shard that hangs does not delay the others.
type shard string

// shardOf reads the client's own map of the cluster, and so costs no round trip.
func (s *Service) shardOf(ctx context.Context, key string) (shard, error) {
	cluster, sharded := s.Redis.(*redis.ClusterClient)
	if !sharded {
		return "", nil
	}
	master, err := cluster.MasterForKey(ctx, key)
	if err != nil {
		return "", err
	}
	return shard(master.Options().Addr), nil
}

func (s *Service) readSessions(ctx context.Context, _ shard, keys []string) ([]*redis.StringCmd, error) {
	pipeline := s.Redis.Pipeline()
	reads := make([]*redis.StringCmd, len(keys))
	for i, key := range keys {
		reads[i] = pipeline.GetEx(ctx, key, s.SessionIdle)
	}
	_, _ = pipeline.Exec(ctx) // Each read carries its own error.
	return reads, nil
}

// LogOut ends a token's session, if it has one.
func (s *Service) LogOut(ctx context.Context, token string) error {
	return s.Redis.Del(ctx, s.sessionKey(token)).Err()
}
