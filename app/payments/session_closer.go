package payments

import (
	"context"
	"errors"
	"slices"
	"time"

	"seckill/app/ledger"
	"seckill/app/platform/metrics"
	"seckill/app/sale"
	"seckill/app/worker"
)

// giveUpAfter ends the tries at a session that expired long ago. Its account may no longer be ours.
const giveUpAfter = 30 * 24 * time.Hour

// CloseSessions is the loop that ends the provider's session of each order that is closed or due. A due order expires
// only after that, because the session may have been paid, and its callback lost.
func (s *Service) CloseSessions(ctx context.Context) {
	worker.Jobs[ledger.Session]{
		Name: "closer", Runners: maxProviderCalls, Settings: s.settings, Throttle: s.throttle,
		Claim:   s.ledger.ClaimSessions,
		Do:      s.closeOrPostpone,
		OrderID: func(session *ledger.Session) sale.OrderID { return session.OrderID },
	}.Run(ctx, s.env)
}

func (s *Service) closeOrPostpone(ctx context.Context, session *ledger.Session) error {
	err := s.closeSession(ctx, session)
	if err == nil {
		return nil
	}
	ctx, cancel := s.env.CleanupContext(ctx)
	defer cancel()
	if session.Now.After(session.ExpiresAt.Add(giveUpAfter)) {
		s.env.Log.Error("gave up asking whether a session was paid",
			"order_id", session.OrderID, "session", session.ID, "error", err)
		return s.ledger.DeleteSession(ctx, session)
	}
	return errors.Join(err, s.ledger.PostponeSession(ctx, session))
}

func (s *Service) closeSession(ctx context.Context, session *ledger.Session) error {
	order, err := s.orders.Reader.Order(ctx, session.OrderID)
	if err != nil {
		return err
	}
	if until := session.NeededUntil(order); until.After(session.Now) {
		return s.ledger.KeepSessionOpen(ctx, session, until)
	}

	paymentIsKnown := slices.ContainsFunc(order.Payments, func(p sale.Payment) bool {
		return p.Provider == session.Provider && !p.Provisional
	})
	if !paymentIsKnown {
		if err := s.closeAtProvider(ctx, session); err != nil {
			return err
		}
	}
	if order.Status == sale.Unpaid {
		if _, err := s.orders.Apply(ctx, sale.Command{Action: sale.EndSession, OrderID: order.ID}); err != nil {
			return err
		}
	}
	return s.ledger.DeleteSession(ctx, session)
}

// closeAtProvider is also the backstop for a lost callback: it stores the payment if the session was paid.
func (s *Service) closeAtProvider(ctx context.Context, session *ledger.Session) error {
	provider, err := s.provider(session.Provider)
	if err != nil {
		return err
	}
	payment, err := provider.Close(ctx, session.ID)
	s.logRefusal(err, session.Provider, session.OrderID, "close a session")
	if err != nil || payment == nil {
		return err
	}
	s.env.Metrics.CountBackstop(metrics.BackstopAsk, 1)
	return s.orders.ApplyReport(ctx, sale.PaymentSucceeded, *payment)
}
