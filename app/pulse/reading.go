package pulse

import (
	"context"
	"time"

	"seckill/app/ledger"
	"seckill/app/sale"
)

const (
	chartSeconds = 300
	// settleSeconds gives every process time to write a second before it is shown.
	settleSeconds = 2
	// tailSeconds of quiet follow the last activity, on a chart that has stopped moving.
	tailSeconds = 10
	keepFor     = 24 * time.Hour
)

// A Beat is one second of a sale.
type Beat struct {
	At                         time.Time
	Attempts, Orders, Payments int64
}

// A Reading is what all processes have counted of a sale.
type Reading struct {
	// Outcomes counts all attempts so far.
	Outcomes map[string]int64
	// Beats are the last five minutes or, if those were quiet, the last five in which anything happened.
	Beats []Beat
}

// Read sums up a sale.
func (m *Meter) Read(ctx context.Context, id sale.ID, now time.Time) (Reading, error) {
	var latest int64
	if err := m.ledger.DB().GetContext(ctx, &latest, "SELECT COALESCE(MAX(second), 0) FROM pulses WHERE sale_id = ?", id); err != nil {
		return Reading{}, err
	}
	last := now.Unix() - settleSeconds
	if latest != allTime && latest <= last-chartSeconds {
		last = latest + tailSeconds
	}
	first := last - chartSeconds + 1

	var rows []struct {
		Second, Total int64
		Kind          string
	}
	err := m.ledger.DB().SelectContext(ctx, &rows,
		"SELECT second, kind, total FROM pulses WHERE sale_id = ? AND (second = ? OR second BETWEEN ? AND ?)", id, allTime, first, last)
	reading := Reading{Outcomes: map[string]int64{}, Beats: make([]Beat, chartSeconds)}
	for i := range reading.Beats {
		reading.Beats[i].At = time.Unix(first+int64(i), 0).UTC()
	}
	for _, row := range rows {
		if row.Second != allTime {
			reading.Beats[row.Second-first].add(row.Kind, row.Total)
		} else if isAttempt(row.Kind) {
			reading.Outcomes[row.Kind] = row.Total
		}
	}
	return reading, err
}

func isAttempt(kind string) bool { return kind != Offered && kind != Paid }

func (b *Beat) add(kind string, times int64) {
	if isAttempt(kind) {
		b.Attempts += times
	}
	switch kind {
	case Accepted, Offered:
		b.Orders += times
	case Paid:
		b.Payments += times
	}
}

// Prune forgets a batch of the seconds that are over a day old, and returns how many.
func (m *Meter) Prune(ctx context.Context) (int, error) {
	count, err := ledger.Exec(ctx, m.ledger.DB(), "DELETE FROM pulses WHERE second > ? AND second < ? ORDER BY second LIMIT ?",
		allTime, time.Now().Add(-keepFor).Unix(), ledger.MaxBatch)
	return int(count), err
}
