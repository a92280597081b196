package checkout

import (
	"context"
	"errors"

	"seckill/app/gate"
	"seckill/app/ledger"
	"seckill/app/metrics"
	"seckill/app/sale"
)

// Cancel closes a shopper's unpaid order, and puts its units back on sale.
func (s *Service) Cancel(ctx context.Context, shopper sale.Shopper, orderID sale.OrderID) (*sale.Order, error) {
	return s.command(ctx, sale.Command{Action: sale.Cancel, OrderID: orderID, Shopper: shopper})
}

// AdminCancel closes anyone's unpaid order.
func (s *Service) AdminCancel(ctx context.Context, orderID sale.OrderID) (*sale.Order, error) {
	return s.command(ctx, sale.Command{Action: sale.Cancel, OrderID: orderID})
}

// command carries out a command on an order, which it records first if that is still queued.
func (s *Service) command(ctx context.Context, command sale.Command) (*sale.Order, error) {
	id := command.OrderID.Sale()
	if id == 0 {
		return nil, sale.ErrNoSuchOrder
	}
	outcome, err := s.commands.Do(ctx, id, command)
	if err == nil && outcome.Order == nil {
		if err = s.ensureRecorded(ctx, command.OrderID); err == nil {
			outcome, err = s.commands.Do(ctx, id, command)
		}
	}
	if err != nil {
		return nil, err
	}
	return outcome.Order, outcome.Refusal
}

func (s *Service) ensureRecorded(ctx context.Context, orderID sale.OrderID) error {
	order, err := s.Order(ctx, orderID)
	if err == nil && order.Status == sale.Queued {
		_, err = s.recordings.Do(ctx, orderID.Sale(), order)
	}
	return err
}

func (s *Service) recordNow(ctx context.Context, _ sale.ID, queued []*sale.Order) ([]*sale.Order, error) {
	current, _, err := s.record(ctx, queued)
	return current, err
}

// apply commits a batch of commands, and only then frees the holds of the orders that closed.
func (s *Service) apply(ctx context.Context, id sale.ID, commands []sale.Command) ([]ledger.Outcome, error) {
	outcomes, events, err := s.ledger.Apply(ctx, id, commands)
	if err != nil {
		return nil, err
	}
	s.witness(ctx, events)
	var closed []sale.Order
	for i := range events {
		if events[i].Releases {
			closed = append(closed, events[i].Order)
		}
	}
	if len(closed) > 0 {
		// The transaction marked these as owed, so Restock makes up for a failure here.
		if _, err := s.gate.Release(ctx, id, closed); err != nil {
			s.log.Debug("left releases owed", "sale_id", id, "error", err)
		}
	}
	return outcomes, nil
}

// Restock tells the gate of every release that the sale owes it, and notes them as done.
// Nearly all have reached it already, straight after their commit.
func (s *Service) Restock(ctx context.Context, id sale.ID) error {
	if err := s.restock(ctx, id, s.Expiring); !errors.Is(err, gate.ErrClosed) {
		return err
	}
	return nil // they stay owed until it is rebuilt
}

// restock stops early if it may, once it meets a batch that the gate has heard of already.
func (s *Service) restock(ctx context.Context, id sale.ID, mayStop func() bool) error {
	_, err := inSteps(ctx, func(ctx context.Context) (int, error) {
		owed, err := s.ledger.Owed(ctx, id)
		if len(owed.Orders) == 0 {
			return 0, err
		}
		missed, err := s.gate.Release(ctx, id, owed.Orders)
		if err != nil {
			return 0, err
		}
		s.metrics.Backstop(metrics.BackstopRestock, int(missed))
		if missed == 0 && mayStop() {
			return 0, s.ledger.MarkReleased(ctx, owed)
		}
		return len(owed.Orders), s.ledger.MarkReleased(ctx, owed)
	})
	return err
}

// inSteps repeats a step, each with its own time limit, for as long as it finds a full batch.
func inSteps(ctx context.Context, step func(context.Context) (int, error)) (total int, err error) {
	for count := ledger.MaxBatch; err == nil && count == ledger.MaxBatch; total += count {
		limited, cancel := context.WithTimeout(ctx, stepTimeout)
		count, err = step(limited)
		cancel()
	}
	return total, err
}
