package sale

import (
	"cmp"
	"time"
)

// The limits of a sale.
const (
	MaxItems    = 100
	MaxSKUBytes = 64
	MaxQuantity = 1_000_000
	// MaxAmount is the largest integer that JavaScript reads exactly.
	MaxAmount = 1<<53 - 1

	maxLapses            = 1000
	maxStock             = 1_000_000_000
	maxTitleBytes        = 600
	maxWindowSeconds     = 86400
	defaultPaymentWindow = 30 * time.Minute
)

func (s *Sale) validate() error {
	err := cmp.Or(
		checkLabel("title", s.Title, maxTitleBytes),
		s.Display.validate(),
		checkTime("visible_at", s.VisibleAt),
		checkTime("starts_at", s.StartsAt),
		checkTime("ends_at", s.EndsAt),
		checkRange("max_quantity", s.MaxQuantity, 1, MaxQuantity),
		checkRange("max_lapses", s.MaxLapses, 0, maxLapses),
		checkCurrency(s.Currency),
	)
	if err != nil {
		return err
	}
	if !s.EndsAt.After(s.StartsAt) {
		return Invalid("ends_at", "must be after starts_at")
	}
	if s.RequiredClaim != "" {
		return checkLabel("required_claim", s.RequiredClaim, MaxClaimBytes)
	}
	return nil
}
