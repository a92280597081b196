package sale

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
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
	// Key stands for its shop, title and start, and Digest for all that it holds.
	Key    string
	Digest []byte
}

// NewImport is New, but finds every field at fault and not only the first.
func NewImport(c Change, now time.Time) (Import, []*Error) {
	s, err := New(c, now)
	if err != nil {
		return Import{}, faultsOf(c, err)
	}
	key := sha256.Sum256(fmt.Appendf(nil, "%d %d %s", s.ShopID, s.StartsAt.UnixMilli(), FoldTitle(s.Title)))
	return Import{Sale: s, Key: "import:" + hex.EncodeToString(key[:]), Digest: s.digest(c.VisibleAt != nil)}, nil
}

// FoldTitle is the same for titles that differ only in case, spacing or Unicode form.
func FoldTitle(title string) string {
	return strings.Join(strings.Fields(cases.Fold().String(norm.NFKC.String(title))), " ")
}

// digest ignores the order of items, how accents are composed, and whether a default was spelt out.
// Digests are stored, so the names here must stay, and a new field must be left out while it has its default.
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
		Title: FoldTitle(s.Title), Description: s.Description, ImageURL: s.ImageURL, Currency: s.Currency, RequiredClaim: s.RequiredClaim,
		EndsAt: s.EndsAt.UnixMilli(), PaymentWindow: s.PaymentWindow.Milliseconds(), OfferWindow: s.OfferWindow.Milliseconds(),
		MaxQuantity: s.MaxQuantity, MaxLapses: s.MaxLapses, Mode: s.Mode, Paused: s.Paused, Test: s.Test, Metadata: s.Metadata,
	}
	if visibleAtGiven {
		content.VisibleAt = s.VisibleAt.UnixMilli()
	}
	for _, i := range s.Items {
		content.Items = append(content.Items, item{i.SKU, i.Name, i.Price, i.Stock})
	}
	slices.SortFunc(content.Items, func(a, b item) int { return cmp.Compare(a.SKU, b.SKU) })
	encoded, _ := json.Marshal(&content) // its strings are valid UTF-8
	sum := sha256.Sum256(norm.NFC.Bytes(encoded))
	return sum[:]
}

// faultsOf tries each part of a refused change on a sound sale, so that one fault does not hide the next.
func faultsOf(c Change, first error) (faults []*Error) {
	note := func(err error) {
		fault, refused := errors.AsType[*Error](err)
		if refused && !slices.ContainsFunc(faults, func(known *Error) bool { return known.Field == fault.Field }) {
			faults = append(faults, fault)
		}
	}
	note(first)
	sound := Sale{
		Title: "sound", Currency: "USD", VisibleAt: time.Unix(0, 0), StartsAt: time.Unix(0, 0), EndsAt: time.Date(9000, 1, 1, 0, 0, 0, 0, time.UTC),
		MaxQuantity: 1, PaymentWindow: defaultPaymentWindow, Items: []Item{{SKU: "sound"}},
	}
	for _, part := range []Change{
		{Title: c.Title}, {ShopID: c.ShopID}, {Description: c.Description}, {ImageURL: c.ImageURL}, {Currency: c.Currency},
		{VisibleAt: c.VisibleAt}, {StartsAt: c.StartsAt, EndsAt: c.EndsAt}, {MaxQuantity: c.MaxQuantity}, {MaxLapses: c.MaxLapses},
		{PaymentWindowSeconds: c.PaymentWindowSeconds, OfferWindowSeconds: c.OfferWindowSeconds}, {RequiredClaim: c.RequiredClaim},
	} {
		_, err := sound.Apply(part)
		note(err)
	}
	for i, item := range c.Items[:min(len(c.Items), MaxItems)] {
		note(new(Sale).applyItem(fmt.Sprintf("items[%d].", i), item))
	}
	return faults
}
