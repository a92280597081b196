package main

import (
	"context"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"seckill/app/files/export"
	"seckill/app/openapi"
	"seckill/app/sale"
)

const exportHelp = "CSV is made for Excel. JSON Lines has the API's objects, exactly. " +
	"With --json the records are JSON Lines, unless they go to a file, in which case the summary is JSON.\n\n"

//nolint:lll // A struct tag cannot be split.
type exportFlags struct {
	Format     *export.Format `enum:"csv,jsonl" placeholder:"csv|jsonl" help:"The default is csv, or jsonl if the output file ends in .jsonl."`
	Output     string         `short:"o" default:"-" placeholder:"FILE" help:"The file to write, which appears only when it is complete. The default is standard output."`
	adminFlags `embed:""`
}

//nolint:lll // A struct tag cannot be split.
type orderExportCommand struct {
	Sale        string        `arg:"" help:"The sale's id."`
	Status      []sale.Status `enum:"unpaid,paid,cancelled,expired,rejected,refunded" help:"Only orders with one of these statuses: ${enum}."`
	exportFlags `embed:""`
}

func (*orderExportCommand) Help() string {
	return exportHelp + "Examples:\n\n" +
		"  seckill orders export sale_1 --status paid --output orders.csv\n" +
		"  seckill orders export sale_1 --format jsonl"
}

func (c *orderExportCommand) Run(ctx context.Context) error {
	orders := func(client *openapi.Client) iter.Seq2[*openapi.Order, error] {
		return export.Orders(ctx, client, c.Sale, c.Status)
	}
	return runExport(&c.exportFlags, export.OrderColumns, orders)
}

type paymentExportCommand struct {
	paymentFilters `embed:""`
	exportFlags    `embed:""`
}

func (*paymentExportCommand) Help() string {
	return exportHelp + "Example:\n\n  seckill payments export --from 2027-03-01 --before 2027-04-01 --output march.csv"
}

func (c *paymentExportCommand) Run(ctx context.Context) error {
	payments := func(client *openapi.Client) iter.Seq2[*openapi.Payment, error] {
		return export.Payments(ctx, client, c.params())
	}
	return runExport(&c.exportFlags, export.PaymentColumns, payments)
}

type exportResult struct {
	File   string        `json:"file"`
	Format export.Format `json:"format"`
	Rows   int           `json:"rows"`
}

func (f *exportFlags) format() (export.Format, error) {
	extension := strings.ToLower(filepath.Ext(f.Output))
	switch {
	case extension == ".xlsx" || extension == ".xls":
		return "", badUsage("--output: an export is CSV or JSON Lines, "+
			"and Excel would not open it as %s; name it .csv", extension)
	case f.Format != nil:
		return *f.Format, nil
	case extension == ".jsonl" || extension == ".ndjson" || (f.JSON && f.Output == "-"):
		return export.JSONLines, nil
	default:
		return export.CSV, nil
	}
}

func runExport[T any](
	f *exportFlags, columns []export.Column[T], records func(*openapi.Client) iter.Seq2[*T, error],
) error {
	format, err := f.format()
	if err != nil {
		return err
	}
	client, err := f.connect()
	if err != nil {
		return err
	}
	result := exportResult{File: f.Output, Format: format}
	write := func(out io.Writer) error {
		rows, err := export.Write(out, format, columns, records(client))
		result.Rows = rows
		if err != nil && rows > 0 {
			return fmt.Errorf("the export stopped after %d rows: %w", rows, err)
		}
		return err
	}
	if f.Output == "-" {
		return write(os.Stdout)
	}
	if err := writeAtomically(f.Output, write); err != nil {
		return err
	}
	return show(f.JSON, result, func(out *table, result exportResult) {
		out.row("Rows written to %s: %d.", result.File, result.Rows)
	})
}
