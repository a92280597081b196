package salefile

import (
	"slices"
	"time"

	"seckill/app/openapi"
	"seckill/app/sale"
)

// readSales gathers the rows below the header into sales.
func (f *File) readSales(found table, options Options) {
	rows := slices.DeleteFunc(found.rows, func(r row) bool { return r.number <= f.header.number || f.header.repeatedBy(r) })
	switch {
	case len(rows) == 0:
		f.complain(f.header.number, "", "there are no rows below this header")
		return
	case len(rows) > sale.MaxImportItems:
		f.complain(0, "", "the file has %d rows of items, and the limit is %d; split it", len(rows), sale.MaxImportItems)
		return
	}
	namesakes := map[titleAndStart][]int{}
	for _, r := range rows {
		if columns := len(f.header.texts); found.inspect == nil && len(r.texts) > columns && (!isBlank(r.texts[columns:]) || f.header.splitsPrice(r)) {
			f.complain(r.number, "", "has %d cells and the header has %d; a cell that holds the separator, such as 19,90 between commas, needs quotation marks",
				len(r.texts), columns)
			continue
		}
		before := len(f.Problems)
		if given := (&rowReader{f, &found, r, options}).sale(); len(f.Problems) == before {
			f.addRow(f.saleOf(&given, r.number, namesakes), &given, r.number)
		}
	}
	if len(f.Sales) > sale.MaxImportSales {
		f.complain(0, "", "the file has %d sales, and the limit is %d; split it", len(f.Sales), sale.MaxImportSales)
	}
	f.checkRules()
}

type titleAndStart struct {
	title string
	start int64
}

// saleOf finds or begins the sale that a row belongs to. Namesakes has the places of the sales that differ only in their shop.
func (f *File) saleOf(given *openapi.NewSale, rowNumber int, namesakes map[titleAndStart][]int) *Sale {
	key := titleAndStart{sale.FoldTitle(*given.Title), given.StartsAt.UnixMilli()}
	for _, place := range namesakes[key] {
		switch s := &f.Sales[place]; {
		case (s.ShopID == nil) != (given.ShopID == nil):
			f.complain(rowNumber, shopColumn, "is filled in only one of this row and row %d, which have the same title and start; fill it in both", s.Rows[0])
			return s
		case s.ShopID == nil || *s.ShopID == *given.ShopID:
			return s
		}
	}
	namesakes[key] = append(namesakes[key], len(f.Sales))
	f.Sales = append(f.Sales, Sale{
		NewSale: openapi.NewSale{Title: given.Title, StartsAt: given.StartsAt, ShopID: given.ShopID}, givenIn: map[column]int{},
	})
	return &f.Sales[len(f.Sales)-1]
}

func (f *File) addRow(s *Sale, given *openapi.NewSale, rowNumber int) {
	for _, merged := range []struct {
		name column
		merging
	}{
		{currencyColumn, merge(&s.Currency, given.Currency)}, {endsColumn, merge(&s.EndsAt, given.EndsAt)},
		{visibleColumn, merge(&s.VisibleAt, given.VisibleAt)}, {modeColumn, merge(&s.Mode, given.Mode)},
		{descriptionColumn, merge(&s.Description, given.Description)}, {imageColumn, merge(&s.ImageURL, given.ImageURL)},
		{maxQuantityColumn, merge(&s.MaxQuantity, given.MaxQuantity)}, {maxLapsesColumn, merge(&s.MaxLapses, given.MaxLapses)},
		{paymentWindowColumn, merge(&s.PaymentWindowSeconds, given.PaymentWindowSeconds)},
		{offerWindowColumn, merge(&s.OfferWindowSeconds, given.OfferWindowSeconds)},
		{claimColumn, merge(&s.RequiredClaim, given.RequiredClaim)},
	} {
		if merged.first {
			s.givenIn[merged.name] = rowNumber
		}
		if merged.differs {
			f.complain(rowNumber, merged.name, "differs from row %d, which is the same sale", s.givenIn[merged.name])
		}
	}
	item := given.Items[0]
	switch twin := slices.IndexFunc(s.Items, func(other openapi.ItemChange) bool { return other.SKU == item.SKU }); {
	case twin >= 0:
		f.complain(rowNumber, skuColumn, "%.60q is also in row %d, which is the same sale", item.SKU, s.Rows[twin])
	case len(s.Items) == sale.MaxItems:
		f.complain(rowNumber, skuColumn, "is past the limit of %d items in one sale", sale.MaxItems)
	default:
		s.Items, s.Rows = append(s.Items, item), append(s.Rows, rowNumber)
	}
}

type merging struct{ first, differs bool }

// merge fills a field of a sale from the first row that gives it. Times are all in UTC, and so comparable.
func merge[T comparable](field **T, given *T) merging {
	if *field == nil {
		*field = given
		return merging{first: given != nil}
	}
	return merging{differs: given != nil && *given != **field}
}

// checkRules applies the service's own rules here too, so that one run shows them beside the cells that could not be read.
func (f *File) checkRules() {
	now := time.Now()
	for i := range f.Sales {
		_, faults := sale.NewImport(f.Sales[i].Change(), now)
		for _, fault := range faults {
			f.Problems = append(f.Problems, f.Locate(&f.Sales[i], fault.Field, fault.Complaint()))
		}
	}
}
