// Package admin creates, edits, imports and deletes sales and shops. When a change to a sale returns, the sale's gate
// has the change too.
package admin

import (
	"context"

	"seckill/app/catalog"
	"seckill/app/platform"
	"seckill/app/platform/batch"
	"seckill/app/reconcile"
	"seckill/app/sale"
)

// Config is what this package works with.
type Config struct {
	Env        platform.Env
	Ledger     Ledger
	Gate       Gate
	Reconciler *reconcile.Reconciler
	// Catalog is told of each change, so that this process shows it at once.
	Catalog *catalog.Catalog
	Sales   *catalog.Reader
}

// A Service is safe for concurrent use, and any number of processes may run one on the same stores.
type Service struct {
	env        platform.Env
	ledger     Ledger
	gate       Gate
	reconciler *reconcile.Reconciler
	catalog    *catalog.Catalog
	sales      *catalog.Reader
	// edits runs one edit of a sale at a time, since racing editors would only make each other try again.
	edits *batch.Group[sale.ID, edit, sale.Sale]
}

// New returns a service on the given stores.
func New(config Config) *Service {
	s := &Service{
		env: config.Env, ledger: config.Ledger, gate: config.Gate,
		reconciler: config.Reconciler, catalog: config.Catalog, sales: config.Sales,
	}
	run := func(ctx context.Context, id sale.ID, edits []edit) ([]sale.Sale, error) {
		edited, err := s.editWithRetries(ctx, id, edits[0])
		return []sale.Sale{edited}, err
	}
	s.edits = batch.New(s.env.Batching("revise", 1, platform.RequestTimeout), run)
	return s
}
