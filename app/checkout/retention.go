package checkout

import (
	"context"
	"errors"
	"time"
)

// Prune forgets what is only kept for a time.
func (s *Service) Prune(ctx context.Context, keepDeliveriesFor time.Duration) error {
	_, pulseErr := inSteps(ctx, s.pulse.Prune)
	_, err := inSteps(ctx, func(ctx context.Context) (int, error) { return s.ledger.PruneDeliveries(ctx, keepDeliveriesFor) })
	return errors.Join(pulseErr, err)
}
