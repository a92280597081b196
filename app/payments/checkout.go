package payments

import (
	"cmp"
	"context"
	"slices"

	"seckill/app/ledger"
	"seckill/app/sale"
)

var errNoProvider = sale.Refuse(sale.CodeNoProvider, "no such payment provider is set up for this order")

// TakesPayments reports whether StartCheckout has a provider to use.
func (s *Service) TakesPayments() bool { return len(s.offered) > 0 }

// StartCheckout gives an order a grace period past its deadline, and then begins its payment.
// If no provider is named, it uses the default one.
func (s *Service) StartCheckout(
	ctx context.Context, shopper sale.Shopper, orderID sale.OrderID, provider sale.Provider,
) (sale.Checkout, error) {
	if provider == "" && s.TakesPayments() {
		provider = s.offered[0]
	}
	isRehearsal := shopper.Source == sale.SourceTest // The shop's systems must never see one.
	if isRehearsal || !slices.Contains(s.offered, provider) {
		_, err := s.orders.Reader.OwnOrder(ctx, shopper, orderID)
		return sale.Checkout{}, cmp.Or(err, errNoProvider)
	}

	order, err := s.orders.Apply(ctx, sale.Command{
		Action: sale.StartCheckout, OrderID: orderID, Shopper: shopper, Grace: sale.CheckoutGrace,
	})
	if err != nil {
		return sale.Checkout{}, err
	}
	if order.Grace == sale.SessionGrace {
		open, err := s.ledger.Session(ctx, orderID)
		if err != nil {
			return sale.Checkout{}, err
		}
		if open != nil && open.Provider == provider {
			return sale.Checkout{URL: open.URL}, nil
		}
	}
	return s.begin(ctx, order, provider)
}

func (s *Service) begin(ctx context.Context, order *sale.Order, provider sale.Provider) (sale.Checkout, error) {
	orderSale, err := s.catalog.Sale(ctx, order.ID.Sale())
	if err != nil {
		return sale.Checkout{}, err
	}
	checkout, err := s.providers[provider].Begin(ctx, order, orderSale)
	s.logRefusal(err, provider, order.ID, "begin a payment")
	if err != nil || checkout.Session == "" {
		return checkout, err
	}
	session := &ledger.Session{
		Provider: provider, ID: checkout.Session, URL: checkout.URL, ExpiresAt: checkout.ExpiresAt,
	}
	return s.saveSession(ctx, order, session)
}

// saveSession reveals a session's URL only once the session is stored, and so is sure to be closed with its order.
// If another request has stored a session first, that one's URL is returned, and nobody can pay this one.
func (s *Service) saveSession(ctx context.Context, order *sale.Order, session *ledger.Session) (sale.Checkout, error) {
	saved, err := s.ledger.SaveSession(ctx, order, session)
	if err != nil {
		return sale.Checkout{}, err
	}
	keepOpen := sale.Command{Action: sale.StartCheckout, OrderID: order.ID, Grace: sale.SessionGrace}
	if _, err := s.orders.Apply(ctx, keepOpen); err != nil {
		_ = s.ledger.CloseSessionSoon(ctx, order.ID) // If this fails, it is closed at the order's deadline.
		return sale.Checkout{}, err
	}
	return sale.Checkout{URL: saved.URL}, nil
}
