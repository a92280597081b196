package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"seckill/app/files/salefile"
	"seckill/app/openapi"
	"seckill/app/sale"
)

// maxProblemsShown keeps a fault that is in every row from scrolling the others away.
const maxProblemsShown = 50

type saleImportCommand struct {
	File           string                `arg:"" help:"An xlsx or CSV file, or - for standard input."`
	DryRun         bool                  `help:"Make every check, show what would be created, and store nothing."`
	Timezone       string                `placeholder:"ZONE" help:"The zone of times that have no offset, such as Asia/Shanghai or +08:00."`
	Encoding       string                `placeholder:"NAME" help:"The encoding of a CSV file that is not UTF-8, such as gb18030 or windows-1252."`
	DateOrder      *salefile.DateOrder   `enum:"dmy,mdy" placeholder:"dmy|mdy" help:"Whether 03/04/2027 has the day or the month first."`
	Decimal        *salefile.DecimalMark `enum:"point,comma" placeholder:"point|comma" help:"The decimal mark, which settles what 1,234 is."`
	Sheet          string                `placeholder:"NAME" help:"The sheet to read, if several hold sales."`
	importDefaults `embed:""`
	operator       `embed:""`
}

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
	if defaults.Stock = d.Stock; d.Stock != nil && *d.Stock < 0 {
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

func (*saleImportCommand) Help() string {
	return fmt.Sprintf("Each row is an item, with the columns title, sku, price, currency, stock, starts_at and ends_at. The price is in major units, "+
		"such as 19.90. Rows with the same title and start are one sale. "+
		"Chinese headings and Shopify's product export are read too. Either every sale is imported or none is, and a repeat creates nothing. "+
		"The limits are %d MiB, %d sales and %d rows.\n\n", salefile.MaxBytes>>20, sale.MaxImportSales, sale.MaxImportItems) +
		"Examples:\n\n  seckill sale import spring.xlsx --timezone Asia/Shanghai --dry-run\n  seckill sale import spring.csv --encoding gb18030\n" +
		"  seckill sale import products_export.csv --currency USD --starts-at 2027-03-01T10:00Z --ends-at 2027-03-01T24:00Z"
}

// importResult is what --json prints. In a dry run, Created counts the sales that would be.
type importResult struct {
	OK             bool               `json:"ok"`
	DryRun         bool               `json:"dry_run"`
	Created        int                `json:"created"`
	Unchanged      int                `json:"unchanged"`
	Sales          []importedSale     `json:"sales"`
	Problems       []salefile.Problem `json:"problems"`
	IgnoredColumns []string           `json:"ignored_columns"`
}

type importedSale struct {
	openapi.ImportedSale
	openapi.NewSale
	Row int `json:"row"`
	// itemRows has the row of each item.
	itemRows []int
}

func (c *saleImportCommand) Run(ctx context.Context) error {
	file, err := c.read()
	if err != nil {
		return err
	}
	result := importResult{
		DryRun: c.DryRun, Sales: []importedSale{},
		Problems: append([]salefile.Problem{}, file.Problems...), IgnoredColumns: append([]string{}, file.IgnoredColumns...),
	}
	if len(file.Problems) == 0 {
		if err := c.send(ctx, file, &result); err != nil {
			return err
		}
	}
	result.OK = len(result.Problems) == 0
	if err := show(&c.operator, result, describeImport); err != nil || result.OK {
		return err
	}
	return refusedImport(result.Problems)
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
			return options, badUsage("--encoding: %q is not an encoding such as gb18030, big5, shift_jis, windows-1252 or utf-16le", c.Encoding)
		}
	}
	options.Defaults, err = c.parse(options)
	return options, err
}

func (c *saleImportCommand) read() (*salefile.File, error) {
	options, err := c.options()
	if err != nil {
		return nil, err
	}
	source := os.Stdin
	if c.File != "-" {
		if source, err = os.Open(c.File); err != nil {
			return nil, usageError{err}
		}
		defer source.Close()
	}
	file, err := salefile.Read(source, options)
	if err != nil {
		return nil, usageError{err}
	}
	return file, nil
}

func (c *saleImportCommand) send(ctx context.Context, file *salefile.File, result *importResult) error {
	client, err := c.connect()
	if err != nil {
		return err
	}
	request := openapi.Import{DryRun: c.DryRun}
	for i := range file.Sales {
		request.Sales = append(request.Sales, file.Sales[i].NewSale)
	}
	// A large body under a wrong key is cut off unread, which would look like an outage.
	if _, err := openapi.Answer[openapi.SaleList](client.AdminListSales(ctx, &openapi.AdminListSalesParams{Limit: new(1)})); err != nil {
		return err
	}
	report, err := openapi.Answer[openapi.ImportReport](client.ImportSales(ctx, request))
	if err != nil {
		return err
	}
	for _, problem := range report.Problems {
		result.Problems = append(result.Problems, file.Locate(&file.Sales[problem.Sale], problem.Field, problem.Detail))
	}
	for i, outcome := range report.Sales {
		s := &file.Sales[i]
		result.Sales = append(result.Sales, importedSale{outcome, s.NewSale, s.Rows[0], s.Rows})
		if outcome.New {
			result.Created++
		} else {
			result.Unchanged++
		}
	}
	return nil
}

func describeImport(out *table, result importResult) {
	if len(result.IgnoredColumns) > 0 {
		out.row("Ignored columns: %s", plain(strings.Join(result.IgnoredColumns, ", ")))
	}
	if !result.OK {
		return
	}
	out.row("ROW\tID\tRESULT\tSTARTS\tENDS\tITEMS\tSTOCK\tPRICES\tTITLE")
	for _, s := range result.Sales {
		outcome := "unchanged"
		if s.New {
			outcome = "new"
		}
		stock, least, most := int64(0), *s.Items[0].Price, *s.Items[0].Price
		for _, item := range s.Items {
			stock, least, most = stock+*item.Stock, min(least, *item.Price), max(most, *item.Price)
		}
		prices := sale.FormatAmount(least, *s.Currency)
		if most > least {
			prices += " to " + sale.FormatAmount(most, *s.Currency)
		}
		out.row("%d\t%s\t%s\t%s\t%s\t%d\t%d\t%s\t%s", s.Row, s.ID, outcome, localTime(*s.StartsAt), localTime(*s.EndsAt), len(s.Items), stock, prices, *s.Title)
	}
	if result.DryRun {
		describeItems(out, result.Sales)
		out.row("\nDry run: %d would be created, %d unchanged. Nothing was stored.", result.Created, result.Unchanged)
	} else {
		out.row("\n%d created, %d unchanged.", result.Created, result.Unchanged)
	}
}

func describeItems(out *table, sales []importedSale) {
	out.row("\nROW\tSKU\tPRICE\tSTOCK\tNAME")
	for _, s := range sales {
		for i, item := range s.Items {
			price, name := sale.FormatAmount(*item.Price, *s.Currency), ""
			if item.Name != nil {
				name = plain(*item.Name)
			}
			out.row("%d\t%s\t%s\t%d\t%s", s.itemRows[i], plain(item.SKU), price, *item.Stock, name)
		}
	}
}

func refusedImport(problems []salefile.Problem) error {
	lines := []string{"nothing was imported:"}
	for _, problem := range problems[:min(len(problems), maxProblemsShown)] {
		lines = append(lines, plain(problem.String()))
	}
	if more := len(problems) - maxProblemsShown; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more, which --json lists", more))
	}
	return errors.New(strings.Join(lines, "\n  "))
}
