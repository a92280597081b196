package line

import (
	"context"
	"errors"
	"slices"

	"seckill/app/gate"
	"seckill/app/ledger"
	"seckill/app/sale"
)

// A saleView is what both stores say of one sale.
type saleView struct {
	stored ledger.StoredSale
	status gate.Status
}

// readView reads the gate first and then the ledger, as gate.SetLine requires. It holds the draw if that is due.
func (s *Service) readView(ctx context.Context, id sale.ID) (*saleView, error) {
	ctx, cancel := s.env.StepContext(ctx)
	defer cancel()
	status, gateErr := s.gate.Status(ctx, id)
	stored, ledgerErr := s.readSaleAfterDraw(ctx, id) // A draw is held on time even while Redis is down.
	if err := errors.Join(gateErr, ledgerErr); err != nil {
		return nil, err
	}
	return &saleView{stored: *stored, status: status}, nil
}

func (s *Service) readSaleAfterDraw(ctx context.Context, id sale.ID) (*ledger.StoredSale, error) {
	stored, err := s.ledger.ExistingSale(ctx, id)
	if err != nil || !stored.DrawIsDue(stored.Now) {
		return stored, err
	}
	drawn, err := s.ledger.HoldDraw(ctx, id)
	if err != nil {
		return nil, err
	}
	stored.Sale = *drawn
	return stored, nil
}

// canOffer is false while the sale is paused, and outside its hours.
func (v *saleView) canOffer() bool {
	state := v.stored.State(v.status.Now)
	return state == sale.Open || state == sale.SoldOut
}

// mayOfferLater reports whether shoppers are waiting in a line that can still get offers.
func (v *saleView) mayOfferLater() bool {
	hasLine := v.stored.Waiting() > 0 && !v.stored.AwaitsDraw()
	return hasLine && v.status.Open && v.status.Now.Before(v.stored.EndsAt)
}

// hasWork reports whether a draw is due, an offer can be made, or the gate's summary of the line is out of date.
func (v *saleView) hasWork() bool {
	if v.stored.DrawIsDue(v.stored.Now) {
		return true
	}
	if !v.status.Open || v.stored.Settled || v.stored.AwaitsDraw() {
		return false
	}
	return v.status.LineVersion() < v.stored.Line.Version || slices.ContainsFunc(v.stored.Items, v.itemHasWork)
}

func (v *saleView) itemHasWork(item sale.Item) bool {
	minWanted := v.status.MinWanted(item.SKU)
	gateHasLine, ledgerHasLine := minWanted > 0, item.Waiting > 0
	if gateHasLine != ledgerHasLine {
		return true
	}
	return gateHasLine && v.canOffer() && v.status.Item(item.SKU).Available() >= minWanted
}
