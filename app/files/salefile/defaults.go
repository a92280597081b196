package salefile

import "time"

// Defaults are used where a file lacks a column, or a cell in that column is empty. Each may be nil.
type Defaults struct {
	Currency         *string
	StartsAt, EndsAt *time.Time
	Stock            *int64
}

// defaultHints are added to the message about a missing value.
var defaultHints = map[column]string{
	currencyColumn: "; add it, or give --currency",
	startsColumn:   "; add it, or give --starts-at",
	endsColumn:     "; add it, or give --ends-at",
	stockColumn:    "; add it, or give --stock",
}

func (d Defaults) has(name column) bool {
	switch name {
	case currencyColumn:
		return d.Currency != nil
	case stockColumn:
		return d.Stock != nil
	case startsColumn:
		return d.StartsAt != nil
	case endsColumn:
		return d.EndsAt != nil
	default:
		return false
	}
}

// ParseCurrency reads a default currency in the same way as a cell. Its error is worded to follow the
// quoted text, as in: "yuan" is not an ISO 4217 code.
func ParseCurrency(text string) (string, error) { return parseCurrency(cell{text: text}) }

// ParseStart reads a default start in the same way as a cell. Its error is worded like ParseCurrency's.
func (o Options) ParseStart(text string) (time.Time, error) { return o.parseStart(cell{text: text}) }

// ParseEnd is like ParseStart, but needs a time of day.
func (o Options) ParseEnd(text string) (time.Time, error) { return o.parseEnd(cell{text: text}) }

func (o Options) parseStart(c cell) (time.Time, error) { return parseTime(c, o, false) }
func (o Options) parseEnd(c cell) (time.Time, error)   { return parseTime(c, o, true) }
