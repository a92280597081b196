package checkout

import (
	"context"
	"log/slog"

	"seckill/app/pulse"
	"seckill/app/sale"
)

// witness counts and logs the events that a transaction has committed.
func (s *Service) witness(ctx context.Context, events []sale.Event) {
	for i := range events {
		event, id, level := &events[i], events[i].Order.ID.Sale(), slog.LevelDebug
		s.metrics.OrderEvents.WithLabelValues(string(event.Type)).Inc()
		switch event.Type {
		case sale.OrderPaid:
			s.pulse.Count(id, pulse.Paid)
		case sale.OrderOffered:
			s.pulse.Count(id, pulse.Offered)
		case sale.OrderExpired:
			s.metrics.Lateness.Observe(event.At.Sub(event.Order.ExpiresAt.Add(event.Order.Grace)).Seconds())
		case sale.RefundIsDue, sale.RefundWasMade:
			level = slog.LevelInfo
		case sale.OrderRejected, sale.RefundHasFailed:
			level = slog.LevelWarn
		default:
		}
		if s.log.Enabled(ctx, level) {
			s.log.Log(ctx, level, string(event.Type), "order_id", event.Order.ID, "sale_id", id, "by", event.Actor, "payment_id", event.PaymentID)
		}
	}
}
