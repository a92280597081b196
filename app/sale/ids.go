package sale

import (
	"encoding/binary"
	"log/slog"
	"math/rand/v2"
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

// ParseID reads the public form of an ID. Any other text gives ErrNoSuchSale.
func ParseID(text string) (ID, error) {
	if number := parseNumber(text, salePrefix); number != 0 {
		return ID(number), nil
	}
	return 0, ErrNoSuchSale
}

// parseNumber returns zero unless the text is the canonical spelling of an id.
func parseNumber(text, prefix string) uint64 {
	digits, ok := strings.CutPrefix(text, prefix)
	if !ok {
		return 0
	}
	number, err := strconv.ParseUint(digits, 10, saleIDBits)
	if err != nil || digits[0] == '0' {
		return 0
	}
	return number
}

func (id ID) String() string { return salePrefix + strconv.FormatUint(uint64(id), 10) }

// LogValue keeps a JSON log from showing the bare number.
func (id ID) LogValue() slog.Value { return slog.StringValue(id.String()) }

// An OrderID is "ord_" and 128 bits in base32: 48 of time, 24 of the sale's number and 56 of
// randomness. So ids sort by time, need no counter, and lead to their sale without a lookup.
type OrderID string

// NewOrderID makes an id for an order in a sale.
func NewOrderID(sale ID, now time.Time, random rand.Source) OrderID {
	return makeOrderID(sale, now, random.Uint64())
}

// MinOrderID sorts before the id of every order that the sale takes from that time on.
func MinOrderID(sale ID, at time.Time) OrderID { return makeOrderID(sale, at, 0) }

func makeOrderID(sale ID, at time.Time, randomBits uint64) OrderID {
	var bits ulid.ULID
	_ = bits.SetTime(ulid.Timestamp(at)) // This fails only after the year 10889.
	binary.BigEndian.PutUint64(bits[8:], randomBits)
	bits[6], bits[7], bits[8] = byte(sale>>16), byte(sale>>8), byte(sale)

	var text [len(orderPrefix) + ulid.EncodedSize]byte
	copy(text[:], orderPrefix)
	_ = bits.MarshalTextTo(text[len(orderPrefix):]) // This fails only on a buffer of another size.
	return OrderID(text[:])
}

// Sale returns the sale that the id belongs to, or zero if it is not an order id.
func (id OrderID) Sale() ID {
	text, ok := strings.CutPrefix(string(id), orderPrefix)
	if !ok {
		return 0
	}
	bits, err := ulid.ParseStrict(text)
	if err != nil || text != strings.ToUpper(text) {
		return 0
	}
	return ID(bits[6])<<16 | ID(bits[7])<<8 | ID(bits[8])
}
