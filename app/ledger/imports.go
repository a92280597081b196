package ledger

import (
	"bytes"
	"context"
	"slices"

	"github.com/jmoiron/sqlx"

	"seckill/app/platform/database"
	"seckill/app/sale"
)

// ImportResult is the outcome for one sale of an import.
type ImportResult struct {
	// ID is zero for a new sale that was not stored.
	ID sale.ID
	// Existed says that an earlier import created the sale. Differs says that its content was different then.
	Existed, Differs bool
	UnknownShop      bool
}

func (i ImportResult) refused() bool { return i.Differs || i.UnknownShop }

// ImportSales stores the sales that are new, or none if any is refused. Their keys must differ.
func (l *Ledger) ImportSales(ctx context.Context, sales []sale.Import, dryRun bool) ([]ImportResult, error) {
	var results []ImportResult
	err := l.db.Transact(ctx, func(tx *sqlx.Conn) (err error) {
		if results, err = checkImports(ctx, tx, sales); err != nil {
			return err
		}
		if dryRun || slices.ContainsFunc(results, ImportResult.refused) {
			return nil
		}
		for i := range sales {
			if results[i].Existed {
				continue
			}
			request := Idempotency{Key: sales[i].Key, Digest: sales[i].Digest}
			if results[i].ID, err = insertSale(ctx, tx, &sales[i].Sale, request); err != nil {
				return err
			}
		}
		return nil
	})
	return results, refuseUnknownShop(err)
}

// checkImports finds the sales that were imported before, and the new ones that name an unknown shop.
func checkImports(ctx context.Context, tx *sqlx.Conn, sales []sale.Import) ([]ImportResult, error) {
	keys := make([]string, len(sales))
	shopIDs := make([]sale.ShopID, len(sales))
	for i := range sales {
		keys[i] = sales[i].Key
		shopIDs[i] = sales[i].ShopID
	}
	list, args := database.In(nil, shopIDs)
	knownShops, err := database.Select[sale.ShopID](ctx, tx, "SELECT id FROM shops WHERE id IN "+list, args...)
	if err != nil {
		return nil, err
	}
	type row struct {
		ID     sale.ID `db:"id"`
		Key    string  `db:"idempotency_key"`
		Digest []byte  `db:"request_digest"`
	}
	list, args = database.In(nil, keys)
	existing, err := database.Select[row](ctx, tx,
		"SELECT id, idempotency_key, request_digest FROM sales WHERE idempotency_key IN "+list, args...)
	if err != nil {
		return nil, err
	}
	results := make([]ImportResult, len(sales))
	for _, found := range existing {
		i := slices.Index(keys, found.Key)
		results[i] = ImportResult{ID: found.ID, Existed: true, Differs: !bytes.Equal(found.Digest, sales[i].Digest)}
	}
	for i, shop := range shopIDs {
		results[i].UnknownShop = !results[i].Existed && shop != 0 && !slices.Contains(knownShops, shop)
	}
	return results, nil
}
