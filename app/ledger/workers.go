package ledger

import (
	"context"
	"time"

	"seckill/app/platform/database"
)

const (
	// HeartbeatInterval is how often a worker says that it is running.
	HeartbeatInterval = 5 * time.Second
	// runningWithin lets a worker miss a few heartbeats.
	runningWithin = 4 * HeartbeatInterval
	// rememberWorkersFor is how long jobs wait for a stopped worker, if no other has the setting that they need.
	rememberWorkersFor = 24 * time.Hour
	// peersStartWithin is how long a new worker gives its peers to start, as after an outage of them all.
	peersStartWithin = 10 * time.Minute
)

// A Digest is a hash of a setting's value, which may be secret. It is empty if the setting is not set.
type Digest string

// WorkerSettings are those on which all workers should agree.
type WorkerSettings struct {
	EventsURL     Digest `db:"events_url"`
	SigningSecret Digest `db:"signing_secret"`
	// StripeMode tells a live key from a test key. Workers may have different keys of one mode.
	StripeMode Digest `db:"stripe_mode"`
}

// A Worker is a process that runs the background loops, or that recently did.
type Worker struct {
	ID      string `db:"id"`
	Name    string `db:"name"`
	Running bool   `db:"running"`
	WorkerSettings
}

// Heartbeat notes that a worker is running, and deletes the workers that stopped long ago.
func (l *Ledger) Heartbeat(ctx context.Context, w *Worker) error {
	_, err := database.Exec(ctx, l.db, `
		INSERT INTO workers (id, name, started_at, seen_at, events_url, signing_secret, stripe_mode)
		VALUES (?, ?, UTC_TIMESTAMP(3), UTC_TIMESTAMP(3), ?, ?, ?) ON DUPLICATE KEY UPDATE seen_at = UTC_TIMESTAMP(3)`,
		w.ID, w.Name, w.EventsURL, w.SigningSecret, w.StripeMode)
	if err != nil {
		return err
	}
	stopped, err := database.Select[string](ctx, l.db, "SELECT id FROM workers WHERE seen_at < "+nowPlusMicros+
		" AND EXISTS (SELECT 1 FROM workers me WHERE me.id = ? AND me.started_at < "+nowPlusMicros+") LIMIT ?",
		-rememberWorkersFor.Microseconds(), w.ID, -peersStartWithin.Microseconds(), MaxBatch)
	if len(stopped) == 0 {
		return err
	}
	list, args := database.In(nil, stopped)
	_, err = database.Exec(ctx, l.db, "DELETE FROM workers WHERE id IN "+list, args...)
	return err
}

// Workers reads the workers that are running or recently ran, newest first.
func (l *Ledger) Workers(ctx context.Context) ([]Worker, error) {
	return database.Select[Worker](ctx, l.db, `
		SELECT id, name, events_url, signing_secret, stripe_mode, seen_at > `+nowPlusMicros+` AS running
		FROM workers ORDER BY started_at DESC, id LIMIT ?`, -runningWithin.Microseconds(), MaxCounted)
}

// hasEventsURL reports whether any worker has the shop's URL, or recently had. A recent delivery shows that too.
func (l *Ledger) hasEventsURL(ctx context.Context) (bool, error) {
	return selectValue[bool](ctx, l.db, `SELECT EXISTS (SELECT 1 FROM workers WHERE events_url <> '')
		OR COALESCE((SELECT tried_at FROM deliveries ORDER BY id DESC LIMIT 1) > `+nowPlusMicros+", FALSE)",
		-rememberWorkersFor.Microseconds())
}

// forWorker keeps a worker without a Stripe key from claiming Stripe's rows, since it would only use up their tries.
// If no worker has a key, it does claim them, so that each row shows the error.
func (j job) forWorker(settings WorkerSettings) job {
	if settings.StripeMode == "" {
		j.filter += " AND (provider <> 'stripe' OR NOT EXISTS (SELECT 1 FROM workers WHERE stripe_mode <> ''))"
	}
	return j
}
