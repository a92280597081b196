package admin

import (
	"context"
	"errors"
	"time"

	"seckill/app/gate"
	"seckill/app/ledger"
	"seckill/app/platform"
	"seckill/app/sale"
)

const (
	// A narrowing is an edit that has made the gate stricter, and is not yet in the ledger. After narrowingLease,
	// the reconciler assumes that its editor has died, and undoes it.
	narrowingLease = platform.RequestTimeout
	retryInterval  = 20 * time.Millisecond
)

// An edit is a change to a sale.
type edit struct {
	apply ledger.Edit
	// request is set if the change must not be made twice.
	request *ledger.IdempotentRequest
}

// editSale changes a sale in both stores.
func (s *Service) editSale(ctx context.Context, id sale.ID, e edit) (sale.Sale, error) {
	defer s.catalog.ForgetSale(id)
	return s.edits.Do(ctx, id, e)
}

// editWithRetries takes turns with the editors in other processes.
func (s *Service) editWithRetries(ctx context.Context, id sale.ID, e edit) (sale.Sale, error) {
	for {
		current, err := s.ledger.ExistingSale(ctx, id)
		if err != nil {
			return sale.Sale{}, err
		}
		if !current.Narrowing() {
			edited, err := s.editAndOpenGate(ctx, current, e)
			if !errors.Is(err, ledger.ErrSuperseded) {
				return edited, err
			}
		}
		if err := s.env.Sleep(ctx, retryInterval); err != nil {
			return sale.Sale{}, err
		}
	}
}

// editAndOpenGate tries an edit once. It loads the gate if the edit reopens the sale or brings its start near,
// or if the sale is upcoming and the reconciler has not reached it yet.
func (s *Service) editAndOpenGate(ctx context.Context, current *ledger.StoredSale, e edit) (sale.Sale, error) {
	edited, err := s.tryEdit(ctx, current, e)
	switch {
	case current.HasGate() && !current.Upcoming(current.Now):
		return edited, err
	case errors.Is(err, gate.ErrClosed):
		if err := s.reconciler.LoadOrDropGate(ctx, current.ID); err != nil {
			return sale.Sale{}, err
		}
		return sale.Sale{}, ledger.ErrSuperseded // The caller tries again.
	case err == nil && edited.NeedsGate(s.env.Now()):
		return edited, s.reconciler.EnsureGate(ctx, current.ID)
	default:
		return edited, err
	}
}

// tryEdit keeps the gate at least as strict as the ledger at all times, so that the ledger never has to reject what
// the gate has granted. So a cut reaches the gate first, and any other change reaches the ledger first.
func (s *Service) tryEdit(ctx context.Context, current *ledger.StoredSale, e edit) (sale.Sale, error) {
	if e.request != nil {
		// The sale was read before this. If a copy of the request commits later, this try fails on the sale's version.
		response, err := s.ledger.SavedResponse(ctx, e.request.Idempotency)
		if err != nil {
			return sale.Sale{}, err
		}
		if response != nil {
			// The first request may have died before it told the gate.
			return current.Sale, s.gate.SetTerms(ctx, &current.Sale)
		}
	}

	next, err := e.apply(&current.Sale)
	if err != nil {
		return sale.Sale{}, err
	}
	narrowed, isCut := current.Narrow(&next)
	freeze := current.TermsDiffer(&next)
	if current.HasGate() && (isCut || freeze) {
		return s.narrowAndCommit(ctx, narrowed, freeze, e)
	}
	return s.commit(ctx, current.ID, current.TermsVersion, e)
}

// narrowAndCommit first cuts the gate's stock. With freeze, the gate also admits nobody until the commit.
func (s *Service) narrowAndCommit(ctx context.Context, narrowed sale.Sale, freeze bool, e edit) (sale.Sale, error) {
	if err := s.ledger.BeginNarrowing(ctx, narrowed.ID, narrowed.TermsVersion, narrowingLease); err != nil {
		return sale.Sale{}, err
	}
	narrowed.TermsVersion++ // BeginNarrowing has raised it in the ledger.

	var edited sale.Sale
	err := s.gate.NarrowTerms(ctx, &narrowed, freeze)
	if err == nil {
		edited, err = s.commit(ctx, narrowed.ID, narrowed.TermsVersion, e)
	}
	if err != nil {
		// If this fails too, the reconciler does it once the lease is over.
		_ = s.reconciler.UndoNarrowing(ctx, narrowed.ID, narrowed.TermsVersion, ledger.Wait)
		return sale.Sale{}, err
	}
	return edited, nil
}

// commit stores the next version of a sale, and gives it to the gate.
func (s *Service) commit(ctx context.Context, id sale.ID, version int64, e edit) (sale.Sale, error) {
	edited, err := s.ledger.UpdateSale(ctx, id, version, e.apply, e.request, ledger.Wait)
	if err != nil {
		return sale.Sale{}, err
	}
	return edited, s.gate.SetTerms(ctx, &edited)
}
