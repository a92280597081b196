package ledger

import (
	"context"
	"time"

	"github.com/jmoiron/sqlx"

	"seckill/app/platform/database"
)

// An endpoint is the state of an events URL, which all workers share.
type endpoint struct {
	Paused bool `db:"paused"`
	Gone   bool `db:"gone"`
}

func (l *Ledger) endpoint(ctx context.Context, url Digest) (endpoint, error) {
	return selectValue[endpoint](ctx, l.db,
		"SELECT paused_until > UTC_TIMESTAMP(3) AS paused, gone FROM endpoints WHERE url = ?", url)
}

// restrictEndpoint pauses a URL, or notes that it is gone, if the response to any of these tries asked for that.
func restrictEndpoint(ctx context.Context, tx *sqlx.Conn, url Digest, deliveries []Delivery) error {
	var pause time.Duration
	var gone bool
	for i := range deliveries {
		pause = max(pause, deliveries[i].pause())
		gone = gone || deliveries[i].isGone()
	}
	if pause == 0 && !gone {
		return nil
	}
	_, err := database.Exec(ctx, tx, `INSERT INTO endpoints (url, paused_until, gone) VALUES (?, `+nowPlusMicros+`, ?)
		ON DUPLICATE KEY UPDATE paused_until = GREATEST(paused_until, `+nowPlusMicros+`), gone = gone OR ?`,
		url, pause.Microseconds(), gone, pause.Microseconds(), gone)
	return err
}

// resumeEndpoints lets deliveries go again to every URL that was paused or gone.
func (l *Ledger) resumeEndpoints(ctx context.Context) error {
	_, err := database.Exec(ctx, l.db, "DELETE FROM endpoints")
	return err
}
