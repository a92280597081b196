package sale_test

import (
	"bytes"
	"encoding/hex"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/platform/random"
	"seckill/app/sale"
)

func importOf(t *testing.T, now time.Time, edit func(*sale.Change)) sale.Import {
	c := validChange()
	c.Items = append(c.Items, newItem("43"))
	edit(&c)
	imported, refusals := sale.NewImport(c, now, random.Seeded(1))
	require.Empty(t, refusals)
	return imported
}

// Keys and digests are stored, so a new release must compute the same ones.
func TestImportKeyAndDigestNeverChange(t *testing.T) {
	imported := importOf(t, start, func(*sale.Change) {})
	assert.Equal(t, "import:a139f9779907a15b73ede11c660bc2d05857fd63dbf91fbfc06dac3a57630aeb", imported.Key)
	digest := hex.EncodeToString(imported.Digest)
	assert.Equal(t, "6241ec940c65753725c743d2cb596f4ec957b5d7f592b52e4265358a7adc84ea", digest)
}

func TestImportIsRecognisedWhenItComesAgain(t *testing.T) {
	type change = sale.Change
	first := importOf(t, start, func(*change) {})
	tests := map[string]struct {
		edit                func(*change)
		sameKey, sameDigest bool
	}{
		"title respelt":   {edit: func(c *change) { c.Title = new(" TRAINERS ") }, sameKey: true, sameDigest: true},
		"items reordered": {edit: func(c *change) { slices.Reverse(c.Items) }, sameKey: true, sameDigest: true},
		"default given":   {edit: func(c *change) { c.Mode = new(sale.Race) }, sameKey: true, sameDigest: true},
		"other stock":     {edit: func(c *change) { c.Items[0].Stock = new(int64(1)) }, sameKey: true},
		"other shop":      {edit: func(c *change) { c.ShopID = new("shop_1") }, sameDigest: true},
		"other start":     {edit: func(c *change) { c.StartsAt = new(start.Add(time.Second)) }, sameDigest: true},
		"other title":     {edit: func(c *change) { c.Title = new("Boots") }},
	}
	for name, test := range tests {
		again := importOf(t, start.Add(time.Minute), test.edit)
		assert.Equal(t, test.sameKey, again.Key == first.Key, name)
		assert.Equal(t, test.sameDigest, bytes.Equal(again.Digest, first.Digest), name)
	}
}

func TestImportReportsEachInvalidFieldOnce(t *testing.T) {
	c := validChange()
	c.Title = new("")
	c.Currency = new("yuan")
	c.MaxQuantity = new(int64(0))
	c.Items = append(c.Items, sale.ItemChange{SKU: "43"})
	_, refusals := sale.NewImport(c, start, random.Seeded(1))
	var fields []string
	for _, refusal := range refusals {
		fields = append(fields, refusal.Field)
	}
	assert.Equal(t, []string{"title", "currency", "max_quantity", "items[1].price"}, fields)
}
