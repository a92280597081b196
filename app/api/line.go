package api

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"

	"seckill/app/line"
	"seckill/app/openapi"
	"seckill/app/openapi/convert"
	"seckill/app/sale"
	"seckill/app/stats"
)

const maxDrawPage = 10_000

func (s *server) JoinLine(c echo.Context, id string, params openapi.JoinLineParams) error {
	saleID, attempt, err := s.attempt(c, id, params.IdempotencyKey)
	var place sale.Place
	var ordered bool
	if err == nil {
		place, ordered, err = s.Line.Join(requestContext(c), saleID, attempt)
	}
	if err != nil {
		s.count(s.Metrics.Joins, saleID, string(sale.CodeOf(err)))
		return err
	}
	s.Metrics.Joins.WithLabelValues(string(place.Status)).Inc()
	outcome := stats.Joined
	if ordered {
		outcome = stats.Accepted
	}
	s.Stats.Count(saleID, outcome)
	return answer(c, http.StatusOK, convert.Place(&place))
}

func (s *server) GetPlace(c echo.Context, id string) error {
	shopper, err := s.shopper(c)
	if err != nil {
		return err
	}
	return answerPlace(c, id, shopper, s.LineReader.Place)
}

func (s *server) LeaveLine(c echo.Context, id string) error {
	shopper, err := s.shopper(c)
	if err != nil {
		return err
	}
	if !s.shoppers.allow(shopper, time.Now()) {
		return errShopperTooFast
	}
	return answerPlace(c, id, shopper, s.Line.Leave)
}

func answerPlace(c echo.Context, id string, shopper sale.Shopper, use func(context.Context, sale.ID, sale.Shopper) (sale.Place, error)) error {
	return answerAbout(c, id, func(ctx context.Context, id sale.ID) (*sale.Place, error) {
		place, err := use(ctx, id, shopper)
		return &place, err
	}, convert.Place)
}

func (s *server) GetDraw(c echo.Context, id string, params openapi.GetDrawParams) error {
	visitor, err := s.visitor(c)
	if err != nil {
		return err
	}
	if !s.addressMay(c, time.Now()) {
		return errAddressTooFast
	}
	limit, err := pageSizeUpTo(params.Limit, maxDrawPage)
	if err != nil {
		return err
	}
	after, err := strconv.Atoi(cmp.Or(valueOf(params.StartingAfter), "0"))
	if err != nil || after < 0 || after > sale.MaxEntries {
		return sale.Invalid("starting_after", "is not a rank")
	}
	release, err := reservePage(c, limit, drawEntryBytes)
	if err != nil {
		return err
	}
	defer release()
	return answerAbout(c, id, func(ctx context.Context, id sale.ID) (*line.DrawPage, error) {
		return s.LineReader.Draw(ctx, id, visitor.Source, after, limit)
	}, func(page *line.DrawPage) openapi.DrawRecord {
		record := openapi.DrawRecord{
			Draw: *convert.Draw(page.Sale), Size: page.Size, HasMore: after+len(page.Entries) < page.Size, Data: make([]openapi.DrawEntry, len(page.Entries)),
		}
		for i, e := range page.Entries {
			record.Data[i] = openapi.DrawEntry{Rank: after + i + 1, Ticket: e.Ticket.String(), SKU: e.SKU, Quantity: e.Quantity, Status: e.Status}
		}
		return record
	})
}
