package sale

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"time"
)

// A Change sets some fields of a sale to absolute values, so that repeating it is safe.
// Nil leaves a field alone.
type Change struct {
	// Revision is the revision that the operator read. The change is refused if the sale has another.
	Revision *int64

	Title                *string
	ShopID               *string
	Description          *string
	ImageURL             *string
	Currency             *string
	VisibleAt            *time.Time
	StartsAt             *time.Time
	EndsAt               *time.Time
	MaxQuantity          *int64
	PaymentWindowSeconds *int64
	OfferWindowSeconds   *int64
	Mode                 *Mode
	RequiredClaim        *string
	MaxLapses            *int64
	Paused               *bool
	Test                 *bool
	Metadata             *Metadata
	Items                []ItemChange
}

// New makes a sale from a change that gives every required field. A draw takes its seed from random.
func New(c Change, now time.Time, random rand.Source) (Sale, error) {
	err := cmp.Or(
		checkPresent("title", c.Title),
		checkPresent("currency", c.Currency),
		checkPresent("starts_at", c.StartsAt),
		checkPresent("ends_at", c.EndsAt),
	)
	if err != nil {
		return Sale{}, err
	}
	if c.Revision != nil {
		return Sale{}, Invalid("version", "is only for changing a sale that exists")
	}
	blank := Sale{VisibleAt: now, MaxQuantity: 1, PaymentWindow: defaultPaymentWindow, Mode: Race}
	setIfGiven(&blank.Test, c.Test)
	setIfGiven(&blank.Mode, c.Mode)
	if blank.Mode != Race && blank.Mode != Draw {
		return Sale{}, Invalid("mode", "must be race or draw")
	}
	if blank.Mode == Draw {
		fillRandom(blank.Line.Seed[:], random)
	}
	return blank.Apply(c)
}

// Apply returns a copy of the sale with the change made, or the first reason to refuse the change.
func (s *Sale) Apply(c Change) (Sale, error) {
	if c.Revision != nil && *c.Revision != s.Revision {
		const detail = "the sale is at version %d, not %d; read it again, and repeat the change if it is still wanted"
		return Sale{}, Refuse(CodeVersionConflict, fmt.Sprintf(detail, s.Revision, *c.Revision))
	}
	next := s.Clone()
	next.Revision++
	next.setPlainFields(&c)
	err := cmp.Or(
		next.setShop(c.ShopID),
		setWindow(&next.PaymentWindow, "payment_window_seconds", c.PaymentWindowSeconds, 1),
		setWindow(&next.OfferWindow, "offer_window_seconds", c.OfferWindowSeconds, 0),
		s.checkFixedFields(&next, &c),
		next.validate(),
	)
	if err != nil {
		return Sale{}, err
	}
	if err := next.applyItems(c.Items); err != nil {
		return Sale{}, err
	}
	if s.Recorded() > 0 && s.TermsDiffer(&next) {
		return Sale{}, ErrHasOrders
	}
	if s.Waiting() > 0 && next.Currency != s.Currency {
		return Sale{}, ErrHasEntries
	}
	return next, nil
}

// setPlainFields copies the fields that need no parsing.
func (s *Sale) setPlainFields(c *Change) {
	setIfGiven(&s.Title, c.Title)
	setIfGiven(&s.Description, c.Description)
	setIfGiven(&s.ImageURL, c.ImageURL)
	setIfGiven(&s.Currency, c.Currency)
	setIfGiven(&s.VisibleAt, c.VisibleAt)
	setIfGiven(&s.StartsAt, c.StartsAt)
	setIfGiven(&s.EndsAt, c.EndsAt)
	setIfGiven(&s.MaxQuantity, c.MaxQuantity)
	setIfGiven(&s.RequiredClaim, c.RequiredClaim)
	setIfGiven(&s.MaxLapses, c.MaxLapses)
	setIfGiven(&s.Paused, c.Paused)
	setIfGiven(&s.Metadata, c.Metadata)
	for _, t := range []*time.Time{&s.VisibleAt, &s.StartsAt, &s.EndsAt} {
		*t = t.UTC().Truncate(time.Millisecond)
	}
}

// setShop takes the empty id to mean no shop.
func (s *Sale) setShop(text *string) error {
	if text == nil {
		return nil
	}
	if *text == "" {
		s.ShopID = 0
		return nil
	}
	id, err := ParseShopID(*text)
	if err != nil {
		return ErrUnknownShop
	}
	s.ShopID = id
	return nil
}

func setWindow(window *time.Duration, field string, seconds *int64, minSeconds int64) error {
	if seconds == nil {
		return nil
	}
	if err := checkRange(field, *seconds, minSeconds, maxWindowSeconds); err != nil {
		return err
	}
	*window = time.Duration(*seconds) * time.Second
	return nil
}

// checkFixedFields refuses a change to the fields that the sale's creation or its draw has fixed.
func (s *Sale) checkFixedFields(next *Sale, c *Change) error {
	switch {
	case s.Line.Drawn && !next.StartsAt.Equal(s.StartsAt):
		return Invalid("starts_at", "cannot change once the draw has been held")
	case c.Mode != nil && *c.Mode != s.Mode:
		return Invalid("mode", "cannot change once the sale exists")
	case c.Test != nil && *c.Test != s.Test:
		return Invalid("test", "cannot change once the sale exists")
	default:
		return nil
	}
}

// AddStock returns the sale with more units of an item, or with fewer.
func (s *Sale) AddStock(sku string, units int64) (Sale, error) {
	item := s.Item(sku)
	if item == nil {
		return Sale{}, ErrUnknownSKU
	}
	if err := checkRange("add", units, -maxStock, maxStock-item.Stock); err != nil {
		return Sale{}, err
	}
	if item.Stock+units < item.Used {
		return Sale{}, StockInUse(sku, item.Used)
	}
	return s.Apply(Change{Items: []ItemChange{{SKU: sku, Stock: new(item.Stock + units)}}})
}

// Delete returns the sale as deleted.
func (s *Sale) Delete() (Sale, error) {
	if s.Recorded() > 0 {
		return Sale{}, ErrHasOrders
	}
	next := s.Clone()
	next.Deleted = true
	next.ShopID = 0
	return next, nil
}

// TermsDiffer reports whether next changes something that is fixed from the first order on.
// Prices are not fixed while the sale is paused, so that a mistake can be corrected for later orders.
func (s *Sale) TermsDiffer(next *Sale) bool {
	for _, item := range s.Items {
		if next.Item(item.SKU).Price != item.Price && !s.Paused && !next.Paused {
			return true
		}
	}
	return next.Currency != s.Currency || next.PaymentWindow != s.PaymentWindow || next.Deleted
}

// Narrow returns the sale with only the cuts in stock that next makes, and whether there are any.
func (s *Sale) Narrow(next *Sale) (narrowed Sale, cuts bool) {
	narrowed = s.Clone()
	for i, item := range s.Items {
		stock := next.Item(item.SKU).Stock
		if stock < item.Stock {
			narrowed.Items[i].Stock = stock
			cuts = true
		}
	}
	return narrowed, cuts
}

func setIfGiven[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}
