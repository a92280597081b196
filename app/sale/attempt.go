package sale

import (
	"cmp"
	"time"
)

// An Attempt is a shopper's request to order.
type Attempt struct {
	Shopper Shopper
	// SKU may be empty in a sale of one item.
	SKU      string
	Quantity int64
	// Price is the price of one unit that the shopper agreed to, or nil to accept any price.
	// Currency may be given with it.
	Price      *int64
	Currency   string
	Metadata   Metadata
	Claims     Claims
	RequestKey RequestKey
	// Blocked says that an operator has blocked the shopper.
	Blocked bool
}

// Validate checks what can be checked without knowing the sale.
func (a *Attempt) Validate() error {
	if len(a.SKU) > MaxSKUBytes {
		return ErrUnknownSKU
	}
	return cmp.Or(checkRange("quantity", a.Quantity, 1, MaxQuantity), a.validatePrice())
}

func (a *Attempt) validatePrice() error {
	switch {
	case a.Price == nil && a.Currency != "":
		return Invalid("price", "is required with currency")
	case a.Price == nil:
		return nil
	case a.Currency != "":
		return cmp.Or(checkRange("price", *a.Price, 0, MaxAmount), checkCurrency(a.Currency))
	default:
		return checkRange("price", *a.Price, 0, MaxAmount)
	}
}

// HasKeyOf reports whether an earlier copy of this request made the order.
func (a *Attempt) HasKeyOf(order *Order) bool {
	return a.RequestKey != "" && a.RequestKey == order.RequestKey
}

// CheckRepeat returns nil if the attempt asks for the same item and quantity as the shopper's order.
func (a *Attempt) CheckRepeat(held *Order) error {
	switch {
	case a.asksFor(held.SKU, held.Quantity):
		return nil
	case a.HasKeyOf(held):
		return &Error{
			Code:    CodeKeyReused,
			OrderID: held.ID,
			Detail:  "that Idempotency-Key was used for a different order",
		}
	default:
		return &Error{
			Code:    CodeAlreadyOrdered,
			OrderID: held.ID,
			Detail:  "you already hold a different order in this sale",
		}
	}
}

func (a *Attempt) asksFor(sku string, quantity int64) bool {
	return (a.SKU == "" || a.SKU == sku) && a.Quantity == quantity
}

// CheckAttempt returns the item that an attempt asks for, or the reason why the sale's terms refuse
// the attempt. It gives the same reasons in the same order as admit.lua. Only that script also
// checks holds, lapses and the units that are left. It also refuses to sell before the start or in
// a draw. This does not, because shoppers may join a draw's line then.
func (s *Sale) CheckAttempt(a *Attempt, now time.Time) (*Item, error) {
	item := s.Item(cmp.Or(a.SKU, s.Items[0].SKU))
	switch {
	case !s.VisibleTo(a.Shopper.Source, now):
		return nil, ErrNoSuchSale
	case a.SKU == "" && len(s.Items) > 1:
		return nil, ErrSKURequired
	case item == nil:
		return nil, ErrUnknownSKU
	case a.Blocked:
		return nil, ErrBlocked
	case !s.acceptsClaims(a.Claims):
		return nil, ErrLacksClaim
	case a.Quantity > s.MaxQuantity:
		return nil, ErrOverMaxQuantity
	case !now.Before(s.EndsAt):
		return nil, ErrEnded
	case s.Paused:
		return nil, ErrPaused
	default:
		return item, nil
	}
}

func (s *Sale) acceptsClaims(claims Claims) bool {
	return s.RequiredClaim == "" || claims.Has(s.RequiredClaim)
}

// acceptsPrice reports whether the shopper agreed to this price, or named no price.
func (a *Attempt) acceptsPrice(price int64, currency string) bool {
	if a.Price == nil {
		return true
	}
	return *a.Price == price && (a.Currency == "" || a.Currency == currency)
}
