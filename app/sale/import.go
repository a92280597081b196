package sale

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// The limits of an import, which is one transaction.
const (
	MaxImportSales = 500
	MaxImportItems = 5000
)

// An Import is a new sale that can be recognised when it comes again.
type Import struct {
	Sale
	// Key is a hash of the shop, the title and the start.
	Key string
	// Digest is a hash of the content, apart from the shop and the start.
	Digest []byte
}

// NewImport is New, but returns an error for every invalid field, and not only the first.
func NewImport(c Change, now time.Time, random rand.Source) (Import, []*Error) {
	s, err := New(c, now, random)
	if err != nil {
		return Import{}, allFieldErrors(c, err)
	}
	key := sha256.Sum256(fmt.Appendf(nil, "%d %d %s", s.ShopID, s.StartsAt.UnixMilli(), FoldTitle(s.Title)))
	digest := s.digest(c.VisibleAt != nil)
	return Import{Sale: s, Key: "import:" + hex.EncodeToString(key[:]), Digest: digest}, nil
}

// FoldTitle is the same for titles that differ only in case, spacing or Unicode form.
func FoldTitle(title string) string {
	return strings.Join(strings.Fields(cases.Fold().String(norm.NFKC.String(title))), " ")
}

// digest ignores the order of items, how accents are composed, and whether a default was spelt out.
// Digests are stored, so the names and order of these fields must stay, and a new field must be
// left out while it has its default.
func (s *Sale) digest(visibleAtGiven bool) []byte {
	type item struct {
		SKU, Name    string
		Price, Stock int64
	}
	content := struct {
		Title, Description, ImageURL, Currency, RequiredClaim string
		VisibleAt, EndsAt, PaymentWindow, OfferWindow         int64
		MaxQuantity, MaxLapses                                int64
		Mode                                                  Mode
		Paused, Test                                          bool
		Metadata                                              Metadata
		Items                                                 []item
	}{
		Title:         FoldTitle(s.Title),
		Description:   s.Description,
		ImageURL:      s.ImageURL,
		Currency:      s.Currency,
		RequiredClaim: s.RequiredClaim,
		EndsAt:        s.EndsAt.UnixMilli(),
		PaymentWindow: s.PaymentWindow.Milliseconds(),
		OfferWindow:   s.OfferWindow.Milliseconds(),
		MaxQuantity:   s.MaxQuantity,
		MaxLapses:     s.MaxLapses,
		Mode:          s.Mode,
		Paused:        s.Paused,
		Test:          s.Test,
		Metadata:      s.Metadata,
	}
	if visibleAtGiven {
		content.VisibleAt = s.VisibleAt.UnixMilli()
	}
	for _, i := range s.Items {
		content.Items = append(content.Items, item{SKU: i.SKU, Name: i.Name, Price: i.Price, Stock: i.Stock})
	}
	slices.SortFunc(content.Items, func(a, b item) int { return cmp.Compare(a.SKU, b.SKU) })
	encoded, _ := json.Marshal(&content) // This cannot fail: the strings are valid UTF-8.
	sum := sha256.Sum256(norm.NFC.Bytes(encoded))
	return sum[:]
}

// allFieldErrors returns one error for each invalid field of a refused change. It applies each part
// of the change to a valid sale, so that one error does not hide the next.
func allFieldErrors(c Change, first error) []*Error {
	refusals := appendFieldError(nil, first)
	valid := Sale{
		Title:         "valid",
		Currency:      "USD",
		VisibleAt:     time.Unix(0, 0),
		StartsAt:      time.Unix(0, 0),
		EndsAt:        time.Date(9000, 1, 1, 0, 0, 0, 0, time.UTC),
		MaxQuantity:   1,
		PaymentWindow: defaultPaymentWindow,
		Items:         []Item{{SKU: "valid"}},
	}
	parts := []Change{
		{Title: c.Title},
		{ShopID: c.ShopID},
		{Description: c.Description},
		{ImageURL: c.ImageURL},
		{Currency: c.Currency},
		{VisibleAt: c.VisibleAt},
		{StartsAt: c.StartsAt, EndsAt: c.EndsAt},
		{MaxQuantity: c.MaxQuantity},
		{MaxLapses: c.MaxLapses},
		{PaymentWindowSeconds: c.PaymentWindowSeconds, OfferWindowSeconds: c.OfferWindowSeconds},
		{RequiredClaim: c.RequiredClaim},
	}
	for _, part := range parts {
		_, err := valid.Apply(part)
		refusals = appendFieldError(refusals, err)
	}
	for i, item := range c.Items[:min(len(c.Items), MaxItems)] {
		var empty Sale
		err := empty.applyItem(itemFieldPrefix(i), item)
		refusals = appendFieldError(refusals, err)
	}
	return refusals
}

// appendFieldError appends err if it is a refusal for a field that has none yet.
func appendFieldError(refusals []*Error, err error) []*Error {
	refusal, ok := errors.AsType[*Error](err)
	if !ok {
		return refusals
	}
	if slices.ContainsFunc(refusals, func(known *Error) bool { return known.Field == refusal.Field }) {
		return refusals
	}
	return append(refusals, refusal)
}
