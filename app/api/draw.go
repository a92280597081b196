package api

import (
	"cmp"
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"seckill/app/line"
	"seckill/app/openapi"
	"seckill/app/openapi/convert"
	"seckill/app/sale"
)

const maxDrawPageSize = 10_000

func (s *server) GetDraw(c echo.Context, id string, params openapi.GetDrawParams) error {
	visitor, err := s.authenticateIfSignedIn(c)
	if err != nil {
		return err
	}
	if !s.allowAddress(c, s.Now()) {
		return errAddressRate
	}
	size, err := pageSizeUpTo(params.Limit, maxDrawPageSize)
	if err != nil {
		return err
	}
	afterRank, err := strconv.Atoi(cmp.Or(valueOf(params.StartingAfter), "0"))
	if err != nil || afterRank < 0 || afterRank > sale.MaxEntries {
		return sale.Invalid("starting_after", "is not a rank")
	}
	release, err := reservePage(c, size, drawEntryBytes)
	if err != nil {
		return err
	}
	defer release()

	saleID, err := sale.ParseID(id)
	if err != nil {
		return err
	}
	page, err := s.LineReader.Draw(requestContext(c), saleID, visitor.Source, afterRank, size)
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, drawRecordOf(page, afterRank))
}

func drawRecordOf(page *line.DrawPage, afterRank int) openapi.DrawRecord {
	entries := make([]openapi.DrawEntry, len(page.Entries))
	for i, entry := range page.Entries {
		entries[i] = openapi.DrawEntry{
			Rank:     afterRank + i + 1,
			Ticket:   entry.Ticket.String(),
			SKU:      entry.SKU,
			Quantity: entry.Quantity,
			Status:   entry.Status,
		}
	}
	return openapi.DrawRecord{
		Draw:    *convert.Draw(page.Sale),
		Size:    page.Size,
		HasMore: afterRank+len(entries) < page.Size,
		Data:    entries,
	}
}
