package checkout

import (
	"context"
	"errors"
	"time"

	"seckill/app/ledger"
	"seckill/app/sale"
)

const maxExtension = 7 * 24 * time.Hour

// expiryTurn is how long one sale's expiries may keep another's waiting.
const expiryTurn = 400 * time.Millisecond

// ExpireDue closes the unpaid orders that have been due for at least the given time, and returns how many.
func (s *Service) ExpireDue(ctx context.Context, forAtLeast time.Duration) (total int, err error) {
	for more := true; more && err == nil; {
		querying, cancel := context.WithTimeout(ctx, stepTimeout)
		var sales []sale.ID
		sales, err = s.ledger.SalesWithDue(querying, forAtLeast)
		cancel()
		more = false
		for _, id := range sales {
			count, unfinished, turnErr := s.expireForATurn(ctx, id, forAtLeast)
			total, more, err = total+count, more || unfinished, errors.Join(err, turnErr)
		}
	}
	return total, err
}

// expireForATurn leaves a sale to another loop that is in the midst of a mass there, since both would pick the same orders.
func (s *Service) expireForATurn(ctx context.Context, id sale.ID, forAtLeast time.Duration) (count int, unfinished bool, err error) {
	if _, taken := s.massExpiries.Load(id); taken {
		return 0, false, nil
	}
	began, ours := time.Now(), false
	count, err = s.review(ctx, id, func(ctx context.Context) ([]sale.OrderID, error) {
		if unfinished = time.Since(began) > expiryTurn; unfinished {
			return nil, nil
		}
		due, err := s.ledger.Due(ctx, id, forAtLeast)
		if len(due) == ledger.MaxBatch {
			s.massExpiryAt.Store(time.Now().UnixMilli())
			if _, taken := s.massExpiries.LoadOrStore(id, true); taken && !ours {
				return nil, nil
			}
			ours = true
		}
		return due, err
	})
	if ours {
		s.massExpiries.Delete(id)
	}
	return count, unfinished, err
}

// Expiring reports whether this process is working through a mass of orders that are due.
func (s *Service) Expiring() bool {
	return time.Since(time.UnixMilli(s.massExpiryAt.Load())) < expiryTurn
}

// Extend keeps every order in a sale, also those still to come, from falling due before a time.
// It returns how many it moved. The promise holds from its first step: the rest only shows it on each order.
func (s *Service) Extend(ctx context.Context, id sale.ID, until time.Time) (int, error) {
	until = until.UTC().Truncate(time.Millisecond)
	stored, err := s.storedSale(ctx, id)
	if err != nil {
		return 0, err
	}
	if !until.After(stored.Now) || until.After(stored.Now.Add(maxExtension)) {
		return 0, sale.Invalid("until", "must be in the next seven days")
	}
	if err := s.ledger.Extend(ctx, id, until); err != nil {
		return 0, err
	}
	ctx, cancel := atLength(ctx)
	defer cancel()
	return s.review(ctx, id, func(ctx context.Context) ([]sale.OrderID, error) { return s.ledger.Unextended(ctx, id, until) })
}

// review expires or extends the orders that find returns, until it finds no more.
func (s *Service) review(ctx context.Context, id sale.ID, find func(context.Context) ([]sale.OrderID, error)) (int, error) {
	return inSteps(ctx, func(ctx context.Context) (int, error) {
		orderIDs, err := find(ctx)
		if len(orderIDs) == 0 {
			return 0, err
		}
		commands := make([]sale.Command, len(orderIDs))
		for i, orderID := range orderIDs {
			commands[i] = sale.Command{Action: sale.Expire, OrderID: orderID}
		}
		if _, err := s.apply(ctx, id, commands); err != nil {
			return 0, err
		}
		return len(orderIDs), nil
	})
}
