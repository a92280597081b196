package salefile

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bojanz/currency"
	symbols "golang.org/x/text/currency"
	"golang.org/x/text/width"

	"seckill/app/sale"
)

// A DecimalMark is the character before the fraction of a number.
type DecimalMark string

// The decimal marks.
const (
	Point DecimalMark = "point"
	Comma DecimalMark = "comma"
)

var markCharacters = map[DecimalMark]string{Point: ".", Comma: ","}

// numberForms capture the whole part and the fraction. Groups are of three digits, or of two above that as in India.
var numberForms = map[DecimalMark]*regexp.Regexp{
	Point: regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(?:[, ']\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?$`),
	Comma: regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(?:[. ']\d{3})+)(?:,(\d+))?$`),
}

var (
	groupMarks  = strings.NewReplacer(",", "", ".", "", " ", "", "'", "")
	typography  = strings.NewReplacer("\u00A0", " ", "\u202F", " ", "\u2009", " ", "’", "'", "−", "-")
	abbreviated = regexp.MustCompile(`\pL[.,]$`)
	withSymbols = regexp.MustCompile(`^([^\d.,]*)(.*\d)(\D*)$`)

	errNotANumber     = errors.New("is not a number such as 19.90 or 19,90")
	errNotACount      = errors.New("is not a whole number")
	errNegative       = errors.New("is negative")
	errTooLarge       = errors.New("is too large")
	errUnexpectedDate = errors.New("is a date, which the spreadsheet may have made of what was typed; " + retypeAsText)
	errScientific     = errors.New(
		"is in scientific notation, which drops digits; format the cell as a number and save again")
	errAbbreviation = errors.New(
		"is ambiguous: its first mark may end an abbreviation or begin a fraction; leave the currency out")
)

// A decimal keeps its digits as text, so that no float rounds an amount. Its fraction has no trailing zeros.
type decimal struct{ whole, fraction string }

func (d decimal) String() string { return strings.TrimSuffix(d.whole+"."+d.fraction, ".") }

// scaled moves the decimal point to the right by digits places. The fraction must be no longer than that.
func (d decimal) scaled(digits int) (int64, error) {
	number, err := strconv.ParseInt(d.whole+d.fraction+strings.Repeat("0", digits-len(d.fraction)), 10, 64)
	if err != nil || number > sale.MaxAmount {
		return 0, errTooLarge
	}
	return number, nil
}

// plainCharacters replaces full-width characters, and typographic spaces and signs, with ASCII.
func plainCharacters(text string) string { return typography.Replace(width.Fold.String(text)) }

// possibleValues returns each number that the text could be: none, one, or two as for 1,234.
// An empty mark allows either.
func possibleValues(text string, mark DecimalMark) []decimal {
	var found []decimal
	for _, candidate := range []DecimalMark{Point, Comma} {
		if mark != "" && mark != candidate {
			continue
		}
		match := numberForms[candidate].FindStringSubmatch(text)
		if match == nil {
			continue
		}
		number := decimal{whole: cmp.Or(groupMarks.Replace(match[1]), "0"), fraction: strings.TrimRight(match[2], "0")}
		if !slices.Contains(found, number) {
			found = append(found, number)
		}
	}
	return found
}

// decimalMarkOf returns a price's decimal mark. It is empty if the price fits both marks, or neither.
func decimalMarkOf(price string) DecimalMark {
	point := numberForms[Point].MatchString(price)
	comma := numberForms[Comma].MatchString(price)
	switch {
	case point == comma:
		return ""
	case point:
		return Point
	default:
		return Comma
	}
}

func ambiguousNumberError(found []decimal) error {
	return fmt.Errorf("is ambiguous: it is %s with --decimal point, and %s with --decimal comma", found[0], found[1])
}

// parsePrice returns the price in minor units. The currency code must be valid.
func parsePrice(c cell, code string, mark DecimalMark) (int64, error) {
	parts := withSymbols.FindStringSubmatch(plainCharacters(c.text))
	switch {
	case c.kind == dateCell:
		return 0, errUnexpectedDate
	case scientific.MatchString(c.text):
		return 0, errScientific
	case parts == nil:
		return 0, errNotANumber
	}
	prefix, number, suffix := parts[1], parts[2], parts[3]
	switch {
	case strings.ContainsAny(prefix, "-("):
		return 0, errNegative
	case abbreviated.MatchString(prefix + number[:1]):
		return 0, errAbbreviation
	case c.kind == numberCell:
		mark = Point
	}
	for _, symbol := range []string{prefix, suffix} {
		if symbol = strings.TrimSpace(symbol); symbol != "" && !isCurrencySymbol(symbol, code) {
			return 0, fmt.Errorf("has %.20q, which is no sign of %s", symbol, code)
		}
	}
	digits, _ := currency.GetDigits(code)
	switch found := possibleValues(number, mark); {
	case len(found) == 0 && len(possibleValues(number, "")) > 0:
		return 0, fmt.Errorf("does not fit --decimal %s", mark)
	case len(found) == 0:
		return 0, errNotANumber
	case len(found) > 1:
		return 0, ambiguousNumberError(found)
	case len(found[0].fraction) > int(digits):
		return 0, fmt.Errorf("has more than the %d decimal places of %s", digits, code)
	default:
		return found[0].scaled(int(digits))
	}
}

// localSymbols are in common use, but the library does not know them.
var localSymbols = map[string][]string{"CNY": {"元", "RMB"}, "JPY": {"円"}}

func isCurrencySymbol(symbol, code string) bool {
	if strings.EqualFold(symbol, code) || slices.Contains(localSymbols[code], symbol) {
		return true
	}
	unit, err := symbols.ParseISO(code)
	if err != nil {
		return false
	}
	return symbol == fmt.Sprint(symbols.NarrowSymbol(unit)) || symbol == fmt.Sprint(symbols.Symbol(unit))
}

// parseCount reads a whole number. Without a mark, 1,200 is twelve hundred, because 1.2 is not whole.
// But 1,000 could be one or a thousand, so it needs the row's price to show which mark the file uses.
func parseCount(c cell, mark, markOfPrice DecimalMark) (int64, error) {
	text := plainCharacters(c.text)
	switch {
	case c.kind == dateCell:
		return 0, errUnexpectedDate
	case strings.HasPrefix(text, "-"):
		return 0, errNegative
	case c.kind == numberCell:
		mark = Point
	case mark == "" && markOfPrice != "" && !strings.Contains(text, markCharacters[markOfPrice]):
		mark = markOfPrice
	}
	found := possibleValues(text, mark)
	if len(found) > 1 && markOfPrice == "" {
		found = slices.DeleteFunc(found, func(d decimal) bool { return d.fraction != "" })
	}
	switch {
	case len(found) > 1:
		return 0, ambiguousNumberError(found)
	case len(found) == 0 || found[0].fraction != "":
		return 0, errNotACount
	default:
		return found[0].scaled(0)
	}
}
