package testapp

import (
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"seckill/app/platform/database"
	"seckill/app/sale"
	"seckill/broker"
)

// The helpers in this file go round the use cases, to arrange what only time or an accident would.

// Exec runs a statement in MySQL.
func (a *App) Exec(statement string, args ...any) {
	a.t.Helper()
	_, err := database.Exec(a.t.Context(), a.shared.db, statement, args...)
	require.NoError(a.t, err)
}

// CountRows counts the rows of "table WHERE condition".
func (a *App) CountRows(from string, args ...any) int {
	a.t.Helper()
	var count int
	require.NoError(a.t, a.shared.db.GetContext(a.t.Context(), &count, "SELECT COUNT(*) FROM "+from, args...))
	return count
}

// LockSale holds a sale's row in another transaction, until unlock is called or the test ends.
func (a *App) LockSale(id sale.ID) (unlock func()) {
	a.t.Helper()
	tx, err := a.shared.db.BeginTx(a.t.Context(), nil)
	require.NoError(a.t, err)
	_, err = tx.ExecContext(a.t.Context(), "UPDATE sales SET paused = paused WHERE id = ?", id)
	require.NoError(a.t, err)
	return func() { _ = tx.Rollback() }
}

// MakeDue moves a recorded order's deadline into the past.
func (a *App) MakeDue(order *sale.Order, ago time.Duration) {
	a.t.Helper()
	a.Exec("UPDATE orders SET expires_at = UTC_TIMESTAMP(3) - INTERVAL ? MICROSECOND WHERE sale_id = ? AND id = ?",
		ago.Microseconds(), order.ID.Sale(), order.ID)
}

// GateHash returns a Redis client, and the key of one of a sale's hashes: state, holds, queued or lapses.
func (a *App) GateHash(id sale.ID, name string) (client redis.Cmdable, key string) {
	client, prefix := a.Gate.Keyspace()
	return client, prefix + "{" + id.String() + "}:" + name
}

// SetGateField overwrites a field in one of a sale's hashes.
func (a *App) SetGateField(id sale.ID, hash, field, value string) {
	a.t.Helper()
	client, key := a.GateHash(id, hash)
	require.NoError(a.t, client.HSet(a.t.Context(), key, field, value).Err())
}

// LoseGate deletes a sale's keys, as a restart of Redis would.
func (a *App) LoseGate(id sale.ID) {
	a.t.Helper()
	for _, hash := range []string{"state", "holds", "queued", "lapses"} {
		client, key := a.GateHash(id, hash)
		require.NoError(a.t, client.Del(a.t.Context(), key).Err())
	}
}

// Channel is a plain channel to the package's virtual host. Only an exclusive test may use it.
func (a *App) Channel() *amqp.Channel {
	a.t.Helper()
	require.True(a.t, a.isExclusive, "the queues have other tests' messages; use NewExclusive")
	return a.shared.channel
}

// PurgeQueues drops the messages that are waiting in the fixed queues.
func (a *App) PurgeQueues() {
	a.t.Helper()
	for _, queue := range []broker.Queue{broker.Create, broker.Retry, broker.Timeout, broker.Parked} {
		_, err := a.Channel().QueuePurge("seckill."+string(queue), false)
		require.NoError(a.t, err)
	}
}
