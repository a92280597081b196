package admin

import (
	"context"

	"seckill/app/ledger"
	"seckill/app/platform"
	"seckill/app/sale"
)

// CreateSale stores a sale. It also opens the sale's gate, if the sale starts soon.
func (s *Service) CreateSale(ctx context.Context, change sale.Change, request ledger.Idempotency) (*sale.Sale, error) {
	created, err := sale.New(change, s.env.Now(), s.env.Random)
	if err != nil {
		return nil, err
	}
	created.ID, err = s.ledger.CreateSale(ctx, &created, request)
	if err != nil {
		return nil, err
	}
	defer s.catalog.ForgetSale(created.ID)

	// The sale exists now. An error would only make the caller create another, and the reconciler opens the gate.
	gateCtx, cancel := s.env.WithTimeout(ctx, platform.ReadTimeout)
	defer cancel()
	if err := s.reconciler.EnsureGate(gateCtx, created.ID); err != nil {
		s.env.Log.Warn("a new sale is not ready yet", "sale_id", created.ID, "error", err)
	}
	current, err := s.sales.Sale(ctx, created.ID)
	if err != nil && request.Key == "" {
		return &created, nil // Without a key this is no repeat, so the sale was stored exactly like this.
	}
	return current, err
}

// UpdateSale changes a sale, even while it is selling.
func (s *Service) UpdateSale(ctx context.Context, id sale.ID, change sale.Change) (*sale.Sale, error) {
	apply := func(current *sale.Sale) (sale.Sale, error) { return current.Apply(change) }
	edited, err := s.editSale(ctx, id, edit{apply: apply})
	if err != nil {
		return nil, err
	}
	if change.PaymentWindowSeconds != nil || change.OfferWindowSeconds != nil {
		_ = s.reconciler.PrepareDelayQueues(ctx, &edited) // If this fails, the first order does it.
	}
	return s.sales.WithGateCounts(ctx, edited), nil
}

// AddStock adds units to an item, or takes some away, whatever other editors do meanwhile. It returns the body of the
// response. A request with an idempotency key gets the body that the first such request got.
func (s *Service) AddStock(
	ctx context.Context, id sale.ID, sku string, units int64, request *ledger.IdempotentRequest,
) ([]byte, error) {
	apply := func(current *sale.Sale) (sale.Sale, error) { return current.AddStock(sku, units) }
	if request.Key != "" {
		if _, err := s.editSale(ctx, id, edit{apply: apply, request: request}); err != nil {
			return nil, err
		}
		return s.ledger.SavedResponse(ctx, request.Idempotency)
	}
	edited, err := s.editSale(ctx, id, edit{apply: apply})
	if err != nil {
		return nil, err
	}
	return request.Response(s.sales.WithGateCounts(ctx, edited))
}

// PruneResponses deletes the old responses that AddStock has saved.
func (s *Service) PruneResponses(ctx context.Context) error {
	_, err := s.env.RepeatWhileFull(ctx, s.ledger.PruneResponses)
	return err
}

// DeleteSale removes a sale that has no orders.
func (s *Service) DeleteSale(ctx context.Context, id sale.ID) error {
	_, err := s.editSale(ctx, id, edit{apply: (*sale.Sale).Delete})
	return err
}
