package stream

import (
	"context"
	"slices"

	"seckill/app/catalog"
	"seckill/app/gate"
	"seckill/app/ledger"
	"seckill/app/line/lineindex"
	"seckill/app/sale"
)

// update reads the stale states, then the sale, and shows each watcher what is new to her.
// The sale is read last, so that its line includes every entry that was read.
func (p *poller) update(ctx context.Context, watchers []*Watcher, gateStatus func() *gate.Status) error {
	if err := p.readStaleStates(ctx, watchers); err != nil {
		return err
	}
	stored, err := p.ledger.ExistingSale(ctx, p.id)
	if err != nil {
		return err
	}
	current := &stored.Sale
	catalog.UseGateCounts(current, gateStatus())

	now := p.env.Now()
	state := current.State(now)
	if p.shownSale == nil || state != p.shownState || !looksTheSame(p.shownSale, current) {
		p.shownSale, p.shownState = current, state
	}

	index := p.lineIndex(ctx, current, watchers)
	for _, w := range watchers {
		if current.VisibleTo(w.shopper.Source, now) {
			w.show(View{Sale: p.shownSale, Place: w.state.Place(current, now), Order: w.state.Order}, index)
		} else {
			w.End()
		}
	}
	return nil
}

func (p *poller) readStaleStates(ctx context.Context, watchers []*Watcher) error {
	stale := slices.DeleteFunc(slices.Clone(watchers), func(w *Watcher) bool { return !w.isStale })
	for chunk := range slices.Chunk(stale, ledger.MaxBatch) {
		shoppers := make([]sale.Shopper, len(chunk))
		for i, w := range chunk {
			shoppers[i] = w.shopper
		}
		states, err := p.lines.ShopperStates(ctx, p.id, shoppers)
		if err != nil {
			return err
		}
		for i, w := range chunk {
			w.setState(states[i])
		}
	}
	return nil
}

// lineIndex returns nil if no watcher needs a position, or if the index is not ready. A long line takes seconds to
// load at first, and the other updates must go on meanwhile.
func (p *poller) lineIndex(ctx context.Context, current *sale.Sale, watchers []*Watcher) *lineindex.Index {
	if current.AwaitsDraw() || !slices.ContainsFunc(watchers, (*Watcher).isInLine) {
		return nil
	}
	ctx, cancel := p.env.WithTimeout(ctx, pollInterval)
	defer cancel()
	index, _ := p.lines.Index(ctx, current)
	return index
}

func looksTheSame(a, b *sale.Sale) bool {
	sameCounts := func(x, y sale.Item) bool { return x.Available() == y.Available() && x.Waiting == y.Waiting }
	return a.TermsVersion == b.TermsVersion &&
		a.Line.Drawn == b.Line.Drawn &&
		slices.EqualFunc(a.Items, b.Items, sameCounts)
}
