// Package salefile reads sales and their items from CSV or xlsx, as spreadsheets save them. It never guesses.
// If a value could be read in two ways, it reports a problem that names the option to set.
//
// A file is read in three steps. First csv.go or xlsx.go turns it into a table of cells. Then header.go finds the
// columns. Last, a rowReader parses each row, and a grouper merges the rows into sales.
package salefile

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"time"

	"golang.org/x/text/encoding"

	"seckill/app/openapi"
)

// MaxBytes is the size of the largest file.
const MaxBytes = 5 << 20

// Options say how to read what a file leaves ambiguous. All are optional.
type Options struct {
	// Zone is for times that have no offset.
	Zone *time.Location
	// Encoding is for text that has no byte-order mark and is not UTF-8.
	Encoding  encoding.Encoding
	DateOrder DateOrder
	Decimal   DecimalMark
	Sheet     string
	Defaults  Defaults
}

// A File is what was read. If it has problems, it has no sales.
type File struct {
	Sales    []Sale
	Problems []Problem
	// IgnoredColumns are the headings that the import does not know.
	IgnoredColumns []string

	header header
}

// A Sale is the rows that share a shop, a title and a start.
type Sale struct {
	openapi.NewSale
	// Rows has the row of each item.
	Rows []int
	// firstRowWith has the first row that fills each column.
	firstRowWith map[column]int
}

// Read returns an error only if the source fails. Whatever is wrong with its content is among the file's problems.
func Read(source io.Reader, options Options) (*File, error) {
	data, err := io.ReadAll(io.LimitReader(source, MaxBytes+1))
	if err != nil {
		return nil, err
	}
	found, problem := readTable(data, options)
	if problem != nil {
		return &File{Problems: []Problem{*problem}}, nil
	}
	file := &File{header: findHeader(found.rows)}
	file.checkHeader(options.Defaults)
	if len(file.Problems) == 0 {
		file.readSales(&found, options)
	}
	if len(file.Problems) > 0 {
		file.Sales = nil
	}
	slices.SortStableFunc(file.Problems, func(a, b Problem) int { return cmp.Compare(a.Row, b.Row) })
	return file, nil
}

var (
	zipSignature          = []byte("PK\x03\x04")
	compoundFileSignature = []byte("\xD0\xCF\x11\xE0")
)

// readTable detects the format from the content, because a pipe has no file name.
func readTable(data []byte, options Options) (table, *Problem) {
	switch {
	case len(data) > MaxBytes:
		detail := fmt.Sprintf("the file is larger than the limit of %d MiB; split it", MaxBytes>>20)
		return table{}, &Problem{Detail: detail}
	case bytes.HasPrefix(data, zipSignature):
		return readWorkbook(data, options)
	case bytes.HasPrefix(data, compoundFileSignature):
		const detail = "the file is an old .xls workbook, or has a password; save it as plain .xlsx or CSV"
		return table{}, &Problem{Detail: detail}
	default:
		return readCSV(data, options.Encoding)
	}
}
