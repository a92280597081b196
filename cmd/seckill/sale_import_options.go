package main

import (
	"golang.org/x/text/encoding/htmlindex"

	"seckill/app/files/salefile"
)

// importDefaults supply what a product list leaves out.
type importDefaults struct {
	Currency string `placeholder:"CODE" help:"The currency of rows that have none, such as CNY."`
	StartsAt string `placeholder:"TIME" help:"The start of rows that have none, written as in a cell."`
	EndsAt   string `placeholder:"TIME" help:"The end of rows that have none, written as in a cell."`
	Stock    *int64 `placeholder:"N" help:"The stock of rows that have none."`
}

func (d *importDefaults) parse(options salefile.Options) (defaults salefile.Defaults, err error) {
	if defaults.Currency, err = parseDefault("--currency", d.Currency, salefile.ParseCurrency); err != nil {
		return defaults, err
	}
	if defaults.StartsAt, err = parseDefault("--starts-at", d.StartsAt, options.ParseStart); err != nil {
		return defaults, err
	}
	if defaults.EndsAt, err = parseDefault("--ends-at", d.EndsAt, options.ParseEnd); err != nil {
		return defaults, err
	}
	if defaults.StartsAt != nil && defaults.EndsAt != nil && !defaults.EndsAt.After(*defaults.StartsAt) {
		return defaults, badUsage("--ends-at must be later than --starts-at")
	}
	defaults.Stock = d.Stock
	if d.Stock != nil && *d.Stock < 0 {
		return defaults, badUsage("--stock must not be negative")
	}
	return defaults, nil
}

// parseDefault returns nil for a flag that is not given.
func parseDefault[T any](flag, text string, parse func(string) (T, error)) (*T, error) {
	if text == "" {
		return nil, nil
	}
	value, err := parse(text)
	if err != nil {
		return nil, badUsage("%s: %q %w", flag, text, err)
	}
	return &value, nil
}

func (c *saleImportCommand) options() (options salefile.Options, err error) {
	options.Sheet = c.Sheet
	if c.DateOrder != nil {
		options.DateOrder = *c.DateOrder
	}
	if c.Decimal != nil {
		options.Decimal = *c.Decimal
	}
	if c.Timezone != "" {
		if options.Zone, err = salefile.ParseZone(c.Timezone); err != nil {
			return options, badUsage("--timezone: %w", err)
		}
	}
	if c.Encoding != "" {
		if options.Encoding, err = htmlindex.Get(c.Encoding); err != nil {
			return options, badUsage("--encoding: %q is not an encoding "+
				"such as gb18030, big5, shift_jis, windows-1252 or utf-16le", c.Encoding)
		}
	}
	options.Defaults, err = c.parse(options)
	return options, err
}
