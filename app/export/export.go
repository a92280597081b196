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
	// CSV is for spreadsheets, and guards its text against them.
	CSV Format = "csv"
	// JSONLines is for programs, and has the API's objects exactly.
	JSONLines Format = "jsonl"
)

// incomplete ends an export that failed. It is neither a row nor JSON, so that whatever reads the output stumbles.
const incomplete = "\"INCOMPLETE: the export failed here\r\n"

// Write returns how many records it wrote. If they fail before the first, it writes nothing.
func Write[T any](destination io.Writer, format Format, columns []Column[T], records iter.Seq2[*T, error]) (count int, _ error) {
	out := bufio.NewWriterSize(destination, 64<<10)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	write := func(record *T) error { return encoder.Encode(record) }
	if format == CSV {
		writeHeader(out, columns)
		write = func(record *T) error { return writeRow(out, columns, record) }
	}
	for record, err := range records {
		if err == nil {
			err = write(record)
		}
		if err != nil {
			if count > 0 {
				_, _ = out.WriteString(incomplete)
				_ = out.Flush()
			}
			return count, err
		}
		count++
	}
	return count, out.Flush()
}
