package ledger

import (
	"context"

	"github.com/jmoiron/sqlx"

	"seckill/app/platform/database"
	"seckill/app/sale"
)

var errNameInUse = sale.Refuse(sale.CodeNameInUse, "another shop has that name")

func selectShops(ctx context.Context, q sqlx.QueryerContext, rest string, args ...any) ([]sale.Shop, error) {
	return database.Select[sale.Shop](ctx, q, "SELECT id, name, description, image_url FROM shops "+rest, args...)
}

// ShopsByID reads those of the shops that exist.
func (l *Ledger) ShopsByID(ctx context.Context, ids []sale.ShopID) ([]sale.Shop, error) {
	list, args := database.In(nil, ids)
	return selectShops(ctx, l.db, "WHERE id IN "+list, args...)
}

// A ShopQuery asks for a page of shops, newest first.
type ShopQuery struct {
	After sale.ShopID
	Limit int
}

// Shops reads a page of shops.
func (l *Ledger) Shops(ctx context.Context, query ShopQuery) ([]sale.Shop, error) {
	var where database.Conditions
	where.AddIf(query.After != 0, "id < ?", query.After)
	return selectShops(ctx, l.db, where.SQL+" ORDER BY id DESC LIMIT ?", append(where.Args, query.Limit)...)
}

// CreateShop stores a shop. If an identical shop exists it returns that one, so that the request can be repeated.
func (l *Ledger) CreateShop(ctx context.Context, shop sale.Shop) (sale.Shop, error) {
	_, err := database.Exec(ctx, l.db, "INSERT INTO shops (name, description, image_url) VALUES (?, ?, ?)",
		shop.Name, shop.Description, shop.ImageURL)
	if err != nil && !database.IsError(err, database.DuplicateKey) {
		return shop, err
	}
	named, err := selectShops(ctx, l.db, "WHERE name = ?", shop.Name)
	switch {
	case err != nil:
		return shop, err
	case len(named) == 0 || named[0].Display != shop.Display:
		return shop, errNameInUse
	default:
		return named[0], nil
	}
}

// UpdateShop applies a change to a shop.
func (l *Ledger) UpdateShop(ctx context.Context, id sale.ShopID, change sale.ShopChange) (next sale.Shop, err error) {
	err = l.db.Transact(ctx, func(tx *sqlx.Conn) error {
		current, err := selectShops(ctx, tx, "WHERE id = ? FOR UPDATE", id)
		if err != nil {
			return err
		}
		if len(current) == 0 {
			return sale.ErrNoSuchShop
		}
		if next, err = current[0].Apply(change); err != nil {
			return err
		}
		_, err = database.Exec(ctx, tx, "UPDATE shops SET name = ?, description = ?, image_url = ? WHERE id = ?",
			next.Name, next.Description, next.ImageURL, id)
		if database.IsError(err, database.DuplicateKey) {
			return errNameInUse
		}
		return err
	})
	return next, err
}

// DeleteShop removes a shop that has no sales.
func (l *Ledger) DeleteShop(ctx context.Context, id sale.ShopID) error {
	matched, err := database.Exec(ctx, l.db, "DELETE FROM shops WHERE id = ?", id)
	switch {
	case database.IsError(err, database.HasChildRows):
		return sale.Refuse(sale.CodeHasSales, "sales belong to the shop; give them another shop_id, or none")
	case err == nil && matched == 0:
		return sale.ErrNoSuchShop
	default:
		return err
	}
}
