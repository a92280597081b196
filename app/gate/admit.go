package gate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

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

// Granted reports whether the attempt made a new order.
func (v *Verdict) Granted() bool { return v.Order != nil && v.Held == "" }

// A Bid is an attempt in a sale.
type Bid struct {
	Sale sale.ID
	sale.Attempt
}

// Admit decides each sale's bids in order. It grants units and queues their order in one step. The sales must share a lane.
func (g *Gate) Admit(ctx context.Context, bids []Bid) ([]Verdict, error) {
	now, asks := time.Now(), make([]ask, len(bids))
	for i := range bids {
		asks[i] = ask{sale: bids[i].Sale, Attempt: &bids[i].Attempt, hold: holdValue(sale.NewOrderID(bids[i].Sale, now), 1)}
	}
	return g.decide(ctx, "purchase", asks)
}

// Offer is Admit for the heads of one line. It grants nothing after the first that it does not.
func (g *Gate) Offer(ctx context.Context, id sale.ID, attempts []sale.Attempt) ([]Verdict, error) {
	now, asks := time.Now(), make([]ask, len(attempts))
	for i := range attempts {
		asks[i] = ask{sale: id, Attempt: &attempts[i], hold: holdValue(sale.NewOrderID(id, now), 1)}
	}
	return allOrNone(g.decide(ctx, "offer", asks))
}

// Readmit asks for the next generation of each expired order's hold, whether or not the sale still takes orders.
func (g *Gate) Readmit(ctx context.Context, id sale.ID, expired []sale.Order) ([]Verdict, error) {
	asks := make([]ask, len(expired))
	for i, order := range expired {
		attempt := &sale.Attempt{Shopper: order.Shopper, SKU: order.SKU, Quantity: order.Quantity}
		asks[i] = ask{sale: id, Attempt: attempt, hold: holdValue(order.ID, order.Generation+1)}
	}
	return allOrNone(g.decide(ctx, "revival", asks))
}

func allOrNone(verdicts []Verdict, err error) ([]Verdict, error) {
	for _, verdict := range verdicts {
		err = cmp.Or(err, verdict.Err)
	}
	return verdicts, err
}

// An ask is an attempt, with the hold that it wants.
type ask struct {
	*sale.Attempt
	sale          sale.ID
	hold, shopper string
}

var blockedClaims = "!"

func (a *ask) appendTo(args []any) []any {
	claims := (*string)(&a.Claims)
	if a.shopper = a.Shopper.Key(); a.Blocked {
		claims = &blockedClaims
	}
	// Pointers, because a string would be copied to the heap to become an interface.
	return append(args, &a.shopper, &a.hold, &a.SKU, a.Quantity, (*string)(&a.Metadata), claims)
}

// decide is one call of admit.lua.
func (g *Gate) decide(ctx context.Context, kind string, asks []ask) ([]Verdict, error) {
	places := map[sale.ID][]int{}
	for i := range asks {
		places[asks[i].sale] = append(places[asks[i].sale], i)
	}
	ids := slices.Collect(maps.Keys(places))
	args := append(make([]any, 0, 1+len(ids)+6*len(asks)), kind)
	for _, id := range ids {
		args = append(args, len(places[id]))
		for _, i := range places[id] {
			args = asks[i].appendTo(args)
		}
	}
	results, err := admitScript.run(ctx, g.redis, g.keys(ids...), args).Slice()
	if err != nil {
		return nil, err
	}
	verdicts := make([]Verdict, len(asks))
	for s, id := range ids {
		for n, i := range places[id] {
			switch result := results[s].(type) {
			case []any:
				verdicts[i] = parseVerdict(asks[i].hold, result[n])
			case error:
				verdicts[i].Err = fmt.Errorf("redis: admit.lua: %w", result)
			default:
				verdicts[i].Err = ErrClosed
			}
		}
	}
	return verdicts, nil
}

func parseVerdict(wanted string, result any) (verdict Verdict) {
	switch result := result.(type) {
	case int64:
		verdict.Refusal = refusals[result]
	case string:
		verdict.Order, verdict.Err = parseEntry(wanted, result)
	case []any:
		hold, _ := result[0].(string)
		verdict.Held, _ = parseHold(hold)
		if entry, queued := result[1].(string); queued {
			verdict.Order, verdict.Err = parseEntry(hold, entry)
		}
	default:
		verdict.Err = fmt.Errorf("admit.lua answered %v", result)
	}
	return verdict
}
