package orders

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"seckill/app/gate"
	"seckill/app/platform/batch"
	"seckill/app/sale"
)

const (
	// maxAdmissions bounds the retries after releasing a stale hold. A second order may have closed meanwhile.
	maxAdmissions = 3
	// pauseInMassExpiry makes purchases gather into larger batches, which leaves the processor to the expiry.
	// In batches of one or two, a thousand purchases a second take over half a core.
	pauseInMassExpiry = 10 * time.Millisecond
)

var (
	errHoldWithoutOrder  = errors.New("the gate holds an order that neither store has")
	errOrdersKeepClosing = errors.New("the shopper's orders keep closing")
)

// Buy makes an order. If the shopper has a live order already, or the same request has made one, it returns that.
// Either way the order is in two stores by then, and will reach the ledger.
func (s *Service) Buy(ctx context.Context, id sale.ID, attempt sale.Attempt) (_ *sale.Order, isNew bool, _ error) {
	if err := attempt.Validate(); err != nil {
		return nil, false, err
	}
	attempt.Blocked = s.Blocklist.Has(attempt.Shopper)

	for range maxAdmissions {
		admitted, err := s.admissions.Do(ctx, s.gate.BatchKeyOf(id), gate.Request{Sale: id, Attempt: attempt})
		err = cmp.Or(err, admitted.Err, admitted.Refusal)
		if errors.Is(err, gate.ErrClosed) {
			order, err := s.buyWithoutGate(ctx, id, attempt)
			return order, false, err
		}
		if err != nil {
			return nil, false, err
		}

		var order *sale.Order
		if admitted.Granted() {
			order, err = s.Dispatcher.wait(ctx, admitted.dispatch)
		} else {
			order, err = s.heldOrder(ctx, admitted.Decision)
		}
		if err != nil {
			return nil, false, err
		}
		if order.Status.Live() || attempt.HasKeyOf(order) {
			return order, admitted.Granted(), attempt.CheckRepeat(order)
		}

		// The ledger has closed this order, but the gate still has its hold. Release that, and try again.
		if _, err := s.gate.Release(ctx, id, []sale.Order{*order}); err != nil {
			return nil, false, err
		}
	}
	return nil, false, errOrdersKeepClosing
}

// An admission is the gate's decision on one request.
type admission struct {
	gate.Decision
	// dispatch is set if the request was granted.
	dispatch batch.Call[dispatched]
}

// admit asks the gate about a batch of requests. It starts the dispatch of the new orders itself, so that they
// leave together, and not one by one as each request wakes.
func (s *Service) admit(ctx context.Context, _ gate.BatchKey, requests []gate.Request) ([]admission, error) {
	now := s.env.Now()
	for i := range requests {
		requests[i].OrderID = sale.NewOrderID(requests[i].Sale, now, s.env.Random)
	}
	decisions, err := s.gate.Admit(ctx, requests)
	admissions := make([]admission, len(decisions))
	for i, decision := range decisions {
		admissions[i].Decision = decision
		if decision.Granted() {
			admissions[i].dispatch = s.Dispatcher.start(decision.Order)
		}
	}
	return admissions, err
}

func (s *Service) admissionPause() time.Duration {
	if s.Expirer.InMassExpiry() {
		return pauseInMassExpiry
	}
	return 0
}

// heldOrder returns the order for which the gate holds the shopper's units. It asks the ledger even if the order is
// still queued, since only the ledger knows whether it has closed.
func (s *Service) heldOrder(ctx context.Context, decision gate.Decision) (*sale.Order, error) {
	found, err := s.Reader.lookups.Do(ctx, decision.HeldOrder.Sale(), decision.HeldOrder)
	if err := cmp.Or(err, found.LedgerErr); err != nil {
		return nil, err
	}
	queued, recorded := decision.Order, found.Recorded
	switch {
	case recorded != nil && queued != nil && queued.Generation > recorded.Generation:
		return s.Recorder.RecordOne(ctx, queued) // It is being revived.
	case recorded != nil:
		return recorded, nil
	case queued != nil:
		// Its first dispatch may have failed, or may not be confirmed yet. A second one does no harm.
		return s.Dispatcher.wait(ctx, s.Dispatcher.start(queued))
	default:
		return nil, fmt.Errorf("%w: %s", errHoldWithoutOrder, decision.HeldOrder)
	}
}
