package main

import (
	"time"

	"seckill/app/openapi"
)

func describeSales(out *table, sales []openapi.Sale) {
	out.row("ID\tSTATE\tSTARTS\tENDS\tAVAILABLE\tTITLE")
	for _, s := range sales {
		var available, stock int64
		for _, item := range s.Items {
			available += item.Available
			stock += item.Stock
		}
		out.row("%s\t%s\t%s\t%s\t%d of %d\t%s",
			s.ID, s.State, localTime(s.StartsAt), localTime(s.EndsAt), available, stock, displayTitle(&s))
	}
}

func describeSale(out *table, s openapi.Sale) {
	out.row("%s\t%s", s.ID, displayTitle(&s))
	if s.ShopID != "" {
		out.row("shop\t%s", s.ShopID)
	}
	out.row("state\t%s", s.State)
	if s.Version != nil {
		out.row("version\t%d", *s.Version)
	}
	out.row("mode\t%s", s.Mode)
	if s.Draw != nil {
		out.row("commitment\t%s", s.Draw.Commitment)
	}
	out.row("visible\t%s", localTime(s.VisibleAt))
	out.row("starts\t%s", localTime(s.StartsAt))
	out.row("ends\t%s", localTime(s.EndsAt))
	out.row("max quantity\t%d", s.MaxQuantity)
	out.row("payment window\t%s", time.Duration(s.PaymentWindowSeconds)*time.Second)
	if s.OfferWindowSeconds > 0 {
		out.row("offer window\t%s", time.Duration(s.OfferWindowSeconds)*time.Second)
	}
	if s.RequiredClaim != "" {
		out.row("required claim\t%s", s.RequiredClaim)
	}
	if s.MaxLapses > 0 {
		out.row("max lapses\t%d", s.MaxLapses)
	}
	if s.ExtendedUntil != nil {
		out.row("deadlines extended to\t%s", localTime(*s.ExtendedUntil))
	}
	if *s.Metadata != "" {
		out.row("metadata\t%s", *s.Metadata)
	}
	out.row("\nSKU\tPRICE (%s, minor units)\tSTOCK\tAVAILABLE\tIN LINE\tNAME", s.Currency)
	for _, item := range s.Items {
		out.row("%s\t%d\t%d\t%d\t%d\t%s", item.SKU, item.Price, item.Stock, item.Available, item.Waiting, item.Name)
	}
}

func displayTitle(s *openapi.Sale) string {
	if *s.Test {
		return s.Title + " (test)"
	}
	return s.Title
}
