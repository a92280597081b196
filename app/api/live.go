package api

import (
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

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
	reading, err := s.Stats.Read(requestContext(c), saleID, time.Now())
	if err != nil {
		return err
	}
	live := openapi.LiveSale{
		Sale: convert.AdminSale(current), Waiting: current.Waiting(), Outcomes: reading.Outcomes,
		Seconds: each(reading.Samples, func(b *stats.Sample) openapi.Beat {
			return openapi.Beat{At: b.At, Attempts: b.Attempts, Orders: b.Orders, Payments: b.Payments}
		}),
	}
	for i, item := range current.Items {
		u := openapi.Units{}
		for _, sum := range []*openapi.Units{&u, &live.Units} {
			sum.Stock += units[i].Stock
			sum.Available += units[i].Available
			sum.Queued += units[i].Queued
			sum.Unpaid += units[i].Unpaid
			sum.Paid += units[i].Paid
			sum.WrittenOff += units[i].WrittenOff
		}
		live.Items = append(live.Items, openapi.LiveItem{SKU: item.SKU, Units: u, Waiting: item.Waiting})
		live.Revenue += item.Revenue
	}
	return answer(c, http.StatusOK, live)
}
