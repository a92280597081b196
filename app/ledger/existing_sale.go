package ledger

import (
	"context"

	"seckill/app/sale"
)

// ExistingSale is Sale, except that a deleted sale gives sale.ErrNoSuchSale.
func (l *Ledger) ExistingSale(ctx context.Context, id sale.ID) (*StoredSale, error) {
	stored, err := l.Sale(ctx, id)
	if err != nil {
		return nil, err
	}
	if stored.Deleted {
		return nil, sale.ErrNoSuchSale
	}
	return stored, nil
}

// SaleIDs returns the id of each sale.
func SaleIDs(sales []StoredSale) []sale.ID {
	ids := make([]sale.ID, len(sales))
	for i := range sales {
		ids[i] = sales[i].ID
	}
	return ids
}
