// Package catalog reads sales and shops. A Reader asks the stores each time, as operators need. A Catalog caches
// what shoppers read, for less than a second.
package catalog

import (
	"context"

	"seckill/app/ledger"
	"seckill/app/platform"
	"seckill/app/platform/readcache"
	"seckill/app/sale"
)

// maxCachedBytes bounds each of a catalog's caches.
const maxCachedBytes = 32 << 20

// A Catalog hands out shared values, which must not be changed.
type Catalog struct {
	env       platform.Env
	sales     *readcache.Cache[sale.ID, sale.Sale]
	salePages *readcache.Cache[ledger.SaleQuery, Page[sale.Sale]]
	shops     *readcache.Cache[sale.ShopID, sale.Shop]
	shopPages *readcache.Cache[ledger.ShopQuery, Page[sale.Shop]]
}

// New returns an empty catalog, which loads through the given reader.
func New(from *Reader) *Catalog {
	config := from.env.Caching("catalogue")
	return &Catalog{
		env:       from.env,
		sales:     readcache.NewSized(maxCachedBytes, (*sale.Sale).Size, config, from.salesByID),
		salePages: readcache.NewSized(maxCachedBytes, (*Page[sale.Sale]).Size, config, readcache.Each(from.Sales)),
		shops:     readcache.NewSized(maxCachedBytes, (*sale.Shop).Size, config, from.shopsByID),
		shopPages: readcache.NewSized(maxCachedBytes, (*Page[sale.Shop]).Size, config, readcache.Each(from.shops)),
	}
}

// Sale reads a sale, whether or not shoppers can see it.
func (c *Catalog) Sale(ctx context.Context, id sale.ID) (*sale.Sale, error) {
	found, err := c.sales.Get(ctx, id)
	if err == nil && found == nil {
		return nil, sale.ErrNoSuchSale
	}
	return found, err
}

// VisibleSale reads a sale if shoppers from the given source can see it.
func (c *Catalog) VisibleSale(ctx context.Context, id sale.ID, source sale.Source) (*sale.Sale, error) {
	found, err := c.Sale(ctx, id)
	if err == nil && !found.VisibleTo(source, c.env.Now()) {
		return nil, sale.ErrNoSuchSale
	}
	return found, err
}

// VisibleSales reads sales that the caller has just found to be visible. The result has nil for each that is not.
func (c *Catalog) VisibleSales(ctx context.Context, ids []sale.ID) ([]*sale.Sale, error) {
	sales, err := c.sales.GetAll(ctx, ids)
	if err != nil {
		return nil, err
	}
	for i, id := range ids {
		if c.isPublic(sales[i]) {
			continue
		}
		// The cached copy may only be old, and that must not leave a gap in a list.
		c.sales.Forget(id)
		sales[i], err = c.sales.Get(ctx, id)
		if err != nil {
			return nil, err
		}
		if !c.isPublic(sales[i]) {
			sales[i] = nil
		}
	}
	return sales, nil
}

func (c *Catalog) isPublic(found *sale.Sale) bool {
	return found != nil && found.VisibleTo(sale.SourceJWT, c.env.Now())
}

// PublicSales reads a page of the sales that anyone can see.
func (c *Catalog) PublicSales(ctx context.Context, query ledger.SaleQuery) (*Page[sale.Sale], error) {
	query.Public = true
	return c.salePages.Get(ctx, query)
}

// Shop reads a shop.
func (c *Catalog) Shop(ctx context.Context, id sale.ShopID) (*sale.Shop, error) {
	found, err := c.shops.Get(ctx, id)
	if err == nil && found == nil {
		return nil, sale.ErrNoSuchShop
	}
	return found, err
}

// ShopsByID reads many shops. The result has nil for each that does not exist.
func (c *Catalog) ShopsByID(ctx context.Context, ids []sale.ShopID) ([]*sale.Shop, error) {
	return c.shops.GetAll(ctx, ids)
}

// Shops reads a page of shops.
func (c *Catalog) Shops(ctx context.Context, query ledger.ShopQuery) (*Page[sale.Shop], error) {
	return c.shopPages.Get(ctx, query)
}

// ForgetSale lets the process that has edited a sale show the edit at once.
func (c *Catalog) ForgetSale(id sale.ID) {
	c.sales.Forget(id)
	c.salePages.ForgetAll()
}

// ForgetShop is ForgetSale for a shop.
func (c *Catalog) ForgetShop(id sale.ShopID) {
	c.shops.Forget(id)
	c.shopPages.ForgetAll()
}
