package sale

import (
	"cmp"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"unicode"
)

const (
	shopPrefix = "shop_"

	maxNameBytes        = 200
	maxDescriptionBytes = 8000
	maxImageURLBytes    = 2000
)

// A ShopID is a shop's number. Zero is no shop.
type ShopID uint32

// ParseShopID reads the public form of a ShopID. Text that is not one names no shop.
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

// A Display is what a page shows of a shop or a sale, besides its name.
type Display struct {
	Description string
	ImageURL    string `db:"image_url"`
}

// A ShopChange sets some fields of a shop. Nil leaves a field alone.
type ShopChange struct{ Name, Description, ImageURL *string }

// Apply returns the shop as the change leaves it.
func (s Shop) Apply(c ShopChange) (Shop, error) {
	set(&s.Name, c.Name)
	set(&s.Description, c.Description)
	set(&s.ImageURL, c.ImageURL)
	return s, cmp.Or(checkLabel("name", s.Name, maxNameBytes), s.validate())
}

func (d *Display) validate() error {
	if len(d.Description) > maxDescriptionBytes {
		return Invalid("description", fmt.Sprintf("must be at most %d bytes long", maxDescriptionBytes))
	}
	if strings.ContainsFunc(d.Description, func(r rune) bool { return unicode.IsControl(r) && !strings.ContainsRune("\n\r\t", r) }) {
		return Invalid("description", "must not hold control characters, apart from line breaks and tabs")
	}
	if d.ImageURL == "" {
		return nil
	}
	if image, err := url.Parse(d.ImageURL); err != nil || image.Host == "" || image.User != nil || image.Scheme != "https" && image.Scheme != "http" {
		return Invalid("image_url", "must be an https:// or http:// URL, without a user or password")
	}
	return checkLabel("image_url", d.ImageURL, maxImageURLBytes)
}
