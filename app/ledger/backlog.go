package ledger

import (
	"context"

	"seckill/app/platform/database"
	"seckill/app/sale"
)

// MaxCounted is where a count of waiting rows stops. The counts are read every second, so they must stay cheap.
const MaxCounted = 10_000

// Backlog is the work that has waited too long, or that waits for a person. Test sales are left out.
type Backlog struct {
	// Unmatched counts the payments without an order. It leaves out the last minute, in which a payment may only have
	// arrived before its order.
	Unmatched    int64 `db:"unmatched"`
	EventsLate   int64 `db:"events_late"`
	EventsFailed int64 `db:"events_failed"`
	// URLGone says that a running worker's events URL has answered 410.
	URLGone    bool `db:"url_gone"`
	RefundsDue []RefundTotal
}

// A RefundTotal is what must be paid back in one currency.
type RefundTotal struct {
	Currency         string
	Payments, Amount int64
}

// Backlog counts the waiting work of all sales.
func (l *Ledger) Backlog(ctx context.Context) (Backlog, error) {
	const (
		urlGone = `EXISTS (SELECT 1 FROM endpoints e JOIN workers w ON w.events_url = e.url
			WHERE e.gone AND w.seen_at > ` + nowPlusMicros + ")"
		failed = `(SELECT COUNT(*) FROM (
			SELECT 1 FROM order_events FORCE INDEX (by_delivery) WHERE delivery = 'failed' LIMIT ?) counted)`
		// Deliveries are late only while a try is planned or running. Without a URL, they all wait to be skipped.
		isDelivering = `EXISTS (SELECT 1 FROM order_events
			WHERE delivery = 'pending' AND deliver_at > UTC_TIMESTAMP(3))`
	)
	unmatched := countOldSQL("received_at", "payments FORCE INDEX (by_status) WHERE status = 'unmatched' AND NOT test")
	unpublished := countOldSQL("happened_at", "order_events FORCE INDEX (by_announce_at) WHERE announce_at IS NOT NULL")
	undelivered := countOldSQL("happened_at", "order_events FORCE INDEX (by_delivery) WHERE delivery = 'pending'")

	rows, err := database.Select[Backlog](ctx, l.db, "SELECT "+
		urlGone+" AS url_gone, "+
		unmatched+" AS unmatched, "+
		failed+" AS events_failed, "+
		"GREATEST("+unpublished+", IF("+isDelivering+", "+undelivered+", 0)) AS events_late",
		-runningWithin.Microseconds(), MaxCounted, MaxCounted, MaxCounted, MaxCounted)
	if err != nil {
		return Backlog{}, err
	}
	backlog := rows[0]
	backlog.RefundsDue, err = database.Select[RefundTotal](ctx, l.db, `
		SELECT currency, COUNT(*) AS payments, CAST(LEAST(SUM(owed), ?) AS SIGNED) AS amount FROM (
			SELECT currency, amount - refunded AS owed FROM payments FORCE INDEX (by_status)
			WHERE status = 'refund_due' AND NOT test LIMIT ?
		) counted GROUP BY currency ORDER BY payments DESC, currency`, sale.MaxAmount, MaxCounted)
	return backlog, err
}

// countOldSQL returns a subquery that counts the rows that are over a minute old. Its one argument is the most rows
// to look at.
func countOldSQL(timeColumn, rows string) string {
	return "(SELECT COUNT(*) FROM (SELECT " + timeColumn + " FROM " + rows + " LIMIT ?) counted " +
		"WHERE " + timeColumn + " < UTC_TIMESTAMP(3) - INTERVAL 1 MINUTE)"
}
