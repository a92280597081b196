package admin

import (
	"context"

	"seckill/app/sale"
)

// CreateShop stores a shop. It is safe to repeat.
func (s *Service) CreateShop(ctx context.Context, change sale.ShopChange) (sale.Shop, error) {
	draft, err := sale.Shop{}.Apply(change)
	if err != nil {
		return sale.Shop{}, err
	}
	shop, err := s.ledger.CreateShop(ctx, draft)
	s.catalog.ForgetShop(shop.ID)
	return shop, err
}

// UpdateShop changes a shop.
func (s *Service) UpdateShop(ctx context.Context, id sale.ShopID, change sale.ShopChange) (sale.Shop, error) {
	defer s.catalog.ForgetShop(id)
	return s.ledger.UpdateShop(ctx, id, change)
}

// DeleteShop removes a shop that has no sales.
func (s *Service) DeleteShop(ctx context.Context, id sale.ShopID) error {
	defer s.catalog.ForgetShop(id)
	return s.ledger.DeleteShop(ctx, id)
}
