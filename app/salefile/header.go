package salefile

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// A column has the name of the API's field that it fills.
type column string

const (
	titleColumn    column = "title"
	skuColumn      column = "sku"
	priceColumn    column = "price"
	currencyColumn column = "currency"
	stockColumn    column = "stock"
	startsColumn   column = "starts_at"
	endsColumn     column = "ends_at"

	nameColumn          column = "name"
	shopColumn          column = "shop_id"
	descriptionColumn   column = "description"
	imageColumn         column = "image_url"
	visibleColumn       column = "visible_at"
	modeColumn          column = "mode"
	maxQuantityColumn   column = "max_quantity"
	paymentWindowColumn column = "payment_window_seconds"
	offerWindowColumn   column = "offer_window_seconds"
	claimColumn         column = "required_claim"
	maxLapsesColumn     column = "max_lapses"
)

var (
	requiredColumns = []column{titleColumn, skuColumn, priceColumn, currencyColumn, stockColumn, startsColumn, endsColumn}
	optionalColumns = []column{nameColumn, shopColumn, descriptionColumn, imageColumn, visibleColumn, modeColumn,
		maxQuantityColumn, paymentWindowColumn, offerWindowColumn, claimColumn, maxLapsesColumn}
	columnByHeading = func() map[string]column {
		columns := map[string]column{}
		for _, name := range slices.Concat(requiredColumns, optionalColumns) {
			columns[foldHeading(string(name))] = name
		}
		return columns
	}()
)

// headerSearchRows is how many filled rows may be the header.
const headerSearchRows = 50

type header struct {
	row
	indexOf map[column]int
	// required counts the required columns that it has.
	required int
}

func (h *header) complete() bool { return h.required == len(requiredColumns) }

// foldHeading makes "Starts At", "starts-at" and "STARTS_AT" alike.
func foldHeading(heading string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, width.Fold.String(heading))
}

var splitPrice = regexp.MustCompile(`^\d+,\d\d$`)

// splitsPrice reports whether the price and the next cell, in a row with a cell too many, read as one such as 19,90.
func (h *header) splitsPrice(r row) bool {
	at := h.indexOf["price"]
	return splitPrice.MatchString(r.texts[at] + "," + r.texts[at+1])
}

// findHeader returns the first row that names the most required columns.
func findHeader(rows []row) (best header) {
	for _, r := range rows[:min(len(rows), headerSearchRows)] {
		candidate := header{row: r, indexOf: map[column]int{}}
		for index, heading := range r.texts {
			name, known := columnByHeading[foldHeading(heading)]
			if _, seen := candidate.indexOf[name]; known && !seen {
				if candidate.indexOf[name] = index; slices.Contains(requiredColumns, name) {
					candidate.required++
				}
			}
		}
		if candidate.required > best.required {
			best = candidate
		}
	}
	return best
}

// repeatedBy reports whether a row is the header again, as where two files were joined.
func (h *header) repeatedBy(r row) bool {
	return slices.EqualFunc(h.texts, r.texts, strings.EqualFold)
}

func (f *File) checkHeader() {
	h := &f.header
	if h.required == 0 {
		f.complain(0, "", "the file has no header: a row near the top must name the columns title, sku, price, currency, stock, starts_at and ends_at")
		return
	}
	for _, name := range requiredColumns {
		if _, present := h.indexOf[name]; !present {
			f.complain(h.number, name, "is missing from the header")
		}
	}
	for index, heading := range h.texts {
		switch name, known := columnByHeading[foldHeading(heading)]; {
		case known && h.indexOf[name] != index:
			f.complain(h.number, name, "appears again in %s; remove one", cellName(h.number, index))
		case !known && heading != "":
			f.IgnoredColumns = append(f.IgnoredColumns, heading)
		}
	}
}
