package orders

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/maypok86/otter/v2"

	"seckill/app/ledger"
	"seckill/app/platform/batch"
	"seckill/app/platform/clock"
	"seckill/app/platform/metrics"
	"seckill/app/platform/readcache"
	"seckill/app/sale"
)

const (
	// ConfirmTimeout is how long after an order's admission the broker's confirmation still counts.
	ConfirmTimeout = time.Second
	// directRecordTimeout is the time that is then left for recording the order directly.
	directRecordTimeout = 1500 * time.Millisecond

	maxOrdersPerMessage = 250
	// timeoutSlack is how far past its batch's last deadline a timeout message is set. In a rush, one message then
	// serves the next batches too, which nearly halves the broker's work.
	timeoutSlack = 200 * time.Millisecond
)

// A Dispatcher puts newly admitted orders into a second store, so that they survive the loss of Redis.
// That store is the broker or, while the broker is down, the ledger.
type Dispatcher struct {
	*deps
	recorder *Recorder
	// Orders are batched by payment window, whatever their sale, since such orders can share a timeout message.
	batches *batch.Group[time.Duration, *sale.Order, dispatched]
	// lastTimeouts has the deadline of the last confirmed timeout message of each payment window.
	lastTimeouts readcache.Store[time.Duration, time.Time]
}

// dispatched is the result of one order's dispatch.
type dispatched struct {
	order *sale.Order
	// stored is false if the broker was down and the order could not be recorded at once either.
	stored bool
}

func newDispatcher(shared *deps, recorder *Recorder) *Dispatcher {
	d := &Dispatcher{deps: shared, recorder: recorder}
	config := d.env.Batching("dispatch", maxOrdersPerMessage, ConfirmTimeout+directRecordTimeout)
	d.batches = batch.New(config, d.dispatch)
	d.lastTimeouts = otter.Must(&otter.Options[time.Duration, time.Time]{
		MaximumSize:      10_000,
		ExpiryCalculator: otter.ExpiryWriting[time.Duration, time.Time](timeoutSlack),
		Clock:            clock.ForOtter(d.env.Clock),
	})
	return d
}

func paymentWindow(order *sale.Order) time.Duration { return order.ExpiresAt.Sub(order.CreatedAt) }

func (d *Dispatcher) start(order *sale.Order) batch.Call[dispatched] {
	return d.batches.Add(paymentWindow(order), order)
}

// wait returns once the order is in a second store.
func (d *Dispatcher) wait(ctx context.Context, call batch.Call[dispatched]) (*sale.Order, error) {
	result, err := call.Wait(ctx)
	if err != nil {
		return nil, err
	}
	if !result.stored {
		// Only this sale's orders wait for its row, so that the others in the batch are not delayed.
		return d.recorder.RecordOne(ctx, result.order)
	}
	return result.order, nil
}

func (d *Dispatcher) dispatch(ctx context.Context, _ time.Duration, orders []*sale.Order) ([]dispatched, error) {
	deadline, _ := ctx.Deadline()
	publishCtx, cancel := d.env.WithDeadline(ctx, deadline.Add(-directRecordTimeout))
	defer cancel()

	if publishErr := d.publish(publishCtx, orders); publishErr != nil {
		results, err := d.recordDirectly(ctx, orders)
		if err != nil {
			return nil, errors.Join(publishErr, err)
		}
		return results, nil
	}
	results := make([]dispatched, len(orders))
	for i, order := range orders {
		results[i] = dispatched{order: order, stored: true}
	}
	return results, nil
}

// recordDirectly is the backstop for a broker that is down. The orders get no timeout message, so the sweeper
// expires them.
func (d *Dispatcher) recordDirectly(ctx context.Context, orders []*sale.Order) ([]dispatched, error) {
	recorded, err := d.recorder.Record(ctx, orders, ledger.SkipBusy)
	if errors.Is(err, errLedgerFailed) {
		return nil, err
	}
	d.env.Metrics.CountBackstop(metrics.BackstopDirectRecord, recorded.Added)
	results := make([]dispatched, len(orders))
	for i, order := range orders {
		current, stored := recorded.Orders[order.ID]
		results[i] = dispatched{order: cmp.Or(current, order), stored: stored}
	}
	return results, nil
}

// PublishOffers sends the messages for one sale's offers. It has no backstop: the caller records the orders itself.
func (d *Dispatcher) PublishOffers(ctx context.Context, orders []*sale.Order) error {
	var errs []error
	for chunk := range slices.Chunk(orders, maxOrdersPerMessage) {
		errs = append(errs, d.publish(ctx, chunk))
	}
	return errors.Join(errs...)
}

// publish sends one create message. It adds a timeout message unless a recent one covers these orders too.
func (d *Dispatcher) publish(ctx context.Context, orders []*sale.Order) error {
	create, err := encodeCreate(orders)
	if err != nil {
		return err
	}
	window := paymentWindow(orders[0])
	lastDue := slices.MaxFunc(orders, func(a, b *sale.Order) int { return a.ExpiresAt.Compare(b.ExpiresAt) })
	if covered, ok := d.lastTimeouts.GetIfPresent(window); ok && !lastDue.ExpiresAt.After(covered) {
		return d.broker.Publish(ctx, create)
	}

	deadline := lastDue.ExpiresAt.Add(timeoutSlack)
	timeout, err := encodeTimeout(window, deadline)
	if err != nil {
		return err
	}
	if err := d.broker.Publish(ctx, create, timeout); err != nil {
		return err
	}
	d.lastTimeouts.Set(window, deadline)
	return nil
}
