package gate

import (
	"context"
	"fmt"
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
	// Refusal says why there is no order.
	Refusal error
	// Held names the order that the shopper already holds.
	Held sale.OrderID
	// Order is the one just granted, or the held one while that is still queued.
	Order *sale.Order
}

// Admit decides the attempts in order. It grants units and queues their order in one step.
func (g *Gate) Admit(ctx context.Context, id sale.ID, attempts []sale.Attempt) ([]Verdict, error) {
	return g.admit(ctx, id, "purchase", attempts, newHolds(id, len(attempts)))
}

// Offer is Admit for the heads of the line. It grants nothing after the first that it does not.
func (g *Gate) Offer(ctx context.Context, id sale.ID, attempts []sale.Attempt) ([]Verdict, error) {
	return g.admit(ctx, id, "offer", attempts, newHolds(id, len(attempts)))
}

func newHolds(id sale.ID, count int) []string {
	now, holds := time.Now(), make([]string, count)
	for i := range holds {
		holds[i] = holdValue(sale.NewOrderID(id, now), 1)
	}
	return holds
}

// Readmit asks for the next generation of each expired order's hold, whether or not the sale still takes orders.
func (g *Gate) Readmit(ctx context.Context, id sale.ID, expired []sale.Order) ([]Verdict, error) {
	attempts, holds := make([]sale.Attempt, len(expired)), make([]string, len(expired))
	for i, order := range expired {
		attempts[i] = sale.Attempt{Shopper: order.Shopper, SKU: order.SKU, Quantity: order.Quantity}
		holds[i] = holdValue(order.ID, order.Generation+1)
	}
	return g.admit(ctx, id, "revival", attempts, holds)
}

func (g *Gate) admit(ctx context.Context, id sale.ID, kind string, attempts []sale.Attempt, holds []string) ([]Verdict, error) {
	shoppers := make([]string, len(attempts))
	args := append(make([]any, 0, 1+6*len(attempts)), kind)
	for i := range attempts {
		attempt := &attempts[i]
		shoppers[i] = attempt.Shopper.Key()
		claims := (*string)(&attempt.Claims)
		if attempt.Blocked {
			claims = new("!")
		}
		// Pointers, because a string would be copied to the heap to become an interface.
		args = append(args, &shoppers[i], &holds[i], &attempt.SKU, attempt.Quantity, (*string)(&attempt.Metadata), claims)
	}
	results, err := g.run(ctx, admitScript, id, args...).Slice()
	if err != nil {
		return nil, err
	}

	verdicts := make([]Verdict, len(results))
	for i, result := range results {
		verdict := &verdicts[i]
		switch result := result.(type) {
		case int64:
			verdict.Refusal = refusals[result]
		case string:
			verdict.Order, err = parseEntry(holds[i], result)
		case []any:
			hold, _ := result[0].(string)
			verdict.Held, _ = parseHold(hold)
			if entry, queued := result[1].(string); queued {
				verdict.Order, err = parseEntry(hold, entry)
			}
		default:
			err = fmt.Errorf("admit.lua answered %v", result)
		}
		if err != nil {
			return nil, err
		}
	}
	return verdicts, nil
}
