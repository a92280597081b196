package sale

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// checkNewSKU refuses a SKU that a person could not tell from another. SKUs that the sale already
// has are not checked, so they stay usable.
func (s *Sale) checkNewSKU(field, sku string) error {
	if err := checkLabel(field, sku, MaxSKUBytes); err != nil {
		return err
	}
	if strings.TrimFunc(sku, isBlank) != sku {
		reason := fmt.Sprintf("must not begin or end with a space or an invisible character, as %+q does", sku)
		return Invalid(field, reason)
	}
	looksLike := visibleForm(sku)
	for _, item := range s.Items {
		if visibleForm(item.SKU) == looksLike {
			return Invalid(field, fmt.Sprintf("%+q looks the same as the item %+q", sku, item.SKU))
		}
	}
	return nil
}

func isInvisible(r rune) bool { return unicode.Is(unicode.Cf, r) }
func isBlank(r rune) bool     { return unicode.IsSpace(r) || isInvisible(r) }

// visibleForm is the same for texts that differ only in spacing, Unicode form or invisible characters.
func visibleForm(text string) string {
	visible := strings.Join(strings.FieldsFunc(text, isInvisible), "")
	return strings.Join(strings.Fields(norm.NFKC.String(visible)), " ")
}
