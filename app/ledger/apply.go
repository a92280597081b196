package ledger

import (
	"context"
	"errors"
	"slices"

	"github.com/jmoiron/sqlx"

	"seckill/app/platform/database"
	"seckill/app/sale"
)

// A CommandResult is the outcome of one command.
type CommandResult struct {
	// Order is the order after the command, or nil if it is not recorded.
	Order *sale.Order
	// Refusal is nil if the command was accepted.
	Refusal error
}

// ApplyResult is the outcome of a batch of commands.
type ApplyResult struct {
	// Results are in the order of the commands.
	Results []CommandResult
	Events  []sale.Event
	// Releases has the holds that the commands ended. The caller tells the gate, and then calls DeleteReleases.
	Releases Releases
}

// Apply carries out commands on one sale's orders in one transaction.
func (l *Ledger) Apply(ctx context.Context, id sale.ID, commands []sale.Command, onBusy OnBusy) (ApplyResult, error) {
	var result ApplyResult
	isRetry := false
	err := l.db.Transact(ctx, func(tx *sqlx.Conn) error {
		s, err := l.lockSale(ctx, tx, saleCoreColumns, id, onBusy)
		if errors.Is(err, sale.ErrNoSuchSale) {
			// A payment must be stored even if it names no sale of ours.
			s = &StoredSale{Now: l.clock.Now()}
		} else if err != nil {
			return err
		}
		aggregate, err := loadAggregate(ctx, tx, s, commands, isRetry)
		isRetry = true
		if err != nil {
			return err
		}
		result, err = applyAndSave(ctx, tx, &unitOfWork{stored: s, aggregate: aggregate}, commands)
		return err
	})
	return result, err
}

// loadAggregate reads the orders and payments that the commands need.
func loadAggregate(
	ctx context.Context, tx *sqlx.Conn, s *StoredSale, commands []sale.Command, isRetry bool,
) (*sale.Aggregate, error) {
	orderIDs := make([]sale.OrderID, len(commands))
	hasPayments := false
	for i := range commands {
		orderIDs[i] = commands[i].OrderID
		hasPayments = hasPayments || commands[i].Payment.ID != ""
	}
	slices.Sort(orderIDs)
	orderIDs = slices.Compact(orderIDs)
	orders, err := ordersByID(ctx, tx, s.ID, orderIDs)
	if err != nil {
		return nil, err
	}

	// A reported payment is nearly always new, or was just read with its order. If it is stored under another order,
	// its INSERT fails on the unique key, and the retry of the transaction looks it up.
	isUsualCase := len(orders) == len(orderIDs) && !isRetry && !s.Settled
	if !hasPayments || isUsualCase {
		return s.newAggregate(orders, nil), nil
	}

	if s.Settled {
		// A settled sale has no gate, so the aggregate decides a revival. It must know the shoppers' other orders.
		shopperIDs := make([]string, len(orders))
		for i := range orders {
			shopperIDs[i] = orders[i].Shopper.ID
		}
		live, err := liveOrdersOf(ctx, tx, shopperIDs, s.ID)
		if err != nil {
			return nil, err
		}
		orders = append(orders, live...)
	}
	payments, err := selectReportedPayments(ctx, tx, commands)
	if err != nil {
		return nil, err
	}
	return s.newAggregate(orders, payments), nil
}

// selectReportedPayments reads the stored payments that have the commands' payment ids: the first use of each id,
// and any reuse of it for one of the commands' orders.
func selectReportedPayments(ctx context.Context, tx *sqlx.Conn, commands []sale.Command) ([]sale.Payment, error) {
	var paymentIDs []string
	reuses := []string{""}
	for _, command := range commands {
		if command.Payment.ID != "" {
			paymentIDs = append(paymentIDs, command.Payment.ID)
			reuses = append(reuses, sale.ReuseFor(command.OrderID))
		}
	}
	idList, args := database.In(nil, paymentIDs)
	reuseList, args := database.In(args, reuses)
	return selectPayments(ctx, tx, "FORCE INDEX (by_id) WHERE id IN "+idList+" AND reuse IN "+reuseList, args...)
}

func applyAndSave(ctx context.Context, tx *sqlx.Conn, unit *unitOfWork, commands []sale.Command) (ApplyResult, error) {
	results := make([]CommandResult, len(commands))
	for i, command := range commands {
		results[i].Refusal = unit.aggregate.Apply(command)
		if order := unit.aggregate.Order(command.OrderID); order != nil {
			results[i].Order = new(*order) // This is a copy, because a later command may change the same order.
		}
	}
	err := saveWork(ctx, tx, unit)
	return ApplyResult{Results: results, Events: unit.aggregate.Events, Releases: unit.releases}, err
}
