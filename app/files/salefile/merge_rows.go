package salefile

import (
	"slices"

	"seckill/app/openapi"
	"seckill/app/sale"
)

const differsFromRow = "differs from row %d, which is the same sale"

// mergeRow adds a row's fields and its item to a sale.
func (f *File) mergeRow(s *Sale, given *openapi.NewSale, rowNumber int) {
	fields := []mergedField{
		mergeField(currencyColumn, &s.Currency, given.Currency),
		mergeField(endsColumn, &s.EndsAt, given.EndsAt),
		mergeField(visibleColumn, &s.VisibleAt, given.VisibleAt),
		mergeField(modeColumn, &s.Mode, given.Mode),
		mergeField(descriptionColumn, &s.Description, given.Description),
		mergeField(imageColumn, &s.ImageURL, given.ImageURL),
		mergeField(maxQuantityColumn, &s.MaxQuantity, given.MaxQuantity),
		mergeField(maxLapsesColumn, &s.MaxLapses, given.MaxLapses),
		mergeField(paymentWindowColumn, &s.PaymentWindowSeconds, given.PaymentWindowSeconds),
		mergeField(offerWindowColumn, &s.OfferWindowSeconds, given.OfferWindowSeconds),
		mergeField(claimColumn, &s.RequiredClaim, given.RequiredClaim),
	}
	for _, field := range fields {
		if field.filled {
			s.firstRowWith[field.name] = rowNumber
		}
		// A product may have many images, and its sale uses the first.
		if field.differs && field.name != imageColumn {
			f.addProblem(rowNumber, field.name, differsFromRow, s.firstRowWith[field.name])
		}
	}
	if len(given.Items) > 0 {
		f.addItem(s, given.Items[0], rowNumber)
	}
}

func (f *File) addItem(s *Sale, item openapi.ItemChange, rowNumber int) {
	duplicate := slices.IndexFunc(s.Items, func(other openapi.ItemChange) bool { return other.SKU == item.SKU })
	switch {
	case duplicate >= 0:
		const format = "%.60q is also in row %d, which is the same sale"
		f.addProblem(rowNumber, skuColumn, format, item.SKU, s.Rows[duplicate])
	case len(s.Items) == sale.MaxItems:
		f.addProblem(rowNumber, skuColumn, "is past the limit of %d items in one sale", sale.MaxItems)
	default:
		s.Items = append(s.Items, item)
		s.Rows = append(s.Rows, rowNumber)
	}
}

// A mergedField says whether a row filled a field of its sale, or differs from the row that did.
type mergedField struct {
	name            column
	filled, differs bool
}

// mergeField fills a field of a sale from the first row that gives it. Times can be compared with ==,
// because they are all in UTC.
func mergeField[T comparable](name column, field **T, given *T) mergedField {
	if *field == nil {
		*field = given
		return mergedField{name: name, filled: given != nil}
	}
	return mergedField{name: name, differs: contradicts(given, *field)}
}

// contradicts reports whether a row gives a value that is not the earlier one.
func contradicts[T comparable](given, earlier *T) bool {
	return given != nil && (earlier == nil || *given != *earlier)
}
