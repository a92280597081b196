package checkout

import (
	"context"
	"errors"
	"time"

	"github.com/maypok86/otter/v2"

	"seckill/app/gate"
	"seckill/app/ledger"
	"seckill/app/sale"
)

// catalogueTTL keeps what shoppers read well under a second old.
const catalogueTTL = 500 * time.Millisecond

// The catalogue lets a crowd read sales for the price of one reading.
type catalogue struct {
	service *Service
	sales   *otter.Cache[sale.ID, *sale.Sale] // nil for an unknown id
	pages   *otter.Cache[ledger.SaleQuery, []sale.Sale]
}

func newCatalogue(s *Service) *catalogue {
	return &catalogue{
		service: s,
		sales:   newCache[sale.ID, *sale.Sale](10_000, catalogueTTL),
		pages:   newCache[ledger.SaleQuery, []sale.Sale](100, catalogueTTL),
	}
}

func newCache[K comparable, V any](size int, ttl time.Duration) *otter.Cache[K, V] {
	return otter.Must(&otter.Options[K, V]{MaximumSize: size, ExpiryCalculator: otter.ExpiryWriting[K, V](ttl)})
}

func (c *catalogue) sale(ctx context.Context, id sale.ID) (*sale.Sale, error) {
	// Joining a reading under way cannot be cut short, so a caller needs time for all of it.
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < readTimeout {
		return nil, context.DeadlineExceeded
	}
	found, err := c.sales.Get(ctx, id, otter.LoaderFunc[sale.ID, *sale.Sale](func(ctx context.Context, id sale.ID) (*sale.Sale, error) {
		// Short, because whoever joins this reading waits for it, whatever their own deadline.
		ctx, cancel := context.WithTimeout(ctx, readTimeout)
		defer cancel()
		found, err := c.service.Sale(ctx, id)
		if errors.Is(err, sale.ErrNoSuchSale) {
			err = nil
		}
		return found, err
	}))
	if err == nil && found == nil {
		err = sale.ErrNoSuchSale
	}
	return found, err
}

func (c *catalogue) forget(id sale.ID) {
	c.sales.Invalidate(id)
	c.pages.InvalidateAll()
}

// VisibleSale reads a sale as shoppers from a source see it. The result is shared and must not be changed.
func (s *Service) VisibleSale(ctx context.Context, id sale.ID, source sale.Source) (*sale.Sale, error) {
	found, err := s.catalogue.sale(ctx, id)
	if err == nil && !found.VisibleTo(source, time.Now()) {
		return nil, sale.ErrNoSuchSale
	}
	return found, err
}

// Sales reads a page of sales. A public page is shared and must not be changed.
func (s *Service) Sales(ctx context.Context, query ledger.SaleQuery) ([]sale.Sale, error) {
	if query.Public {
		return s.catalogue.pages.Get(ctx, query, otter.LoaderFunc[ledger.SaleQuery, []sale.Sale](s.readSales))
	}
	return s.readSales(ctx, query)
}

// Sale reads any sale as it is now.
func (s *Service) Sale(ctx context.Context, id sale.ID) (*sale.Sale, error) {
	stored, err := s.storedSale(ctx, id)
	if err != nil {
		return nil, err
	}
	return &s.withGateCounts(ctx, stored.Sale)[0], nil
}

func (s *Service) readSales(ctx context.Context, query ledger.SaleQuery) ([]sale.Sale, error) {
	stored, err := s.ledger.Sales(ctx, query)
	sales := make([]sale.Sale, len(stored))
	for i := range stored {
		sales[i] = stored[i].Sale
	}
	return s.withGateCounts(ctx, sales...), err
}

func (s *Service) storedSale(ctx context.Context, id sale.ID) (*ledger.Stored, error) {
	stored, err := s.ledger.Sale(ctx, id)
	if err == nil && stored.Deleted {
		return nil, sale.ErrNoSuchSale
	}
	return stored, err
}

// withGateCounts counts queued orders too, where the gate can tell. Elsewhere the ledger's counts stand.
func (s *Service) withGateCounts(ctx context.Context, sales ...sale.Sale) []sale.Sale {
	ids := make([]sale.ID, len(sales))
	for i := range sales {
		ids[i] = sales[i].ID
	}
	statuses, _ := s.gate.Statuses(ctx, ids)
	for i := range statuses {
		countFromGate(&sales[i], &statuses[i])
	}
	return sales
}

func countFromGate(s *sale.Sale, status *gate.Status) {
	if status.Open && !s.Settled {
		for i, item := range s.Items {
			s.Items[i].Used = status.Item(item.SKU).Used
		}
	}
}
