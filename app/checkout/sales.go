package checkout

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"seckill/app/ledger"
	"seckill/app/pause"
	"seckill/app/sale"
)

const (
	narrowingLease = AnswerTimeout
	pollInterval   = 20 * time.Millisecond
)

// CreateSale stores a sale and opens its gate.
func (s *Service) CreateSale(ctx context.Context, change sale.Change, request ledger.Idempotency) (*sale.Sale, error) {
	created, err := sale.New(change, time.Now())
	if err != nil {
		return nil, err
	}
	id, err := s.ledger.CreateSale(ctx, &created, request)
	if err != nil {
		return nil, err
	}
	defer s.catalogue.forget(id)
	created.ID = id

	// The sale exists now. An error would only make the caller create another, and the keeper opens the gate.
	preparing, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	if err := errors.Join(s.awaitGate(preparing, id), s.prepareDelays(preparing, &created)); err != nil {
		s.log.Warn("a new sale is not ready yet", "sale_id", id, "error", err)
	}
	current, err := s.Sale(ctx, id)
	if err != nil && request.Key == "" {
		return &created, nil // it is no repeat, so this is what was stored, seed and all
	}
	return current, err
}

// UpdateSale changes a sale, live or not. When it returns, the gate has the change.
func (s *Service) UpdateSale(ctx context.Context, id sale.ID, change sale.Change) (*sale.Sale, error) {
	revised, err := s.revise(ctx, id, func(current *sale.Sale) (sale.Sale, error) { return current.Apply(change) })
	if err != nil {
		return nil, err
	}
	if change.PaymentWindowSeconds != nil || change.OfferWindowSeconds != nil {
		_ = s.prepareDelays(ctx, &revised) // the first order does it otherwise
	}
	return &s.withGateCounts(ctx, revised)[0], nil
}

func (s *Service) prepareDelays(ctx context.Context, of *sale.Sale) (err error) {
	for _, window := range slices.Compact([]time.Duration{of.PaymentWindow, cmp.Or(of.OfferWindow, of.PaymentWindow)}) {
		err = errors.Join(err, s.ledger.NoteDelay(ctx, window), s.broker.PrepareDelay(ctx, window))
	}
	return err
}

// DeleteSale removes a sale that has no orders.
func (s *Service) DeleteSale(ctx context.Context, id sale.ID) error {
	_, err := s.revise(ctx, id, (*sale.Sale).Delete)
	return err
}

// revise takes turns with other editors of the sale.
func (s *Service) revise(ctx context.Context, id sale.ID, edit ledger.Edit) (sale.Sale, error) {
	defer s.catalogue.forget(id)
	for {
		current, err := s.storedSale(ctx, id)
		if err != nil {
			return sale.Sale{}, err
		}
		if !current.Narrowing() {
			if revised, err := s.reviseOnce(ctx, current, edit); !errors.Is(err, ledger.ErrSuperseded) {
				return revised, err
			}
		}
		if err := pause.For(ctx, pollInterval); err != nil {
			return sale.Sale{}, err
		}
	}
}

// reviseOnce keeps the gate at least as strict as the ledger throughout, so that the ledger never
// has to reject what the gate granted: cuts reach the gate first, and all else the ledger first.
func (s *Service) reviseOnce(ctx context.Context, current *ledger.Stored, edit ledger.Edit) (sale.Sale, error) {
	next, err := edit(&current.Sale)
	if err != nil {
		return sale.Sale{}, err
	}
	narrowed, cuts := current.Narrow(&next)
	freeze := current.TermsDiffer(&next)
	if current.Settled || !cuts && !freeze {
		revised, err := s.commit(ctx, current.ID, current.Version, edit)
		if err == nil && current.Settled && !revised.Settled {
			err = s.awaitGate(ctx, current.ID)
		}
		return revised, err
	}

	if err := s.ledger.BeginNarrowing(ctx, current.ID, current.Version, narrowingLease); err != nil {
		return sale.Sale{}, err
	}
	narrowed.Version++
	if err = s.gate.Narrow(ctx, &narrowed, freeze); err == nil {
		if next, err = s.commit(ctx, current.ID, narrowed.Version, edit); err == nil {
			return next, nil
		}
	}
	// If this fails too, the keeper does it once the lease is over.
	_, _ = s.commit(ctx, current.ID, narrowed.Version, ledger.Unchanged)
	return sale.Sale{}, err
}

// commit stores the next version of a sale, and hands it to the gate.
func (s *Service) commit(ctx context.Context, id sale.ID, version int64, edit ledger.Edit) (sale.Sale, error) {
	revised, err := s.ledger.Revise(ctx, id, version, edit)
	if err != nil {
		return sale.Sale{}, err
	}
	return revised, s.gate.SetTerms(ctx, &revised)
}
