package convert

import (
	"time"

	"github.com/bojanz/currency"

	"seckill/app/openapi"
	"seckill/app/sale"
)

// PublicSale returns a sale as shoppers see it.
func PublicSale(s *sale.Sale) openapi.Sale {
	items := make([]openapi.Item, len(s.Items))
	for i, item := range s.Items {
		items[i] = openapi.Item{
			SKU:       item.SKU,
			Name:      item.Name,
			Price:     item.Price,
			Stock:     item.Stock,
			Available: item.Available(),
			Waiting:   item.Waiting,
		}
	}
	now := time.Now().UTC().Truncate(time.Millisecond)
	digits, _ := currency.GetDigits(s.Currency)
	return openapi.Sale{
		ID:                   s.ID.String(),
		ShopID:               s.ShopID.String(),
		Title:                s.Title,
		Description:          s.Description,
		ImageURL:             s.ImageURL,
		Currency:             s.Currency,
		CurrencyDigits:       int(digits),
		State:                s.State(now),
		ServerTime:           now,
		VisibleAt:            s.VisibleAt,
		StartsAt:             s.StartsAt,
		EndsAt:               s.EndsAt,
		Paused:               s.Paused,
		Items:                items,
		MaxQuantity:          s.MaxQuantity,
		PaymentWindowSeconds: int64(s.PaymentWindow / time.Second),
		Mode:                 s.Mode,
		Draw:                 Draw(s),
		OfferWindowSeconds:   int64(s.OfferWindow / time.Second),
		RequiredClaim:        s.RequiredClaim,
		MaxLapses:            s.MaxLapses,
	}
}

// AdminSale returns a sale as operators see it.
func AdminSale(s *sale.Sale) openapi.Sale {
	full := PublicSale(s)
	full.Metadata = new(s.Metadata)
	full.Test = new(s.Test)
	full.Version = new(s.Revision)
	if !s.ExtendedUntil.IsZero() {
		full.ExtendedUntil = &s.ExtendedUntil
	}
	return full
}

// SaleChange converts the body of a request that creates or changes a sale.
func SaleChange(c *openapi.SaleChange) sale.Change {
	items := make([]sale.ItemChange, len(c.Items))
	for i, item := range c.Items {
		items[i] = sale.ItemChange{SKU: item.SKU, Name: item.Name, Price: item.Price, Stock: item.Stock}
	}
	return sale.Change{
		Revision:             c.Version,
		ShopID:               c.ShopID,
		Description:          c.Description,
		ImageURL:             c.ImageURL,
		Title:                c.Title,
		Currency:             c.Currency,
		VisibleAt:            c.VisibleAt,
		StartsAt:             c.StartsAt,
		EndsAt:               c.EndsAt,
		MaxQuantity:          c.MaxQuantity,
		PaymentWindowSeconds: c.PaymentWindowSeconds,
		Mode:                 c.Mode,
		OfferWindowSeconds:   c.OfferWindowSeconds,
		RequiredClaim:        c.RequiredClaim,
		MaxLapses:            c.MaxLapses,
		Paused:               c.Paused,
		Test:                 c.Test,
		Metadata:             c.Metadata,
		Items:                items,
	}
}

// Shop returns a shop's public form.
func Shop(s *sale.Shop) openapi.Shop {
	return openapi.Shop{ID: s.ID.String(), Name: s.Name, Description: s.Description, ImageURL: s.ImageURL}
}

// ShopChange converts the body of a request that creates or changes a shop.
func ShopChange(c *openapi.ShopChange) sale.ShopChange {
	return sale.ShopChange{Name: c.Name, Description: c.Description, ImageURL: c.ImageURL}
}
