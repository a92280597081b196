package line

import (
	"context"
	"errors"
	"time"

	"seckill/app/gate"
	"seckill/app/ledger"
	"seckill/app/sale"
	"seckill/app/worker"
)

const (
	maxLinesAtOnce = 64
	// spareEntries are read besides those that the units could serve, in case some of those shoppers are barred.
	spareEntries = 100
	// publishTimeout keeps a slow broker from making an offer more than a second late.
	publishTimeout = 300 * time.Millisecond
)

// MakeOffers is the loop that holds the draws that are due, and offers available units to the first shoppers in line.
// An offer is an unpaid order. Many processes may make the same offer, since the gate gives a shopper only one hold.
func (s *Service) MakeOffers(ctx context.Context) {
	tasks := worker.NewSaleTasks(s.env, "offerer", maxLinesAtOnce)
	defer tasks.Wait()
	worker.Every(ctx, s.env, "offerer", 200*time.Millisecond, func(ctx context.Context) error {
		ids, err := s.linesToServe(ctx)
		for _, id := range ids {
			tasks.Start(ctx, id, func(ctx context.Context) error { return s.serveLine(ctx, id) })
		}
		return err
	})
}

// linesToServe returns the sales that have work. It adds those whose index this process lacks, and keeps the other
// indexes cached, so that no offer has to wait for a long line to be loaded.
func (s *Service) linesToServe(ctx context.Context) ([]sale.ID, error) {
	ctx, cancel := s.env.StepContext(ctx)
	defer cancel()
	sales, err := s.ledger.SalesWithLines(ctx)
	if err != nil {
		return nil, err
	}
	statuses, err := s.gate.Statuses(ctx, ledger.SaleIDs(sales))

	var ids []sale.ID
	for _, stored := range sales {
		status := statuses[stored.ID]
		if status == nil {
			continue
		}
		view := saleView{stored: stored, status: *status}
		lacksIndex := view.mayOfferLater() && s.indexes.ifCurrent(&view.stored.Sale) == nil
		if lacksIndex || view.hasWork() {
			ids = append(ids, stored.ID)
		}
	}
	return ids, err
}

// serveLine makes offers until the line stops moving.
func (s *Service) serveLine(ctx context.Context, id sale.ID) error {
	for {
		moved, err := s.serveOnce(ctx, id)
		if errors.Is(err, gate.ErrClosed) {
			return nil
		}
		if err != nil || !moved {
			return err
		}
	}
}

// serveOnce makes one batch of offers for each item. If no entry closes, it tells the gate who is still waiting.
func (s *Service) serveOnce(ctx context.Context, id sale.ID) (moved bool, _ error) {
	view, err := s.readView(ctx, id)
	if err != nil || view.stored.AwaitsDraw() || !view.status.Open {
		return false, err
	}
	index, err := s.indexes.current(ctx, &view.stored.Sale)
	if err != nil {
		return false, err
	}

	if view.canOffer() {
		for _, item := range view.stored.Items {
			units := view.status.Item(item.SKU).Available()
			first := index.FirstWaiting(item.SKU, units, int(min(units+spareEntries, ledger.MaxBatch)))
			itemMoved, err := s.offerUnits(ctx, id, units, first)
			if err != nil {
				return false, err
			}
			moved = moved || itemMoved
		}
	}
	if moved {
		return true, nil
	}

	minWanted := map[string]int64{}
	for _, item := range view.stored.Items {
		minWanted[item.SKU] = index.MinWanted(item.SKU)
	}
	return false, s.gate.SetLine(ctx, id, view.stored.Line.Version, &view.status, minWanted)
}

// offerUnits shares units among the entries with the given numbers, and reports whether any entry closed.
func (s *Service) offerUnits(ctx context.Context, id sale.ID, units int64, numbers []int64) (bool, error) {
	if len(numbers) == 0 {
		return false, nil
	}
	ctx, cancel := s.env.StepContext(ctx)
	defer cancel()
	allocation, err := s.ledger.Allocate(ctx, id, units, numbers)
	if err != nil {
		return false, err
	}
	if len(allocation.Offers) == 0 {
		return allocation.ClosedEntries, nil
	}
	queued, err := s.admitOffers(ctx, id, &allocation)
	if err != nil || len(queued) == 0 {
		return allocation.ClosedEntries, err
	}

	// Recording an order closes its entry. The next shoppers must wait for that, so it is not left to the recorder.
	recorded, err := s.orders.Recorder.Record(ctx, queued, ledger.Wait)
	if err != nil {
		return false, err
	}
	for _, order := range recorded.Orders {
		if order.Status == sale.Rejected {
			// Its entry is still first in line, and trying again at once would only repeat the rejection.
			return allocation.ClosedEntries, nil
		}
	}
	return true, nil
}

// admitOffers makes orders as a purchase does. It returns them, with any earlier ones that are still queued.
func (s *Service) admitOffers(ctx context.Context, id sale.ID, allocation *ledger.Allocation) ([]*sale.Order, error) {
	now := s.env.Now()
	offers := make([]gate.Offer, len(allocation.Offers))
	for i, entry := range allocation.Offers {
		offers[i] = gate.Offer{Entry: entry, OrderID: sale.NewOrderID(id, now, s.env.Random)}
	}
	decisions, err := s.gate.AdmitOffers(ctx, id, allocation.LineVersion, offers)
	if err != nil {
		return nil, err
	}

	var granted, queued []*sale.Order
	for _, decision := range decisions {
		if decision.Order != nil {
			queued = append(queued, decision.Order)
		}
		if decision.Granted() {
			granted = append(granted, decision.Order)
		}
	}
	s.env.Metrics.Offers.Add(float64(len(granted)))

	// If the broker is down, the caller still records the orders, and the sweeper expires them.
	ctx, cancel := s.env.WithTimeout(ctx, publishTimeout)
	defer cancel()
	_ = s.orders.Dispatcher.PublishOffers(ctx, granted)
	return queued, nil
}
