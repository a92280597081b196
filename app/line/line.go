// Package line lets shoppers wait for units. It covers joining and leaving a sale's line, a shopper's place in it,
// the draw, and the offers made when units come back.
//
// The ledger has the entries. Each process also keeps an index of each line in memory, from which it reads positions.
package line

import (
	"seckill/app/catalog"
	"seckill/app/ledger"
	"seckill/app/orders"
	"seckill/app/platform"
	"seckill/app/platform/batch"
	"seckill/app/sale"
)

// Config is what this package works with.
type Config struct {
	Env     platform.Env
	Ledger  Ledger
	Gate    Gate
	Orders  *orders.Service
	Catalog *catalog.Catalog
}

// A Service changes lines. It is safe for concurrent use, and any number of processes may run one on the same stores.
type Service struct {
	env    platform.Env
	ledger Ledger
	gate   Gate
	orders *orders.Service

	indexes *indexCache
	reader  *Reader
	joins   *batch.Group[sale.ID, sale.Attempt, ledger.JoinResult]
	leaves  *batch.Group[sale.ID, sale.Shopper, error]
}

// New starts nothing. The loop is MakeOffers.
func New(config Config) *Service {
	env := config.Env
	s := &Service{env: env, ledger: config.Ledger, gate: config.Gate, orders: config.Orders}
	s.indexes = newIndexCache(env, config.Ledger)
	s.reader = newReader(env, config.Ledger, config.Catalog, s.indexes.current)
	s.joins = batch.New(env.Batching("join", ledger.MaxBatch, platform.RequestTimeout), s.addEntries)
	s.leaves = batch.New(env.Batching("leave", ledger.MaxBatch, platform.RequestTimeout), s.removeEntries)
	return s
}

// NewReader returns a reader with connections of its own. It shares the Service's indexes.
func (s *Service) NewReader(from LedgerReader) *Reader {
	return newReader(s.env, from, s.reader.catalog, s.indexes.limitedForReaders(s.env))
}

// Waiting counts the requests that are waiting to join a line.
func (s *Service) Waiting() int { return s.joins.Waiting() }
