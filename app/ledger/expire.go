package ledger

import (
	"context"
	"errors"
	"time"

	"github.com/jmoiron/sqlx"

	"seckill/app/sale"
)

// conflictCooldown is how long ExpireOrders reads under the lock after a version conflict. Without it, a stream of
// payments or a second worker would make every batch conflict, and so be written twice.
const conflictCooldown = time.Second

// ExpireOrders applies sale.Expire to orders. It reads them before it locks the sale, so that one batch can be read
// while another is written. If one of them changes in between, it starts again and reads under the lock.
func (l *Ledger) ExpireOrders(
	ctx context.Context, id sale.ID, orderIDs []sale.OrderID, onBusy OnBusy,
) (ApplyResult, error) {
	commands := make([]sale.Command, len(orderIDs))
	for i, orderID := range orderIDs {
		commands[i] = sale.Command{Action: sale.Expire, OrderID: orderID}
	}
	lastConflict := time.UnixMilli(l.lastConflictAt.Load())
	if l.clock.Since(lastConflict) < conflictCooldown {
		return l.Apply(ctx, id, commands, onBusy)
	}

	orders, err := ordersLikelyUnpaid(ctx, l.db, id, orderIDs)
	if err != nil {
		return ApplyResult{}, err
	}
	result, err := l.applyIfUnchanged(ctx, id, orders, commands, onBusy)
	if errors.Is(err, errVersionConflict) {
		l.lastConflictAt.Store(l.clock.Now().UnixMilli())
		return l.Apply(ctx, id, commands, onBusy)
	}
	return result, err
}

// applyIfUnchanged applies commands to orders that were read without the sale's lock. It returns errVersionConflict,
// and writes nothing, if an order that it must update has changed since.
func (l *Ledger) applyIfUnchanged(
	ctx context.Context, id sale.ID, orders []sale.Order, commands []sale.Command, onBusy OnBusy,
) (ApplyResult, error) {
	versions := make(map[sale.OrderID]rowVersion, len(orders))
	for i := range orders {
		versions[orders[i].ID] = rowVersionOf(&orders[i])
	}
	var result ApplyResult
	err := l.withLockedSale(ctx, id, onBusy, func(tx *sqlx.Conn, s *StoredSale) (err error) {
		unit := &unitOfWork{stored: s, aggregate: s.newAggregate(orders, nil), readVersions: versions}
		result, err = applyAndSave(ctx, tx, unit, commands)
		return err
	})
	return result, err
}
