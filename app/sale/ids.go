package sale

import (
	"crypto/rand"
	"log/slog"
	"strconv"
	"strings"
	"time"

	"github.com/oklog/ulid/v2"
)

const (
	salePrefix  = "sale_"
	orderPrefix = "ord_"
	saleIDBits  = 24
)

// An ID is a sale's number. Zero is no sale.
type ID uint32

// ParseID reads the public form of an ID. Text that is not one names no sale.
func ParseID(text string) (ID, error) {
	if number := parseNumber(text, salePrefix); number != 0 {
		return ID(number), nil
	}
	return 0, ErrNoSuchSale
}

// parseNumber returns zero for anything but the one spelling of an id.
func parseNumber(text, prefix string) uint64 {
	digits, ok := strings.CutPrefix(text, prefix)
	number, err := strconv.ParseUint(digits, 10, saleIDBits)
	if !ok || err != nil || digits[0] == '0' {
		return 0
	}
	return number
}

func (id ID) String() string { return salePrefix + strconv.FormatUint(uint64(id), 10) }

// LogValue keeps a JSON log from showing the bare number.
func (id ID) LogValue() slog.Value { return slog.StringValue(id.String()) }

// An OrderID is "ord_" and 128 bits in base32: 48 of time, 24 of the sale's number, 56 of randomness.
// So ids sort by time, need no counter, and lead to their sale without a lookup.
type OrderID string

// NewOrderID makes an id for an order in a sale.
func NewOrderID(sale ID, now time.Time) OrderID {
	var bits ulid.ULID
	_ = bits.SetTime(ulid.Timestamp(now)) // fails after the year 10889
	bits[6], bits[7], bits[8] = byte(sale>>16), byte(sale>>8), byte(sale)
	_, _ = rand.Read(bits[9:]) // never fails

	var text [len(orderPrefix) + ulid.EncodedSize]byte
	copy(text[:], orderPrefix)
	_ = bits.MarshalTextTo(text[len(orderPrefix):]) // fails on a buffer of another size
	return OrderID(text[:])
}

// Sale returns the sale that the id belongs to, or zero if it is not an order id.
func (id OrderID) Sale() ID {
	text, ok := strings.CutPrefix(string(id), orderPrefix)
	bits, err := ulid.ParseStrict(text)
	if !ok || err != nil || text != strings.ToUpper(text) {
		return 0
	}
	return ID(bits[6])<<16 | ID(bits[7])<<8 | ID(bits[8])
}
