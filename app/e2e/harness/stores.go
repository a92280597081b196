package harness

import (
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"seckill/lua"
)

// Count runs a MySQL query that returns one number.
func (s *Shop) Count(query string, args ...any) (n int) {
	s.T.Helper()
	require.NoError(s.T, s.DB.QueryRow(query, args...).Scan(&n))
	return n
}

// Exec runs a MySQL statement that must succeed.
func (s *Shop) Exec(statement string, args ...any) {
	s.T.Helper()
	_, err := s.DB.Exec(statement, args...)
	require.NoError(s.T, err)
}

// Installation returns the id that is part of all the shop's Redis keys.
func (s *Shop) Installation() (id string) {
	s.T.Helper()
	require.NoError(s.T, s.DB.QueryRow("SELECT id FROM installation").Scan(&id))
	return id
}

// GateKey names one of a sale's Redis keys: state, holds, queued or lapses.
func (s *Shop) GateKey(saleID, name string) string {
	return "seckill:" + s.Installation() + ":{" + saleID + "}:" + name
}

// DeleteGate deletes a sale's Redis keys, as if Redis had lost its data.
func (s *Shop) DeleteGate(saleID string) {
	s.T.Helper()
	var keys []string
	for _, name := range []string{"state", "holds", "queued", "lapses"} {
		keys = append(keys, s.GateKey(saleID, name))
	}
	require.NoError(s.T, s.Redis.Del(s.T.Context(), keys...).Err())
}

// DeleteAllKeys deletes every Redis key of the shop.
func (s *Shop) DeleteAllKeys() {
	s.T.Helper()
	keys := s.Redis.Keys(s.T.Context(), "seckill:"+s.Installation()+":*").Val()
	require.NoError(s.T, s.Redis.Del(s.T.Context(), keys...).Err())
}

// ScriptHash loads a Lua script into Redis, and returns the hash that each request to run it contains.
func (s *Shop) ScriptHash(name string) string {
	s.T.Helper()
	script := redis.NewScript(lua.Source(name))
	require.NoError(s.T, script.Load(s.T.Context(), s.Redis).Err())
	return script.Hash()
}
