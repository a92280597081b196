package sale_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/platform/random"
	"seckill/app/sale"
)

func TestNewSaleHasTheDefaults(t *testing.T) {
	s := validSale(t)
	assert.Equal(t, sale.Race, s.Mode)
	assert.Equal(t, start, s.VisibleAt)
	assert.Equal(t, 30*time.Minute, s.PaymentWindow)
	assert.EqualValues(t, 1, s.MaxQuantity)
	assert.EqualValues(t, 1, s.Revision)
	assert.Zero(t, s.Line.Seed)
}

func TestDrawTakesItsSeedFromTheGivenSource(t *testing.T) {
	seedFrom := func(seed uint64) sale.Seed {
		c := validChange()
		c.Mode = new(sale.Draw)
		s, err := sale.New(c, start, random.Seeded(seed))
		require.NoError(t, err)
		return s.Line.Seed
	}
	first := seedFrom(1)
	assert.Equal(t, first, seedFrom(1))
	assert.NotEqual(t, first, seedFrom(2))
}

func TestNewRefusesAnInvalidField(t *testing.T) {
	type change = sale.Change
	tests := []struct {
		want string
		edit func(*change)
	}{
		{"title is required", func(c *change) { c.Title = nil }},
		{"title must not hold control characters", func(c *change) { c.Title = new("a\nb") }},
		{"currency must be an ISO 4217 code", func(c *change) { c.Currency = new("cny") }},
		{"ends_at must be after starts_at", func(c *change) { c.EndsAt = new(start.Add(time.Microsecond)) }},
		{"visible_at must be in the years", func(c *change) { c.VisibleAt = new(time.Time{}) }},
		{"version is only for changing", func(c *change) { c.Revision = new(int64(1)) }},
		{"mode must be race or draw", func(c *change) { c.Mode = new(sale.Mode("auction")) }},
		{"shop_id is not the id of a shop", func(c *change) { c.ShopID = new("shop_01") }},
		{"image_url must be an https://", func(c *change) { c.ImageURL = new("https://me@shop.example/a.png") }},
		{"payment_window_seconds must be from 1", func(c *change) { c.PaymentWindowSeconds = new(int64(0)) }},
		{"offer_window_seconds must be from 0", func(c *change) { c.OfferWindowSeconds = new(int64(86401)) }},
		{"items must hold at least one item", func(c *change) { c.Items = nil }},
		{"items[0].price is required", func(c *change) { c.Items[0].Price = nil }},
		{"items[0].stock must be from 0", func(c *change) { c.Items[0].Stock = new(int64(-1)) }},
		{"items[0].sku must not begin or end with a space", func(c *change) { c.Items[0].SKU = "42\u200b" }},
		{"items[1].sku appears twice", func(c *change) { c.Items = append(c.Items, newItem(sku)) }},
		{`looks the same as the item "42"`, func(c *change) { c.Items = append(c.Items, newItem("４２")) }},
		{"times max_quantity is more than the largest amount", func(c *change) {
			c.MaxQuantity = new(int64(2))
			c.Items[0].Price = new(int64(sale.MaxAmount))
		}},
	}
	for _, test := range tests {
		c := validChange()
		test.edit(&c)
		_, err := sale.New(c, start, random.Seeded(1))
		assert.ErrorContains(t, err, test.want)
		assert.Equal(t, sale.CodeInvalid, codeOf(err), test.want)
	}
}

func TestApplyRefusesToChangeWhatIsFixed(t *testing.T) {
	unused := func(*sale.Sale) {}
	drawn := func(s *sale.Sale) { s.Line.Drawn = true }
	joined := func(s *sale.Sale) { s.Items[0].Waiting = 1 }
	ordered := func(s *sale.Sale) {
		s.Items[0].Recorded = 1
		s.Items[0].Used = 2
	}
	newPrice := []sale.ItemChange{{SKU: sku, Price: new(int64(1))}}
	stockOf := func(units int64) sale.Change { return sale.Change{Items: []sale.ItemChange{{SKU: sku, Stock: &units}}} }
	tests := map[string]struct {
		state  func(*sale.Sale)
		change sale.Change
		want   sale.Code
	}{
		"current version": {state: unused, change: sale.Change{Revision: new(int64(1))}},
		"other version": {
			state:  unused,
			change: sale.Change{Revision: new(int64(2))},
			want:   sale.CodeVersionConflict,
		},
		"mode": {state: unused, change: sale.Change{Mode: new(sale.Draw)}, want: sale.CodeInvalid},
		"test": {state: unused, change: sale.Change{Test: new(true)}, want: sale.CodeInvalid},
		"start, drawn": {
			state:  drawn,
			change: sale.Change{StartsAt: new(time.Unix(0, 0))},
			want:   sale.CodeInvalid,
		},
		"currency, joined":  {state: joined, change: sale.Change{Currency: new("USD")}, want: sale.CodeHasOrders},
		"currency, ordered": {state: ordered, change: sale.Change{Currency: new("USD")}, want: sale.CodeHasOrders},
		"price, unused":     {state: unused, change: sale.Change{Items: newPrice}},
		"price, ordered":    {state: ordered, change: sale.Change{Items: newPrice}, want: sale.CodeHasOrders},
		"price, paused":     {state: ordered, change: sale.Change{Items: newPrice, Paused: new(true)}},
		"stock at used":     {state: ordered, change: stockOf(2)},
		"stock below used":  {state: ordered, change: stockOf(1), want: sale.CodeStockInUse},
	}
	for name, test := range tests {
		s := validSale(t)
		test.state(&s)
		before := s.Clone()
		next, err := s.Apply(test.change)
		assert.Equal(t, test.want, codeOf(err), name)
		assert.Equal(t, before, s, "%s: Apply must not change its receiver", name)
		if err == nil {
			assert.Equal(t, s.Revision+1, next.Revision, name)
		}
	}
}
