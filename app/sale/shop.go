package sale

import (
	"cmp"
	"strconv"
)

const (
	shopPrefix = "shop_"

	maxNameBytes = 200
)

// A ShopID is a shop's number. Zero is no shop.
type ShopID uint32

// ParseShopID reads the public form of a ShopID. Any other text gives ErrNoSuchShop.
func ParseShopID(text string) (ShopID, error) {
	if number := parseNumber(text, shopPrefix); number != 0 {
		return ShopID(number), nil
	}
	return 0, ErrNoSuchShop
}

// String is empty for no shop.
func (id ShopID) String() string {
	if id == 0 {
		return ""
	}
	return shopPrefix + strconv.FormatUint(uint64(id), 10)
}

// A Shop is a seller or a brand, which sales may belong to and shoppers may follow.
type Shop struct {
	ID   ShopID
	Name string
	Display
}

// A ShopChange sets some fields of a shop. Nil leaves a field alone.
type ShopChange struct{ Name, Description, ImageURL *string }

// Apply returns the shop with the change made.
func (s Shop) Apply(c ShopChange) (Shop, error) {
	setIfGiven(&s.Name, c.Name)
	setIfGiven(&s.Description, c.Description)
	setIfGiven(&s.ImageURL, c.ImageURL)
	return s, cmp.Or(checkLabel("name", s.Name, maxNameBytes), s.validate())
}
