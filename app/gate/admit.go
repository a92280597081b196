package gate

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"seckill/app/sale"
)

var admitScript = newScript("admit.lua")

// An attemptKind says who is asking for units. admit.lua describes the kinds.
type attemptKind string

const (
	kindPurchase attemptKind = "purchase"
	kindOffer    attemptKind = "offer"
	kindRevival  attemptKind = "revival"
)

// refusalByCode has the refusal codes of admit.lua.
var refusalByCode = map[int64]error{
	1:  sale.ErrNoSuchSale,
	2:  sale.ErrSKURequired,
	3:  sale.ErrUnknownSKU,
	4:  sale.ErrOverMaxQuantity,
	5:  sale.ErrEnded,
	6:  sale.ErrPaused,
	7:  sale.ErrNotStarted,
	8:  sale.ErrSoldOut,
	9:  sale.ErrInsufficientStock,
	10: sale.ErrJoinLine,
	11: sale.ErrBlocked,
	12: sale.ErrLacksClaim,
	13: sale.ErrTooManyLapses,
	14: sale.ErrPriceChanged,
}

// A Decision is the gate's result for one attempt.
type Decision struct {
	// Err means that the gate is closed, or that the outcome is unknown.
	Err error
	// Refusal says why there is no order.
	Refusal error
	// HeldOrder names the order that the shopper already holds, or that an earlier request with the same key made.
	HeldOrder sale.OrderID
	// Order is the order just granted, or the held order while it is still queued.
	Order *sale.Order
}

// Granted reports whether the attempt made a new order.
func (d *Decision) Granted() bool { return d.Order != nil && d.HeldOrder == "" }

// A Request is an attempt to buy in a sale.
type Request struct {
	Sale sale.ID
	// OrderID is the id that the order gets if it is granted.
	OrderID sale.OrderID
	sale.Attempt
}

// Admit decides each sale's requests in order. It grants units and queues their order in one step.
// All the sales must have the same BatchKey.
func (g *Gate) Admit(ctx context.Context, requests []Request) ([]Decision, error) {
	attempts := make([]scriptAttempt, len(requests))
	for i := range requests {
		request := &requests[i]
		attempts[i] = scriptAttempt{
			Attempt: &request.Attempt,
			sale:    request.Sale,
			hold:    formatHold(request.OrderID, firstGeneration),
		}
	}
	return g.decide(ctx, kindPurchase, 0, attempts)
}

// An Offer is a line entry whose turn has come, and the id that its order gets if it is granted.
type Offer struct {
	Entry   sale.Entry
	OrderID sale.OrderID
}

// AdmitOffers is Admit for the first entries of one line, as they stood at lineVersion. It stops granting at the
// first offer that is not granted. If the gate has a later version of the line it grants nothing, because the
// entries may have closed since.
func (g *Gate) AdmitOffers(ctx context.Context, id sale.ID, lineVersion int64, offers []Offer) ([]Decision, error) {
	attempts := make([]scriptAttempt, len(offers))
	for i := range offers {
		offer := &offers[i]
		attempts[i] = scriptAttempt{
			Attempt:     &offer.Entry.Attempt,
			sale:        id,
			hold:        formatHold(offer.OrderID, firstGeneration),
			entryNumber: offer.Entry.Number,
		}
	}
	return g.decideOneSale(ctx, kindOffer, lineVersion, attempts)
}

// AdmitRevivals asks for the next generation of each expired order's hold, even if the sale no longer takes orders.
func (g *Gate) AdmitRevivals(ctx context.Context, id sale.ID, expired []sale.Order) ([]Decision, error) {
	attempts := make([]scriptAttempt, len(expired))
	for i, order := range expired {
		attempts[i] = scriptAttempt{
			Attempt: &sale.Attempt{Shopper: order.Shopper, SKU: order.SKU, Quantity: order.Quantity},
			sale:    id,
			hold:    formatHold(order.ID, order.Generation+1),
		}
	}
	return g.decideOneSale(ctx, kindRevival, 0, attempts)
}

// A scriptAttempt is an attempt with all that admit.lua needs to know about it.
type scriptAttempt struct {
	*sale.Attempt
	sale sale.ID
	// hold is what the shopper holds if the attempt is granted.
	hold string
	// entryNumber names the line entry that an offer serves. It is zero for the other kinds.
	entryNumber int64
	// shopperKey is a field so that appendArgs can point to it without allocating.
	shopperKey string
}

const argsPerAttempt = 8

// blockedClaims replaces the claims of a blocked shopper. It is a variable so that appendArgs can point to it.
var blockedClaims = "!"

// appendArgs appends the attempt's arguments, in the order of the ARG_ constants in admit.lua.
// It appends pointers, because a string would be copied to the heap to become an interface.
func (a *scriptAttempt) appendArgs(args []any) []any {
	a.shopperKey = a.Shopper.Key()
	claims := (*string)(&a.Claims)
	if a.Blocked {
		claims = &blockedClaims
	}
	agreedPrice := ""
	if a.Price != nil {
		agreedPrice = strconv.FormatInt(*a.Price, 10) + a.Currency
	}
	args = append(args, &a.shopperKey, &a.hold, &a.SKU, a.Quantity, (*string)(&a.Metadata), claims, agreedPrice)
	if a.entryNumber != 0 {
		return append(args, a.entryNumber)
	}
	return append(args, (*string)(&a.RequestKey))
}

// decideOneSale is decide for attempts that succeed or fail together: it also returns the first Decision.Err.
func (g *Gate) decideOneSale(
	ctx context.Context, kind attemptKind, lineVersion int64, attempts []scriptAttempt,
) ([]Decision, error) {
	decisions, err := g.decide(ctx, kind, lineVersion, attempts)
	if err != nil {
		return nil, err
	}
	for _, decision := range decisions {
		if decision.Err != nil {
			return decisions, decision.Err
		}
	}
	return decisions, nil
}

// decide makes one call of admit.lua, and returns the decisions in the order of the attempts.
func (g *Gate) decide(
	ctx context.Context, kind attemptKind, lineVersion int64, attempts []scriptAttempt,
) ([]Decision, error) {
	indexesBySale := map[sale.ID][]int{}
	for i := range attempts {
		id := attempts[i].sale
		indexesBySale[id] = append(indexesBySale[id], i)
	}
	ids := slices.Collect(maps.Keys(indexesBySale))

	args := make([]any, 0, 2+len(ids)+argsPerAttempt*len(attempts))
	args = append(args, string(kind), lineVersion)
	for _, id := range ids {
		args = append(args, len(indexesBySale[id]))
		for _, i := range indexesBySale[id] {
			args = attempts[i].appendArgs(args)
		}
	}
	saleResults, err := admitScript.run(ctx, g.redis, g.keys(ids...), args).Slice()
	if err != nil {
		return nil, err
	}

	decisions := make([]Decision, len(attempts))
	for saleIndex, id := range ids {
		for indexInSale, i := range indexesBySale[id] {
			switch result := saleResults[saleIndex].(type) {
			case []any:
				decisions[i] = parseDecision(attempts[i].hold, result[indexInSale])
			case error:
				decisions[i].Err = fmt.Errorf("redis: admit.lua: %w", result)
			default:
				decisions[i].Err = ErrClosed
			}
		}
	}
	return decisions, nil
}

// parseDecision reads the result of one attempt, which asked for newHold.
func parseDecision(newHold string, result any) (decision Decision) {
	switch result := result.(type) {
	case int64:
		decision.Refusal = refusalByCode[result]
	case string:
		decision.Order, decision.Err = parseQueuedOrder(newHold, result)
	case []any:
		existingHold, _ := result[0].(string)
		decision.HeldOrder, _ = parseHold(existingHold)
		if text, isQueued := result[1].(string); isQueued {
			decision.Order, decision.Err = parseQueuedOrder(existingHold, text)
		}
	default:
		decision.Err = fmt.Errorf("admit.lua returned %v", result)
	}
	return decision
}
