package ledger

import (
	"bytes"
	"context"
	"time"

	"github.com/jmoiron/sqlx"

	"seckill/app/platform/database"
	"seckill/app/sale"
)

// keepResponsesFor is how long a repeat of a request gets the first response.
const keepResponsesFor = 7 * 24 * time.Hour

// Idempotency lets a request be repeated.
type Idempotency struct {
	// Key is the caller's name for the request, or empty.
	Key string
	// Digest tells a repeat from another request under the same key.
	Digest []byte
}

// An IdempotentRequest asks for a change to a sale that must not be made twice. It is stored with that change.
type IdempotentRequest struct {
	Idempotency
	// Response encodes the response for the changed sale. Each repeat of the request gets the same bytes.
	Response func(*sale.Sale) ([]byte, error)
}

func (r *IdempotentRequest) save(ctx context.Context, tx *sqlx.Conn, changed *sale.Sale) error {
	response, err := r.Response(changed)
	if err != nil {
		return err
	}
	_, err = database.Exec(ctx, tx,
		"INSERT INTO requests (idempotency_key, digest, answer, answered_at) VALUES (?, ?, ?, UTC_TIMESTAMP(3))",
		[]byte(r.Key), r.Digest, response)
	return err
}

// SavedResponse returns the response that was stored for a request, or nil.
func (l *Ledger) SavedResponse(ctx context.Context, request Idempotency) ([]byte, error) {
	type row struct{ Digest, Answer []byte }
	rows, err := database.Select[row](ctx, l.db,
		"SELECT digest, answer FROM requests WHERE idempotency_key = ?", []byte(request.Key))
	if len(rows) == 0 {
		return nil, err
	}
	if !bytes.Equal(rows[0].Digest, request.Digest) {
		return nil, sale.Refuse(sale.CodeKeyReused, "that Idempotency-Key was used for a different request")
	}
	return rows[0].Answer, nil
}

// PruneResponses deletes a batch of old responses, and returns how many.
func (l *Ledger) PruneResponses(ctx context.Context) (int, error) {
	count, err := database.Exec(ctx, l.db,
		"DELETE FROM requests WHERE answered_at < "+nowPlusMicros+" ORDER BY answered_at LIMIT ?",
		-keepResponsesFor.Microseconds(), MaxBatch)
	return int(count), err
}
