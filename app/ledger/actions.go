package ledger

import (
	"context"
	"time"

	"seckill/app/platform/database"
)

// An Action is a row of the audit log: a change that an operator asked for.
type Action struct {
	ID        int64
	At        time.Time `db:"asked_at"`
	RequestID string    `db:"request_id"`
	// Operator is the name that the caller gave, or empty. It is not verified.
	Operator, Address  string
	Method, Path, Body string
	// Subject is the id of the sale, shop or order, or empty.
	Subject string
	// Status is the HTTP status of the response, or zero if there is none yet.
	Status int
}

// SaveAction logs an action that is about to run, and sets its ID. Each text is cut to fit its column.
func (l *Ledger) SaveAction(ctx context.Context, a *Action) (err error) {
	a.ID, err = database.InsertOne(ctx, l.db, `
		INSERT INTO actions (asked_at, request_id, operator, address, method, path, subject, body)
		VALUES (UTC_TIMESTAMP(3), ?, LEFT(?, 200), LEFT(?, 64), ?, LEFT(?, 2000), LEFT(?, 64), LEFT(?, 2000))`,
		a.RequestID, []byte(a.Operator), []byte(a.Address), a.Method, []byte(a.Path), []byte(a.Subject), []byte(a.Body))
	return err
}

// SaveActionResult stores an action's status, and its subject, which the action may have just created.
func (l *Ledger) SaveActionResult(ctx context.Context, a *Action) error {
	_, err := database.Exec(ctx, l.db, "UPDATE actions SET status = ?, subject = LEFT(?, 64) WHERE id = ?",
		a.Status, []byte(a.Subject), a.ID)
	return err
}

// Actions reads a page of actions, newest first. An empty subject matches all, and a zero below starts at the newest.
func (l *Ledger) Actions(ctx context.Context, subject string, below int64, limit int) ([]Action, error) {
	var where database.Conditions
	where.AddIf(subject != "", "subject = ?", []byte(subject))
	where.AddIf(below != 0, "id < ?", below)
	return database.Select[Action](ctx, l.db, `
		SELECT id, asked_at, request_id, operator, address, method, path, subject, body, status
		FROM actions `+where.SQL+" ORDER BY id DESC LIMIT ?", append(where.Args, limit)...)
}
