package orders

import (
	"context"
	"log/slog"

	"seckill/app/sale"
	"seckill/app/stats"
)

// observeEvents counts and logs the events that a transaction has committed.
func (d *deps) observeEvents(ctx context.Context, events []sale.Event) {
	for i := range events {
		event := &events[i]
		id := event.Order.ID.Sale()
		level := slog.LevelDebug
		d.env.Metrics.OrderEvents.WithLabelValues(string(event.Type)).Inc()
		switch event.Type {
		case sale.OrderPaid:
			d.stats.Count(id, stats.Paid)
		case sale.OrderOffered:
			d.stats.Count(id, stats.Offered)
		case sale.OrderExpired:
			dueAt := event.Order.ExpiresAt.Add(event.Order.Grace)
			d.env.Metrics.Lateness.Observe(event.At.Sub(dueAt).Seconds())
		case sale.RefundIsDue, sale.RefundWasMade:
			level = slog.LevelInfo
		case sale.OrderRejected, sale.RefundHasFailed:
			level = slog.LevelWarn
		default:
		}
		if d.env.Log.Enabled(ctx, level) {
			d.env.Log.Log(ctx, level, string(event.Type),
				"order_id", event.Order.ID, "sale_id", id, "by", event.Actor, "payment_id", event.PaymentID)
		}
	}
}
