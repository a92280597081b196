package metrics_test

import (
	"io"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/platform/metrics"
)

// scrape returns the project's series by name and label values, such as "server_up mysql".
// The value of a histogram is its sum.
func scrape(t *testing.T, m *metrics.Metrics) map[string]float64 {
	t.Helper()
	families, err := m.Registry.Gather()
	require.NoError(t, err)
	values := map[string]float64{}
	for _, family := range families {
		name, ours := strings.CutPrefix(family.GetName(), "seckill_")
		if !ours {
			continue
		}
		for _, series := range family.GetMetric() {
			parts := []string{name}
			for _, label := range series.GetLabel() {
				parts = append(parts, label.GetValue())
			}
			value := series.GetCounter().GetValue() + series.GetGauge().GetValue()
			values[strings.Join(parts, " ")] = value + series.GetHistogram().GetSampleSum()
		}
	}
	return values
}

func TestBackstopsStartAtZeroAndJobsAreCountedByOutcome(t *testing.T) {
	m := metrics.New(slog.New(slog.DiscardHandler))
	m.CountBackstop(metrics.BackstopSweep, 3)
	m.CountJob("refunds", true)
	m.CountJob("refunds", false)
	m.CountJob("refunds", false)
	assert.Subset(t, scrape(t, m), map[string]float64{
		"backstop_total sweep":         3,
		"backstop_total replay":        0,
		"errands_total refunds done":   1,
		"errands_total refunds failed": 2,
	})
}

func TestAPanicFailsOnlyItsBatchAndIsCountedAndLogged(t *testing.T) {
	var log strings.Builder
	m := metrics.New(slog.New(slog.NewTextHandler(&log, nil)))
	around := m.Batches("record")

	err := around(4, func() error { panic("bad row") })
	assert.ErrorIs(t, err, metrics.ErrPanicked)
	assert.EqualError(t, err, "record panicked: bad row")
	assert.Contains(t, log.String(), "metrics_test.go", "the log has the stack")

	assert.Equal(t, io.EOF, around(1, func() error { return io.EOF }))
	assert.Subset(t, scrape(t, m), map[string]float64{"panics_total": 1, "batch_size record": 5})
}

func TestTheGaugesOfAServerThatIsDownAreLeftOut(t *testing.T) {
	m := metrics.New(slog.New(slog.DiscardHandler))
	health := metrics.Health{
		MySQLUp: true, RedisUp: true, RabbitMQUp: true,
		GatesClosed: 2, Queued: 3, BacklogAge: 4 * time.Second, Overdue: 5 * time.Second,
		RefundsDue: 6, Unmatched: 7, RefundAmounts: map[string]int64{"CNY": 8}, Parked: 9,
		EventsLate: 10, EventsFailed: 11, EventsUnreceived: 12, SettingConflicts: []string{"one"},
	}
	m.ReportHealth(func() metrics.Health { return health })
	assert.Subset(t, scrape(t, m), map[string]float64{
		"server_up redis":               1,
		"gates_closed":                  2,
		"backlog_orders":                3,
		"backlog_age_seconds":           4,
		"expiry_overdue_seconds":        5,
		"payments_waiting refund_due":   6,
		"payments_waiting unmatched":    7,
		"money_owed CNY":                8,
		"parked_messages":               9,
		"events_undelivered late":       10,
		"events_undelivered failed":     11,
		"events_undelivered unreceived": 12,
		"worker_settings_differ":        1,
	})

	health.RedisUp = false
	values := scrape(t, m)
	assert.Subset(t, values, map[string]float64{"server_up redis": 0, "server_up mysql": 1, "money_owed CNY": 8})
	assert.NotContains(t, values, "backlog_orders")

	health.MySQLUp, health.RabbitMQUp = false, false
	values = scrape(t, m)
	assert.NotContains(t, values, "money_owed CNY")
	assert.NotContains(t, values, "parked_messages")
}
