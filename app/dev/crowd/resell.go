package crowd

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"seckill/app/openapi"
	"seckill/app/platform/clock"
)

// resell finds buyers for the units that come back, until the sale is finished or makes no more progress.
// It returns the last audit.
func (s *simulation) resell(ctx context.Context) (openapi.Audit, error) {
	lastProgress := time.Now()
	timedOut := func() bool { return time.Since(lastProgress) > s.PaymentWindow+gracePeriod }
	for {
		audit, err := openapi.Decode[openapi.Audit](s.admin.AuditSale(ctx, s.sale.ID))
		if err != nil && (!isUnavailable(err) || timedOut()) {
			return audit, err
		}
		audited := err == nil
		offers, err := s.finishOffers(ctx)
		if err != nil {
			return audit, err
		}

		switch {
		case offers > 0:
			lastProgress = time.Now()
		case audited && audit.Available > 0 && audit.Waiting == 0 && len(s.turnedAway) > 0:
			if err := s.tryAgain(ctx, int(audit.Available)); err != nil {
				return audit, err
			}
			lastProgress = time.Now()
		case audited && isFinished(audit), timedOut():
			return audit, nil
		}
		if err := clock.System.Sleep(ctx, pollInterval); err != nil {
			return audit, err
		}
	}
}

// isFinished reports whether no order is open, and the line has no more offers to make.
func isFinished(audit openapi.Audit) bool {
	return strandedUnits(audit) == 0 && audit.Unpaid == 0 && !lineCanBeServed(audit)
}

// strandedUnits counts the units that are neither paid for nor on sale.
func strandedUnits(audit openapi.Audit) int64 { return audit.Stock - audit.Available - audit.Paid }

func lineCanBeServed(audit openapi.Audit) bool { return audit.Available > 0 && audit.Waiting > 0 }

// tryAgain gives a second try to some shoppers who found the sale sold out. They all pay.
func (s *simulation) tryAgain(ctx context.Context, count int) error {
	count = min(count, len(s.turnedAway))
	shoppers := slices.Clone(s.turnedAway[:count])
	s.turnedAway = s.turnedAway[count:]
	_, err := s.runTasks(ctx, count, func(conn *Conn, tally *Tally, i int) error {
		return s.buy(ctx, conn, tally, shoppers[i], placedOrder{origin: onSecondTry, outcome: paid})
	})
	return err
}

// finishOffers lets shoppers act on the line's new offers, and returns how many there were.
// After as many offers as there are units, every shopper pays, so that the rehearsal ends.
func (s *simulation) finishOffers(ctx context.Context) (int, error) {
	offers, err := s.listNewOffers(ctx)
	if err != nil {
		return 0, err
	}
	earlierOffers := s.offers
	s.offers += len(offers)
	_, err = s.runTasks(ctx, len(offers), func(conn *Conn, _ *Tally, i int) error {
		offer := offers[i]
		shopper, err := strconv.Atoi(strings.TrimPrefix(offer.ShopperID, s.shopperIDPrefix()))
		if err != nil {
			return fmt.Errorf("an offer went to %q, who is not in the crowd", offer.ShopperID)
		}
		plan := placedOrder{origin: fromLine, outcome: paid}
		if earlierOffers+i < s.Units {
			plan.outcome = s.intendedOutcome(shopper)
		}
		return s.finishOrder(ctx, conn, shopper, offer.ID, plan)
	})
	return len(offers), err
}

// listNewOffers reads the sale's orders, newest first, and stops at a page that has no new order.
func (s *simulation) listNewOffers(ctx context.Context) ([]openapi.Order, error) {
	var offers []openapi.Order
	params := &openapi.AdminListOrdersParams{Limit: new(1000)}
	for {
		page, err := openapi.Decode[openapi.OrderList](s.admin.AdminListOrders(ctx, s.sale.ID, params))
		if isUnavailable(err) {
			return offers, nil
		}
		if err != nil {
			return nil, err
		}

		foundNew := false
		for _, order := range page.Data {
			if s.listed[order.ID] {
				continue
			}
			s.listed[order.ID] = true
			foundNew = true
			if order.Offered {
				offers = append(offers, order)
			}
		}
		if !foundNew || !page.HasMore {
			return offers, nil
		}
		params.StartingAfter = &page.Data[len(page.Data)-1].ID
	}
}
