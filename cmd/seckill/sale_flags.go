package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"seckill/app/openapi"
	"seckill/app/sale"
)

// saleFlags are the fields of a sale. A flag that is not given leaves its field unchanged.
//
//nolint:lll // A struct tag cannot be split.
type saleFlags struct {
	Title         *string `help:"What shoppers see."`
	Shop          *string `placeholder:"ID" help:"The shop that it belongs to, or empty."`
	displayFlags  `embed:""`
	Currency      *string        `placeholder:"CODE" help:"ISO 4217 code, such as CNY."`
	Items         []itemFlag     `name:"item" sep:"none" placeholder:"sku=S,price=N,stock=N" help:"An item, with its price in minor units and its total stock, and name=… if you like. Repeat for more."`
	VisibleAt     *timeFlag      `placeholder:"TIME" help:"When shoppers first see it. A time is RFC 3339 with an offset, or from now, such as +2h."`
	StartsAt      *timeFlag      `placeholder:"TIME" help:"When it starts. A new sale starts now by default."`
	EndsAt        *timeFlag      `placeholder:"TIME" help:"When it ends."`
	MaxQuantity   *int64         `placeholder:"N" help:"Most units in one order."`
	PaymentWindow *time.Duration `placeholder:"30m" help:"Time to pay, from 1s to 24h."`
	Mode          *sale.Mode     `placeholder:"race" help:"race or draw. It is set at creation."`
	OfferWindow   *time.Duration `placeholder:"5m" help:"Time to pay for orders from the line, up to 24h; 0s for the payment window."`
	RequiredClaim *string        `placeholder:"NAME" help:"A claim that must be true in a shopper's token."`
	MaxLapses     *int64         `placeholder:"N" help:"Bar a shopper once so many of their own orders have expired. Time held by cancelled orders adds up to lapses too. 0 for never."`
	Paused        *bool          `negatable:"" help:"Stop or resume taking orders."`
	Metadata      *string        `placeholder:"JSON" help:"A JSON object of your own."`
}

func (f *saleFlags) change() (openapi.SaleChange, error) {
	change := openapi.SaleChange{
		ShopID: f.Shop, Description: f.Description, ImageURL: f.ImageURL,
		Title: f.Title, Currency: f.Currency, MaxQuantity: f.MaxQuantity, Paused: f.Paused,
		Mode: f.Mode, RequiredClaim: f.RequiredClaim, MaxLapses: f.MaxLapses,
		VisibleAt: (*time.Time)(f.VisibleAt), StartsAt: (*time.Time)(f.StartsAt), EndsAt: (*time.Time)(f.EndsAt),
	}
	for _, item := range f.Items {
		change.Items = append(change.Items, openapi.ItemChange(item))
	}
	var err error
	if change.PaymentWindowSeconds, err = wholeSeconds("--payment-window", f.PaymentWindow); err != nil {
		return change, err
	}
	if change.OfferWindowSeconds, err = wholeSeconds("--offer-window", f.OfferWindow); err != nil {
		return change, err
	}
	if f.Metadata != nil {
		if err := json.Unmarshal([]byte(*f.Metadata), &change.Metadata); err != nil {
			return change, badUsage("--metadata: %w", err)
		}
	}
	return change, nil
}

func wholeSeconds(flag string, duration *time.Duration) (*int64, error) {
	if duration == nil {
		return nil, nil
	}
	if *duration%time.Second != 0 {
		return nil, badUsage("%s must be a whole number of seconds", flag)
	}
	return new(int64(*duration / time.Second)), nil
}

// An itemFlag is an item on the command line.
type itemFlag openapi.ItemChange

func (f *itemFlag) UnmarshalText(text []byte) error {
	for pair := range strings.SplitSeq(string(text), ",") {
		name, value, _ := strings.Cut(pair, "=")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		number, err := strconv.ParseInt(value, 10, 64)
		switch {
		case name == "sku":
			f.SKU = value
		case name == "name":
			f.Name = &value
		case name != "price" && name != "stock":
			return fmt.Errorf("%q is not sku, name, price or stock; "+
				"an item looks like sku=42,price=79900,stock=100", name)
		case err != nil:
			return fmt.Errorf("%s must be a whole number, not %q; "+
				"a price is in minor units, so 799.00 is 79900", name, value)
		case name == "price":
			f.Price = &number
		default:
			f.Stock = &number
		}
	}
	if f.SKU == "" {
		return errors.New("an item needs its sku, as in sku=42,stock=100")
	}
	return nil
}
