package salefile

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/bojanz/currency"

	"seckill/app/openapi"
	"seckill/app/sale"
)

var (
	formulaError  = regexp.MustCompile(`^#(N/A|NAME\?|(REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC)!)$`)
	scientific    = regexp.MustCompile(`^\d([.,]\d+)?E\+\d\d$`)
	paddedNumber  = regexp.MustCompile(`^0\d+$`)
	errLostDigits = errors.New("is a number too long for a spreadsheet, which has dropped digits; format the cell as text and type it again")
)

// A rowReader reads the cells of one row, and notes each problem in the file.
type rowReader struct {
	file    *File
	table   *table
	row     row
	options Options
}

// sale returns a sale of the row's one item. A field is nil if its cell is empty or at fault.
func (r *rowReader) sale() openapi.NewSale {
	code := read(r, currencyColumn, parseCurrency)
	markOfPrice := DecimalMark("")
	item := openapi.ItemChange{Name: read(r, nameColumn, parseText)}
	if sku := read(r, skuColumn, parseSKU); sku != nil {
		item.SKU = *sku
	}
	if code != nil {
		item.Price = read(r, priceColumn, func(c cell) (int64, error) {
			markOfPrice = markIn(strings.TrimFunc(tidy(c.text), func(r rune) bool { return r < '0' || r > '9' }))
			return parsePrice(c, *code, r.options.Decimal)
		})
	}
	count := func(c cell) (int64, error) { return parseCount(c, r.options.Decimal, markOfPrice) }
	item.Stock = read(r, stockColumn, func(c cell) (int64, error) {
		if c.borrowed {
			return 0, errors.New("is merged across items, so it could be the stock of each or of all; give each its own")
		}
		return count(c)
	})
	start := func(c cell) (time.Time, error) { return parseTime(c, r.options, false) }
	end := func(c cell) (time.Time, error) { return parseTime(c, r.options, true) }
	return openapi.NewSale{
		Title: read(r, titleColumn, parseText), Currency: code, Items: []openapi.ItemChange{item},
		StartsAt: read(r, startsColumn, start), EndsAt: read(r, endsColumn, end), VisibleAt: read(r, visibleColumn, start),
		ShopID:      read(r, shopColumn, parseKeyword[string]),
		Mode:        read(r, modeColumn, parseKeyword[sale.Mode]),
		Description: read(r, descriptionColumn, parseText), ImageURL: read(r, imageColumn, parseText),
		MaxQuantity: read(r, maxQuantityColumn, count), MaxLapses: read(r, maxLapsesColumn, count),
		PaymentWindowSeconds: read(r, paymentWindowColumn, count), OfferWindowSeconds: read(r, offerWindowColumn, count),
		RequiredClaim: read(r, claimColumn, parseText),
	}
}

// read returns nil for a cell that is empty or at fault. An error from parse reads on from the cell's text.
func read[T any](r *rowReader, name column, parse func(cell) (T, error)) *T {
	index, present := r.file.header.indexOf[name]
	if !present {
		return nil
	}
	switch c := r.table.cell(r.row, index); {
	case c.text == "":
		if slices.Contains(requiredColumns, name) {
			r.file.complain(r.row.number, name, "is empty")
		}
	case c.kind == uncomputedCell:
		r.file.complain(r.row.number, name, "%.60q is a formula with no saved result; open the file in a spreadsheet and save it", c.text)
	case formulaError.MatchString(c.text):
		r.file.complain(r.row.number, name, "%q is the error of a formula", c.text)
	default:
		value, err := parse(c)
		if err == nil {
			return &value
		}
		r.file.complain(r.row.number, name, "%.60q %v", c.text, err)
	}
	return nil
}

func parseText(c cell) (string, error) {
	whole, _, _ := strings.Cut(c.text, ".")
	switch {
	case c.kind == dateCell:
		return "", errMadeDate
	case c.kind == numberCell && len(whole) > sheetDigits:
		return "", errLostDigits
	case paddedNumber.MatchString(c.shown):
		return c.shown, nil
	default:
		return lineEndings.Replace(c.text), nil
	}
}

func parseSKU(c cell) (string, error) {
	if scientific.MatchString(c.text) {
		return "", errLostDigits
	}
	text, err := parseText(c)
	// General format shows a long whole number in scientific notation, and keeps its digits.
	if isLong := len(text) > 11 && scientific.MatchString(c.shown); err == nil && c.kind == numberCell && c.shown != "" && c.shown != text && !isLong {
		return "", fmt.Errorf("is a number that the sheet shows as %.60q; format the cell as text and type it again", c.shown)
	}
	return text, err
}

func parseKeyword[T ~string](c cell) (T, error) {
	text, err := parseText(c)
	return T(strings.ToLower(tidy(text))), err
}

func parseCurrency(c cell) (string, error) {
	code := strings.ToUpper(tidy(c.text))
	if !currency.IsValid(code) {
		return "", errors.New("is not an ISO 4217 code, such as CNY")
	}
	return code, nil
}
