package salefile

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// synonyms are the headings of Chinese files, and of the older and the newer form of Shopify's product export.
// The heading of a time window must name its unit, or people would enter minutes and not seconds.
var synonyms = map[column][]string{
	titleColumn:    {"标题", "活动标题", "活动名称", "標題", "活動名稱"},
	productColumn:  {"商品名称", "商品标题", "产品名称", "商品名", "品名", "名称", "商品名稱", "名稱"},
	skuColumn:      {"Variant SKU", "货号", "商品货号", "编码", "商品编码", "商品编号", "商家编码", "规格编码", "SKU编码", "貨號", "商品編號"},
	priceColumn:    {"Variant Price", "价格", "单价", "售价", "销售价", "秒杀价", "秒杀价格", "活动价", "活动价格", "價格", "售價"},
	currencyColumn: {"币种", "货币", "币别", "幣種", "貨幣", "幣別"},
	stockColumn:    {"Variant Inventory Qty", "Inventory quantity", "库存", "库存数量", "活动库存", "秒杀库存", "数量", "庫存", "數量"},
	startsColumn:   {"开始时间", "活动开始时间", "开售时间", "开抢时间", "開始時間"},
	endsColumn:     {"结束时间", "活动结束时间", "截止时间", "結束時間", "截止時間"},

	shopColumn:          {"店铺ID", "店铺编号", "店鋪ID"},
	descriptionColumn:   {"描述", "商品描述", "活动描述", "简介", "簡介"},
	imageColumn:         {"Image Src", "Product image URL", "图片", "图片链接", "图片地址", "商品图片", "主图", "圖片"},
	visibleColumn:       {"展示时间", "可见时间", "预告时间", "展示時間"},
	modeColumn:          {"模式", "活动模式", "发售方式", "發售方式"},
	maxQuantityColumn:   {"限购", "限购数量", "每人限购", "每单限购", "限購", "限購數量"},
	paymentWindowColumn: {"支付时限(秒)", "付款时限(秒)", "付款時限(秒)"},
	offerWindowColumn:   {"候补支付时限(秒)", "候补付款时限(秒)", "候補付款時限(秒)"},
	claimColumn:         {"资格要求", "购买资格", "資格要求"},
	maxLapsesColumn:     {"最多超时次数", "超时次数上限", "最多逾時次數"},

	handleColumn:  {"Handle", shopifyURLHandle},
	option1Column: {"Option1 Value", "规格", "规格名称", "商品规格", "規格"},
	option2Column: {"Option2 Value", "颜色", "顏色"},
	option3Column: {"Option3 Value", "尺码", "尺寸", "尺碼"},
}

const shopifyURLHandle = "URL handle"

// A headingMap finds a column by its folded heading.
type headingMap map[string]column

var (
	fieldNames  = newHeadingMap(nil)
	allHeadings = newHeadingMap(synonyms)
)

func newHeadingMap(synonyms map[column][]string) headingMap {
	known := headingMap{}
	for _, name := range slices.Concat(requiredColumns, optionalColumns) {
		known[foldHeading(string(name))] = name
	}
	for name, headings := range synonyms {
		for _, heading := range headings {
			known[foldHeading(heading)] = name
		}
	}
	return known
}

// maxHeadingBytes is longer than any heading that is known, however it is spaced.
const maxHeadingBytes = 200

// headingNote is what follows a Chinese heading in brackets without changing its meaning, as in 价格(元).
var headingNote = regexp.MustCompile(`(\p{Han})(?:元|件|个|個|必填|选填|選填)+$`)

// foldHeading makes "Starts At", "starts-at" and "STARTS_AT" alike.
func foldHeading(heading string) string {
	if len(heading) > maxHeadingBytes {
		return ""
	}
	folded := strings.Map(lowerLetterOrDigit, width.Fold.String(heading))
	return headingNote.ReplaceAllString(folded, "$1")
}

// lowerLetterOrDigit makes strings.Map drop every other character.
func lowerLetterOrDigit(r rune) rune {
	if unicode.IsLetter(r) || unicode.IsDigit(r) {
		return unicode.ToLower(r)
	}
	return -1
}
