package payments

import (
	"context"
	"time"

	"seckill/app/ledger"
	"seckill/app/sale"
)

// Ledger is what this package needs from MySQL.
type Ledger interface {
	Payment(ctx context.Context, key sale.PaymentKey) (*sale.Payment, error)

	Session(ctx context.Context, orderID sale.OrderID) (*ledger.Session, error)
	SaveSession(ctx context.Context, order *sale.Order, session *ledger.Session) (*ledger.Session, error)
	CloseSessionSoon(ctx context.Context, orderID sale.OrderID) error
	ClaimSessions(ctx context.Context, claim ledger.Claim) ([]ledger.Session, error)
	KeepSessionOpen(ctx context.Context, session *ledger.Session, until time.Time) error
	PostponeSession(ctx context.Context, session *ledger.Session) error
	DeleteSession(ctx context.Context, session *ledger.Session) error

	ClaimRefunds(ctx context.Context, claim ledger.Claim) ([]ledger.Refund, error)
	PostponeRefund(ctx context.Context, refund *ledger.Refund, problem error) error
	PollRefundLater(ctx context.Context, refund *ledger.Refund, reason string) error
	StopPollingRefund(ctx context.Context, refund *ledger.Refund) error
}
