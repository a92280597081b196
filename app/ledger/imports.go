package ledger

import (
	"bytes"
	"context"
	"slices"

	"github.com/jmoiron/sqlx"

	"seckill/app/sale"
)

// Imported is what became of one sale of an import.
type Imported struct {
	// ID is zero for a new sale that was not stored.
	ID sale.ID
	// Earlier says that another import created it, and Differs that it had other content then.
	Earlier, Differs bool
	UnknownShop      bool
}

func (i Imported) refused() bool { return i.Differs || i.UnknownShop }

// ImportSales stores the sales that are new, or none if any is refused. Their keys must differ.
func (l *Ledger) ImportSales(ctx context.Context, sales []sale.Import, dryRun bool) (outcomes []Imported, err error) {
	err = l.Transact(ctx, func(tx *sqlx.Conn) error {
		if outcomes, err = checkImports(ctx, tx, sales); err != nil || dryRun || slices.ContainsFunc(outcomes, Imported.refused) {
			return err
		}
		for i := range sales {
			if s := &sales[i]; !outcomes[i].Earlier {
				if outcomes[i].ID, err = insertSale(ctx, tx, &s.Sale, Idempotency{Key: s.Key, Digest: s.Digest}); err != nil {
					return err
				}
			}
		}
		return nil
	})
	return outcomes, refuseUnknownShop(err)
}

func checkImports(ctx context.Context, tx *sqlx.Conn, sales []sale.Import) ([]Imported, error) {
	keys, wantedShops := make([]string, len(sales)), make([]sale.ShopID, len(sales))
	for i := range sales {
		keys[i], wantedShops[i] = sales[i].Key, sales[i].ShopID
	}
	list, args := in(nil, wantedShops)
	shops, err := selectAll(ctx, tx, itself[sale.ShopID], "SELECT id FROM shops WHERE id IN "+list, args...)
	if err != nil {
		return nil, err
	}
	type row struct {
		ID     sale.ID `db:"id"`
		Key    string  `db:"idempotency_key"`
		Digest []byte  `db:"request_digest"`
	}
	list, args = in(nil, keys)
	earlier, err := selectAll(ctx, tx, itself[row], "SELECT id, idempotency_key, request_digest FROM sales WHERE idempotency_key IN "+list, args...)
	if err != nil {
		return nil, err
	}
	outcomes := make([]Imported, len(sales))
	for _, found := range earlier {
		i := slices.Index(keys, found.Key)
		outcomes[i] = Imported{ID: found.ID, Earlier: true, Differs: !bytes.Equal(found.Digest, sales[i].Digest)}
	}
	for i, shop := range wantedShops {
		outcomes[i].UnknownShop = !outcomes[i].Earlier && shop != 0 && !slices.Contains(shops, shop)
	}
	return outcomes, nil
}
