package checkout

import (
	"context"

	"seckill/app/ledger"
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

func (s *Service) apply(ctx context.Context, id sale.ID, commands []sale.Command) ([]ledger.Outcome, error) {
	applied, err := s.ledger.Apply(ctx, id, commands)
	if err != nil {
		return nil, err
	}
	s.afterCommit(ctx, id, applied)
	return applied.Outcomes, nil
}

// afterCommit frees the holds of the orders that closed.
func (s *Service) afterCommit(ctx context.Context, id sale.ID, applied ledger.Applied) {
	s.witness(ctx, applied.Events)
	if _, err := s.release(ctx, id, applied.Owed); err != nil {
		s.log.Debug("left releases owed", "sale_id", id, "error", err) // for Restock
	}
}
