package ledger

import (
	"context"
	"crypto/rand"
	"strings"

	"seckill/app/platform/database"
)

// Installation returns this database's random id, and creates it on first use.
func (l *Ledger) Installation(ctx context.Context) (string, error) {
	newID := strings.ToLower(rand.Text()[:10])
	_, err := database.Exec(ctx, l.db, "INSERT INTO installation (only_row, id) VALUES (1, ?)", newID)
	if err != nil && !database.IsError(err, database.DuplicateKey) {
		return "", err
	}
	var id string
	err = l.db.GetContext(ctx, &id, "SELECT id FROM installation")
	return id, err
}
