package main

import (
	"errors"
	"fmt"
	"strings"

	"seckill/app/files/salefile"
	"seckill/app/sale"
)

// maxProblemsShown keeps a mistake that is in every row from filling the terminal.
const maxProblemsShown = 50

func describeImport(out *table, result importResult) {
	if len(result.IgnoredColumns) > 0 {
		out.row("Ignored columns: %s", printable(strings.Join(result.IgnoredColumns, ", ")))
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
		var stock int64
		least, most := *s.Items[0].Price, *s.Items[0].Price
		for _, item := range s.Items {
			stock += *item.Stock
			least = min(least, *item.Price)
			most = max(most, *item.Price)
		}
		prices := sale.FormatAmount(least, *s.Currency)
		if most > least {
			prices += " to " + sale.FormatAmount(most, *s.Currency)
		}
		out.row("%d\t%s\t%s\t%s\t%s\t%d\t%d\t%s\t%s",
			s.Row, s.ID, outcome, localTime(*s.StartsAt), localTime(*s.EndsAt), len(s.Items), stock, prices, *s.Title)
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
			price := sale.FormatAmount(*item.Price, *s.Currency)
			name := ""
			if item.Name != nil {
				name = printable(*item.Name)
			}
			out.row("%d\t%s\t%s\t%d\t%s", s.itemRows[i], printable(item.SKU), price, *item.Stock, name)
		}
	}
}

func importError(problems []salefile.Problem) error {
	lines := []string{"nothing was imported:"}
	for _, problem := range problems[:min(len(problems), maxProblemsShown)] {
		lines = append(lines, printable(problem.String()))
	}
	if more := len(problems) - maxProblemsShown; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more, which --json lists", more))
	}
	return errors.New(strings.Join(lines, "\n  "))
}
