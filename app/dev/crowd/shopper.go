package crowd

import (
	"context"
	"math/rand/v2"
	"net/http"
	"strconv"

	"seckill/app/openapi"
	"seckill/app/sale"
)

// An outcome is how an order ends.
type outcome int

const (
	paid outcome = iota
	cancelled
	abandoned
	paidTooLate
)

// An origin is how a shopper got an order.
type origin int

const (
	inRush origin = iota
	fromLine
	onSecondTry
)

type placedOrder struct {
	origin  origin
	outcome outcome
}

// A choice is one of a shopper's random decisions. Each has its own random numbers.
type choice uint64

const (
	chooseOutcome choice = iota
	chooseToJoin
)

// randomPercent returns a number from 0 to 99, which depends only on the seed, the shopper and the choice.
func (s *simulation) randomPercent(shopper int, c choice) int {
	source := rand.NewPCG(s.Seed+uint64(c), uint64(shopper))
	return rand.New(source).IntN(100)
}

func (s *simulation) intendedOutcome(shopper int) outcome {
	percent := s.randomPercent(shopper, chooseOutcome)
	switch {
	case percent < s.CancelPercent:
		return cancelled
	case percent < s.CancelPercent+s.AbandonPercent:
		return abandoned
	default:
		return paid
	}
}

// shopperIDPrefix is followed by the shopper's number. It keeps the shoppers of two rehearsals apart.
func (s *simulation) shopperIDPrefix() string { return s.sale.ID + "-" }

func (s *simulation) token(shopper int) string {
	return s.signer.Token(s.shopperIDPrefix()+strconv.Itoa(shopper), s.tokenExpiry)
}

// buy tries to order a unit. If the sale is sold out, the shopper joins its line or is noted for a second try.
func (s *simulation) buy(ctx context.Context, conn *Conn, tally *Tally, shopper int, plan placedOrder) error {
	request := conn.Request(http.MethodPost, "/v1/sales/"+s.sale.ID+"/orders", s.token(shopper), "{}")
	response := doWithRetries(ctx, conn, tally, request)
	if string(response.Code()) != string(sale.CodeSoldOut) {
		order, err := decode[openapi.Order](response, "a purchase")
		if err != nil {
			return err
		}
		return s.finishOrder(ctx, conn, shopper, order.ID, plan)
	}

	if s.randomPercent(shopper, chooseToJoin) < s.LinePercent {
		return s.joinLine(ctx, conn, &Tally{}, shopper) // A race reports only its attempts to buy.
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.turnedAway = append(s.turnedAway, shopper)
	return nil
}

// joinLine asks for a place in line. If a unit is free, the shopper gets an order instead, and pays for it.
func (s *simulation) joinLine(ctx context.Context, conn *Conn, tally *Tally, shopper int) error {
	request := conn.Request(http.MethodPut, "/v1/sales/"+s.sale.ID+"/line", s.token(shopper), "{}")
	place, err := decode[openapi.Place](doWithRetries(ctx, conn, tally, request), "joining the line")
	if err != nil {
		return err
	}
	if place.OrderID != "" {
		return s.finishOrder(ctx, conn, shopper, place.OrderID, placedOrder{origin: fromLine, outcome: paid})
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.joined++
	return nil
}

// finishOrder pays for, cancels or abandons an order as planned, unless it has been finished already.
func (s *simulation) finishOrder(ctx context.Context, conn *Conn, shopper int, orderID string, plan placedOrder) error {
	s.mu.Lock()
	_, finished := s.orders[orderID]
	s.mu.Unlock()
	if finished {
		return nil
	}

	var err error
	switch plan.outcome {
	case cancelled:
		err = s.cancel(ctx, conn, shopper, orderID)
	case paid:
		plan.outcome, err = s.pay(ctx, conn, orderID)
	default: // An abandoned order is left to expire.
	}
	if err != nil {
		return err
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	s.orders[orderID] = plan
	return nil
}

func (s *simulation) cancel(ctx context.Context, conn *Conn, shopper int, orderID string) error {
	request := conn.Request(http.MethodPost, "/v1/orders/"+orderID+"/cancel", s.token(shopper), "")
	_, err := decode[openapi.Order](doWithRetries(ctx, conn, &Tally{}, request), "a cancellation")
	return err
}

// pay uses the admin API, because a rehearsal must not reach a payment provider.
func (s *simulation) pay(ctx context.Context, conn *Conn, orderID string) (outcome, error) {
	body := `{"payment_id":"rehearsal-` + orderID + `"}`
	request := conn.Request(http.MethodPost, "/v1/admin/orders/"+orderID+"/pay", s.AdminKey, body)
	order, err := decode[openapi.Order](doWithRetries(ctx, conn, &Tally{}, request), "a payment")
	if order.Status != sale.Paid {
		return paidTooLate, err
	}
	return paid, err
}
