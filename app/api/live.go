package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"seckill/app/catalog"
	"seckill/app/openapi"
	"seckill/app/openapi/convert"
	"seckill/app/sale"
	"seckill/app/stats"
)

func (s *server) GetLiveSale(c echo.Context, id string) error {
	saleID, err := sale.ParseID(id)
	if err != nil {
		return err
	}
	current, units, err := s.SaleReader.Inventory(requestContext(c), saleID)
	if err != nil {
		return err
	}
	reading, err := s.Stats.Read(requestContext(c), saleID, s.Now())
	if err != nil {
		return err
	}

	live := openapi.LiveSale{
		Sale:     convert.AdminSale(current),
		Waiting:  current.Waiting(),
		Outcomes: reading.Outcomes,
		Seconds:  convertAll(reading.Samples, sampleOf),
	}
	for i, item := range current.Items {
		liveItem := openapi.LiveItem{SKU: item.SKU, Waiting: item.Waiting}
		addUnits(&liveItem.Units, &units[i])
		live.Items = append(live.Items, liveItem)

		addUnits(&live.Units, &units[i])
		live.Revenue += item.Revenue
	}
	return respond(c, http.StatusOK, live)
}

func sampleOf(sample *stats.Sample) openapi.Sample {
	return openapi.Sample{At: sample.At, Attempts: sample.Attempts, Orders: sample.Orders, Payments: sample.Payments}
}

func addUnits(sum *openapi.Units, units *catalog.Units) {
	sum.Stock += units.Stock
	sum.Available += units.Available
	sum.Queued += units.Queued
	sum.Unpaid += units.Unpaid
	sum.Paid += units.Paid
	sum.WrittenOff += units.WrittenOff
}
