package sale

// AddOrders records the queued orders that the aggregate does not have yet, and returns those.
// Each becomes unpaid. If its units are gone or its shopper has another live order, it is rejected
// instead, even though the gate admitted it.
func (a *Aggregate) AddOrders(queued []*Order) []*Order {
	if len(a.orders) == 0 {
		// This is the usual case. Maps of the right size need not grow step by step.
		a.orders = make(map[OrderID]*Order, len(queued))
		a.hasLiveOrder = make(map[Shopper]bool, len(queued))
	}
	added := make([]*Order, 0, len(queued))
	for _, arrived := range queued {
		if a.orders[arrived.ID] != nil {
			continue
		}
		order := new(*arrived)
		a.addOrder(order)
		added = append(added, order)
	}
	return added
}

func (a *Aggregate) addOrder(order *Order) {
	order.Version = 1
	order.Generation = 1
	if order.ExpiresAt.Before(a.Sale.ExtendedUntil) {
		order.ExpiresAt = a.Sale.ExtendedUntil
	}
	item := a.Sale.Item(order.SKU)
	if a.canTakeUnits(order, item) {
		order.Status = Unpaid
		item.Used += order.Quantity
		a.hasLiveOrder[order.Shopper] = true
	} else {
		order.Status = Rejected
		rejected := Event{Type: OrderRejected, Actor: ByLedger, At: a.Now, Order: *order, NeedsRelease: true}
		a.Events = append(a.Events, rejected)
	}
	if item != nil {
		item.Recorded++
	}
	a.orders[order.ID] = order
}

// canTakeUnits reports whether a new or expired order may become live. It prevents overselling.
func (a *Aggregate) canTakeUnits(order *Order, item *Item) bool {
	return item != nil && !a.Sale.Deleted && !a.hasLiveOrder[order.Shopper] && item.Available() >= order.Quantity
}
