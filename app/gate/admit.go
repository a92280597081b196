package gate

import (
	"context"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"seckill/app/sale"
)

var admitScript = newScript("admit.lua")

// refusals are numbered as in admit.lua.
var refusals = map[int64]error{
	1: sale.ErrNoSuchSale, 2: sale.ErrSKURequired, 3: sale.ErrUnknownSKU, 4: sale.ErrOverMaxQuantity,
	5: sale.ErrEnded, 6: sale.ErrPaused, 7: sale.ErrNotStarted, 8: sale.ErrSoldOut, 9: sale.ErrInsufficientStock,
	10: sale.ErrJoinLine, 11: sale.ErrBlocked, 12: sale.ErrLacksClaim, 13: sale.ErrTooManyLapses,
}

// A Verdict is the gate's answer to one attempt.
type Verdict struct {
	// Err means that the gate is closed, or that the outcome is unknown.
	Err error
	// Refusal says why there is no order.
	Refusal error
	// Held names the order that the shopper already holds.
	Held sale.OrderID
	// Order is the one just granted, or the held one while that is still queued.
	Order *sale.Order
}

// A Bid is an attempt in a sale.
type Bid struct {
	Sale sale.ID
	sale.Attempt
}

// Admit decides each sale's bids in order. It grants units and queues their order in one step.
func (g *Gate) Admit(ctx context.Context, _ Lane, bids []Bid) ([]Verdict, error) {
	var ids []sale.ID
	now, verdicts, bySale := time.Now(), make([]Verdict, len(bids)), map[sale.ID]*admission{}
	for i := range bids {
		id := bids[i].Sale
		if bySale[id] == nil {
			likelySize := 1
			if id == bids[len(bids)-1].Sale { // as in a rush on one sale
				likelySize = len(bids) - i
			}
			bySale[id], ids = newAdmission("purchase", likelySize), append(ids, id)
		}
		bySale[id].add(&bids[i].Attempt, holdValue(sale.NewOrderID(id, now), 1), &verdicts[i])
	}
	for i, cmd := range g.runEach(ctx, admitScript, ids, func(i int) []any { return bySale[ids[i]].args }) {
		if err := bySale[ids[i]].read(cmd); err != nil {
			for _, asked := range bySale[ids[i]].asked {
				*asked.verdict = Verdict{Err: err}
			}
		}
	}
	return verdicts, nil
}

// Offer is Admit for the heads of one line. It grants nothing after the first that it does not.
func (g *Gate) Offer(ctx context.Context, id sale.ID, attempts []sale.Attempt) ([]Verdict, error) {
	now, verdicts, a := time.Now(), make([]Verdict, len(attempts)), newAdmission("offer", len(attempts))
	for i := range attempts {
		a.add(&attempts[i], holdValue(sale.NewOrderID(id, now), 1), &verdicts[i])
	}
	return verdicts, a.read(g.run(ctx, admitScript, id, a.args...))
}

// Readmit asks for the next generation of each expired order's hold, whether or not the sale still takes orders.
func (g *Gate) Readmit(ctx context.Context, id sale.ID, expired []sale.Order) ([]Verdict, error) {
	verdicts, a := make([]Verdict, len(expired)), newAdmission("revival", len(expired))
	for i, order := range expired {
		a.add(&sale.Attempt{Shopper: order.Shopper, SKU: order.SKU, Quantity: order.Quantity}, holdValue(order.ID, order.Generation+1), &verdicts[i])
	}
	return verdicts, a.read(g.run(ctx, admitScript, id, a.args...))
}

// An admission is one call of admit.lua.
type admission struct {
	args  []any
	asked []question
}

type question struct {
	shopper, hold string
	verdict       *Verdict
}

func newAdmission(kind string, likelySize int) *admission {
	return &admission{args: append(make([]any, 0, 1+6*likelySize), kind), asked: make([]question, 0, likelySize)}
}

var blockedClaims = "!"

func (a *admission) add(attempt *sale.Attempt, hold string, verdict *Verdict) {
	a.asked = append(a.asked, question{attempt.Shopper.Key(), hold, verdict})
	q, claims := &a.asked[len(a.asked)-1], (*string)(&attempt.Claims)
	if attempt.Blocked {
		claims = &blockedClaims
	}
	// Pointers, because a string would be copied to the heap to become an interface.
	a.args = append(a.args, &q.shopper, &q.hold, &attempt.SKU, attempt.Quantity, (*string)(&attempt.Metadata), claims)
}

func (a *admission) read(cmd *redis.Cmd) error {
	results, err := cmd.Slice()
	for i := 0; err == nil && i < len(results); i++ {
		switch verdict := a.asked[i].verdict; result := results[i].(type) {
		case int64:
			verdict.Refusal = refusals[result]
		case string:
			verdict.Order, err = parseEntry(a.asked[i].hold, result)
		case []any:
			hold, _ := result[0].(string)
			verdict.Held, _ = parseHold(hold)
			if entry, queued := result[1].(string); queued {
				verdict.Order, err = parseEntry(hold, entry)
			}
		default:
			err = fmt.Errorf("admit.lua answered %v", result)
		}
	}
	return err
}
