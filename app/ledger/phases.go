package ledger

import (
	"context"
	"fmt"
	"time"

	"seckill/app/platform/database"
	"seckill/app/sale"
)

// A Phase selects among the sales that have a gate, or need one. An unused sale that starts much later is in no phase.
type Phase int

// The loops handle each phase separately, so that many upcoming sales cannot delay a sale that is selling.
const (
	// Selling sales have started, or will within a minute.
	Selling Phase = iota
	// Upcoming sales start later.
	Upcoming
	// AnyPhase is both.
	AnyPhase
)

// idQuery returns a query for the ids of the phase's sales, in a column named picked.
// Each half of the union is a range of the index by_start, so no other sale is read.
func (p Phase) idQuery() string {
	inPhase := "TRUE"
	switch p {
	case Selling:
		inPhase = startsWithinSQL(sellingLead)
	case Upcoming:
		inPhase = "NOT " + startsWithinSQL(sellingLead)
	case AnyPhase:
	}
	const selectIDs = "SELECT id AS picked FROM sales FORCE INDEX (by_start) WHERE "
	hasGate := "gate_kept = TRUE AND settled IN (FALSE, TRUE)"
	needsGate := "gate_kept = FALSE AND settled = FALSE AND " + startsWithinSQL(sale.GateLead)
	return selectIDs + hasGate + " AND " + inPhase + " UNION ALL " + selectIDs + needsGate + " AND " + inPhase
}

func startsWithinSQL(lead time.Duration) string {
	return fmt.Sprintf("starts_at <= UTC_TIMESTAMP(3) + INTERVAL %d SECOND", lead/time.Second)
}

const sellingLead = time.Minute

func (l *Ledger) salesIn(ctx context.Context, phase Phase, condition string) ([]StoredSale, error) {
	source := "(" + phase.idQuery() + ") phase STRAIGHT_JOIN sales s"
	return selectSales(ctx, l.db, saleCoreColumns, source, "WHERE s.id = picked AND "+condition)
}

// GatedSales reads the sales of a phase.
func (l *Ledger) GatedSales(ctx context.Context, phase Phase) ([]StoredSale, error) {
	return l.salesIn(ctx, phase, "TRUE")
}

// GatedIDs reads only the ids of the sales of a phase.
func (l *Ledger) GatedIDs(ctx context.Context, phase Phase) ([]sale.ID, error) {
	return database.Select[sale.ID](ctx, l.db, phase.idQuery())
}

// SalesWithLines reads those of the selling sales that have, or have had, a line.
func (l *Ledger) SalesWithLines(ctx context.Context) ([]StoredSale, error) {
	return l.salesIn(ctx, Selling, "NOT s.deleted AND (s.line_length > 0 OR s.mode = 'draw')")
}
