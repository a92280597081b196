package sale

import (
	"cmp"
	"time"
)

// A Status is an order's state. The package comment shows how it changes.
type Status string

// The statuses of an order.
const (
	Queued    Status = "queued"
	Unpaid    Status = "unpaid"
	Paid      Status = "paid"
	Cancelled Status = "cancelled"
	Expired   Status = "expired"
	Rejected  Status = "rejected"
	Refunded  Status = "refunded"
)

// Live reports whether an order with this status holds its units.
func (s Status) Live() bool { return s == Queued || s == Unpaid || s == Paid }

// An Order is one shopper's purchase of units of one item.
type Order struct {
	ID        OrderID
	Shopper   Shopper
	SKU       string
	Quantity  int64
	Amount    int64
	Currency  string
	Metadata  Metadata
	CreatedAt time.Time
	ExpiresAt time.Time
	// Offered marks an order that the line made for its shopper.
	Offered bool
	// Entry is the number of the entry that an offer was made for. It is not stored, so it is
	// known only until the order is recorded.
	Entry int64
	// RequestKey names the request that made the order, or is empty.
	RequestKey RequestKey
	// Epoch says which loading of the gate admitted the order.
	Epoch int64

	Status Status
	// Version is 0 while queued, and rises with each visible change.
	Version int64
	// Generation numbers the order's holds in the gate. It rises with each attempt at a revival.
	Generation int64
	// Grace is how long past ExpiresAt the order is still held.
	Grace time.Duration
	// CancelledAt is zero unless the order was cancelled.
	CancelledAt time.Time
	// WrittenOff marks a refunded order whose units are not put back on sale.
	WrittenOff bool
	Payments   []Payment
}

// Shipping is what the provider collected with the payment that paid the order, if anything.
func (o *Order) Shipping() *Shipping {
	for _, payment := range o.Payments {
		if payment.Shipping != (Shipping{}) && payment.Status != PaymentPending {
			return &payment.Shipping
		}
	}
	return nil
}

// Validate checks an order from outside the process, so that the ledger can always store it.
func (o *Order) Validate() error {
	if o.ID.Sale() == 0 {
		return Invalid("id", "is not the id of an order")
	}
	return cmp.Or(
		o.Shopper.Validate(),
		checkLabel("sku", o.SKU, MaxSKUBytes),
		checkRange("quantity", o.Quantity, 1, MaxQuantity),
		checkRange("amount", o.Amount, 0, MaxAmount),
		checkLength("currency", o.Currency, len("CNY")),
		checkTime("created_at", o.CreatedAt),
		checkTime("expires_at", o.ExpiresAt),
		checkRange("epoch", o.Epoch, 1, MaxAmount),
		o.RequestKey.validate(),
	)
}

// BySale groups orders by their sale. Each group keeps the sequence that the orders came in.
func BySale(orders []*Order) map[ID][]*Order {
	groups := map[ID][]*Order{}
	for len(orders) > 0 {
		// Neighbours are mostly of the same sale, so a whole run is appended at once.
		id := orders[0].ID.Sale()
		run := 1
		for run < len(orders) && orders[run].ID.Sale() == id {
			run++
		}
		groups[id] = append(groups[id], orders[:run]...)
		orders = orders[run:]
	}
	return groups
}
