package salefile

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"seckill/app/files/celltext"
	"seckill/app/openapi"
)

// These limits are higher than those of any field. They bound the work on a long text that many cells share.
const (
	maxCellBytes     = 1000
	maxLongCellBytes = 16_000
)

var formulaError = regexp.MustCompile(`^#(N/A|NAME\?|(REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC)!)$`)

// A rowReader reads the cells of one row, and notes each problem in the file.
type rowReader struct {
	file    *File
	table   *table
	row     row
	options Options
}

// saleFields returns what the row says of its sale. A field is nil if its cell is empty or has a problem.
func (r *rowReader) saleFields() openapi.NewSale {
	return openapi.NewSale{
		Title:                read(r, titleColumn, parseText),
		Currency:             read(r, currencyColumn, parseCurrency),
		StartsAt:             read(r, startsColumn, r.options.parseStart),
		EndsAt:               read(r, endsColumn, r.options.parseEnd),
		VisibleAt:            read(r, visibleColumn, r.options.parseStart),
		ShopID:               read(r, shopColumn, parseKeyword),
		Mode:                 read(r, modeColumn, parseMode),
		Description:          read(r, descriptionColumn, parseText),
		ImageURL:             read(r, imageColumn, parseText),
		MaxQuantity:          read(r, maxQuantityColumn, r.parseCount),
		MaxLapses:            read(r, maxLapsesColumn, r.parseCount),
		PaymentWindowSeconds: read(r, paymentWindowColumn, r.parseCount),
		OfferWindowSeconds:   read(r, offerWindowColumn, r.parseCount),
		RequiredClaim:        read(r, claimColumn, parseText),
	}
}

// applySaleDefaults fills the required fields that a title row leaves empty.
func (r *rowReader) applySaleDefaults(given *openapi.NewSale) {
	defaults := r.options.Defaults
	given.Currency = required(r, currencyColumn, given.Currency, defaults.Currency)
	given.StartsAt = required(r, startsColumn, given.StartsAt, defaults.StartsAt)
	given.EndsAt = required(r, endsColumn, given.EndsAt, defaults.EndsAt)
}

// item skips the price if there is no currency, which has been reported as a problem already.
func (r *rowReader) item(currency *string) openapi.ItemChange {
	item := openapi.ItemChange{Name: r.itemName()}
	sku := required(r, skuColumn, read(r, skuColumn, parseSKU), r.skuFromHandle(item.Name))
	if sku != nil {
		item.SKU = *sku
	}
	if currency != nil {
		parse := func(c cell) (int64, error) { return parsePrice(c, *currency, r.options.Decimal) }
		item.Price = required(r, priceColumn, read(r, priceColumn, parse), nil)
	}
	item.Stock = required(r, stockColumn, read(r, stockColumn, r.parseStock), r.options.Defaults.Stock)
	return item
}

func (r *rowReader) parseStock(c cell) (int64, error) {
	if c.fromCellAbove {
		return 0, errors.New("is merged across items, so it could be the stock of each or of all; give each its own")
	}
	if oversold.MatchString(c.text) && r.text(handleColumn) != "" {
		return 0, nil
	}
	return r.parseCount(c)
}

// parseCount takes the decimal mark of the row's price as a hint.
func (r *rowReader) parseCount(c cell) (int64, error) {
	var markOfPrice DecimalMark
	if price := r.cell(priceColumn).text; len(price) <= maxCellBytes {
		withoutSymbols := strings.TrimFunc(plainCharacters(price), func(r rune) bool { return r < '0' || r > '9' })
		markOfPrice = decimalMarkOf(withoutSymbols)
	}
	return parseCount(c, r.options.Decimal, markOfPrice)
}

func maxBytesOf(name column) int {
	if name == descriptionColumn || name == imageColumn {
		return maxLongCellBytes
	}
	return maxCellBytes
}

// cell returns a column's cell, without the characters that protect its text from a spreadsheet.
// The cell is empty if the file lacks the column.
func (r *rowReader) cell(name column) cell {
	index, present := r.file.header.indexOf[name]
	if !present {
		return cell{}
	}
	c := r.table.cell(r.row, index)
	if c.kind != textCell || len(c.text) > maxBytesOf(name) {
		return c
	}
	if slices.Contains(proseColumns, name) {
		c.text = trim(celltext.UnprotectProse(c.text))
	} else {
		c.text = trimValue(celltext.UnprotectValue(trimValue(c.text)))
	}
	return c
}

func (r *rowReader) text(name column) string { return r.cell(name).text }

// read returns nil for a cell that is empty or has a problem. In the problem's message, an error from parse
// follows the cell's quoted text.
func read[T any](r *rowReader, name column, parse func(cell) (T, error)) *T {
	switch c := r.cell(name); {
	case c.text == "":
		return nil
	case c.kind == uncomputedCell:
		r.file.addProblem(r.row.number, name,
			"%.60q is a formula with no saved result; open the file in a spreadsheet and save it", c.text)
	case len(c.text) > maxBytesOf(name):
		r.file.addProblem(r.row.number, name, "%.60q… is longer than this column takes", c.text)
	case formulaError.MatchString(c.text):
		r.file.addProblem(r.row.number, name, "%q is the error of a formula", c.text)
	case strings.ContainsRune(c.text, 0):
		r.file.addProblem(r.row.number, name, "%.60q %s; type it again", c.text, hasNUL)
	default:
		value, err := parse(c)
		if err == nil {
			return &value
		}
		r.file.addProblem(r.row.number, name, "%.60q %v", c.text, err)
	}
	return nil
}

// required returns what was read from a cell, or the fallback if the cell is empty. With neither, it adds a problem.
func required[T any](r *rowReader, name column, value, fallback *T) *T {
	if value != nil || r.text(name) != "" {
		return value
	}
	if fallback == nil {
		r.file.addProblem(r.row.number, name, "is empty%s", defaultHints[name])
	}
	return fallback
}
