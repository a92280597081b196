package orders

import (
	"context"
	"sync"
	"time"

	"seckill/app/ledger"
	"seckill/app/sale"
)

const blocklistInterval = 250 * time.Millisecond

// A Blocklist is this process's copy of the blocked shoppers, so that a purchase need not ask MySQL.
type Blocklist struct {
	*deps

	mu       sync.RWMutex
	shoppers map[sale.Shopper]struct{}
	version  int64
}

func newBlocklist(shared *deps) *Blocklist {
	return &Blocklist{deps: shared, shoppers: map[sale.Shopper]struct{}{}}
}

// Has reports whether a shopper is blocked.
func (b *Blocklist) Has(shopper sale.Shopper) bool {
	b.mu.RLock()
	defer b.mu.RUnlock()
	_, blocked := b.shoppers[shopper]
	return blocked
}

// Set blocks or unblocks a shopper. A blocked shopper cannot order and gets no offers, but keeps her orders.
func (b *Blocklist) Set(ctx context.Context, shopper sale.Shopper, blocked bool, reason string) error {
	if err := b.ledger.SetBlock(ctx, shopper, blocked, reason); err != nil {
		return err
	}
	return b.Load(ctx)
}

// Load brings the copy up to date.
func (b *Blocklist) Load(ctx context.Context) error {
	_, err := b.env.RepeatWhileFull(ctx, func(ctx context.Context) (int, error) {
		changes, err := b.ledger.BlocksSince(ctx, b.loadedVersion())
		b.apply(changes)
		return len(changes), err
	})
	return err
}

// Follow is the loop that keeps the copy up to date. It ignores errors: while MySQL is down, the list cannot change.
func (b *Blocklist) Follow(ctx context.Context) {
	for b.env.Sleep(ctx, blocklistInterval) == nil {
		_ = b.Load(ctx)
	}
}

func (b *Blocklist) loadedVersion() int64 {
	b.mu.RLock()
	defer b.mu.RUnlock()
	return b.version
}

func (b *Blocklist) apply(changes []ledger.Block) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, change := range changes {
		if change.Version <= b.version {
			continue // A concurrent load has applied it.
		}
		b.version = change.Version
		if change.Blocked {
			b.shoppers[change.Shopper] = struct{}{}
		} else {
			delete(b.shoppers, change.Shopper)
		}
	}
}
