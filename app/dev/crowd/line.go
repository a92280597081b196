package crowd

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"seckill/app/line/drawcheck"
	"seckill/app/openapi"
)

// join returns the order that the shopper got instead of a place, if any.
func (p *play) join(ctx context.Context, c *Conn, tally *Tally, shopper int) (orderID string, err error) {
	answer := insist(ctx, c, tally, c.Request(http.MethodPut, "/v1/sales/"+p.saleID+"/line", p.token(shopper), "{}"))
	if answer.Status != http.StatusOK {
		return "", failure(answer, "joining the line")
	}
	var place openapi.Place
	err = json.Unmarshal(answer.Body, &place)
	return place.OrderID, err
}

// answerOffers has the shoppers whom the line has served act on their orders, and returns how many did.
// After as many offers as there are units they all pay, so that the rehearsal comes to an end.
func (p *play) answerOffers(ctx context.Context, admin *openapi.Client) (int, error) {
	offers, err := p.newOffers(ctx, admin)
	if err != nil {
		return 0, err
	}
	earlier := len(p.offers) - len(offers)
	_, err = p.wave(ctx, len(offers), func(c *Conn, _ *Tally, i int) error {
		shopper, err := strconv.Atoi(strings.TrimPrefix(offers[i].ShopperID, p.saleID+"-"))
		if err != nil {
			return fmt.Errorf("an offer went to %q, who is not in the crowd", offers[i].ShopperID)
		}
		intent := pays
		if earlier+i < p.Units {
			intent = p.intentOf(shopper)
		}
		return p.finish(ctx, c, shopper, offers[i].ID, intent)
	})
	return len(offers), err
}

// newOffers reads the sale's orders, newest first, until a page has none that it has not seen.
func (p *play) newOffers(ctx context.Context, admin *openapi.Client) (offers []openapi.Order, err error) {
	for params := (&openapi.AdminListOrdersParams{Limit: new(1000)}); ; {
		page, err := openapi.Answer[openapi.OrderList](admin.AdminListOrders(ctx, p.saleID, params))
		if isUnavailable(err) {
			return offers, nil
		} else if err != nil {
			return nil, err
		}
		news := false
		for _, order := range page.Data {
			if news = news || !p.listed[order.ID]; order.Offered && !p.listed[order.ID] {
				offers, p.offers = append(offers, order), append(p.offers, order.ID)
			}
			p.listed[order.ID] = true
		}
		if !news || !page.HasMore {
			return offers, nil
		}
		params.StartingAfter = &page.Data[len(page.Data)-1].ID
	}
}

func (p *play) startDraw(ctx context.Context, admin *openapi.Client, created *openapi.Sale) error {
	_, err := openapi.Answer[openapi.Sale](admin.UpdateSale(ctx, p.saleID, openapi.SaleChange{StartsAt: &created.VisibleAt}))
	return err
}

// checkDraw reads the record as one of the crowd, since a test sale is hidden from everyone else.
func (p *play) checkDraw(ctx context.Context, created *openapi.Sale) (problems []string, err error) {
	client, err := openapi.NewClient(p.URLs[0])
	if err != nil {
		return nil, err
	}
	read := drawcheck.From(ctx, client, p.saleID, func(_ context.Context, request *http.Request) error {
		request.Header.Set("Authorization", "Bearer "+p.token(0))
		return nil
	})
	result, err := drawcheck.Verify(read)
	// A process may take some seconds over its first reading of a long line.
	for began := time.Now(); (isUnavailable(err) || errors.Is(err, drawcheck.ErrNotDrawn)) && time.Since(began) < overtime; {
		time.Sleep(pollInterval)
		result, err = drawcheck.Verify(read)
	}
	if err != nil {
		return nil, err
	}
	if result.Commitment != created.Draw.Commitment || len(result.Entries) != p.Shoppers {
		result.Problems = append(result.Problems, fmt.Sprintf("the draw has %d entries for %d shoppers, or another commitment", len(result.Entries), p.Shoppers))
	}
	return result.Problems, nil
}
