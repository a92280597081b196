package stats

import (
	"context"
	"time"

	"seckill/app/sale"
)

const (
	chartSeconds = 300
	// lagSeconds gives every process time to write a second's counts before that second is shown.
	lagSeconds = 2
	// tailSeconds is how far the chart of a quiet sale extends past its last activity.
	tailSeconds = 10
)

// A Sample is one second of a sale.
type Sample struct {
	At                         time.Time
	Attempts, Orders, Payments int64
}

// A Summary is what all processes have counted for a sale.
type Summary struct {
	// Outcomes counts all attempts so far, by their outcome.
	Outcomes map[string]int64
	// Samples are the last five minutes or, if those were quiet, the last five in which anything happened.
	Samples []Sample
}

// Read returns a sale's summary.
func (c *Counter) Read(ctx context.Context, id sale.ID, now time.Time) (Summary, error) {
	last, err := c.lastChartSecond(ctx, id, now)
	if err != nil {
		return Summary{}, err
	}
	first := last - chartSeconds + 1

	var rows []struct {
		Second, Total int64
		Kind          string
	}
	const query = "SELECT second, kind, total FROM pulses WHERE sale_id = ? AND (second = ? OR second BETWEEN ? AND ?)"
	if err := c.db.SelectContext(ctx, &rows, query, id, allTime, first, last); err != nil {
		return Summary{}, err
	}

	summary := Summary{Outcomes: map[string]int64{}, Samples: make([]Sample, chartSeconds)}
	for i := range summary.Samples {
		summary.Samples[i].At = time.Unix(first+int64(i), 0).UTC()
	}
	for _, row := range rows {
		if row.Second != allTime {
			summary.Samples[row.Second-first].add(row.Kind, row.Total)
		} else if isAttempt(row.Kind) {
			summary.Outcomes[row.Kind] = row.Total
		}
	}
	return summary, nil
}

// lastChartSecond follows the clock, unless the chart would then show none of the sale's activity.
func (c *Counter) lastChartSecond(ctx context.Context, id sale.ID, now time.Time) (int64, error) {
	const query = "SELECT COALESCE(MAX(second), 0) FROM pulses WHERE sale_id = ?"
	var lastActivity int64
	if err := c.db.GetContext(ctx, &lastActivity, query, id); err != nil {
		return 0, err
	}
	last := now.Unix() - lagSeconds
	if lastActivity != allTime && lastActivity <= last-chartSeconds {
		return lastActivity + tailSeconds, nil
	}
	return last, nil
}

func isAttempt(kind string) bool { return kind != Offered && kind != Paid }

func (s *Sample) add(kind string, count int64) {
	if isAttempt(kind) {
		s.Attempts += count
	}
	switch kind {
	case Accepted, Offered:
		s.Orders += count
	case Paid:
		s.Payments += count
	}
}
