package checkout

import (
	"context"
	"errors"
	"slices"

	"seckill/app/gate"
	"seckill/app/ledger"
	"seckill/app/metrics"
	"seckill/app/sale"
)

// release pays what is owed to the gate, and returns how many of the holds it still had.
func (s *Service) release(ctx context.Context, id sale.ID, owed ledger.Owed) (ended int64, err error) {
	if len(owed.Orders) == 0 {
		return 0, nil
	}
	for chunk := range slices.Chunk(owed.Orders, gate.MaxBatch) {
		count, err := s.gate.Release(ctx, id, chunk)
		if ended += count; err != nil {
			return ended, err
		}
	}
	return ended, s.ledger.MarkReleased(ctx, owed)
}

// Restock makes the releases that failed, or whose process died, after their commit.
func (s *Service) Restock(ctx context.Context, id sale.ID) error {
	if err := s.restock(ctx, id); !errors.Is(err, gate.ErrClosed) {
		return err
	}
	return nil // they stay owed until it is rebuilt
}

func (s *Service) restock(ctx context.Context, id sale.ID) (err error) {
	for owed := (ledger.Owed{More: true}); owed.More && err == nil; {
		step, cancel := context.WithTimeout(ctx, stepTimeout)
		var missed int64
		if owed, err = s.ledger.Owed(step, id); err == nil {
			missed, err = s.release(step, id, owed)
		}
		cancel()
		s.metrics.Backstop(metrics.BackstopRestock, int(missed))
	}
	return err
}
