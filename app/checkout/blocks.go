package checkout

import (
	"context"
	"sync"
	"time"

	"seckill/app/ledger"
	"seckill/app/pause"
	"seckill/app/sale"
)

const blocksInterval = 250 * time.Millisecond

// A blocklist is this process's copy of the blocks in force, so that a purchase need not ask MySQL.
type blocklist struct {
	mu       sync.RWMutex
	shoppers map[sale.Shopper]struct{}
	version  int64
}

func (b *blocklist) has(shopper sale.Shopper) bool {
	b.mu.RLock()
	defer b.mu.RUnlock()
	_, blocked := b.shoppers[shopper]
	return blocked
}

// apply returns the version that the list has reached.
func (b *blocklist) apply(changes []ledger.Block) int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, change := range changes {
		if change.Version <= b.version {
			continue
		}
		if b.version = change.Version; change.Blocked {
			b.shoppers[change.Shopper] = struct{}{}
		} else {
			delete(b.shoppers, change.Shopper)
		}
	}
	return b.version
}

// LoadBlocks brings the process's copy up to date.
func (s *Service) LoadBlocks(ctx context.Context) error {
	version := s.blocked.apply(nil)
	_, err := inSteps(ctx, func(ctx context.Context) (int, error) {
		changes, err := s.ledger.BlocksSince(ctx, version)
		version = s.blocked.apply(changes)
		return len(changes), err
	})
	return err
}

// FollowBlocks keeps it so until ctx ends. While MySQL is away the copy stands, and nobody can change the list.
func (s *Service) FollowBlocks(ctx context.Context) {
	for pause.For(ctx, blocksInterval) == nil {
		_ = s.LoadBlocks(ctx)
	}
}

// SetBlock keeps a shopper from ordering and from being offered anything, or lifts that. Their orders stand.
func (s *Service) SetBlock(ctx context.Context, shopper sale.Shopper, blocked bool, reason string) error {
	if err := s.ledger.SetBlock(ctx, shopper, blocked, reason); err != nil {
		return err
	}
	return s.LoadBlocks(ctx)
}

// Blocks reads a page of the blocks in force.
func (s *Service) Blocks(ctx context.Context, below int64, limit int) ([]ledger.Block, error) {
	return s.ledger.Blocks(ctx, below, limit)
}
