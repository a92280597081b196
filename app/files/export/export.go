// Package export writes orders and payments as CSV or JSON Lines, holding one page of them at a time.
package export

import (
	"bufio"
	"encoding/json"
	"io"
	"iter"
)

// A Format is a kind of file.
type Format string

// The formats.
const (
	// CSV is for spreadsheets, and its text is protected from being run as a formula.
	CSV Format = "csv"
	// JSONLines is for programs, and has the API's objects exactly.
	JSONLines Format = "jsonl"
)

// incompleteMarker ends an export that failed. It is neither valid CSV nor JSON, so a program that reads it fails too.
const incompleteMarker = "\"INCOMPLETE: the export failed here\r\n"

// Write writes the records, and returns how many it wrote. If reading the first record fails, it writes nothing.
func Write[T any](
	destination io.Writer, format Format, columns []Column[T], records iter.Seq2[*T, error],
) (int, error) {
	out := bufio.NewWriterSize(destination, 64<<10)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	write := func(record *T) error { return encoder.Encode(record) }
	if format == CSV {
		writeHeader(out, columns)
		write = func(record *T) error { return writeRow(out, columns, record) }
	}
	count := 0
	for record, err := range records {
		if err == nil {
			err = write(record)
		}
		if err != nil {
			if count > 0 {
				_, _ = out.WriteString(incompleteMarker)
				_ = out.Flush()
			}
			return count, err
		}
		count++
	}
	return count, out.Flush()
}
