package checkout

import (
	"context"
	"errors"
	"slices"

	"seckill/app/gate"
	"seckill/app/ledger"
	"seckill/app/line"
	"seckill/app/sale"
)

// LineNeedsServing reports whether a draw is due, someone in line may be served, or the gate's idea of the line is old.
func (v *GateView) LineNeedsServing() bool {
	s := &v.Stored
	if s.DrawIsDue(s.Now) {
		return true
	}
	return v.Status.Open && !s.Settled && !s.AwaitsDraw() && (v.Status.LineVersion() < s.Line.Version ||
		slices.ContainsFunc(s.Items, func(item sale.Item) bool {
			wanted := v.Status.Wanted(item.SKU)
			return (wanted > 0) != (item.Waiting > 0) || wanted > 0 && v.offering() && v.Status.Item(item.SKU).Available() >= wanted
		}))
}

func (v *GateView) offering() bool {
	state := v.Stored.State(v.Status.Now)
	return state == sale.Open || state == sale.SoldOut
}

// ServeLine holds a sale's draw if that is due, and gives what is available to the heads of its line.
// Any number of processes may be at it: the gate lets a shopper have one hold.
func (s *Service) ServeLine(ctx context.Context, id sale.ID) error {
	for lookFar := false; ; {
		view, l, err := s.viewWithLine(ctx, id)
		if err != nil || l == nil {
			return err
		}
		var round offerRound
		if view.offering() {
			round, err = s.offerToHeads(ctx, view, l, lookFar)
		}
		if err == nil && !round.moved {
			err = s.setLine(ctx, view, l)
		}
		if errors.Is(err, gate.ErrClosed) {
			return nil
		} else if err != nil || !round.moved {
			return err
		}
		lookFar = round.weeded
	}
}

// viewGateFirst reads the stores in the order that gate.SetLine needs.
func (s *Service) viewGateFirst(ctx context.Context, id sale.ID) (*GateView, error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	status, gateErr := s.gate.Status(ctx, id)
	stored, err := s.storedSale(ctx, id)
	if err == nil && stored.DrawIsDue(stored.Now) {
		var drawn *sale.Sale
		if drawn, err = s.ledger.HoldDraw(ctx, id); err == nil {
			stored.Sale = *drawn
		}
	}
	if err := errors.Join(gateErr, err); err != nil {
		return nil, err
	}
	return &GateView{*stored, status}, nil
}

// viewWithLine returns no line if there is none to serve yet.
func (s *Service) viewWithLine(ctx context.Context, id sale.ID) (*GateView, *line.Line, error) {
	view, err := s.viewGateFirst(ctx, id)
	if err != nil || view.Stored.AwaitsDraw() || !view.Status.Open {
		return nil, nil, err
	}
	l, err := s.lines.current(ctx, &view.Stored.Sale)
	return view, l, err
}

// An offerRound says whether the line moved, and whether entries that could not have an offer were taken out of it.
type offerRound struct{ moved, weeded bool }

// offerToHeads makes one batch of offers for each item. After weeding it makes none, since the units must be
// shared out anew; with lookFar it weeds a whole batch ahead, so that a long run of the barred is soon gone.
func (s *Service) offerToHeads(ctx context.Context, view *GateView, l *line.Line, lookFar bool) (round offerRound, err error) {
	id := view.Stored.ID
	for _, item := range view.Stored.Items {
		heads := l.Heads(item.SKU, view.Status.Item(item.SKU).Available(), ledger.MaxBatch)
		if len(heads) == 0 {
			continue
		}
		vetted := heads
		if lookFar {
			vetted = append(slices.Clone(heads), slices.DeleteFunc(l.Heads(item.SKU, sale.MaxAmount, ledger.MaxBatch), func(number int64) bool {
				return slices.Contains(heads, number)
			})...)
		}
		step, cancel := context.WithTimeout(ctx, stepTimeout)
		fit, err := s.ledger.Vet(step, id, vetted)
		moved := len(fit) < len(vetted)
		if round.weeded = round.weeded || moved; err == nil && !moved {
			moved, err = s.offer(step, id, fit[:len(heads)])
		}
		cancel()
		if err != nil {
			return round, err
		}
		round.moved = round.moved || moved
	}
	return round, nil
}

// offer admits and dispatches as a purchase does. It also records the orders itself, because that closes
// their entries, and the next heads cannot be told until then.
func (s *Service) offer(ctx context.Context, id sale.ID, attempts []sale.Attempt) (moved bool, err error) {
	verdicts, err := s.gate.Offer(ctx, id, attempts)
	if err != nil {
		return false, err
	}
	var granted, queued []*sale.Order
	for _, verdict := range verdicts {
		if verdict.Order != nil {
			queued = append(queued, verdict.Order)
		}
		if verdict.Order != nil && verdict.Held == "" {
			granted = append(granted, verdict.Order)
		}
	}
	if len(granted) > 0 {
		s.metrics.Offers.Add(float64(len(granted)))
		// Without the broker the recording below still holds, and the sweeper stands in for the alarm.
		confirming, cancel := context.WithTimeout(ctx, offerConfirmTimeout)
		for chunk := range slices.Chunk(granted, maxOrdersPerMessage) {
			_ = s.publish(confirming, dispatchKeyOf(chunk[0]), chunk)
		}
		cancel()
	}
	if len(queued) == 0 {
		return false, nil
	}
	recorded, _, err := s.record(ctx, id, queued)
	// A rejection leaves its entry at the head, and trying again at once would only repeat it.
	return !slices.ContainsFunc(recorded, func(o *sale.Order) bool { return o.Status == sale.Rejected }), err
}

// setLine tells the gate the least that is wanted of each item. Without a line, it tells only of those that nobody wants.
func (s *Service) setLine(ctx context.Context, view *GateView, l *line.Line) error {
	wanted := map[string]int64{}
	for _, item := range view.Stored.Items {
		if l != nil {
			wanted[item.SKU] = l.LeastWanted(item.SKU)
		} else if item.Waiting == 0 {
			wanted[item.SKU] = 0
		}
	}
	version := view.Stored.Line.Version
	if l == nil {
		version = 0
	}
	return s.gate.SetLine(ctx, view.Stored.ID, version, &view.Status, wanted)
}

func (s *Service) letNewcomersIn(ctx context.Context, id sale.ID) error {
	view, err := s.viewGateFirst(ctx, id)
	if err != nil {
		return err
	}
	return s.setLine(ctx, view, nil)
}
