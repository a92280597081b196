package salefile

import (
	"encoding/hex"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"seckill/app/openapi/convert"
	"seckill/app/platform/random"
	"seckill/app/sale"
)

const chineseHeader = "标题,货号,价格,币种,库存,开始时间,结束时间\n"

func onlySale(t *testing.T, content string, options Options) Sale {
	t.Helper()
	file := readText(t, content, options)
	require.Empty(t, file.Problems, content)
	require.Len(t, file.Sales, 1)
	return file.Sales[0]
}

func TestChineseHeadingsAndValuesAreUnderstood(t *testing.T) {
	inChinese := strings.NewReplacer("CNY", "人民币", "2027-03-01 10:00", "2027年3月1日上午10点", "12:00", "12时00分")
	for _, content := range []string{
		chineseHeader + springRows,
		"*商品名称,商家编码,秒杀价（元）,货币,库存(件),开始时间（必填）,截止时间\n" + springRows,
		"標題,SKU,價格,幣別,庫存,開始時間,結束時間\n" + springRows,
		chineseHeader + springCSV,
		englishHeader + chineseHeader + springRows,
		chineseHeader + inChinese.Replace(springRows),
	} {
		assertSpringSale(t, content, inChina)
	}

	s := onlySale(t, "活动名称,商品名称,规格,货号,价格,币种,库存,开始时间,结束时间,"+
		"店铺ID,描述,图片链接,展示时间,模式,限购数量,支付时限(秒),候补支付时限(秒),资格要求,最多超时次数\n"+
		"春季,跑鞋,42码,A1,5,美元,1,"+springTimes+",shop_1,好鞋,https://shop.example/a.jpg,"+
		"2027-02-01,抽签,2,600,60,member,3\n", inChina)
	assert.Equal(t, "春季", *s.Title)
	assert.Equal(t, "跑鞋 / 42码", *s.Items[0].Name)
	assert.Equal(t, "USD", *s.Currency)
	assert.Equal(t, "shop_1", *s.ShopID)
	assert.Equal(t, "好鞋", *s.Description)
	assert.Equal(t, "https://shop.example/a.jpg", *s.ImageURL)
	assert.Equal(t, time.January, s.VisibleAt.Month())
	assert.EqualValues(t, "draw", *s.Mode)
	assert.Equal(t, "member", *s.RequiredClaim)
	assert.EqualValues(t, 2, *s.MaxQuantity)
	assert.EqualValues(t, 600, *s.PaymentWindowSeconds)
	assert.EqualValues(t, 60, *s.OfferWindowSeconds)
	assert.EqualValues(t, 3, *s.MaxLapses)

	assert.Contains(t, problemsOf(t, "秒杀价,"+chineseHeader+"1,"+springRows, inChina), "appears again in D1")
}

// Digests are stored, so a file must keep the one that it has.
func TestImportedFilesKeepTheirDigests(t *testing.T) {
	sample, err := os.ReadFile("../../../docs/sales.csv")
	require.NoError(t, err)
	header, rows, _ := strings.Cut(string(sample), "\n")
	withNotes := header + ",描述,Image Src,Option1 Value,标题\n" +
		strings.ReplaceAll(rows, "\n", ",备注,https://shop.example/a.jpg,Red,别名\n")
	for _, content := range []string{string(sample), withNotes} {
		file := readText(t, content, inChina)
		require.Empty(t, file.Problems)
		imported, _ := sale.NewImport(convert.SaleChange(&file.Sales[0].NewSale), time.Now(), random.Secure)
		const want = "a175ad1f5d48d4fb99b372632550dec05cde4e544de431a394d5050e65c1e352"
		assert.Equal(t, want, hex.EncodeToString(imported.Digest))
	}

	assertSpringSale(t, springWorkbook(t, func(book *excelize.File) error {
		_, _ = book.NewSheet("中文")
		return book.SetSheetRow("中文", "A1", new(strings.Split(chineseHeader, ",")))
	}), inChina)
}

func TestTextProtectionIsRemoved(t *testing.T) {
	for written, want := range map[string]string{
		"'4160":                "4160",
		"'AB-1":                "AB-1",
		"''90s":                "'90s",
		`="042"`:               "042",
		`"=""042"""`:           "042",
		`="4,2"`:               "4,2",
		"\"007\t\"":            "007",
		"'-A":                  "-A",
		`"a;'=1"`:              "a;=1",
		"A'1":                  "A'1",
		"\u00a0A1\u3000":       "A1",
		"\u202aA1\u2060\u202c": "A1",
		"' 42":                 "42",
		`=" 42 "`:              "42",
	} {
		s := onlySale(t, englishHeader+"a,"+written+",1,CNY,1,"+springTimes, inChina)
		assert.Equal(t, want, s.Items[0].SKU, written)
	}
	for written, want := range map[string]string{
		"'90s denim": "'90s denim",
		"'98":        "'98",
		"'+1 free":   "+1 free",
		"'2027":      "2027",
		`="007"`:     "007",
	} {
		assert.Equal(t, want, *onlySale(t, englishHeader+written+",1,1,CNY,1,"+springTimes, inChina).Title, written)
	}
	assertSpringSale(t, springWith("19.90", "'19.90", "1000", `="1000"`, "2027", "'2027"), inChina)
	protectSKU := func(book *excelize.File) error { return book.SetCellValue("Sheet1", "B5", "'43") }
	assertSpringSale(t, springWorkbook(t, protectSKU), inChina)
	assert.Contains(t, problemsOf(t, springCSV+"春季,'43,1,CNY,1,"+springTimes, inChina), "also in row 3")
}

func TestMidnightAndChineseTimesOfDayAreUnderstood(t *testing.T) {
	berlin, err := ParseZone("Europe/Berlin")
	require.NoError(t, err)
	for text, want := range map[string]string{
		"2027-03-01 24:00":     "2027-03-01T23:00:00Z",
		"2027-12-31T24:00:00Z": "2028-01-01T00:00:00Z",
		"2027-03-28 24:00":     "2027-03-28T22:00:00Z", // This day has 23 hours.
		"2027年3月1日24点":         "2027-03-01T23:00:00Z",
		"2027/3/1 下午 2:30:00":  "2027-03-01T13:30:00Z",
	} {
		at, err := parseTime(cell{text: text}, Options{Zone: berlin}, true)
		require.NoError(t, err, text)
		assert.Equal(t, want, at.Format(time.RFC3339), text)
	}
	for _, text := range []string{
		"2027-03-01 24:01", "2027-03-01 24:00 PM", "2027-03-01 25:00", "2027/3/1 上午12:00", "2027年3月1日10点半",
	} {
		_, err := parseTime(cell{text: text}, Options{Zone: berlin}, true)
		assert.Error(t, err, text)
	}
}

func TestRowsWithoutATitleBelongToTheSaleAbove(t *testing.T) {
	first := englishHeader + "春季,042,19.90,CNY,1000," + springTimes + "\n"
	assertSpringSale(t, first+",43,1299,CNY,5,"+springTimes, inChina)
	assertSpringSale(t, first+",43,1299,,5,,", inChina)
	for want, content := range map[string]string{
		`^\[row 2, column title \(A2\): is empty[^\]]*\]$`: englishHeader + ",43,1299,CNY,5," + springTimes,

		`row 3, column starts_at .*differs from row 2`: first + ",43,1299,,5,2027-03-01 11:00,",
		`row 3, column currency .*differs from row 2`:  first + ",43,1299,EUR,5,,",
		`row 3, column price .*is empty`:               first + ",43,,,5,,",
		`row 3, column sku .*is empty`:                 first + ",,,,1000,,",

		`^\[row 2, column starts_at [^\]]*\]$`: englishHeader + "a,1,1,CNY,1,soon,2027-03-01 12:00\n,2,1,,1",
	} {
		assert.Regexp(t, want, problemsOf(t, content, inChina))
	}
}

func TestRowsWithOnlyAnImageAddNoItem(t *testing.T) {
	const image = "https://shop.example/%d.jpg"
	header := strings.Replace(englishHeader, "\n", ",image_url\n", 1)
	s := onlySale(t, header+springRows+fmt.Sprintf(",,,,,,,"+image+"\n春季,,,CNY,,,,"+image, 1, 2), inChina)
	assert.Equal(t, []any{springSale.Items, fmt.Sprintf(image, 1)}, []any{s.Items, *s.ImageURL})

	withIgnoredColumn := strings.Replace(header, "image_url", "gallery", 1)
	manyImages := repeatNumbered(sale.MaxImportItems, ",,,,,,,"+image+"\n")
	assertSpringSale(t, withIgnoredColumn+springRows+manyImages, inChina)

	withNewTitle := header + springRows + fmt.Sprintf("Other,,,,,,,"+image, 1)
	assert.Contains(t, problemsOf(t, withNewTitle, inChina), "row 4, column sku (B4): is empty")
}
