package ledger

import (
	"context"
	"time"

	"seckill/app/platform/database"
)

// SaveDelay notes that RabbitMQ may have a delay queue for a payment window. AMQP has no way to list queues.
func (l *Ledger) SaveDelay(ctx context.Context, window time.Duration) error {
	_, err := database.Exec(ctx, l.db,
		"INSERT INTO delays (seconds) VALUES (?) ON DUPLICATE KEY UPDATE seconds = seconds", int64(window/time.Second))
	return err
}

// UnusedDelays returns the noted windows that no sale with a gate uses.
// It first notes the windows in use, in case a call to SaveDelay was missed.
func (l *Ledger) UnusedDelays(ctx context.Context) ([]time.Duration, error) {
	const inUse = `SELECT payment_window_seconds AS used FROM sales WHERE gate_kept = TRUE
		UNION SELECT offer_window_seconds FROM sales WHERE gate_kept = TRUE AND offer_window_seconds > 0`
	const noteInUse = "INSERT INTO delays (seconds) SELECT used FROM (" + inUse + ") windows " +
		"ON DUPLICATE KEY UPDATE seconds = seconds"
	if _, err := database.Exec(ctx, l.db, noteInUse); err != nil {
		return nil, err
	}
	toDuration := func(seconds *int64) time.Duration { return time.Duration(*seconds) * time.Second }
	return database.SelectAs(ctx, l.db, toDuration, "SELECT seconds FROM delays WHERE seconds NOT IN ("+inUse+")")
}

// DeleteDelay notes that a window's queue has been deleted.
func (l *Ledger) DeleteDelay(ctx context.Context, window time.Duration) error {
	_, err := database.Exec(ctx, l.db, "DELETE FROM delays WHERE seconds = ?", int64(window/time.Second))
	return err
}
