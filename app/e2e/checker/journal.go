// Package checker tests the promises from outside. It compares what a crowd and a shop were told with MySQL's rows
// and Redis's keys, and shares no code with the gate or the ledger.
package checker

import (
	"fmt"
	"sync"
	"time"
)

// An Order is an order as a response or a row gives it.
type Order struct {
	ID       string `json:"id" db:"id"`
	SaleID   string `json:"sale_id" db:"sale_id"`
	Shopper  string `json:"shopper_id" db:"shopper_id"`
	SKU      string `json:"sku" db:"sku"`
	Quantity int64  `json:"quantity" db:"quantity"`
	Amount   int64  `json:"amount" db:"amount"`
	Status   string `json:"status" db:"status"`
	Version  int64  `json:"version" db:"version"`
}

func (o *Order) live() bool {
	return o.Status == "queued" || o.Status == "unpaid" || o.Status == "paid"
}

// A Payment is a payment as it was reported or stored.
type Payment struct {
	ID      string `db:"id"`
	OrderID string `db:"order_id"`
	Amount  int64  `db:"amount"`
}

// An Item names one item of one sale.
type Item struct {
	SaleID string `db:"sale_id"`
	SKU    string `db:"sku"`
}

// A Journal is the crowd's own record of what it was told. It is safe for concurrent use.
type Journal struct {
	mu sync.Mutex
	// orders holds the highest version of each order that a response has shown.
	orders   map[string]Order
	closed   map[string]closing
	accepted map[string]bool
	// payments holds every payment that was sent, and whether each was acknowledged.
	payments  map[Payment]bool
	paidBack  map[string]bool
	visits    map[Label]*Visit
	keys      map[Label]bool
	replays   map[replay]bool
	restocked map[string]bool
	// events holds the body of each event, by route and id.
	events  map[Route]map[string]string
	stock   map[Item]int64
	verdict Verdict
}

// A closing is the first response that showed an order as not live. Only a later version may be live again.
type closing struct {
	at      time.Time
	version int64
}

// NewJournal returns an empty journal.
func NewJournal() *Journal {
	return &Journal{
		orders: map[string]Order{}, closed: map[string]closing{}, accepted: map[string]bool{},
		payments: map[Payment]bool{}, paidBack: map[string]bool{}, visits: map[Label]*Visit{}, stock: map[Item]int64{},
		keys: map[Label]bool{}, replays: map[replay]bool{}, restocked: map[string]bool{},
		events: map[Route]map[string]string{ByURL: {}, ByExchange: {}},
	}
}

// RecordOrder notes any response that showed an order.
func (j *Journal) RecordOrder(order Order) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if before, known := j.orders[order.ID]; !known || order.Version > before.Version {
		j.orders[order.ID] = order
	}
	if _, closed := j.closed[order.ID]; !closed && !order.live() {
		j.closed[order.ID] = closing{time.Now(), order.Version}
	}
}

// RecordPayment notes a payment before it is reported, and again once that is acknowledged.
func (j *Journal) RecordPayment(payment Payment, acknowledged bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.payments[payment] = j.payments[payment] || acknowledged
}

// RecordRefund notes that a provider has returned a payment.
func (j *Journal) RecordRefund(paymentID string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.paidBack[paymentID] = true
}

// RecordStock notes the stock that the operator was last told an item has.
func (j *Journal) RecordStock(item Item, stock int64) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.stock[item] = stock
}

// RecordRestock notes that the operator was told that a refunded order's units are back on sale.
func (j *Journal) RecordRestock(orderID string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.restocked[orderID] = true
}

// A Promise is one of the guarantees in docs/reference/promises.md.
type Promise string

// The promises.
const (
	NeverOversold  Promise = "never oversold"
	OneLiveOrder   Promise = "one live order"
	NeverLost      Promise = "never lost"
	NeverUndersold Promise = "never undersold"
	MoneyAccounted Promise = "no money unaccounted"
	RepeatsAreSafe Promise = "repeats are safe"
	ShopIsTold     Promise = "the shop is told"
	LineIsFair     Promise = "the line is fair"
)

// A Verdict is what the checker found.
type Verdict struct {
	// These count what was checked.
	Orders, Payments, Refunds, Revivals, Events, Joins, Offers int
	Leaves, RejoinsAfterLeaving, RejoinsAfterCancelling        int
	// Keyed counts the keys that made an order, and Replays the repeats that got that order after it had closed.
	Keyed, Replays int
	// Restocks counts the orders that were written off, and put back on sale later.
	Restocks int
	// Remade counts the times that a key made a second order after a rebuild. Like a rejection, that is allowed
	// only where Redis loses writes and the first order is held up past the rebuild.
	Remade int
	// Undelivered counts the events that never arrived, and Unstored the payments that have no row.
	Undelivered, Unstored int
	// PassedOver counts the times that someone in line lost their turn.
	PassedOver int
	// Lost and Rejected count orders and joins that got a 2xx. Oversold and Stranded count units.
	Lost, Rejected     int
	Oversold, Stranded int64
	// Broken has the first few violations of each promise.
	Broken map[Promise][]string
}

func (v *Verdict) addViolation(promise Promise, format string, args ...any) {
	if v.Broken == nil {
		v.Broken = map[Promise][]string{}
	}
	if len(v.Broken[promise]) < 5 {
		v.Broken[promise] = append(v.Broken[promise], fmt.Sprintf(format, args...))
	}
}
