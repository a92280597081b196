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

// A DecimalMark is what stands before the fraction of a number.
type DecimalMark string

// The decimal marks.
const (
	Point DecimalMark = "point"
	Comma DecimalMark = "comma"
)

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

	errNotANumber = errors.New("is not a number such as 19.90 or 19,90")
	errNotACount  = errors.New("is not a whole number")
	errNegative   = errors.New("is negative")
	errTooLarge   = errors.New("is too large")
	errMadeDate   = errors.New("is a date, which the spreadsheet may have made of what was typed; format the cell as text and type it again")
)

// A decimal is digits, so that no amount passes through a float. Its fraction has no trailing zeros.
type decimal struct{ whole, fraction string }

func (d decimal) String() string { return strings.TrimSuffix(d.whole+"."+d.fraction, ".") }

// scaled needs the fraction to be no longer than digits.
func (d decimal) scaled(digits int) (int64, error) {
	number, err := strconv.ParseInt(d.whole+d.fraction+strings.Repeat("0", digits-len(d.fraction)), 10, 64)
	if err != nil || number > sale.MaxAmount {
		return 0, errTooLarge
	}
	return number, nil
}

// tidy makes full-width digits, and the spaces and signs of typesetting, plain.
func tidy(text string) string { return typography.Replace(width.Fold.String(text)) }

// readings returns each number that the text could be: none, one, or two as for 1,234.
func readings(text string, mark DecimalMark) (found []decimal) {
	for _, candidate := range []DecimalMark{Point, Comma} {
		match := numberForms[candidate].FindStringSubmatch(text)
		if match == nil || cmp.Or(mark, candidate) != candidate {
			continue
		}
		number := decimal{cmp.Or(groupMarks.Replace(match[1]), "0"), strings.TrimRight(match[2], "0")}
		if !slices.Contains(found, number) {
			found = append(found, number)
		}
	}
	return found
}

// markIn returns the decimal mark that a price shows, if it shows one.
func markIn(price string) DecimalMark {
	switch point, comma := numberForms[Point].MatchString(price), numberForms[Comma].MatchString(price); {
	case point == comma:
		return ""
	case point:
		return Point
	default:
		return Comma
	}
}

func ambiguous(found []decimal) error {
	return fmt.Errorf("is ambiguous: it is %s with --decimal point, and %s with --decimal comma", found[0], found[1])
}

// parsePrice returns minor units of a valid currency.
func parsePrice(c cell, code string, mark DecimalMark) (int64, error) {
	parts := withSymbols.FindStringSubmatch(tidy(c.text))
	switch {
	case c.kind == dateCell:
		return 0, errMadeDate
	case scientific.MatchString(c.text):
		return 0, errors.New("is in scientific notation, which drops digits; format the cell as a number and save again")
	case parts == nil:
		return 0, errNotANumber
	case strings.ContainsAny(parts[1], "-("):
		return 0, errNegative
	case abbreviated.MatchString(parts[1] + parts[2][:1]):
		return 0, errors.New("is ambiguous: its first mark may end an abbreviation or begin a fraction; leave the currency out")
	case c.kind == numberCell:
		mark = Point
	}
	for _, symbol := range []string{parts[1], parts[3]} {
		if symbol = strings.TrimSpace(symbol); symbol != "" && !standsFor(symbol, code) {
			return 0, fmt.Errorf("has %.20q, which is no sign of %s", symbol, code)
		}
	}
	digits, _ := currency.GetDigits(code)
	switch found := readings(parts[2], mark); {
	case len(found) == 0 && len(readings(parts[2], "")) > 0:
		return 0, fmt.Errorf("does not fit --decimal %s", mark)
	case len(found) == 0:
		return 0, errNotANumber
	case len(found) > 1:
		return 0, ambiguous(found)
	case len(found[0].fraction) > int(digits):
		return 0, fmt.Errorf("has more than the %d decimal places of %s", digits, code)
	default:
		return found[0].scaled(int(digits))
	}
}

func standsFor(symbol, code string) bool {
	if strings.EqualFold(symbol, code) || code == "CNY" && (symbol == "元" || symbol == "RMB") || code == "JPY" && symbol == "円" {
		return true
	}
	unit, err := symbols.ParseISO(code)
	return err == nil && (symbol == fmt.Sprint(symbols.NarrowSymbol(unit)) || symbol == fmt.Sprint(symbols.Symbol(unit)))
}

// parseCount takes 1,200 as a whole number, which it can be in only one way. It takes 1,000 as a thousand
// if the price beside it shows that the comma is not the decimal mark.
func parseCount(c cell, mark, markOfPrice DecimalMark) (int64, error) {
	text := tidy(c.text)
	switch {
	case c.kind == dateCell:
		return 0, errMadeDate
	case strings.HasPrefix(text, "-"):
		return 0, errNegative
	case c.kind == numberCell:
		mark = Point
	case mark == "" && (markOfPrice == Point && !strings.Contains(text, ".") || markOfPrice == Comma && !strings.Contains(text, ",")):
		mark = markOfPrice
	}
	found := readings(text, mark)
	if len(found) > 1 && markOfPrice == "" {
		found = slices.DeleteFunc(found, func(d decimal) bool { return d.fraction != "" })
	}
	switch {
	case len(found) > 1:
		return 0, ambiguous(found)
	case len(found) == 0 || found[0].fraction != "":
		return 0, errNotACount
	default:
		return found[0].scaled(0)
	}
}
