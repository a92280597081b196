package orders

import (
	"context"

	"seckill/app/ledger"
	"seckill/app/platform"
	"seckill/app/platform/batch"
	"seckill/app/sale"
)

// Cancel closes a shopper's unpaid order, and puts its units back on sale.
func (s *Service) Cancel(ctx context.Context, shopper sale.Shopper, orderID sale.OrderID) (*sale.Order, error) {
	return s.Apply(ctx, sale.Command{Action: sale.Cancel, OrderID: orderID, Shopper: shopper})
}

// AdminCancel closes anyone's unpaid order.
func (s *Service) AdminCancel(ctx context.Context, orderID sale.OrderID) (*sale.Order, error) {
	return s.Apply(ctx, sale.Command{Action: sale.Cancel, OrderID: orderID})
}

// Apply carries out a command on an order. If the order is still queued, it is recorded first.
// The rules for each command are in package sale.
func (s *Service) Apply(ctx context.Context, command sale.Command) (*sale.Order, error) {
	id := command.OrderID.Sale()
	if id == 0 {
		return nil, sale.ErrNoSuchOrder
	}
	result, err := s.commands.batches.Do(ctx, id, command)
	if err != nil {
		return nil, err
	}
	if result.Order != nil {
		return result.Order, result.Refusal
	}

	if err := s.ensureRecorded(ctx, command.OrderID); err != nil {
		return nil, err
	}
	result, err = s.commands.batches.Do(ctx, id, command)
	if err != nil {
		return nil, err
	}
	return result.Order, result.Refusal
}

// ApplyReport stores a provider's report on a payment. Unlike Apply, it succeeds whatever state the order is in,
// and even if there is no such order.
func (s *Service) ApplyReport(ctx context.Context, action sale.Action, payment sale.Payment) error {
	command := sale.Command{Action: action, OrderID: payment.OrderID, Payment: payment}
	result, err := s.commands.batches.Do(ctx, payment.OrderID.Sale(), command)
	if err != nil {
		return err
	}
	// The report is stored, and the loops would do the rest. Doing it here only spares the shopper a wait.
	if result.Order == nil {
		_ = s.ensureRecorded(ctx, payment.OrderID)
	} else {
		s.Reviver.ReviveIfPaidLate(ctx, result.Order)
	}
	return nil
}

func (s *Service) ensureRecorded(ctx context.Context, orderID sale.OrderID) error {
	order, err := s.Reader.Order(ctx, orderID)
	if err != nil || order.Status != sale.Queued {
		return err
	}
	_, err = s.Recorder.RecordOne(ctx, order)
	return err
}

// commands applies each sale's commands in batches, one transaction for each batch.
type commands struct {
	*deps
	restocker *Restocker
	batches   *batch.Group[sale.ID, sale.Command, ledger.CommandResult]
}

func newCommands(shared *deps, restocker *Restocker) *commands {
	c := &commands{deps: shared, restocker: restocker}
	run := func(ctx context.Context, id sale.ID, list []sale.Command) ([]ledger.CommandResult, error) {
		return c.apply(ctx, id, list, ledger.Wait)
	}
	c.batches = batch.New(c.env.Batching("command", ledger.MaxBatch, platform.RequestTimeout), run)
	return c
}

func (c *commands) apply(
	ctx context.Context, id sale.ID, list []sale.Command, onBusy ledger.OnBusy,
) ([]ledger.CommandResult, error) {
	applied, err := c.ledger.Apply(ctx, id, list, onBusy)
	if err != nil {
		return nil, err
	}
	c.afterCommit(ctx, id, applied)
	return applied.Results, nil
}

// afterCommit returns the units of the orders that have closed. If that fails, the restocker's loop does it.
func (c *commands) afterCommit(ctx context.Context, id sale.ID, applied ledger.ApplyResult) {
	c.observeEvents(ctx, applied.Events)
	if _, err := c.restocker.releaseStock(ctx, id, applied.Releases); err != nil {
		c.env.Log.Debug("left releases pending", "sale_id", id, "error", err)
	}
}
