package main

import (
	"context"
	"fmt"
	"os"

	"seckill/app/files/salefile"
	"seckill/app/openapi"
	"seckill/app/sale"
)

//nolint:lll // A struct tag cannot be split.
type saleImportCommand struct {
	File           string                `arg:"" help:"An xlsx or CSV file, or - for standard input."`
	DryRun         bool                  `help:"Make every check, show what would be created, and store nothing."`
	Timezone       string                `placeholder:"ZONE" help:"The zone of times that have no offset, such as Asia/Shanghai or +08:00."`
	Encoding       string                `placeholder:"NAME" help:"The encoding of a CSV file that is not UTF-8, such as gb18030 or windows-1252."`
	DateOrder      *salefile.DateOrder   `enum:"dmy,mdy" placeholder:"dmy|mdy" help:"Whether 03/04/2027 has the day or the month first."`
	Decimal        *salefile.DecimalMark `enum:"point,comma" placeholder:"point|comma" help:"The decimal mark, which settles what 1,234 is."`
	Sheet          string                `placeholder:"NAME" help:"The sheet to read, if several hold sales."`
	importDefaults `embed:""`
	adminFlags     `embed:""`
}

func (*saleImportCommand) Help() string {
	limits := fmt.Sprintf("The limits are %d MiB, %d sales and %d rows.",
		salefile.MaxBytes>>20, sale.MaxImportSales, sale.MaxImportItems)
	return "Each row is an item, with the columns title, sku, price, currency, stock, starts_at and ends_at. " +
		"The price is in major units, such as 19.90. Rows with the same title and start are one sale. " +
		"Chinese headings and Shopify's product export are read too. " +
		"Either every sale is imported or none is, and a repeat creates nothing. " + limits + "\n\n" +
		"Examples:\n\n" +
		"  seckill sale import spring.xlsx --timezone Asia/Shanghai --dry-run\n" +
		"  seckill sale import spring.csv --encoding gb18030\n" +
		"  seckill sale import products_export.csv --currency USD " +
		"--starts-at 2027-03-01T10:00Z --ends-at 2027-03-01T24:00Z"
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
		DryRun:         c.DryRun,
		Sales:          []importedSale{},
		Problems:       nonNil(file.Problems),
		IgnoredColumns: nonNil(file.IgnoredColumns),
	}
	if len(file.Problems) == 0 {
		if err := c.send(ctx, file, &result); err != nil {
			return err
		}
	}
	result.OK = len(result.Problems) == 0
	if err := show(c.JSON, result, describeImport); err != nil || result.OK {
		return err
	}
	return importError(result.Problems)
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
	// Check the key with a small request first. Given a wrong key and a large body, the service closes the
	// connection without reading the body, which would look like an outage.
	oneSale := &openapi.AdminListSalesParams{Limit: new(1)}
	if _, err := openapi.Decode[openapi.SaleList](client.AdminListSales(ctx, oneSale)); err != nil {
		return err
	}
	report, err := openapi.Decode[openapi.ImportReport](client.ImportSales(ctx, request))
	if err != nil {
		return err
	}
	for _, problem := range report.Problems {
		located := file.Locate(&file.Sales[problem.Sale], problem.Field, problem.Detail)
		result.Problems = append(result.Problems, located)
	}
	for i, outcome := range report.Sales {
		s := &file.Sales[i]
		result.Sales = append(result.Sales, importedSale{
			ImportedSale: outcome, NewSale: s.NewSale, Row: s.Rows[0], itemRows: s.Rows,
		})
		if outcome.New {
			result.Created++
		} else {
			result.Unchanged++
		}
	}
	return nil
}
