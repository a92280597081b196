package reconcile

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"seckill/app/gate"
	"seckill/app/ledger"
	"seckill/app/sale"
)

func TestUpkeepOf(t *testing.T) {
	now := time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)
	soon, past := now.Add(time.Second), now.Add(-time.Second)
	longEnded := now.Add(-settleAfter - time.Second)

	tests := []struct {
		name   string
		change func(*ledger.StoredSale, *gate.Status)
		want   upkeep
	}{
		{"selling", func(*ledger.StoredSale, *gate.Status) {}, noUpkeep},
		{"settled", func(s *ledger.StoredSale, _ *gate.Status) { s.Settled = true }, dropGate},
		{"far off", func(s *ledger.StoredSale, _ *gate.Status) { s.StartsAt = soon.Add(sale.GateLead) }, dropGate},
		{"far off, with a line", func(s *ledger.StoredSale, _ *gate.Status) {
			s.StartsAt = soon.Add(sale.GateLead)
			s.Line.Length = 1
		}, noUpkeep},
		{"an editor is at work", func(s *ledger.StoredSale, _ *gate.Status) {
			s.NarrowingUntil = soon
			s.TermsVersion++
		}, noUpkeep},
		{"settled during an edit", func(s *ledger.StoredSale, _ *gate.Status) {
			s.NarrowingUntil = soon
			s.Settled = true
		}, dropGate},
		{"an editor died before its commit", func(s *ledger.StoredSale, _ *gate.Status) {
			s.NarrowingUntil = past
			s.TermsVersion++
		}, undoNarrowing},
		{"an editor died after its commit", func(s *ledger.StoredSale, _ *gate.Status) { s.TermsVersion++ }, copyTerms},
		{"edited since the ledger was read", func(_ *ledger.StoredSale, g *gate.Status) { g.TermsVersion++ }, noUpkeep},
		{"just ended", func(s *ledger.StoredSale, _ *gate.Status) { s.EndsAt = past }, noUpkeep},
		{"long ended", func(s *ledger.StoredSale, _ *gate.Status) { s.EndsAt = longEnded }, settle},
		{"long ended, with a queued order", func(s *ledger.StoredSale, g *gate.Status) {
			s.EndsAt = longEnded
			g.Queued = 1
		}, noUpkeep},
	}
	for _, test := range tests {
		selling := sale.Sale{StartsAt: now.Add(-time.Hour), EndsAt: now.Add(time.Hour), TermsVersion: 3}
		view := &gateView{
			stored: ledger.StoredSale{Sale: selling, Now: now},
			status: gate.Status{Open: true, Now: now, TermsVersion: 3},
		}
		test.change(&view.stored, &view.status)
		assert.Equal(t, test.want, upkeepOf(view), test.name)
	}
}
