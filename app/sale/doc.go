// Package sale holds the rules of sales, orders, payments and the line (the waitlist). It does no
// I/O: the time and the source of randomness are parameters.
//
// The gate (a sale's state in Redis) admits an order as queued. From then on, the order changes only
// through an [Aggregate], which the ledger (MySQL) loads and saves in one transaction:
//
//	queued  -> unpaid     the ledger records the order
//	queued  -> rejected   the units are gone, or the shopper already has a live order
//	unpaid  -> paid       a payment of the right amount and currency arrives
//	unpaid  -> cancelled  the shopper or an operator cancels, or an offer's entry has closed
//	unpaid  -> expired    the deadline passes, with any extension and checkout grace
//	unpaid  -> refunded   the report of a full refund arrives before that of its payment
//	expired -> paid       a late payment revives the order, if its units are available
//	paid    -> refunded   an operator or the provider refunds the whole payment
//
// Queued, unpaid and paid orders are live: they hold units, and a shopper has at most one in a sale.
// The others are closed. A closed order's units go back on sale, unless a refund writes them off.
// Every payment is stored, and one that cannot pay for its order is due for a refund.
// One with an unknown order or a reused id stays unmatched.
//
// Start with [Aggregate.AddOrders] and [Aggregate.Apply] for orders and payments, [Aggregate.Join]
// for the line, and [New] and [Sale.Apply] for the sale itself.
package sale
