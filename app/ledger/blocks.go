package ledger

import (
	"context"
	"time"

	"github.com/jmoiron/sqlx"

	"seckill/app/platform/database"
	"seckill/app/sale"
)

// A Block says that an operator has barred a shopper from every sale.
type Block struct {
	Shopper sale.Shopper
	// Blocked is false once the block has been lifted.
	Blocked   bool
	Reason    string
	ChangedAt time.Time
	// Version rises with each change to any block.
	Version int64
}

type blockRow struct {
	ShopperID     string      `db:"shopper_id"`
	ShopperSource sale.Source `db:"shopper_source"`
	Blocked       bool        `db:"blocked"`
	Reason        string      `db:"reason"`
	ChangedAt     time.Time   `db:"changed_at"`
	Version       int64       `db:"version"`
}

func (r *blockRow) block() Block {
	return Block{
		Shopper: sale.Shopper{Source: r.ShopperSource, ID: r.ShopperID},
		Blocked: r.Blocked, Reason: r.Reason, ChangedAt: r.ChangedAt, Version: r.Version,
	}
}

func selectBlocks(ctx context.Context, q sqlx.QueryerContext, rest string, args ...any) ([]Block, error) {
	return database.SelectAs(ctx, q, (*blockRow).block,
		"SELECT shopper_id, shopper_source, blocked, reason, changed_at, version FROM blocks "+rest, args...)
}

// SetBlock blocks a shopper, or lifts the block.
func (l *Ledger) SetBlock(ctx context.Context, shopper sale.Shopper, blocked bool, reason string) error {
	return l.db.Transact(ctx, func(tx *sqlx.Conn) error {
		// This lock makes the versions commit in order, so that a reader of BlocksSince misses none.
		if _, err := database.Select[string](ctx, tx, "SELECT id FROM installation FOR UPDATE"); err != nil {
			return err
		}
		nextVersion, err := selectValue[int64](ctx, tx, "SELECT COALESCE(MAX(version), 0) + 1 FROM blocks")
		if err != nil {
			return err
		}
		_, err = database.Exec(ctx, tx, `
			REPLACE INTO blocks (shopper_id, shopper_source, blocked, reason, changed_at, version)
			VALUES (?, ?, ?, ?, UTC_TIMESTAMP(3), ?)`, shopper.ID, shopper.Source, blocked, reason, nextVersion)
		return err
	})
}

// BlocksSince reads a batch of the changes after a version, oldest first.
func (l *Ledger) BlocksSince(ctx context.Context, version int64) ([]Block, error) {
	return selectBlocks(ctx, l.db, "WHERE version > ? ORDER BY version LIMIT ?", version, MaxBatch)
}

// Blocks reads a page of the blocks in force, newest first. It starts below a version, unless that is zero.
func (l *Ledger) Blocks(ctx context.Context, below int64, limit int) ([]Block, error) {
	var where database.Conditions
	where.Add("blocked")
	where.AddIf(below != 0, "version < ?", below)
	return selectBlocks(ctx, l.db, where.SQL+" ORDER BY version DESC LIMIT ?", append(where.Args, limit)...)
}
