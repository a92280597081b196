package checkout

import (
	"context"
	"fmt"
	"slices"

	"seckill/app/ledger"
	"seckill/app/sale"
)

// A Provider takes money and gives it back.
type Provider interface {
	// Begin starts a payment for an order in a sale with that title.
	Begin(ctx context.Context, order *sale.Order, title string) (sale.Checkout, error)
	// Close ends a session that Begin opened, and returns its payment if the shopper got there first.
	Close(ctx context.Context, session string) (*sale.Payment, error)
	// Refund asks for what is left of a payment to go back, and reports whether it has. If not, the provider
	// will say so later. It is safe to repeat, and tries counts the calls that have failed.
	Refund(ctx context.Context, payment *sale.Payment, tries int) (done bool, err error)
	// Refunded says how much of a payment has gone back by now.
	Refunded(ctx context.Context, payment *sale.Payment) (int64, error)
}

var errNoProvider = sale.Refuse(sale.CodeNoProvider, "no such payment provider is set up for this order")

// TakesPayments reports whether StartCheckout has a provider.
func (s *Service) TakesPayments() bool { return len(s.offered) > 0 }

// StartCheckout holds an order for a little past its deadline, and then begins its payment.
// With no provider named, it takes the first on offer.
func (s *Service) StartCheckout(ctx context.Context, shopper sale.Shopper, orderID sale.OrderID, with sale.Provider) (sale.Checkout, error) {
	if with == "" && len(s.offered) > 0 {
		with = s.offered[0]
	}
	// The shop's systems never see a rehearsal.
	if !slices.Contains(s.offered, with) || shopper.Source == sale.SourceTest {
		if _, err := s.OwnOrder(ctx, shopper, orderID); err != nil {
			return sale.Checkout{}, err
		}
		return sale.Checkout{}, errNoProvider
	}
	order, err := s.command(ctx, sale.Command{Action: sale.StartCheckout, OrderID: orderID, Shopper: shopper, Grace: sale.CheckoutGrace})
	if err != nil {
		return sale.Checkout{}, err
	}
	if order.Grace == sale.SessionGrace {
		if open, err := s.ledger.Session(ctx, orderID); err != nil {
			return sale.Checkout{}, err
		} else if open != nil && open.Provider == with {
			return sale.Checkout{URL: open.URL}, nil
		}
	}

	from, err := s.catalogue.sale(ctx, orderID.Sale())
	if err != nil {
		return sale.Checkout{}, err
	}
	checkout, err := s.providers[with].Begin(ctx, order, from.Title)
	if err != nil || checkout.Session == "" {
		return checkout, err
	}
	return s.keepSession(ctx, order, &ledger.Session{Provider: with, ID: checkout.Session, URL: checkout.URL, LapsesAt: checkout.LapsesAt})
}

func (s *Service) provider(name sale.Provider) (Provider, error) {
	if provider := s.providers[name]; provider != nil {
		return provider, nil
	}
	return nil, fmt.Errorf("this process lacks the settings for %s", name)
}
