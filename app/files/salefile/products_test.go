package salefile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/sale"
)

var withDefaults = Options{
	Zone:     inChina.Zone,
	Defaults: Defaults{Currency: springSale.Currency, StartsAt: springSale.StartsAt, EndsAt: springSale.EndsAt},
}

func TestDefaultsFillOnlyWhatIsMissing(t *testing.T) {
	const list = "title,sku,price,stock\n春季,042,19.90,1000\n,43,1299,5\n"
	assertSpringSale(t, list, withDefaults)
	assert.Regexp(t, `--currency.*--starts-at.*--ends-at`, problemsOf(t, list, inChina))
	assertSpringSale(t, strings.ReplaceAll(springCSV, springTimes, ","), withDefaults)

	others := withDefaults
	others.Defaults = Defaults{Currency: new("USD"), StartsAt: springSale.EndsAt, Stock: new(int64(5))}
	assertSpringSale(t, strings.Replace(springCSV, "CNY,5,", "CNY,,", 1), others)
	assert.Contains(t, problemsOf(t, strings.ReplaceAll(springCSV, "CNY", "yuan?"), others), "not an ISO 4217 code")
}

func TestBothFormsOfShopifyExportAreRead(t *testing.T) {
	longHandle := strings.Repeat("long-", 20)
	rows := `tee,Tee,<p>Soft</p>,Blue,S,'4160,3,19.90,https://shop.example/1.jpg
mug,Mug,,Default Title,,,-2,5.00,
tee,,,Blue,M,,4,21.00,https://shop.example/2.jpg
tee,,,,,,,,https://shop.example/3.jpg
` + longHandle + ",Cap,,S,,,1,9,\n" + longHandle + ",,,M,,,1,9,\n"
	for _, header := range []string{
		"Handle,Title,Body (HTML),Option1 Value,Option2 Value," +
			"Variant SKU,Variant Inventory Qty,Variant Price,Image Src\n",
		"URL handle,Title,Description,Option1 value,Option2 value,SKU,Inventory quantity,Price,Product image URL\n",
	} {
		file := readText(t, header+rows, withDefaults)
		require.Empty(t, file.Problems)
		require.Len(t, file.Sales, 3)
		tee, mug, caps := file.Sales[0], file.Sales[1].Items[0], file.Sales[2].Items
		var items []string
		for _, item := range tee.Items {
			items = append(items, fmt.Sprintf("%s, %s, %d, %d", item.SKU, *item.Name, *item.Price, *item.Stock))
		}
		assert.Equal(t, []string{"4160, Blue / S, 1990, 3", "tee/Blue/M, Blue / M, 2100, 4"}, items)
		assert.Equal(t, "https://shop.example/1.jpg", *tee.ImageURL)
		assert.Nil(t, tee.Description)
		assert.Equal(t, []any{"mug", (*string)(nil), int64(0)}, []any{mug.SKU, mug.Name, *mug.Stock})
		assert.Len(t, caps[0].SKU, sale.MaxSKUBytes)

		withUnknownHandle := header + rows + "hat,,,L,,,1,9,\n"
		assert.Contains(t, problemsOf(t, withUnknownHandle, withDefaults), "row 8, column title (B8): is empty")
	}
}
