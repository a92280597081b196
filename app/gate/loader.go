package gate

import (
	"context"
	"slices"

	"seckill/app/sale"
)

var (
	closeGateScript = newScript("close_gate.lua")
	loadHoldsScript = newScript("load_holds.lua")
	openGateScript  = newScript("open_gate.lua")
	dropGateScript  = newScript("drop_gate.lua")
)

// A Loader fills a closed gate. Each step returns ErrClosed once a later epoch has taken over,
// or Redis has restarted.
type Loader interface {
	// Add loads a chunk of the ledger's orders.
	Add(ctx context.Context, orders []sale.Order) error
	// Open starts admitting under the sale's terms.
	Open(ctx context.Context, s *sale.Sale) error
}

type loader struct {
	gate  *Gate
	sale  sale.ID
	epoch int64
	// used counts the live and written-off units of each SKU that have been added so far.
	used map[string]int64
	// lapses are summed here and not in Redis, so that a script that is sent twice does not count them twice.
	// That takes memory for each shopper who has a lapse, until the load ends.
	lapses map[sale.Shopper]sale.Lapses
}

// BeginLoading closes a sale's gate and empties it, except for the queued orders.
func (g *Gate) BeginLoading(ctx context.Context, id sale.ID, epoch int64) (Loader, error) {
	if err := g.run(ctx, closeGateScript, id, epoch).Err(); err != nil {
		return nil, err
	}
	return &loader{
		gate: g, sale: id, epoch: epoch, used: map[string]int64{}, lapses: map[sale.Shopper]sale.Lapses{},
	}, nil
}

func (l *loader) Add(ctx context.Context, orders []sale.Order) error {
	return l.gate.run(ctx, loadHoldsScript, l.sale, l.count(orders)...).Err()
}

// count returns the arguments of load_holds.lua for a chunk. It counts the used units from the same rows that become
// holds, so the two agree even if orders close during the load.
func (l *loader) count(orders []sale.Order) []any {
	var lapses, closed, holds []any
	for i := range orders {
		order := &orders[i]
		if order.Status.Live() || order.WrittenOff {
			l.used[order.SKU] += order.Quantity
		}
		if order.Status.Live() {
			holds = append(holds, order.Shopper.Key(), holdOf(order))
		} else if order.RequestKey != "" {
			closed = append(closed, "request:"+string(order.RequestKey)+":"+order.Shopper.Key(), holdOf(order))
		}
		if order.WrittenOff {
			closed = append(closed, "lost:"+holdOf(order), "")
		}
		if order.Lapses() > 0 {
			l.lapses[order.Shopper] += order.Lapses()
			lapses = append(lapses, order.Shopper.Key(), formatLapses(l.lapses[order.Shopper]))
		}
	}
	return slices.Concat([]any{l.epoch, len(lapses)}, lapses, []any{len(closed)}, closed, holds)
}

func (l *loader) Open(ctx context.Context, s *sale.Sale) error {
	if err := l.gate.SetTerms(ctx, s); err != nil {
		return err
	}
	args := []any{l.epoch, s.Activity()}
	for sku, units := range l.used {
		args = append(args, "used:"+sku, units)
	}
	for _, item := range s.Items {
		if item.Waiting > 0 {
			args = append(args, "wanted:"+item.SKU, 1) // reserves every unit for the line, until SetLine
		}
	}
	return l.gate.run(ctx, openGateScript, l.sale, args...).Err()
}

// Drop removes the keys of a sale that needs no gate. It keeps them and reports false if the sale
// is not settled, and its gate has queued orders or later terms than s.
func (g *Gate) Drop(ctx context.Context, s *sale.Sale, epoch int64) (bool, error) {
	return g.run(ctx, dropGateScript, s.ID, epoch, s.TermsVersion, s.Settled).Bool()
}
