package salefile

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"seckill/app/sale"
)

// noOptions is the option that Shopify gives a product that has none.
const noOptions = "Default Title"

// oversold is Shopify's stock of a variant that has more orders than units, and so none to sell.
var oversold = regexp.MustCompile(`^-\d+$`)

// itemName joins the name and the options, as in "Runner / Blue / 42".
func (r *rowReader) itemName() *string {
	var parts []string
	for _, name := range nameColumns {
		part := read(r, name, parseText)
		if part != nil && (name == nameColumn || *part != noOptions) {
			parts = append(parts, *part)
		}
	}
	if len(parts) == 0 {
		return nil
	}
	return new(strings.Join(parts, " / "))
}

// skuFromHandle makes a SKU for a Shopify variant that has none, from its handle and its options.
func (r *rowReader) skuFromHandle(itemName *string) *string {
	sku := r.text(handleColumn)
	if sku == "" || len(sku) > maxCellBytes {
		return nil
	}
	if itemName != nil {
		sku += "/" + strings.ReplaceAll(*itemName, " / ", "/")
	}
	if len(sku) > sale.MaxSKUBytes {
		digest := sha256.Sum256([]byte(sku))
		ending := fmt.Sprintf("~%x", digest[:4])
		sku = strings.ToValidUTF8(sku[:sale.MaxSKUBytes-len(ending)], "") + ending
	}
	return &sku
}

// hasOnlyAnImage reports whether the row has a link and no field of an item. A product list has such a row for
// each extra image. The link may be in a column that is ignored.
func (r *rowReader) hasOnlyAnImage() bool {
	for _, name := range append([]column{skuColumn, priceColumn, stockColumn}, nameColumns...) {
		if c := r.cell(name); c.text != "" && !c.fromCellAbove {
			return false
		}
	}
	return slices.ContainsFunc(r.row.cells, func(c storedCell) bool {
		return strings.HasPrefix(c.text, "https://") || strings.HasPrefix(c.text, "http://")
	})
}
