package worker

import (
	"context"

	"seckill/app/ledger"
	"seckill/app/sale"
)

const maxProviderCalls = 16

// refunder has each provider pay back what is owed through it.
func (w *worker) refunder(ctx context.Context) {
	errands(ctx, w, "refunder", maxProviderCalls, w.Ledger.ClaimRefunds, w.Checkout.PayBack, func(r *ledger.Refund) sale.OrderID { return r.OrderID })
}

// closer ends the sessions of orders that are closed or due.
func (w *worker) closer(ctx context.Context) {
	errands(ctx, w, "closer", maxProviderCalls, w.Ledger.ClaimSessions, w.Checkout.CloseSession, func(s *ledger.Session) sale.OrderID { return s.OrderID })
}
