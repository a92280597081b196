package ledger

import (
	"context"
	"time"
)

// An Action is a change that an operator asked for.
type Action struct {
	ID        int64
	At        time.Time `db:"asked_at"`
	RequestID string    `db:"request_id"`
	// Operator is a name that nothing has checked, or empty.
	Operator, Address  string
	Method, Path, Body string
	// Subject is the id of the sale, shop or order, or empty.
	Subject string
	// Status is that of the answer, or zero.
	Status int
}

// BeginAction logs an action that is about to run, with each text cut to its column, and gives it an id.
func (l *Ledger) BeginAction(ctx context.Context, a *Action) (err error) {
	a.ID, err = insertOne(ctx, l.db, `INSERT INTO actions (asked_at, request_id, operator, address, method, path, subject, body)
		VALUES (UTC_TIMESTAMP(3), ?, LEFT(?, 200), LEFT(?, 64), ?, LEFT(?, 2000), LEFT(?, 64), LEFT(?, 2000))`,
		a.RequestID, []byte(a.Operator), []byte(a.Address), a.Method, []byte(a.Path), []byte(a.Subject), []byte(a.Body))
	return err
}

// EndAction notes an action's status, and its subject if it made one.
func (l *Ledger) EndAction(ctx context.Context, a *Action) error {
	_, err := Exec(ctx, l.db, "UPDATE actions SET status = ?, subject = LEFT(?, 64) WHERE id = ?", a.Status, []byte(a.Subject), a.ID)
	return err
}

// Actions reads a page, newest first, from below an id unless that is zero.
func (l *Ledger) Actions(ctx context.Context, subject string, below int64, limit int) ([]Action, error) {
	var where conditions
	where.addIf(subject != "", "subject = ?", []byte(subject))
	where.addIf(below != 0, "id < ?", below)
	return selectAll(ctx, l.db, itself[Action], "SELECT id, asked_at, request_id, operator, address, method, path, subject, body, status FROM actions "+
		where.sql+" ORDER BY id DESC LIMIT ?", append(where.args, limit)...)
}
