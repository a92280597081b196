package audience

import (
	"context"
	"slices"

	"github.com/jmoiron/sqlx"

	"seckill/app/platform/database"
	"seckill/app/sale"
)

// A reaction is a follow or a like, which a shopper turns on or off. The table marks has a row for
// each reaction that is on, and the table mark_counts counts those rows for each subject.
type reaction struct {
	shopper string
	on      bool
}

// A subject is what shoppers react to: a shop to follow, or a sale to like.
type subject struct {
	kind string
	id   uint32
}

func (a *Audience) hasReacted(ctx context.Context, to subject, shopper sale.Shopper) (bool, error) {
	const query = "SELECT EXISTS (SELECT 1 FROM marks WHERE kind = ? AND subject = ? AND shopper = ?)"
	var exists bool
	err := a.db.GetContext(ctx, &exists, query, to.kind, to.id, shopper.Key())
	return exists, err
}

func (a *Audience) readCount(ctx context.Context, of subject) (int64, error) {
	const query = "SELECT COALESCE(MAX(total), 0) FROM mark_counts WHERE kind = ? AND subject = ?"
	var count int64
	err := a.db.GetContext(ctx, &count, query, of.kind, of.id)
	return count, err
}

// saveReactions stores a batch of reactions. Every caller gets the subject's count after the whole batch.
func (a *Audience) saveReactions(ctx context.Context, to subject, reactions []reaction) ([]int64, error) {
	on, off := splitByLastReaction(reactions)
	var count int64
	err := a.db.Transact(ctx, func(tx *sqlx.Conn) error {
		const lockSubject = `INSERT INTO mark_counts (kind, subject, total) VALUES (?, ?, 0)
			ON DUPLICATE KEY UPDATE total = total`
		if _, err := database.Exec(ctx, tx, lockSubject, to.kind, to.id); err != nil {
			return err
		}
		added, err := insertReactions(ctx, tx, to, on)
		if err != nil {
			return err
		}
		removed, err := deleteReactions(ctx, tx, to, off)
		if err != nil {
			return err
		}
		const update = "UPDATE mark_counts SET total = total + ? WHERE kind = ? AND subject = ?"
		if _, err := database.Exec(ctx, tx, update, added-removed, to.kind, to.id); err != nil {
			return err
		}
		const query = "SELECT total FROM mark_counts WHERE kind = ? AND subject = ?"
		return tx.GetContext(ctx, &count, query, to.kind, to.id)
	})
	if err != nil {
		return nil, err
	}
	return slices.Repeat([]int64{count}, len(reactions)), nil
}

// splitByLastReaction lists each shopper once, by whether their last reaction was on or off.
func splitByLastReaction(reactions []reaction) (on, off []string) {
	last := map[string]bool{}
	for _, r := range reactions {
		last[r.shopper] = r.on
	}
	for shopper, isOn := range last {
		if isOn {
			on = append(on, shopper)
		} else {
			off = append(off, shopper)
		}
	}
	return on, off
}

// insertReactions returns how many of the reactions were new.
func insertReactions(ctx context.Context, tx *sqlx.Conn, to subject, shoppers []string) (int64, error) {
	if len(shoppers) == 0 {
		return 0, nil
	}
	var args []any
	for _, shopper := range shoppers {
		args = append(args, to.kind, to.id, shopper)
	}
	statement := "INSERT IGNORE INTO marks (kind, subject, shopper) VALUES " + database.Tuples(len(shoppers), 3)
	return database.Exec(ctx, tx, statement, args...)
}

// deleteReactions returns how many of the reactions existed.
func deleteReactions(ctx context.Context, tx *sqlx.Conn, to subject, shoppers []string) (int64, error) {
	if len(shoppers) == 0 {
		return 0, nil
	}
	list, args := database.In([]any{to.kind, to.id}, shoppers)
	return database.Exec(ctx, tx, "DELETE FROM marks WHERE kind = ? AND subject = ? AND shopper IN "+list, args...)
}
