package reconcile

import (
	"context"
	"fmt"
	"time"

	"seckill/app/gate"
	"seckill/app/ledger"
	"seckill/app/orders"
	"seckill/app/platform"
	"seckill/app/sale"
)

const (
	maxProblems = 20
	// overdueAfter is far longer than the sweeper takes, so only a stranded order is that late.
	overdueAfter = time.Minute
)

// An Audit accounts for a sale's units and its money. The units add up to the stock whenever nothing is in flight.
type Audit struct {
	Stock, Available, Queued, Unpaid, Paid, WrittenOff int64
	// Waiting counts entries, not units.
	Waiting int64
	// Money is in the sale's currency. OtherCurrencies can only have been paid by mistake.
	Money           ledger.Money
	OtherCurrencies []ledger.Money
	// Unmatched are the newest payments that belong to no sale.
	Unmatched []sale.Payment

	Problems []string
}

func (a *Audit) addProblem(format string, args ...any) {
	if len(a.Problems) < maxProblems {
		a.Problems = append(a.Problems, fmt.Sprintf(format, args...))
	}
}

// An Auditor checks sales. It changes nothing.
type Auditor struct {
	env    platform.Env
	ledger LedgerReader
	gate   GateReader
	orders *orders.Reader
}

// NewAuditor returns an auditor of the given stores.
func NewAuditor(env platform.Env, ledger LedgerReader, gate GateReader, orders *orders.Reader) *Auditor {
	return &Auditor{env: env, ledger: ledger, gate: gate, orders: orders}
}

// Audit compares a sale's orders with the ledger's counters and with the gate, a page at a time.
// It can run under load: a mismatch counts only if a second read rules out work in flight.
func (a *Auditor) Audit(ctx context.Context, id sale.ID) (*Audit, error) {
	ctx, cancel := a.env.LongContext(ctx)
	defer cancel()
	before, err := readView(ctx, a.env, a.ledger, a.gate, id)
	if err != nil {
		return nil, err
	}
	if before.needsRebuild() {
		return nil, gate.ErrClosed
	}
	totals, err := a.ledger.Totals(ctx, id, overdueAfter)
	if err != nil {
		return nil, err
	}

	audit := &Audit{}
	for i := range totals {
		audit.addItem(&totals[i], before)
		audit.checkCounters(&totals[i])
	}
	if before.needsGate() {
		if err := a.checkGate(ctx, audit, before); err != nil {
			return nil, err
		}
	}
	return audit, a.checkMoney(ctx, audit, &before.stored.Sale)
}

func (a *Audit) addItem(item *ledger.Totals, view *gateView) {
	a.Stock += item.Stock
	a.Unpaid += item.Unpaid
	a.Paid += item.Paid
	a.Waiting += item.Waiting
	a.WrittenOff += item.WrittenOff
	if view.needsGate() {
		a.Available += view.status.Item(item.SKU).Available()
	} else {
		a.Available += item.Available()
	}
}

// checkCounters compares the sums over an item's orders with the counters in its row.
func (a *Audit) checkCounters(item *ledger.Totals) {
	used := item.Unpaid + item.Paid + item.WrittenOff
	if used > item.Stock {
		a.addProblem("item %q is oversold: its orders use %d units of %d", item.SKU, used, item.Stock)
	}
	if used != item.Used {
		a.addProblem("item %q: its orders use %d units, but MySQL's counter says %d", item.SKU, used, item.Used)
	}
	if item.Paid != item.Sold || item.WrittenOff != item.Lost {
		a.addProblem("item %q: %d units are paid and %d written off, but MySQL's counters say %d and %d",
			item.SKU, item.Paid, item.WrittenOff, item.Sold, item.Lost)
	}
	if item.Overdue > 0 {
		a.addProblem("item %q: %d unpaid units are long past their deadline; is a worker running?",
			item.SKU, item.Overdue)
	}
}
